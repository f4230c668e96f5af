import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, utimes } from "node:fs/promises";
import { join } from "node:path";
import { digest } from "../../base/digest.ts";
import { PermanentError } from "../../base/errors.ts";
import type { NetworkSettings } from "../../base/network.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import type { GitRemote } from "../../domain/forge.ts";
import { KEPT_DAYS, removeOlder } from "./kept-commits.ts";
import { type GitObjectStore, isolatedGitOptions, withScratchRepository } from "./object-store.ts";
import { tryGit } from "./process.ts";
import { connectToRemote } from "./remote.ts";
import type { SubmoduleSource } from "./submodules.ts";

const LIST_IT =
  " If it is private, list it under repositories in aea.yaml, with every Jira project that this repository has.";

export interface SubmoduleFetchOptions {
  /** Holds one folder of objects for each commit. */
  readonly dir: string;
  readonly like: GitObjectStore;
  readonly network: NetworkSettings;
  readonly silenceSeconds: number;
  /** How to reach the repository at an address. Undefined if it is on no allowed forge. */
  readonly remoteFor: (address: URL) => Promise<GitRemote | undefined>;
}

/** Fetches submodules from the allowed forges, each commit once and without its history. */
export function submodulesOfForge(parentUrl: () => Promise<string>, options: SubmoduleFetchOptions): SubmoduleSource {
  const { dir, like, remoteFor } = options;
  return async ({ url, commit }) => {
    const address = resolveSubmoduleUrl(url, await parentUrl());
    const remote = address && (await remoteFor(address));
    if (!remote) {
      const where = address?.hostname ? `${address.hostname} is` : "Its URL names";
      throw new PermanentError(`${where} no forge that AEA may fetch from. Add the forge's URL to sandbox.registries.`);
    }
    // What a credential once fetched must not be had by naming its commit under another URL, or without the credential.
    const objects = join(dir, digest([remote.url, remote.authorization !== "", commit]));
    if (!existsSync(objects)) await fetchCommit(remote, commit, objects, options);
    await utimes(objects, new Date(), new Date());
    return { store: { ...like, objects }, inner: submodulesOfForge(async () => remote.url, options) };
  };
}

/** Reads a URL of `.gitmodules`, which may be relative to its repository's, or in SSH's form `git@host:path`. */
export function resolveSubmoduleUrl(url: string, parent: string): URL | undefined {
  const text = url.replace(/^([\w.-]+@)?([\w.-]+):(?!\/\/)\/?/, "ssh://$1$2/");
  const base = /^\.\.?\//.test(url) ? `${parent.replace(/\/$/, "")}/` : undefined;
  return URL.canParse(text, base) ? new URL(text, base) : undefined;
}

async function fetchCommit(
  remote: GitRemote,
  commit: string,
  objects: string,
  options: SubmoduleFetchOptions,
): Promise<void> {
  const { dir, like, network, silenceSeconds } = options;
  await mkdir(dir, { recursive: true });
  await removeOlder(dir, "", KEPT_DAYS);
  const store = { ...like, objects: await mkdtemp(join(dir, "fetching-")) };
  try {
    await withScratchRepository(store, async (gitDir) => {
      const { url, options: connected, failure } = await connectToRemote(remote, network, gitDir, silenceSeconds);
      const flags = ["--quiet", "--depth=1", "--no-tags", "--no-auto-maintenance", "--no-recurse-submodules"];
      const result = await tryGit(["fetch", ...flags, "--", url, commit], isolatedGitOptions(store, gitDir, connected));
      if (result.status === 0) return;
      const advice = remote.authorization ? "" : LIST_IT;
      throw new PermanentError(failure("Could not fetch from", result).message.split("\n")[0] + advice);
    });
    await rename(store.objects, objects).catch((error: unknown) => {
      // Another job may have been first.
      if (!existsSync(objects)) throw error;
    });
  } finally {
    await removeFolder(store.objects);
  }
}

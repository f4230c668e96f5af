import { createHash } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { PermanentError, TransientError } from "../../base/errors.ts";
import { createMutex } from "../../base/mutex.ts";
import type { NetworkSettings } from "../../base/network.ts";
import type { GitRemote } from "../../domain/forge.ts";
import { branchRef } from "./branch-name.ts";
import { containsCommit } from "./contains-commit.ts";
import { submodulesOfForge } from "./fetch-submodules.ts";
import { keepCommit, prepareKeptRefs, pruneMirror, renewKeptCommit, withKeptCommits } from "./kept-commits.ts";
import { type GitObjectStore, initBareRepository, isolatedGitOptions, withScratchRepository } from "./object-store.ts";
import { openObjects } from "./objects.ts";
import { type GitResult, parseObjectId, tryGit } from "./process.ts";
import { withQuarantine } from "./quarantine.ts";
import { connectToRemote, pushError, type RemoteConnection } from "./remote.ts";
import type { Mirror } from "./repository.ts";

export interface MirrorOptions {
  readonly dir: string;
  readonly remote: () => Promise<GitRemote>;
  readonly network: NetworkSettings;
  /** How to reach a submodule's repository, if it may be fetched. By default none may. */
  readonly submoduleRemote?: (address: URL) => Promise<GitRemote | undefined>;
  /** How long the forge may send nothing before a transfer is given up. Two minutes unless set. */
  readonly silenceSeconds?: number;
}

/** Git in a folder of our own, connected to the forge. */
interface Link extends RemoteConnection {
  readonly gitDir: string;
  run(args: readonly string[]): Promise<GitResult>;
}

const MOST_LISTINGS = 3;
const TRANSFER_CONFIG = {
  // A kept commit promises its history, so that must be on the disk first.
  "core.fsync": "loose-object",
  "fetch.recurseSubmodules": "false",
};

/**
 * Opens the local cache of a forge's repository, through which jobs fetch and push. It takes no lock: git's object
 * store allows many writers, and each transfer has refs of its own.
 */
export async function openMirror({ remote, network, silenceSeconds = 120, ...place }: MirrorOptions): Promise<Mirror> {
  const dir = resolve(place.dir);
  const store = await prepareStore(dir);
  const submodules = submodulesOfForge(async () => (await remote()).url, {
    dir: join(dir, "modules"),
    like: store,
    network,
    silenceSeconds,
    remoteFor: place.submoduleRemote ?? (async () => undefined),
  });
  const { repository } = openObjects(store, dir, isolatedGitOptions(store, dir), submodules);
  const exclusively = createMutex();

  async function linkIn(gitDir: string, into = store): Promise<Link> {
    const connection = await connectToRemote(await remote(), network, gitDir, silenceSeconds);
    const options = isolatedGitOptions(into, gitDir, {
      ...connection.options,
      // Passes over a kept commit that the store has lost, which is then fetched again.
      env: { ...connection.options.env, GIT_REF_PARANOIA: "0" },
      config: { ...connection.options.config, ...TRANSFER_CONFIG },
    });
    return { ...connection, gitDir, run: (args) => tryGit(args, options) };
  }

  async function has(commit: string): Promise<boolean> {
    return (await renewKeptCommit(dir, commit)) && (await repository.resolve(commit)) !== undefined;
  }

  /**
   * Downloads a branch for the sake of a commit that was its head, and returns whether it still holds that. Downloads go
   * one at a time, or jobs that start together would each get the same history.
   */
  function download(ref: string, commit: string): Promise<boolean> {
    return exclusively(async () => {
      if (await has(commit)) return true;
      const head = await withKeptCommits(store, dir, (gitDir) =>
        withQuarantine(store, async (incoming) => fetchHead(await linkIn(gitDir, incoming), ref)),
      );
      if (!head) return false;
      await keepCommit(dir, head);
      const isHeld = await containsCommit(repository, head, commit);
      if (isHeld) await keepCommit(dir, commit);
      return isHeld;
    });
  }

  /**
   * Lists the forge's heads, and downloads those that are new. Mostly none is, and then that one request is all that it
   * costs.
   */
  async function fetch(branches: readonly string[]): Promise<(string | undefined)[]> {
    const refs = branches.map(branchRef);
    if (refs.length === 0) return [];
    for (let listing = 1; listing <= MOST_LISTINGS; listing++) {
      const heads = new Map(await listHeads(await linkIn(dir), refs));
      let isWhole = true;
      for (const [ref, commit] of heads) isWhole &&= (await has(commit)) || (await download(ref, commit));
      if (!isWhole) continue;
      // Housekeeping that fails costs disk space until the next hour, and must not cost the job.
      await pruneMirror(store, dir).catch(() => {});
      return refs.map((ref) => heads.get(ref));
    }
    throw new TransientError(`${branches.join(" or ")} was rewritten each time that it was being fetched.`);
  }

  async function push(name: string, branch: string): Promise<"pushed" | "moved"> {
    const ref = branchRef(branch);
    const commit = await repository.resolve(name);
    if (commit === undefined) throw new PermanentError(`The mirror has no commit ${JSON.stringify(name)} to push.`);
    const rejection = await withScratchRepository(store, async (gitDir) =>
      pushCommit(await linkIn(gitDir), commit, ref),
    );
    if (rejection === undefined) {
      await keepCommit(dir, commit);
      return "pushed";
    }
    // Forges word a lost race in many ways. Where the branch stands now tells it from a refusal.
    const [head] = await fetch([branch]);
    const shared = head && (await repository.mergeBase(head, commit));
    if (shared === commit) return "pushed";
    if (shared !== head) return "moved";
    throw rejection;
  }

  async function deleteBranch(branch: string, commit: string): Promise<boolean> {
    const ref = branchRef(branch);
    const link = await linkIn(dir);
    const [listed] = await listHeads(link, [ref]);
    if (!listed) return false;
    if (listed[1] !== commit) throw new PermanentError(`Someone else has pushed to ${branch}, so it was not deleted.`);
    const result = await link.run(["push", `--force-with-lease=${ref}:${commit}`, "--", link.url, `:${ref}`]);
    if (result.status !== 0) throw link.failure(`Could not delete ${branch} in`, result);
    return true;
  }

  return { ...repository, has, fetch, push, deleteBranch };
}

async function prepareStore(dir: string): Promise<GitObjectStore> {
  const objects = join(dir, "objects");
  await Promise.all([initBareRepository(dir, "sha1"), prepareKeptRefs(dir), mkdir(objects, { recursive: true })]);
  const scratchPrefix = `aea-${createHash("sha256").update(dir).digest("hex").slice(0, 8)}-`;
  return { objects, format: "sha1", scratchPrefix };
}

/** Those of the refs that the forge has, with their commits. */
async function listHeads(link: Link, refs: readonly string[]): Promise<[ref: string, commit: string][]> {
  const result = await link.run(["ls-remote", "--heads", "--", link.url, ...refs]);
  if (result.status !== 0) throw link.failure("Could not fetch from", result);
  const rows = result.stdout.toString().matchAll(/^([0-9a-f]+)\t([^\n]+)/gm);
  return [...rows].flatMap(([, commit = "", ref = ""]) => (refs.includes(ref) ? [[ref, commit]] : []));
}

/** Fetches a branch and returns its head. It may have moved, or gone, since it was listed. */
async function fetchHead(link: Link, ref: string): Promise<string | undefined> {
  const flags = ["--quiet", "--no-tags", "--no-auto-maintenance", "--no-write-fetch-head"];
  const result = await link.run(["fetch", ...flags, "--", link.url, `${ref}:refs/fetched`]);
  // Git refuses the branch of a shallow repository with no more than a warning.
  if (result.stderr.includes("shallow roots are not allowed"))
    throw new PermanentError(`${link.url} is a shallow clone, and AEA needs the whole history. Use a full one.`);
  if (result.status === 0) return parseObjectId(await readFile(join(link.gitDir, "refs", "fetched")));
  if (result.stderr.includes(`couldn't find remote ref ${ref}\n`)) return undefined;
  throw link.failure("Could not fetch from", result);
}

/** Pushes a commit. If the forge rejects it, this returns the error to throw in case the branch has not moved. */
async function pushCommit(link: Link, commit: string, ref: string): Promise<Error | undefined> {
  const result = await link.run(["push", "--porcelain", "--", link.url, `${commit}:${ref}`]);
  if (result.status === 0) return undefined;
  const verdict = /^!\t.*\t(.*)$/m.exec(result.stdout.toString())?.[1];
  if (verdict === undefined) throw link.failure("Could not push to", result);
  const { message } = link.failure("Could not push to", { ...result, stderr: `${verdict}\n${result.stderr}` });
  return pushError(verdict, message);
}

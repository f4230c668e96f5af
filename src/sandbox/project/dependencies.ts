import { createHash } from "node:crypto";
import { cp, lstat, mkdir, readdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { digest } from "../../base/digest.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import type { RawFiles } from "../../domain/workspace.ts";
import type { CommandRunner, RunResult } from "../runner.ts";
import type { FolderCache } from "./folder-cache.ts";
import type { DependencyFetch } from "./kinds/detector.ts";

export interface DependencyFetchOptions {
  readonly runner: CommandRunner;
  readonly cache: FolderCache;
  readonly toolchain: string;
  readonly files: RawFiles;
  /** Where the project is in the repository: empty, or with a slash at its end. */
  readonly projectFolder: string;
  readonly dependencies: DependencyFetch;
  readonly hosts: readonly string[] | undefined;
}

/**
 * Fetches dependencies into `folder`, as a `tree` and a `home`, or restores them from the cache. The fetch sees only
 * the files that the cache key is made of. So no repository and no change can put anything in an entry that another's
 * own fetch would not.
 */
export async function fetchDependencies(folder: string, options: DependencyFetchOptions): Promise<RunResult> {
  const { runner, cache, toolchain, dependencies, hosts } = options;
  const started = performance.now();
  const inputs = await inputsOf(options);
  const hashes = [...inputs].map(([path, bytes]) => [path, createHash("sha256").update(bytes).digest("hex")]);
  const key = digest([toolchain, dependencies.fetch, hashes]);
  if (await cache.restore(key, folder))
    return { ok: true, output: "Restored from the cache.\n", ms: Math.round(performance.now() - started) };

  const cwd = join(folder, "tree");
  const home = join(folder, "home");
  await Promise.all([mkdir(join(cwd, options.projectFolder), { recursive: true }), mkdir(home, { recursive: true })]);
  for (const [path, bytes] of inputs) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), bytes);
  }
  const fetched = await runner.run(dependencies.fetch, { cwd, home, network: true, hosts });
  if (dependencies.outputs.length === 0) await removeFolder(cwd);
  if (fetched.ok) await cache.save(key, folder);
  return fetched;
}

async function inputsOf(options: DependencyFetchOptions): Promise<Map<string, Uint8Array | string>> {
  const { files, projectFolder, dependencies } = options;
  const stubs = Object.entries(dependencies.stubs ?? {});
  const inputs = new Map<string, Uint8Array | string>(stubs.map(([path, text]) => [projectFolder + path, text]));
  const isManifest = (path: string): boolean =>
    path.startsWith(projectFolder) && dependencies.manifests.test(path.slice(projectFolder.length));
  for (const path of (await files.list()).filter(isManifest).sort()) inputs.set(path, (await files.bytes(path)) ?? "");
  return inputs;
}

/** Moves what is `wanted` by name into the project. Nothing there is replaced, and no symlink on either side is followed. */
export async function moveOutputs(from: string, to: string, wanted: (name: string) => boolean): Promise<void> {
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const source = join(from, entry.name);
    const target = join(to, entry.name);
    const present = await lstat(target).catch(() => undefined);
    if (!present && wanted(entry.name)) await move(source, target);
    else if (present?.isDirectory() && entry.isDirectory())
      await moveOutputs(source, target, wanted(entry.name) ? () => true : wanted);
  }
}

async function move(source: string, target: string): Promise<void> {
  // A rename cannot leave its file system.
  await rename(source, target).catch(() => cp(source, target, { recursive: true, verbatimSymlinks: true }));
}

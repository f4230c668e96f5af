import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { copyFile, lstat, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../domain/errors.ts";
import { type Listing, SUBMODULE } from "./listing.ts";
import { bytesOf, fieldsOf, foldersOf, joinFields } from "./paths.ts";
import { failure, type GitOptions, git, tryGit } from "./process.ts";
import { AS_PATCH } from "./trees.ts";
import type { WorkTree } from "./work-tree.ts";

/** The file or symlink, if any, that stands now at each path that differs from the checkout. */
export type Differences = ReadonlyMap<string, Stats | undefined>;

const MAX_CHANGE_MEGABYTES = 100;

/**
 * Ignored files count only if they are among `created`. This is not `git add --all`, which starts git inside
 * submodules, under whatever config a command has left there.
 */
export async function differences(
  { root, options }: WorkTree,
  original: Listing,
  created: ReadonlySet<string>,
): Promise<Differences> {
  const listed = fieldsOf(await git(["ls-files", "-z", "--modified", "--others", "--exclude-standard"], options));
  // Git lists a repository inside the tree as a folder.
  const paths = [...new Set([...listed, ...created])].filter(
    (path) => !path.endsWith("/") && original.get(path)?.mode !== SUBMODULE,
  );
  return new Map(await Promise.all(paths.map(async (path) => [path, await fileAt(root, path)] as const)));
}

async function fileAt(root: string, path: string): Promise<Stats | undefined> {
  for (const folder of foldersOf(path)) {
    if (!(await statsAt(root, folder))?.isDirectory()) return undefined;
  }
  const stats = await statsAt(root, path);
  return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

function statsAt(root: string, path: string): Promise<Stats | undefined> {
  return lstat(bytesOf(join(root, path))).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
    return undefined;
  });
}

export async function patchOf(workTree: WorkTree, base: string, changed: Differences): Promise<Buffer> {
  if (changed.size === 0) return Buffer.alloc(0);
  refuseIfHuge(changed);
  const gone = [...changed.keys()].filter((path) => !changed.get(path));
  const present = [...changed.keys()].filter((path) => changed.get(path));
  return withIndexCopy(workTree, async (options) => {
    await stage(options, ["--force-remove"], gone);
    await stage(options, ["--add", "--replace"], present);
    return git(["diff-index", "--cached", ...AS_PATCH, base, "--"], options);
  });
}

function refuseIfHuge(changed: Differences): void {
  const sizes = [...changed].map(([path, stats]) => ({ path, size: stats?.size ?? 0 }));
  if (sizes.reduce((total, { size }) => total + size, 0) <= MAX_CHANGE_MEGABYTES * 2 ** 20) return;
  const largest = sizes.reduce((one, other) => (other.size > one.size ? other : one));
  throw new Refusal(
    `The changed files hold more than ${MAX_CHANGE_MEGABYTES} MB, and the largest is ${largest.path}. ` +
      "If a build made them, list them in .gitignore.",
  );
}

async function stage(options: GitOptions, flags: readonly string[], paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const result = await tryGit(["update-index", ...flags, "-z", "--stdin"], { ...options, input: joinFields(paths) });
  // Of a path that it will not hold, git only warns.
  if (result.status !== 0 || result.stderr.includes("Ignoring path")) {
    throw failure("The change could not be recorded", result);
  }
}

/** The work tree's own index stays as it was checked out, for `differences` to compare with. */
async function withIndexCopy<T>({ gitDir, options }: WorkTree, use: (options: GitOptions) => Promise<T>): Promise<T> {
  const index = join(gitDir, "index");
  const copy = join(gitDir, randomUUID());
  await copyFile(index, copy);
  try {
    // By the index's own time git knows which files may have changed within the second in which they were written.
    const { atime, mtimeMs } = await stat(index);
    await utimes(copy, atime, Math.floor(mtimeMs / 1000));
    return await use({ ...options, env: { ...options.env, GIT_INDEX_FILE: copy } });
  } finally {
    await rm(copy);
  }
}

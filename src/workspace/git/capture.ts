import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { copyFile, lstat, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { type Listing, SUBMODULE } from "./listing.ts";
import { bytesOf, fieldsOf, foldersOf, joinFields } from "./paths.ts";
import { failure, type GitOptions, git, tryGit } from "./process.ts";
import { AS_PATCH } from "./trees.ts";
import type { WorkTree } from "./work-tree.ts";

/** What stands now at each path that differs from the checkout. */
export type Differences = ReadonlyMap<string, "file" | "symlink" | "nothing">;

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
  return new Map(await Promise.all(paths.map(async (path) => [path, await kindAt(root, path)] as const)));
}

async function kindAt(root: string, path: string): Promise<"file" | "symlink" | "nothing"> {
  for (const folder of foldersOf(path)) {
    if (!(await statsAt(root, folder))?.isDirectory()) return "nothing";
  }
  const stats = await statsAt(root, path);
  if (stats?.isFile()) return "file";
  return stats?.isSymbolicLink() ? "symlink" : "nothing";
}

function statsAt(root: string, path: string): Promise<Stats | undefined> {
  return lstat(bytesOf(join(root, path))).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
    return undefined;
  });
}

export async function patchOf(workTree: WorkTree, base: string, changed: Differences): Promise<Buffer> {
  if (changed.size === 0) return Buffer.alloc(0);
  const gone = [...changed.keys()].filter((path) => changed.get(path) === "nothing");
  const present = [...changed.keys()].filter((path) => changed.get(path) !== "nothing");
  return withIndexCopy(workTree, async (options) => {
    await stage(options, ["--force-remove"], gone);
    await stage(options, ["--add", "--replace"], present);
    return git(["diff-index", "--cached", ...AS_PATCH, base, "--"], options);
  });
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

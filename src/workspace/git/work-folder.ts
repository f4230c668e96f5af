import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { mostCommon } from "../../base/collections.ts";
import { PermanentError } from "../../base/errors.ts";
import { ignoreMissingFile } from "../edit/paths.ts";
import { isRegularFileMode, rowsOf } from "./listing.ts";
import { encodeGitPath, splitNulFields } from "./path-bytes.ts";
import { type GitOptions, git, tryGit } from "./process.ts";

/** A folder of checked-out files: a person's working tree, or a sandbox's. */
export interface WorkFolder {
  readonly root: string;
  /** Runs git in `root`, with an index that is ours to change. */
  readonly options: GitOptions;
}

/** A path at which a folder differs from a tree. */
export interface FolderChange {
  readonly path: string;
  /** What the tree has there. */
  readonly was: "file" | "link" | undefined;
  /** What the folder has there. A symbolic link is not followed. */
  readonly now: Stats | undefined;
}

const MAX_FILES = 10_000;
const MAX_MEGABYTES = 100;

/** Lists the new files that git does not ignore. A repository inside the folder is one entry, which ends with a slash. */
export async function listUntracked({ options }: WorkFolder): Promise<string[]> {
  return splitNulFields(await git(["ls-files", "-z", "--others", "--exclude-standard"], options));
}

/**
 * Lists where a folder differs from a tree, less what git ignores, submodules, and the new files that `leaveOut` names.
 * Only files whose size or times differ from the index's are read.
 */
export async function listFolderChanges(
  folder: WorkFolder,
  tree: string,
  leaveOut: (path: string) => boolean = () => false,
): Promise<FolderChange[]> {
  // Looking into a submodule would run git there, under whatever config it has.
  await tryGit(["update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"], folder.options);
  const [diff, untracked] = await Promise.all([
    git(["diff-index", "-z", "--no-renames", "--ignore-submodules=all", tree, "--"], folder.options),
    listUntracked(folder),
  ]);
  const paths = new Map<string, { was: FolderChange["was"]; isGone: boolean }>();
  for (const [record = "", path = ""] of rowsOf(splitNulFields(diff), 2)) {
    const mode = record.slice(1, 7);
    const was = isRegularFileMode(mode) ? "file" : mode === "120000" ? "link" : undefined;
    paths.set(path, { was, isGone: record.endsWith("D") });
  }
  for (const path of untracked) if (!leaveOut(path)) paths.set(path, { was: paths.get(path)?.was, isGone: false });
  // Git calls a file gone if a symbolic link is on the way to it, so no such link is followed here.
  return Promise.all(
    [...paths].map(async ([path, { was, isGone }]) => ({
      path,
      was,
      now: isGone ? undefined : await statIn(folder, path),
    })),
  );
}

export function statIn({ root }: WorkFolder, path: string): Promise<Stats | undefined> {
  return lstat(encodeGitPath(join(root, path))).catch(ignoreMissingFile);
}

/** Throws for more new files than a change can have, before git stores any of them. */
export function refuseBulk(files: readonly Pick<FolderChange, "path" | "now">[]): void {
  const sizeOf = ({ now }: Pick<FolderChange, "now">): number => now?.size ?? 0;
  const advice = "Remove what does not belong to the change, or name it in .gitignore.";
  if (files.length > MAX_FILES) {
    const place = mostCommon(files.map(({ path }) => path.replace(/\/.*/s, "/")));
    throw new PermanentError(`There are ${files.length} new files, most of them in ${place}. ${advice}`);
  }
  if (files.reduce((sum, file) => sum + sizeOf(file), 0) > MAX_MEGABYTES * 2 ** 20) {
    const largest = files.reduce((one, other) => (sizeOf(other) > sizeOf(one) ? other : one));
    throw new PermanentError(
      `The new files hold more than ${MAX_MEGABYTES} MB, and the largest is ${largest.path}. ${advice}`,
    );
  }
}

/** Runs a git command that takes paths on its input, if there are any. */
export async function gitOnPaths(
  args: readonly string[],
  paths: readonly string[],
  options: GitOptions,
): Promise<void> {
  if (paths.length === 0) return;
  await git([...args, "-z", "--stdin"], { ...options, input: encodeGitPath(`${paths.join("\0")}\0`) });
}

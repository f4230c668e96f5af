import { execFile } from "node:child_process";
import type { Stats } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import { messageOf, Refusal } from "../domain/errors.ts";
import type { RawFiles } from "../domain/workspace.ts";
import { entryAt, repositoryPath, unlessMissing } from "./edit/paths.ts";

/** The regular files under `root`. A path that leads outside it or into `.git` is a `Refusal`; a symlink is no file. */
export function folderFiles(root: string, list: () => Promise<readonly string[]>): RawFiles {
  async function fileAt(path: string): Promise<Stats | undefined> {
    const entry = await entryAt(root, repositoryPath(path)).catch((error: unknown) => {
      if (error instanceof Refusal && !error.cause) return undefined;
      throw error;
    });
    return entry?.isFile() ? entry : undefined;
  }
  return {
    list,
    size: async (path) => (await fileAt(path))?.size,
    bytes: async (path) => (await fileAt(path)) && readFile(join(root, repositoryPath(path))).catch(unlessMissing),
  };
}

/** A user's own working tree: the tracked files, and the untracked ones that are not ignored. */
export async function userCheckout(dir: string): Promise<{ root: string; files: RawFiles }> {
  const root = await realpath(dir).catch(unlessMissing);
  if (!root || !(await stat(root)).isDirectory())
    throw new Refusal(`There is no folder ${dir}. Give the top folder of a git repository.`);
  return { root, files: folderFiles(root, async () => regularFiles(root, await listedByGit(root))) };
}

async function listedByGit(root: string): Promise<string[]> {
  const args = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  try {
    const { stdout } = await promisify(execFile)("git", ["-C", root, ...args], { maxBuffer: 2 ** 30 });
    return [...new Set(stdout.split("\0"))].filter((path) => !/^$|[\p{Cc}\\]/u.test(path)).sort();
  } catch (error) {
    const cause = messageOf(error).trim().split("\n").at(-1);
    throw new Refusal(`git could not list the files in ${root} (${cause}). Give a git repository.`);
  }
}

/** Git also lists symlinks, submodules and files that were deleted from disk. */
async function regularFiles(root: string, paths: readonly string[]): Promise<string[]> {
  const regular = new Set<string>();
  for (const folder of new Set(paths.map((path) => posix.dirname(path)))) {
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(unlessMissing);
    for (const entry of entries ?? []) if (entry.isFile()) regular.add(posix.join(folder, entry.name));
  }
  return paths.filter((path) => regular.has(path));
}

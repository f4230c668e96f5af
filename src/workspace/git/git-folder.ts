import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type GitObjectStore, isolatedGitOptions } from "./object-store.ts";
import { git, parseObjectId } from "./process.ts";

/** With these, a tree's commit has the same id in every build. */
const FIXED_AUTHOR = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "AEA"],
    [`GIT_${role}_EMAIL`, "aea@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

export interface GitFolderOptions {
  readonly root: string;
  /** The id of a commit, or of a tree, which then gets a commit with no parent. */
  readonly head: string;
  readonly isCommit: boolean;
  /** Lines for `info/exclude`. */
  readonly ignored: readonly string[];
  /** A shallow clone's list of the commits that have no parents here. It need not exist. */
  readonly shallow: string;
}

/**
 * Writes a `.git` for a build tree's commands, with no remote and no branch. It borrows the store's objects, and returns
 * the folders that they are in. Commands can write to it, so never run git with it afterwards.
 */
export async function addGitFolder(store: GitObjectStore, options: GitFolderOptions): Promise<string[]> {
  const { root, head, isCommit, ignored, shallow } = options;
  const gitDir = join(root, ".git");
  const objects = join(gitDir, "objects");
  const borrowed = await withAlternates(await realpath(store.objects));
  await Promise.all(["refs", "info", "objects/info"].map((name) => mkdir(join(gitDir, name), { recursive: true })));
  const format = store.format === "sha1" ? "0\n" : `1\n[extensions]\nobjectFormat = ${store.format}\n`;
  await Promise.all([
    writeFile(join(gitDir, "HEAD"), isCommit ? `${head}\n` : "ref: refs/heads/none\n"),
    writeFile(join(gitDir, "config"), `[core]\nrepositoryFormatVersion = ${format}`),
    writeFile(join(gitDir, "info", "exclude"), `${ignored.join("\n")}\n`),
    writeFile(join(objects, "info", "alternates"), `${borrowed[0]}\n`),
    existsSync(shallow) && copyFile(shallow, join(gitDir, "shallow")),
  ]);
  const own = isolatedGitOptions({ ...store, objects, config: {} }, gitDir, { env: FIXED_AUTHOR });
  await git(["read-tree", head], own);
  if (!isCommit) {
    const commit = parseObjectId(await git(["commit-tree", "-m", "The tree to be checked", head], own));
    await writeFile(join(gitDir, "HEAD"), `${commit}\n`);
  }
  return borrowed;
}

/** An objects folder, and those that it borrows from, as a clone made with `--shared` or `--reference` does. */
async function withAlternates(objects: string): Promise<string[]> {
  const folders = new Set([objects]);
  for (const folder of folders) {
    const listed = await readFile(join(folder, "info", "alternates"), "utf8").catch(() => "");
    for (const line of listed.split("\n"))
      if (line !== "" && existsSync(resolve(folder, line))) folders.add(resolve(folder, line));
  }
  return [...folders];
}

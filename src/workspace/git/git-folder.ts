import { existsSync } from "node:fs";
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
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

/** Stored objects are copied as they are, with no search for better deltas. A partial clone lacks old files. */
const COPY_FLAGS = ["--quiet", "--revs", "--delta-base-offset", "--window=0", "--compression=1", "--missing=allow-any"];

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
 * Writes a `.git` for a build tree's commands, with no remote and no branch. It holds a copy of what `head` reaches, so
 * commands see nothing of other branches, stashes or later commits. They can write to it: never run git with it afterwards.
 */
export async function addGitFolder(store: GitObjectStore, options: GitFolderOptions): Promise<void> {
  const { root, head, isCommit, ignored, shallow } = options;
  const gitDir = join(root, ".git");
  const objects = join(gitDir, "objects");
  const alternates = join(objects, "info", "alternates");
  await Promise.all(["refs", "info", "objects/info"].map((name) => mkdir(join(gitDir, name), { recursive: true })));
  const format = store.format === "sha1" ? "0\n" : `1\n[extensions]\nobjectFormat = ${store.format}\n`;
  await Promise.all([
    writeFile(join(gitDir, "HEAD"), "ref: refs/heads/none\n"),
    writeFile(join(gitDir, "config"), `[core]\nrepositoryFormatVersion = ${format}`),
    writeFile(join(gitDir, "info", "exclude"), `${ignored.join("\n")}\n`),
    writeFile(alternates, `${store.objects}\n`),
    existsSync(shallow) && copyFile(shallow, join(gitDir, "shallow")),
  ]);
  const own = isolatedGitOptions({ ...store, objects, config: { "core.fsync": "none" } }, gitDir, {
    env: FIXED_AUTHOR,
  });
  const commit = isCommit ? head : parseObjectId(await git(["commit-tree", "-m", "The tree to be checked", head], own));
  await Promise.all([
    git(["pack-objects", ...COPY_FLAGS, join(objects, "pack", "pack")], { ...own, input: `${commit}\n` }),
    git(["read-tree", head], own),
  ]);
  await Promise.all([rm(alternates), writeFile(join(gitDir, "HEAD"), `${commit}\n`)]);
}

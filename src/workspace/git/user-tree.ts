import { randomUUID } from "node:crypto";
import { copyFile, realpath, stat, utimes } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { PermanentError } from "../../base/errors.ts";
import { ignoreMissingFile } from "../edit/paths.ts";
import { type RepairBase, repairFolder } from "../repair/repair-folder.ts";
import { type GitOptions, git, gitError, inheritedVariables, parseObjectId, tryGit } from "./process.ts";
import type { Repair } from "./repository.ts";
import { listFolderChanges, listUntracked, refuseBulk, statIn, type WorkFolder } from "./work-folder.ts";

/** A person's clone, and a folder of ours in which to keep copies of its index. */
export interface UserClone {
  readonly user: GitOptions;
  readonly scratch: string;
}

/** Stores what `git add -A` would stage, under the person's own config and filters, and gives the tree. */
export async function readWorkingTree(clone: UserClone): Promise<string> {
  const folder = await withCopiedIndex(clone);
  const untracked = await listUntracked(folder);
  refuseBulk(await Promise.all(untracked.map(async (path) => ({ path, now: await statIn(folder, path) }))));
  const result = await tryGit(["add", "--all"], folder.options);
  if (result.status !== 0) throw gitError("git cannot store the working tree", result);
  return parseObjectId(await git(["write-tree"], folder.options));
}

export async function readStagedTree(clone: UserClone): Promise<string> {
  const result = await tryGit(["write-tree"], (await withCopiedIndex(clone)).options);
  if (result.stderr.includes(": unmerged ("))
    throw new PermanentError("Some files have merge conflicts. Resolve them, and stage them with git add.");
  if (result.status !== 0) throw gitError("git cannot read what is staged", result);
  return parseObjectId(result.stdout);
}

export async function repairWorkingTree(clone: UserClone, base: RepairBase): Promise<Repair[]> {
  const folder = await withCopiedIndex(clone);
  const changes = await listFolderChanges(folder, base.tree);
  refuseBulk(changes.filter(({ was }) => !was));
  return repairFolder(folder, base, changes, "leave");
}

/** Opens the working tree with a copy of its index, whose sizes and times spare git from reading unchanged files. */
async function withCopiedIndex({ user, scratch }: UserClone): Promise<WorkFolder> {
  const { root, index } = await locateIndex(user);
  const copy = join(scratch, `index-${randomUUID()}`);
  const stats = await stat(index).catch(ignoreMissingFile);
  if (stats) {
    await copyFile(index, copy);
    // Git reads again each file that is as new as the index, since it may have changed within the same second.
    await utimes(copy, stats.atime, stats.mtime);
  }
  const config = { ...user.config, "core.splitIndex": "false", "core.safecrlf": "false" };
  return { root, options: { cwd: root, env: { ...user.env, GIT_INDEX_FILE: copy }, config } };
}

async function locateIndex(user: GitOptions): Promise<{ root: string; index: string }> {
  const result = await tryGit(["rev-parse", "--show-toplevel", "--absolute-git-dir"], user);
  const [root, gitDir] = result.stdout.toString().split("\n");
  if (result.status !== 0 || !root || !gitDir)
    throw new PermanentError(`${user.cwd} has no working tree. Name the folder of a clone that is checked out.`);
  // `git commit -a` and `git commit FILE` show their hooks an index of their own.
  const named = resolve(root, inheritedVariables(["GIT_INDEX_FILE"]).GIT_INDEX_FILE || join(gitDir, "index"));
  const isOfThisClone = (await realpath(dirname(named)).catch(ignoreMissingFile)) === (await realpath(gitDir));
  return { root, index: isOfThisClone ? named : join(gitDir, "index") };
}

import type { Change, Snapshot, Workspace } from "../../domain/workspace.ts";

/**
 * Reads and writes git's objects, with none of the repository's hooks, filters or submodules ever run. A `treeish` is a
 * commit or a tree.
 */
export interface Repository {
  /** The full id of a commit, or undefined if there is none by that name. */
  resolve(revision: string): Promise<string | undefined>;
  /** Reads blobs as they are stored, with no checkout. */
  snapshot(treeish: string): Snapshot;
  /** The regular files, by path. */
  files(treeish: string): Promise<ReadonlyMap<string, TreeEntry>>;
  /** Opens a workspace in which to edit the commit's blobs, as they are stored. */
  withWorkspace<T>(commit: string, use: (workspace: Workspace) => Promise<T>): Promise<T>;
  /**
   * Checks a tree out into a fresh folder, with `eol` and `working-tree-encoding` applied as a build expects. The
   * folder is removed, unread, when `use` ends.
   */
  withBuildTree<T>(treeish: string, use: (root: string) => Promise<T>): Promise<T>;
  /** Gives a build tree a throwaway `.git` for its commands, which holds only `head` and its history. */
  addGitFolder(root: string, head: string, ignored: readonly string[]): Promise<void>;
  /** Checks a tree out like `withBuildTree`, for commands whose changes are kept. */
  withCheckout<T>(treeish: string, use: (checkout: Checkout) => Promise<T>): Promise<T>;
  /** Checks out the submodules of a fresh build tree. Returns a sentence for each that could not be had. */
  addSubmodules(root: string, treeish: string): Promise<string[]>;
  /** The tree that a change makes. A patch that does not apply is a `PermanentError`. */
  treeOf(change: Change): Promise<string>;
  changeBetween(base: string, treeish: string): Promise<Change>;
  /** Lists the files that differ, with no rename detection: a moved file is one deleted and one added. */
  changedFiles(from: string, to: string): Promise<ChangedFile[]>;
  /** The files that were moved, also with some edits or into another encoding: the new path of each old one. */
  renames(from: string, to: string): Promise<Map<string, string>>;
  /** The tree with these files put in place or, where they have no `content`, taken out. */
  editTree(treeish: string, edits: readonly TreeEdit[]): Promise<string>;
  commit(draft: CommitDraft): Promise<string>;
  /** The commits that `to` has and `from` lacks, oldest first. */
  log(from: string, to: string): Promise<LoggedCommit[]>;
  /** The latest commits on the branch's own line that changed any of these files, newest first. */
  history(commit: string, paths: readonly string[], limit: number): Promise<PastChange[]>;
  /** The latest commits, merges aside, that changed any of these files, newest first, with the lines that they changed. */
  pastEdits(commit: string, paths: readonly string[], limit: number): Promise<PastEdit[]>;
  /** The files that each of these commits added or changed, by its id. */
  touchedPaths(commits: readonly string[]): Promise<ReadonlyMap<string, readonly string[]>>;
  /** The paths that each of the last `limit` commits changed, newest first. Merges are left out. */
  recentChanges(commit: string, limit: number): Promise<string[][]>;
  mergeBase(one: string, other: string): Promise<string | undefined>;
  /** The tree that git's own merge gives, as a forge's merge button would; undefined if that has conflicts. */
  forgeMerge(one: string, other: string): Promise<string | undefined>;
}

/** A checked-out tree in which untrusted commands run. Call its methods only while none is running. */
export interface Checkout {
  readonly root: string;
  /** Makes the tracked files those of `treeish`. It writes only those that differ, and leaves untracked ones. */
  update(treeish: string): Promise<void>;
  /**
   * Stores what commands made of the folder since the last `update` or `collect`, and gives the tree. Harmed files are
   * repaired in place first, and those that cannot be are put back. New files that git ignores, or that `leaveOut`
   * names, stay in the folder and out of the tree. Too many new files are a `PermanentError`.
   */
  collect(leaveOut?: (newPath: string) => boolean): Promise<{ tree: string; repairs: Repair[] }>;
  /** Lists the files that are neither in the tree nor ignored, such as what a build leaves behind. */
  untracked(): Promise<string[]>;
}

/** What became of a file that a tool had harmed. */
export interface Repair {
  readonly path: string;
  readonly outcome: "repaired" | "refused";
  /** Whole sentences that name the path. */
  readonly message: string;
}

export interface ChangedFile {
  readonly path: string;
  readonly before?: TreeEntry;
  readonly after?: TreeEntry;
}

export interface TreeEntry {
  readonly mode: string;
  readonly blob: string;
  readonly size: number;
}

export interface TreeEdit {
  readonly path: string;
  /** `blob` is the id of a stored blob, or new bytes. */
  readonly content?: { readonly mode: string; readonly blob: string | Uint8Array };
}

export interface GitIdentity {
  readonly name: string;
  readonly email: string;
}

export interface CommitDraft {
  readonly tree: string;
  readonly parents: readonly string[];
  readonly message: string;
  readonly author: GitIdentity;
  /** `key` is what git's `user.signingKey` takes. */
  readonly signing?: { readonly format: "ssh" | "openpgp"; readonly key: string };
}

export interface LoggedCommit {
  readonly id: string;
  readonly parents: readonly string[];
  readonly author: GitIdentity;
  readonly message: string;
}

/** A commit in the history of some files. A merge stands for everything that it brought in. */
export interface PastChange {
  readonly id: string;
  /** As in 2026-03-01. */
  readonly day: string;
  readonly message: string;
  /** Those of the files asked about that it changed. */
  readonly paths: readonly string[];
}

/** The lines that a commit added to some files and removed from them, read as UTF-8: good for finding names, no more. */
export interface PastEdit {
  readonly id: string;
  readonly added: string;
  readonly removed: string;
}

/** A user's own clone. Its index and `HEAD` are never touched, and its files only by `repairWorkingTree`. */
export interface LocalRepository extends Repository {
  /** The user's git identity, if one is set. */
  identity(): Promise<GitIdentity | undefined>;
  /** The tree that `git add -A` would stage. */
  workingTree(): Promise<string>;
  /** The tree that is staged, or in a hook the one that is being committed. */
  stagedTree(): Promise<string>;
  /** Restores the encodings and line ends that the files had in `base`, and keeps their edits. A refused file is left. */
  repairWorkingTree(base: string): Promise<Repair[]>;
  /** False if the branch exists already. */
  createBranch(name: string, commit: string): Promise<boolean>;
}

/** A cached copy of a forge's repository. Safe to use from several jobs and processes at once. It knows commits by id alone. */
export interface Mirror extends Repository {
  /**
   * Whether the commit was fetched or pushed as a head, and so has its whole history. A fetch that broke off can leave
   * one that only resolves.
   */
  has(commit: string): Promise<boolean>;
  /**
   * Brings these branches up to date and returns their heads, in order; undefined for one that the forge lacks. The heads
   * are those of one instant, so a branch never seems to hold what its base has only just gained.
   */
  fetch(branches: readonly string[]): Promise<(string | undefined)[]>;
  /** Pushes a commit, and only ever fast-forwards. `moved` means that someone else pushed first. */
  push(commit: string, branch: string): Promise<"pushed" | "moved">;
  /** Deletes the branch only while it stands at `commit`, so that nobody's push is lost. False if it is not there. */
  deleteBranch(branch: string, commit: string): Promise<boolean>;
}

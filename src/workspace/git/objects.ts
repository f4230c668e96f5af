import { createHash } from "node:crypto";
import { join } from "node:path";
import { PermanentError } from "../../base/errors.ts";
import { createAsyncCache } from "../../base/lru-cache.ts";
import { memoizeAsync } from "../../base/memoize.ts";
import type { Change, Snapshot, SourceText } from "../../domain/workspace.ts";
import { readSourceText, withEncodingDetection } from "../text/snapshot.ts";
import { type BlobReader, openBlobReader } from "./blobs.ts";
import { withCheckout } from "./checkout.ts";
import {
  createCommit,
  fileHistory,
  findMergeBase,
  listCommits,
  listRecentChanges,
  simulateForgeMerge,
} from "./commits.ts";
import { addGitFolder } from "./git-folder.ts";
import { findRenames, isRegularFileMode, listChangedFiles, listTree, storedFiles } from "./listing.ts";
import { type GitObjectStore, isolatedGitOptions } from "./object-store.ts";
import { listPastEdits, listTouchedPaths } from "./past-edits.ts";
import { type GitOptions, gitError, parseObjectId, tryGit } from "./process.ts";
import type { ChangedFile, Repository, TreeEdit } from "./repository.ts";
import { checkOutSubmodules, type SubmoduleSource } from "./submodules.ts";
import { applyChange, editTree, patchBetween } from "./trees.ts";
import { type BaseTree, createWorkspace } from "./workspace.ts";

const CACHED_IDS = 500;
const CACHED_CHANGED_FILES = 1000;
const CACHED_PATCH_CHARACTERS = 2_000_000;
const PATCH_OVERHEAD = 500;

export const OBJECT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

/**
 * Implements `Repository` on an object store, for both a local clone and a mirror. `names` says where branches, tags
 * and `HEAD` are looked up. Results are cached by the ids of trees, so a commit shares them with the tree that it was
 * made of.
 */
export function openObjects(
  store: GitObjectStore,
  gitDir: string,
  names: GitOptions,
  submodules: SubmoduleSource,
): { repository: Repository; treeIdOf(treeish: string): Promise<string>; close(): Promise<void> } {
  const options = isolatedGitOptions(store, gitDir);
  const blobs = openBlobReader(options);
  const openTree = storedTrees(options, blobs);
  const treeIds = createAsyncCache<string>(CACHED_IDS, () => 1);
  const patchedTrees = createAsyncCache<string>(CACHED_IDS, () => 1);
  const patches = createAsyncCache<string>(CACHED_PATCH_CHARACTERS, (patch) => patch.length + PATCH_OVERHEAD);
  const changes = createAsyncCache<ChangedFile[]>(CACHED_CHANGED_FILES, (files) => files.length + 1);

  /** Resolves a name to an id. Nothing but ids goes on to git's argument lists. */
  async function idOf(name: string): Promise<string> {
    return requireId(name, OBJECT_ID.test(name) ? name : await lookUp(names, name));
  }

  async function treeIdOf(name: string): Promise<string> {
    const id = await idOf(name);
    return treeIds(id, async () => requireId(name, await blobs.peel(id, "tree")));
  }

  function snapshot(treeish: string): Snapshot {
    const opened = memoizeAsync(async () => (await openTree(await treeIdOf(treeish))).snapshot);
    return {
      list: async () => (await opened()).list(),
      size: async (path) => (await opened()).size?.(path),
      bytes: async (path) => (await opened()).bytes(path),
      read: async (path) => (await opened()).read(path),
    };
  }

  async function edited(treeish: string, edits: readonly TreeEdit[]): Promise<string> {
    const tree = await treeIdOf(treeish);
    return edits.length === 0 ? tree : editTree(options, tree, edits);
  }

  async function changeBetween(name: string, treeish: string): Promise<Change> {
    const base = await idOf(name);
    const [from, to] = [await treeIdOf(base), await treeIdOf(treeish)];
    const patch = from === to ? "" : await patches(`${from} ${to}`, () => patchBetween(options, from, to));
    // This process knows what the patch leads to, and need never apply it.
    await patchedTrees(patchKey(from, patch), async () => to);
    return { base, patch };
  }

  const repository: Repository = {
    resolve: (name) => (OBJECT_ID.test(name) ? blobs.peel(name, "commit") : lookUp(names, `${name}^{commit}`)),
    snapshot,
    async files(treeish) {
      const { listing } = await openTree(await treeIdOf(treeish));
      return new Map([...listing].filter(([, { mode }]) => isRegularFileMode(mode)));
    },
    async withWorkspace(name, use) {
      const base = await idOf(name);
      const origin = await openTree(await treeIdOf(base));
      return use(
        createWorkspace(origin, {
          record: async (edits) => changeBetween(base, await edited(base, edits)),
          filesOf: async (change) => repository.changedFiles(base, await repository.treeOf(change)),
          bytesOf: blobs.bytes,
        }),
      );
    },
    async addGitFolder(root, name, ignored) {
      const id = await idOf(name);
      const commit = await blobs.peel(id, "commit");
      const shallow = join(gitDir, "shallow");
      return addGitFolder(store, { root, head: commit ?? id, isCommit: commit !== undefined, ignored, shallow });
    },
    withBuildTree: (treeish, use) => repository.withCheckout(treeish, ({ root }) => use(root)),
    withCheckout: (treeish, use) => withCheckout(store, { ...repository, treeIdOf }, treeish, use),
    async addSubmodules(root, treeish) {
      const tree = await treeIdOf(treeish);
      return checkOutSubmodules(root, { store, tree, listing: (await openTree(tree)).listing, source: submodules });
    },
    async treeOf({ base: name, patch }) {
      const base = await idOf(name);
      const tree = await treeIdOf(base);
      return patch === "" ? tree : patchedTrees(patchKey(tree, patch), () => applyChange(store, { base, patch }));
    },
    changeBetween,
    async changedFiles(fromName, toName) {
      const [from, to] = [await treeIdOf(fromName), await treeIdOf(toName)];
      return [...(await changes(`${from} ${to}`, () => listChangedFiles(options, blobs, from, to)))];
    },
    renames: async (from, to) =>
      findRenames(options, blobs, [await idOf(from), await idOf(to)], await repository.changedFiles(from, to)),
    editTree: edited,
    commit: async (draft) =>
      createCommit(options, {
        ...draft,
        tree: await idOf(draft.tree),
        parents: await Promise.all(draft.parents.map(idOf)),
      }),
    log: async (from, to) => listCommits(options, await idOf(from), await idOf(to)),
    history: async (name, paths, limit) => fileHistory(options, await idOf(name), paths, limit),
    pastEdits: async (name, paths, limit) => listPastEdits(options, await idOf(name), paths, limit),
    touchedPaths: async (names) => listTouchedPaths(options, await Promise.all(names.map(idOf))),
    recentChanges: async (name, limit) => listRecentChanges(options, await idOf(name), limit),
    forgeMerge: async (one, other) => simulateForgeMerge(options, await idOf(one), await idOf(other)),
    async mergeBase(oneName, otherName) {
      const [one, other] = [await idOf(oneName), await idOf(otherName)];
      // The usual cases, a new branch and its first commit, need no process.
      const isShared = one === other || (await blobs.peel(`${one}^`, "commit")) === other;
      return (isShared && (await blobs.peel(other, "commit"))) || findMergeBase(options, one, other);
    },
  };
  return { repository, treeIdOf, close: blobs.close };
}

function requireId(name: string, id: string | undefined): string {
  if (id === undefined) throw new PermanentError(`The repository has no commit named ${JSON.stringify(name)}.`);
  return id;
}

function patchKey(tree: string, patch: string): string {
  return createHash("sha256").update(`${tree} ${patch}`).digest("hex");
}

async function lookUp(names: GitOptions, name: string): Promise<string | undefined> {
  if (name.includes("\0")) return undefined;
  const result = await tryGit(["rev-parse", "--verify", "--quiet", "--end-of-options", name], names);
  if (result.status === null) throw gitError("git rev-parse failed", result);
  const id = parseObjectId(result.stdout);
  return result.status === 0 && OBJECT_ID.test(id) ? id : undefined;
}

const CACHED_PATHS = 300_000;
/** What a tree's settings and sampled files weigh in the cache, counted in paths. */
const TREE_OVERHEAD = 20_000;
const CACHED_CHARACTERS = 8_000_000;
const TEXT_OVERHEAD = 500;

/** Returns a function that opens trees by id, through a cache. What an id names never changes, so all jobs share it. */
function storedTrees(options: GitOptions, blobs: BlobReader): (tree: string) => Promise<BaseTree> {
  const trees = createAsyncCache<BaseTree>(CACHED_PATHS, ({ listing }) =>
    Math.min(listing.size + TREE_OVERHEAD, CACHED_PATHS / 2),
  );
  const texts = createAsyncCache<SourceText | undefined>(
    CACHED_CHARACTERS,
    (read) => (read?.text.length ?? 0) + TEXT_OVERHEAD,
  );

  async function open(tree: string): Promise<BaseTree> {
    const listing = await listTree(options, tree);
    const sources = withEncodingDetection(storedFiles(listing, blobs), "stored");
    const read: Snapshot["read"] = async (path) =>
      listing.has(path) ? texts(`${tree} ${path}`, () => readSourceText(sources, path)) : undefined;
    return { listing, settingOf: sources.settingOf, snapshot: { ...sources.files, read } };
  }

  return (tree) => trees(tree, () => open(tree));
}

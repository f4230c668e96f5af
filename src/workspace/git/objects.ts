import { createHash } from "node:crypto";
import { Refusal } from "../../domain/errors.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { lastUsed } from "../text/last-used.ts";
import { oncePerKey } from "../text/once.ts";
import { snapshotOf } from "../text/snapshot.ts";
import { openBlobs } from "./blobs.ts";
import { commit, forgeMerge, log, mergeBase } from "./commits.ts";
import { history } from "./history.ts";
import { changedFiles, isRegular, type Listing, listTree, renames, storedFiles } from "./listing.ts";
import { failure, type GitOptions, idIn, tryGit } from "./process.ts";
import { recent } from "./recent.ts";
import type { ChangedFile, Repository } from "./repository.ts";
import { optionsFor, type Store } from "./store.ts";
import { applyChange, changeBetween, editTree } from "./trees.ts";
import { withWorkTree } from "./work-tree.ts";
import { workspaceIn } from "./workspace.ts";

const CACHED_PATHS = 300_000;
const CACHED_TREES = 100;
const CACHED_SNAPSHOTS = 4;
const CACHED_CHANGED_FILES = 1000;

export const OBJECT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

/** What a local repository and a mirror share. `names` says where branches, tags and `HEAD` are looked up. */
export function openObjects(
  store: Store,
  gitDir: string,
  names: GitOptions,
): { repository: Repository; close(): Promise<void> } {
  const options = optionsFor(store, gitDir);
  const blobs = openBlobs(options);
  const listings = recent<Listing>(CACHED_PATHS, (listing) => listing.size + 1);
  const trees = recent<string>(CACHED_TREES, () => 1);
  const snapshots = lastUsed<Snapshot>(CACHED_SNAPSHOTS, () => 1);
  const changes = recent<ChangedFile[]>(CACHED_CHANGED_FILES, (files) => files.length + 1);

  /** Nothing but ids goes on to git's argument lists. */
  async function idOf(name: string): Promise<string> {
    const id = OBJECT_ID.test(name) ? name : await lookUp(names, name);
    if (id === undefined) throw new Refusal(`The repository has no commit named ${JSON.stringify(name)}.`);
    return id;
  }

  function listingOf(id: string): Promise<Listing> {
    return listings(id, () => listTree(options, id));
  }

  /** What an id names never changes, so the classifier, the expert and the gate share what is learnt of it. */
  function snapshot(treeish: string): Snapshot {
    const known = snapshots.get(treeish);
    if (known) return known;
    const listing = oncePerKey(async () => listingOf(await idOf(treeish)));
    const opened = snapshotOf(storedFiles(listing, blobs), "stored");
    return OBJECT_ID.test(treeish) ? snapshots.add(treeish, opened) : opened;
  }

  const repository: Repository = {
    resolve: (revision) => lookUp(names, `${revision}^{commit}`),
    snapshot,
    files: async (treeish) =>
      new Map([...(await listingOf(await idOf(treeish)))].filter(([, { mode }]) => isRegular(mode))),
    async withWorkspace(name, use) {
      const id = await idOf(name);
      const listing = await listingOf(id);
      return withWorkTree(store, id, "stored", (workTree) =>
        use(workspaceIn(workTree, { commit: id, listing, snapshot: snapshot(id) })),
      );
    },
    withBuildTree: async (treeish, use) =>
      withWorkTree(store, await idOf(treeish), "converted", ({ root }) => use(root)),
    async treeOf({ base: name, patch }) {
      const base = await idOf(name);
      const key = createHash("sha256").update(`${base} ${patch}`).digest("hex");
      return trees(key, () => applyChange(store, { base, patch }));
    },
    changeBetween: async (base, treeish) => changeBetween(options, await idOf(base), await idOf(treeish)),
    async changedFiles(fromName, toName) {
      const [from, to] = [await idOf(fromName), await idOf(toName)];
      return [...(await changes(`${from} ${to}`, () => changedFiles(options, blobs, from, to)))];
    },
    renames: async (from, to) => renames(options, await idOf(from), await idOf(to)),
    editTree: async (treeish, edits) => editTree(store, await idOf(treeish), edits),
    commit: async (draft) =>
      commit(options, { ...draft, tree: await idOf(draft.tree), parents: await Promise.all(draft.parents.map(idOf)) }),
    log: async (from, to) => log(options, await idOf(from), await idOf(to)),
    history: async (name, paths, limit) => history(options, await idOf(name), paths, limit),
    forgeMerge: async (one, other) => forgeMerge(options, await idOf(one), await idOf(other)),
    mergeBase: async (one, other) => mergeBase(options, await idOf(one), await idOf(other)),
  };
  return { repository, close: blobs.close };
}

async function lookUp(names: GitOptions, name: string): Promise<string | undefined> {
  if (name.includes("\0")) return undefined;
  const result = await tryGit(["rev-parse", "--verify", "--quiet", "--end-of-options", name], names);
  if (result.status === null) throw failure("git rev-parse failed", result);
  const id = idIn(result.stdout);
  return result.status === 0 && OBJECT_ID.test(id) ? id : undefined;
}

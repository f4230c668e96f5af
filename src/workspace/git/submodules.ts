import { existsSync } from "node:fs";
import { readdir, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, PermanentError } from "../../base/errors.ts";
import { listTree, SUBMODULE_MODE, type TreeListing } from "./listing.ts";
import { attributesFile, type GitObjectStore, isolatedGitOptions, withScratchRepository } from "./object-store.ts";
import { splitNulFields } from "./path-bytes.ts";
import { git, tryGit } from "./process.ts";

export interface Submodule {
  readonly name: string;
  readonly url: string;
  readonly commit: string;
}

/** Finds the objects of a submodule's commit, and the source of its own submodules. Throws why it cannot. */
export type SubmoduleSource = (submodule: Submodule) => Promise<{ store: GitObjectStore; inner: SubmoduleSource }>;

/** A tree that may have submodules. */
export interface Superproject {
  readonly store: GitObjectStore;
  readonly tree: string;
  readonly listing: TreeListing;
  readonly source: SubmoduleSource;
}

/** With those inside others. A submodule can hold another many times over. */
const MAX_SUBMODULES = 200;

/**
 * Fills the submodules' empty folders in a fresh build tree, at the commits that it names. Nothing of theirs is run.
 * Returns a sentence for each that stays empty, since many builds do without.
 */
export async function checkOutSubmodules(root: string, top: Superproject): Promise<string[]> {
  const gaps: string[] = [];
  const queue = (await listSubmodules(top)).map((submodule) => ({ ...submodule, source: top.source }));
  for (const [index, { path, source, ...submodule }] of queue.entries()) {
    if (index === MAX_SUBMODULES) return [...gaps, `Only the first ${MAX_SUBMODULES} submodules were checked out.`];
    try {
      const { store, inner } = await source(submodule);
      const listing = await checkOut(store, submodule.commit, join(await realpath(root), path));
      for (const nested of await listSubmodules({ store, tree: submodule.commit, listing, source: inner }))
        queue.push({ ...nested, path: `${path}/${nested.path}`, source: inner });
    } catch (error) {
      gaps.push(`The submodule ${path} is empty. ${messageOf(error).replaceAll("\n", " ")}`);
    }
  }
  return gaps;
}

/** The submodules that a person has checked out in their clone, whose git folder is `gitDir`. Nothing is fetched. */
export function submodulesOfClone(gitDir: string, like: GitObjectStore): SubmoduleSource {
  return async ({ name, commit }) => {
    const own = join(gitDir, "modules", name);
    const store = { ...like, objects: join(own, "objects") };
    const isThere =
      !name.split(/[\\/]/).includes("..") &&
      existsSync(store.objects) &&
      (await withScratchRepository(store, async (scratch) => {
        return (await tryGit(["cat-file", "-e", commit], isolatedGitOptions(store, scratch))).status === 0;
      }));
    if (!isThere) throw new PermanentError('Run "git submodule update --init --recursive" in the clone.');
    return { store, inner: submodulesOfClone(own, like) };
  };
}

async function listSubmodules({ store, tree, listing }: Superproject): Promise<(Submodule & { path: string })[]> {
  const file = listing.get(".gitmodules");
  if (!file) return [];
  const args = ["config", "--no-includes", "-z", "--blob", `${tree}:.gitmodules`, "--list"];
  const { stdout } = await withScratchRepository(store, (gitDir) => tryGit(args, isolatedGitOptions(store, gitDir)));
  const settings = new Map(
    splitNulFields(stdout)
      .map((entry) => entry.split("\n"))
      .map(([key = "", value = ""]) => [key, value]),
  );
  return [...settings].flatMap(([key, path]) => {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    const entry = listing.get(path);
    const url = settings.get(`submodule.${name}.url`);
    const isWanted = entry?.mode === SUBMODULE_MODE && settings.get(`submodule.${name}.update`) !== "none";
    return name && url && isWanted ? [{ name, url, path, commit: entry.blob }] : [];
  });
}

async function checkOut(store: GitObjectStore, commit: string, folder: string): Promise<TreeListing> {
  // Where names ignore case, a symlink of the tree's could stand in the folder's place.
  if ((await realpath(folder)) !== folder || (await readdir(folder)).length > 0)
    throw new PermanentError("Something else is in its place.");
  return withScratchRepository(store, async (gitDir) => {
    await rm(attributesFile(gitDir));
    const options = isolatedGitOptions(store, gitDir, {
      cwd: folder,
      env: { GIT_WORK_TREE: folder },
      config: { "core.bare": "false", "core.symlinks": String(process.platform !== "win32") },
    });
    await git(["read-tree", "-u", "--reset", commit], options);
    return listTree(options, commit);
  });
}

import { rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { createMutex } from "../../base/mutex.ts";
import { validateRepositoryPath } from "../edit/paths.ts";
import { bufferOf } from "../encoding/codec.ts";
import { restoreLineEnds } from "../repair/repair-file.ts";
import { repairFolder } from "../repair/repair-folder.ts";
import { fileTooBigError, MAX_SOURCE_BYTES } from "../text/size-limits.ts";
import { attributesFile, type GitObjectStore, isolatedGitOptions, withScratchRepository } from "./object-store.ts";
import { git, gitError, parseObjectId, tryGit } from "./process.ts";
import type { Checkout, Repair, Repository, TreeEdit } from "./repository.ts";
import {
  type FolderChange,
  gitOnPaths,
  listFolderChanges,
  listUntracked,
  refuseBulk,
  type WorkFolder,
} from "./work-folder.ts";

export interface StoredTrees extends Pick<Repository, "snapshot" | "changedFiles" | "renames" | "editTree"> {
  treeIdOf(treeish: string): Promise<string>;
}

/**
 * Checks a tree out by its `.gitattributes`, as a person's git does. The git folder and the index lie outside the
 * checkout and configure no filter, so nothing that a command leaves in it can make git run a program.
 */
export function withCheckout<T>(
  store: GitObjectStore,
  trees: StoredTrees,
  treeish: string,
  use: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  return withScratchRepository(store, async (gitDir, root) => {
    await rm(attributesFile(gitDir));
    const options = isolatedGitOptions(store, gitDir, {
      cwd: root,
      env: { GIT_WORK_TREE: root },
      config: {
        "core.bare": "false",
        "core.symlinks": String(await allowsSymlinks(gitDir)),
        "core.fileMode": String(process.platform !== "win32"),
        "core.safecrlf": "false",
      },
    });
    const checkout = createCheckout({ root, options }, trees);
    await checkout.update(treeish);
    return use(checkout);
  });
}

function createCheckout(folder: WorkFolder, trees: StoredTrees): Checkout {
  const { treeIdOf, snapshot } = trees;
  const { root, options } = folder;
  const exclusively = createMutex();
  const leftOut = new Set<string>();
  let tree = "";

  async function update(treeish: string): Promise<void> {
    const wanted = await treeIdOf(treeish);
    const result = await tryGit(["read-tree", "-u", "--reset", wanted], options);
    if (result.status !== 0) throw gitError(`${treeish.slice(0, 12)} could not be checked out`, result);
    tree = wanted;
  }

  async function collect(leaveOut?: (path: string) => boolean): Promise<{ tree: string; repairs: Repair[] }> {
    const found = (await listFolderChanges(folder, tree, leaveOut)).map((one) => ({ ...one, fault: faultOf(one) }));
    const changes = found.filter(({ fault }) => !fault);
    const faulty = found.filter(({ path, was, fault }) => fault && (was || !leftOut.has(path)));
    refuseBulk(changes.filter(({ was }) => !was));

    const repairs = await repairFolder(folder, { tree, files: snapshot(tree) }, changes, "put back");
    const [present, gone] = [changes.filter(({ now }) => now), changes.filter(({ now }) => !now)];
    await gitOnPaths(["update-index", "--add", "--remove", "--replace"], pathsOf(present), options);
    await gitOnPaths(["update-index", "--force-remove"], pathsOf(gone), options);
    if (changes.length > 0) {
      const staged = parseObjectId(await git(["write-tree"], options));
      tree = await withStoredLineEnds(trees, tree, staged);
      if (tree !== staged) await git(["read-tree", "--reset", tree], options);
    }
    if (faulty.some(({ was }) => was)) await update(tree);

    for (const { path, was, fault } of faulty) {
      leftOut.add(path);
      const fate = was ? "It was put back as it was." : "It is left out of the change.";
      repairs.push({ path, outcome: "refused", message: `${fault} ${fate}` });
    }
    return { tree, repairs };
  }

  return {
    root,
    update: (treeish) => exclusively(() => update(treeish)),
    collect: (leaveOut) => exclusively(() => collect(leaveOut)),
    untracked: () => exclusively(() => listUntracked(folder)),
  };
}

/**
 * Undoes git's normalising of files that were committed with CRLF before `.gitattributes` called them text. It would
 * change every line of them, even of one that nothing touched.
 */
async function withStoredLineEnds(trees: StoredTrees, from: string, to: string): Promise<string> {
  const oldPaths = new Map([...(await trees.renames(from, to))].map(([oldPath, path]) => [path, oldPath]));
  const [before, after] = [trees.snapshot(from), trees.snapshot(to)];
  const edits: TreeEdit[] = [];
  for (const { path, after: entry } of await trees.changedFiles(from, to)) {
    const [old, now] = [await before.bytes(oldPaths.get(path) ?? path), await after.bytes(path)];
    if (!entry || !old || !now || old.includes(0)) continue;
    if (bufferOf(old).includes("\r\n") && !bufferOf(now).includes("\r\n"))
      edits.push({ path, content: { mode: entry.mode, blob: restoreLineEnds(bufferOf(old), bufferOf(now)) } });
  }
  return trees.editTree(to, edits);
}

/** Says why what is now at a path cannot be part of a change. */
function faultOf({ path, was, now }: FolderChange): string | undefined {
  if (was === "link" || now?.isSymbolicLink())
    return `${path} is a symbolic link, and those may not be added, changed or removed.`;
  if (!now) return undefined;
  if (path.endsWith("/")) return `${path} is a git repository of its own.`;
  if (!now.isFile() || !(now.mode & 0o400)) return `${path} is not a regular file that can be read.`;
  if (now.size > MAX_SOURCE_BYTES) return fileTooBigError(path, MAX_SOURCE_BYTES).message;
  try {
    return was || validateRepositoryPath(path) === path ? undefined : `${path} is not a name that Windows allows.`;
  } catch (error) {
    return messageOf(error);
  }
}

function pathsOf(changes: readonly FolderChange[]): string[] {
  return changes.map(({ path }) => path);
}

/** Tests whether symlinks can be made. Windows allows them only to some users. */
function allowsSymlinks(folder: string): Promise<boolean> {
  return symlink("HEAD", join(folder, "probe")).then(
    () => true,
    () => false,
  );
}

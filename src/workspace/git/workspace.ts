import type { Snapshot, Workspace } from "../../domain/workspace.ts";
import { editorIn } from "../edit/editor.ts";
import { repositoryPath } from "../edit/paths.ts";
import { folderFiles } from "../folder.ts";
import { snapshotOf } from "../text/snapshot.ts";
import { differences, patchOf } from "./capture.ts";
import { type Listing, regularPaths } from "./listing.ts";
import { foldersOf } from "./paths.ts";
import type { WorkTree } from "./work-tree.ts";

export interface Origin {
  readonly commit: string;
  readonly listing: Listing;
  readonly snapshot: Snapshot;
}

export function workspaceIn(workTree: WorkTree, origin: Origin): Workspace {
  const { root } = workTree;
  const created = new Set<string>();
  const files = folderFiles(root, list);
  const editor = editorIn(root, files, "stored");

  async function list(): Promise<string[]> {
    const changed = await differences(workTree, origin.listing, created);
    // Git looks through a folder that has become a symlink, and may take the files behind it for untouched.
    const isUntouched = (path: string): boolean =>
      !changed.has(path) && foldersOf(path).every((folder) => !changed.get(folder));
    const untouched = regularPaths(origin.listing).filter(isUntouched);
    return [...untouched, ...[...changed.keys()].filter((path) => changed.get(path)?.isFile())].sort();
  }

  return {
    ...snapshotOf(files, "stored"),
    root,
    original: origin.snapshot,
    splice: (splices) => editor.splice(splices),
    remove: (path) => editor.remove(path),
    async apply(modifications) {
      await editor.apply(modifications);
      for (const { path, action } of modifications) {
        if (action === "create") created.add(repositoryPath(path));
      }
    },
    async change() {
      const patch = await patchOf(workTree, origin.commit, await differences(workTree, origin.listing, created));
      return { base: origin.commit, patch: patch.toString("base64") };
    },
  };
}

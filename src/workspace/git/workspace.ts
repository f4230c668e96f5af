import { posix } from "node:path";
import type { Snapshot, Workspace } from "../../domain/workspace.ts";
import { editorIn } from "../edit/editor.ts";
import { folderFiles } from "../folder.ts";
import { snapshotOf } from "../text/snapshot.ts";
import { differences, patchOf } from "./capture.ts";
import { type Listing, regularPaths } from "./listing.ts";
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
    const untouched = regularPaths(origin.listing).filter((path) => !changed.has(path));
    return [...untouched, ...[...changed.keys()].filter((path) => changed.get(path) === "file")].sort();
  }

  return {
    ...snapshotOf(files, "stored"),
    root,
    original: origin.snapshot,
    splice: (splices) => editor.splice(splices),
    async apply(modifications) {
      await editor.apply(modifications);
      for (const { path, action } of modifications) {
        if (action === "create") created.add(posix.normalize(path.replaceAll("\\", "/")));
      }
    },
    async change() {
      const patch = await patchOf(workTree, origin.commit, await differences(workTree, origin.listing, created));
      return { base: origin.commit, patch: patch.toString("base64") };
    },
  };
}

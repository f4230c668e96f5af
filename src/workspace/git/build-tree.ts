import { rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { failure, tryGit } from "./process.ts";
import { attributesFile, optionsFor, type Store, withScratch } from "./store.ts";

/** Checks a tree out by its `.gitattributes`, as a person's git does. No filter is configured, so none can run. */
export function withBuildTree<T>(store: Store, tree: string, use: (root: string) => Promise<T>): Promise<T> {
  return withScratch(store, async (gitDir, root) => {
    await rm(attributesFile(gitDir));
    const options = optionsFor(store, gitDir, {
      cwd: root,
      env: { GIT_WORK_TREE: root },
      config: { "core.bare": "false", "core.symlinks": String(await allowsSymlinks(gitDir)) },
    });
    const result = await tryGit(["read-tree", "-u", "--reset", tree], options);
    if (result.status !== 0) throw failure(`${tree.slice(0, 12)} could not be checked out`, result);
    return use(root);
  });
}

/** Windows allows them only to some users. */
function allowsSymlinks(folder: string): Promise<boolean> {
  return symlink("HEAD", join(folder, "probe")).then(
    () => true,
    () => false,
  );
}

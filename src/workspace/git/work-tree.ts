import { chmod, rm, stat, symlink } from "node:fs/promises";
import { join } from "node:path";
import { failure, type GitOptions, tryGit, type Variables } from "./process.ts";
import { attributesFile, optionsFor, type Store, withScratch } from "./store.ts";

export interface WorkTree {
  readonly root: string;
  readonly gitDir: string;
  readonly options: GitOptions;
}

/** `stored` gives the blobs' own bytes; `converted` follows the tree's `.gitattributes`, as a person's checkout does. */
export function withWorkTree<T>(
  store: Store,
  tree: string,
  bytes: "stored" | "converted",
  use: (workTree: WorkTree) => Promise<T>,
): Promise<T> {
  return withScratch(store, async (gitDir, root) => {
    if (bytes === "converted") await rm(attributesFile(gitDir));
    const options = optionsFor(store, gitDir, {
      cwd: root,
      env: { GIT_WORK_TREE: root },
      config: { "core.bare": "false", ...(await abilitiesOf(gitDir)) },
    });
    const result = await tryGit(["read-tree", "-u", "--reset", tree], options);
    if (result.status !== 0) throw failure(`${tree.slice(0, 12)} could not be checked out`, result);
    return use({ root, gitDir, options });
  });
}

/** Where the file system has no executable bit or no symlinks, git must be told to keep the tree's own modes. */
async function abilitiesOf(gitDir: string): Promise<Variables> {
  const [fileMode, symlinks] = await Promise.all([
    keepsExecutableBit(join(gitDir, "HEAD")).catch(() => false),
    symlink("HEAD", join(gitDir, "probe")).then(
      () => true,
      () => false,
    ),
  ]);
  return { "core.fileMode": String(fileMode), "core.symlinks": String(symlinks) };
}

async function keepsExecutableBit(file: string): Promise<boolean> {
  const before = await stat(file);
  await chmod(file, before.mode ^ 0o100);
  return (await stat(file)).mode !== before.mode;
}

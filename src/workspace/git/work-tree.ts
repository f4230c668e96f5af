import { existsSync } from "node:fs";
import { chmod, rm, stat, symlink } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../domain/errors.ts";
import { fieldsOf } from "./paths.ts";
import { failure, type GitOptions, git, tryGit, type Variables } from "./process.ts";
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
    const abilities = await abilitiesOf(gitDir);
    const options = optionsFor(store, gitDir, {
      cwd: root,
      env: { GIT_WORK_TREE: root },
      config: { "core.bare": "false", ...abilities },
    });
    const result = await tryGit(["read-tree", "-u", "--reset", tree], options);
    if (result.status !== 0) throw failure(`${tree.slice(0, 12)} could not be checked out`, result);
    if (bytes === "stored" && abilities["core.ignoreCase"] === "true") await refuseTwins(options);
    return use({ root, gitDir, options });
  });
}

/** Where letter case is ignored, one twin overwrites the other, which would then look edited. */
async function refuseTwins(options: GitOptions): Promise<void> {
  const [twin] = fieldsOf(await git(["ls-files", "-z", "--modified"], options));
  if (twin === undefined) return;
  throw new Refusal(
    `${twin} and another file differ only in letter case, and this file system cannot hold both. ` +
      "Rename one, or put the temporary folder on a file system that tells them apart.",
  );
}

/** Git must be told what the file system lacks, or it would take each loss of a mode or of a name's case for an edit. */
async function abilitiesOf(gitDir: string): Promise<Variables> {
  const [fileMode, symlinks] = await Promise.all([
    keepsExecutableBit(join(gitDir, "HEAD")).catch(() => false),
    symlink("HEAD", join(gitDir, "probe")).then(
      () => true,
      () => false,
    ),
  ]);
  const ignoreCase = existsSync(join(gitDir, "head"));
  return { "core.fileMode": `${fileMode}`, "core.symlinks": `${symlinks}`, "core.ignoreCase": `${ignoreCase}` };
}

async function keepsExecutableBit(file: string): Promise<boolean> {
  const before = await stat(file);
  await chmod(file, before.mode ^ 0o100);
  return (await stat(file)).mode !== before.mode;
}

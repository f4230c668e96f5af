import { existsSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { PermanentError } from "../../base/errors.ts";
import { branchRef } from "./branch-name.ts";
import { type GitObjectStore, withScratchRepository } from "./object-store.ts";
import { openObjects } from "./objects.ts";
import { type GitOptions, gitError, inheritedVariables, tryGit, userGitOptions } from "./process.ts";
import type { GitIdentity, LocalRepository } from "./repository.ts";
import { submodulesOfClone } from "./submodules.ts";
import { readStagedTree, readWorkingTree, repairWorkingTree } from "./user-tree.ts";

/**
 * Opens a user's own clone for the time of `use`. `dir` is any folder of it or of a linked work tree. The clone gains
 * objects, and branches if asked; no more.
 */
export async function withLocalRepository<T>(
  dir: string,
  use: (repository: LocalRepository) => Promise<T>,
): Promise<T> {
  const cwd = resolve(dir);
  const user = userGitOptions(cwd);
  if (!existsSync(join(cwd, "/")))
    throw new PermanentError(`${dir} is not a folder. Name the folder of a git repository.`);
  const [{ commonDir, format }, settings] = await Promise.all([locate(dir, user), readSettings(user)]);
  const store: GitObjectStore = {
    objects: join(commonDir, "objects"),
    format,
    scratchPrefix: "aea-",
    config: {
      "core.sharedRepository": settings.get("core.sharedrepository"),
      // A command writes few trees, so their packs can stay packs, which saves hashing each file again.
      "fastimport.unpackLimit": "0",
      "pack.compression": "1",
    },
  };

  return withScratchRepository(store, async (gitDir) => {
    // Without this list, git would look for the parents that a shallow clone lacks.
    if (existsSync(join(commonDir, "shallow"))) await copyFile(join(commonDir, "shallow"), join(gitDir, "shallow"));
    const { repository, treeIdOf, close } = openObjects(store, gitDir, user, submodulesOfClone(commonDir, store));
    const clone = { user, scratch: gitDir };
    try {
      return await use({
        ...repository,
        identity: async () => identityIn(settings),
        workingTree: () => readWorkingTree(clone),
        stagedTree: () => readStagedTree(clone),
        repairWorkingTree: async (base) =>
          repairWorkingTree(clone, { tree: await treeIdOf(base), files: repository.snapshot(base) }),
        createBranch: async (name, commit) => createBranch(user, branchRef(name), commit),
      });
    } finally {
      await close();
    }
  });
}

async function locate(dir: string, user: GitOptions): Promise<{ commonDir: string; format: GitObjectStore["format"] }> {
  const result = await tryGit(
    ["rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir"],
    user,
  );
  if (result.stderr.includes("not a git repository")) {
    throw new PermanentError(`${dir} is not a git repository. Name the folder of a clone.`);
  }
  if (result.status !== 0) throw gitError(`git cannot open ${dir}`, result);
  const [, format, commonDir] = /^(sha1|sha256)\n(?!--)(.+)\n$/s.exec(result.stdout.toString()) ?? [];
  // An older git echoes the options that it does not know.
  if (commonDir === undefined) throw new PermanentError("This git is too old. Install git 2.39 or later.");
  return { commonDir, format: format === "sha1" ? "sha1" : "sha256" };
}

async function readSettings(user: GitOptions): Promise<ReadonlyMap<string, string>> {
  const keys = String.raw`^(user\.name|user\.email|core\.sharedrepository)$`;
  const { stdout } = await tryGit(["config", "-z", "--get-regexp", keys], user);
  const entries = stdout.toString().split("\0");
  return new Map(entries.map((entry) => entry.split("\n")).map(([key = "", value = "true"]) => [key, value]));
}

function identityIn(settings: ReadonlyMap<string, string>): GitIdentity | undefined {
  const variables = inheritedVariables(["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"]);
  const name = variables.GIT_AUTHOR_NAME || settings.get("user.name");
  const email = variables.GIT_AUTHOR_EMAIL || settings.get("user.email");
  return name && email ? { name, email } : undefined;
}

async function createBranch(user: GitOptions, ref: string, commit: string): Promise<boolean> {
  // The empty old value means that the branch must not exist yet.
  const result = await tryGit(["update-ref", "-m", "aea: created", "--", ref, commit, ""], user);
  if (result.status === 0) return true;
  if ((await tryGit(["show-ref", "--verify", "--quiet", ref], user)).status === 0) return false;
  throw gitError("The branch could not be created", result);
}

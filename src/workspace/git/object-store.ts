import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, realpath, rename, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeFolder } from "../../base/remove-folder.ts";
import type { GitOptions, GitVariables } from "./process.ts";

/**
 * A repository's objects, apart from everything else in its git folder. Commands run in git folders of our own that
 * borrow the objects, so that no config, hook or filter of the repository or the machine can apply.
 */
export interface GitObjectStore {
  readonly objects: string;
  readonly format: "sha1" | "sha256";
  /** How the names of its temporary folders begin. */
  readonly scratchPrefix: string;
  readonly config?: GitVariables;
}

/** This file outranks every `.gitattributes`: bytes go in and out of git as they are. */
const NO_CONVERSIONS = "* -text !eol !filter !ident !working-tree-encoding !diff\n";

/** Makes `gitDir` a bare repository. Several processes may do so at once, or after one was killed half-way. */
export async function initBareRepository(gitDir: string, format: GitObjectStore["format"]): Promise<void> {
  const config = `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${format}\n`;
  await Promise.all(["refs", "info"].map((name) => mkdir(join(gitDir, name), { recursive: true })));
  await Promise.all([
    writeFileAtomically(join(gitDir, "HEAD"), "ref: refs/heads/none\n"),
    writeFileAtomically(join(gitDir, "config"), config),
    writeFileAtomically(attributesFile(gitDir), NO_CONVERSIONS),
  ]);
}

export function attributesFile(gitDir: string): string {
  return join(gitDir, "info", "attributes");
}

export async function writeFileAtomically(path: string, content: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, content);
  await rename(draft, path);
}

/**
 * Gives the options to run git in a folder that `initBareRepository` made, isolated from the machine's and the user's
 * config.
 */
export function isolatedGitOptions(store: GitObjectStore, gitDir: string, extra: GitOptions = {}): GitOptions {
  return {
    cwd: gitDir,
    ...extra,
    env: {
      GIT_DIR: gitDir,
      GIT_OBJECT_DIRECTORY: store.objects,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: join(gitDir, "none"),
      // Git and curl also look in the home folder for attributes, ignore rules and passwords.
      HOME: gitDir,
      ...extra.env,
    },
    config: { "core.bare": "true", "core.longPaths": "true", ...store.config, ...extra.config },
  };
}

/**
 * Runs `use` with a temporary git folder and an empty folder beside it. Nobody else uses them, so no lock in them is
 * ever contended or stale.
 */
export async function withScratchRepository<T>(
  store: GitObjectStore,
  use: (gitDir: string, root: string) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(await realpath(tmpdir()), store.scratchPrefix));
  const gitDir = join(folder, "git");
  const root = join(folder, "tree");
  try {
    await Promise.all([initBareRepository(gitDir, store.format), mkdir(root)]);
    return await use(gitDir, root);
  } finally {
    await removeFolder(folder);
  }
}

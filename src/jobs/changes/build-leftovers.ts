import { lstat, open } from "node:fs/promises";
import { join, posix } from "node:path";
import { isBuildOutput } from "../../sandbox/project/build-outputs.ts";
import type { TreeEntry } from "../../workspace/git/repository.ts";
import { parentFolders } from "../../workspace/repo-config/glob.ts";

/** Files by which a build tool marks a folder as its own. */
const FOLDER_MARK = /^(?:CMakeCache\.txt|CACHEDIR\.TAG|pyvenv\.cfg|\.ninja_log|config\.status|meson-info)$/;
/** What compilers, an in-source CMake, `patch` and `sed -i.bak` leave beside the sources. */
const BY_PRODUCT =
  /(?:^|\/)(?:CMakeFiles\/|(?:CMakeCache\.txt|cmake_install\.cmake|CTestTestfile\.cmake|\.coverage)$)|\.(?:gcda|gcno|gch|tsbuildinfo|orig|rej|bak)$/;
/** The first four bytes of ELF, an `ar` archive, a Java class, Mach-O and a Windows program. */
const COMPILED = new Set(["7f454c46", "213c6172", "cafebabe", "cffaedfe", "4d5a9000"]);

/** A folder after a command. */
export interface FolderContents {
  readonly root: string;
  readonly tracked: ReadonlyMap<string, TreeEntry>;
  /** The new files that git does not ignore. */
  readonly untracked: readonly string[];
}

/** Names where new files lie: for each, the outermost folder that holds no tracked file, with its slash, or else its path. */
export function outermostNewPaths({ tracked, untracked }: Omit<FolderContents, "root">): Set<string> {
  const trackedFolders = foldersOf(tracked);
  return new Set(untracked.map((path) => foldersAbove(path).find((folder) => !trackedFolders.has(folder)) ?? path));
}

/**
 * Picks out the new files that a build left, for a repository that does not ignore them. `known` holds the files and
 * folders that the project's own checks leave on the base.
 */
export async function findBuildLeftovers(contents: FolderContents, known: ReadonlySet<string>): Promise<Set<string>> {
  const trackedFolders = foldersOf(contents.tracked);
  const marked = contents.untracked
    .filter((path) => FOLDER_MARK.test(posix.basename(path)))
    .map((path) => `${posix.dirname(path)}/`)
    .filter((folder) => !trackedFolders.has(folder));
  const places = new Set([...known, ...marked]);
  const leftovers = new Set<string>();
  for (const path of contents.untracked) {
    const isNamed =
      [path, ...foldersAbove(path)].some((place) => places.has(place)) || isBuildOutput(path) || BY_PRODUCT.test(path);
    if (isNamed || (await isNewlyCompiled(contents, path))) leftovers.add(path);
  }
  return leftovers;
}

/** Whether a file is compiled code, other than a tracked file that was moved here. */
async function isNewlyCompiled({ root, tracked }: FolderContents, path: string): Promise<boolean> {
  const entry = await lstat(join(root, path)).catch(() => undefined);
  if (!entry?.isFile() || !COMPILED.has(await firstBytesOf(join(root, path)))) return false;
  for (const [old, { size }] of tracked) {
    if (size === entry.size && !(await lstat(join(root, old)).catch(() => undefined))) return false;
  }
  return true;
}

async function firstBytesOf(file: string): Promise<string> {
  const handle = await open(file).catch(() => undefined);
  try {
    return (await handle?.read(Buffer.alloc(4), 0, 4, 0))?.buffer.toString("hex") ?? "";
  } finally {
    await handle?.close();
  }
}

function foldersOf(files: ReadonlyMap<string, unknown>): Set<string> {
  return new Set([...files.keys()].flatMap(foldersAbove));
}

/** The folders that hold a path, outermost first, without the top. */
function foldersAbove(path: string): string[] {
  return parentFolders(path).filter((folder) => folder !== "");
}

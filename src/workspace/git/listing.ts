import type { RawFiles } from "../../domain/workspace.ts";
import { pairMovedFiles } from "../diff/moves.ts";
import { bufferOf } from "../encoding/codec.ts";
import { type BlobReader, missingBlobError } from "./blobs.ts";
import { splitNulFields } from "./path-bytes.ts";
import { type GitOptions, git } from "./process.ts";
import type { ChangedFile, TreeEntry } from "./repository.ts";

/** Every file, symlink and submodule of a tree, by path. */
export type TreeListing = ReadonlyMap<string, TreeEntry>;

export const SUBMODULE_MODE = "160000";
const ABSENT = "000000";
const MAX_COMPARED_BYTES = 20 * 2 ** 20;

export function isRegularFileMode(mode: string): boolean {
  return mode.startsWith("100");
}

export async function listTree(options: GitOptions, tree: string): Promise<TreeListing> {
  const lines = splitNulFields(await git(["ls-tree", "-r", "-l", "-z", tree], options));
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf("\t");
      const [mode = "", , blob = "", size] = line.slice(0, tab).split(/ +/);
      const path = line.slice(tab + 1);
      if (size === "BAD") throw missingBlobError(path);
      return [path, { mode, blob, size: mode === SUBMODULE_MODE ? 0 : Number(size) }];
    }),
  );
}

export function regularPaths(listing: TreeListing): string[] {
  return [...listing].filter(([, entry]) => isRegularFileMode(entry.mode)).map(([path]) => path);
}

export function storedFiles(listing: TreeListing, blobs: BlobReader): RawFiles {
  function fileAt(path: string): TreeEntry | undefined {
    const entry = listing.get(path);
    return entry && isRegularFileMode(entry.mode) ? entry : undefined;
  }
  return {
    list: async () => regularPaths(listing),
    size: async (path) => fileAt(path)?.size,
    async bytes(path) {
      const entry = fileAt(path);
      return entry && blobs.bytes(entry.blob);
    },
  };
}

export async function listChangedFiles(
  options: GitOptions,
  blobs: BlobReader,
  from: string,
  to: string,
): Promise<ChangedFile[]> {
  async function entryOf(mode: string, blob: string): Promise<TreeEntry | undefined> {
    if (mode === ABSENT) return undefined;
    return { mode, blob, size: mode === SUBMODULE_MODE ? 0 : await blobs.size(blob) };
  }
  const fields = splitNulFields(
    await git(["diff-tree", "-r", "-z", "--no-renames", ...WITH_SUBMODULES, from, to], options),
  );
  const files = rowsOf(fields, 2).map(async ([record = "", path = ""]) => {
    const [oldMode = "", newMode = "", oldBlob = "", newBlob = ""] = record.slice(1).split(" ");
    const [before, after] = await Promise.all([entryOf(oldMode, oldBlob), entryOf(newMode, newBlob)]);
    return { path, ...(before && { before }), ...(after && { after }) };
  });
  return Promise.all(files);
}

/** Makes a diff show submodules, whose change `.gitmodules` could otherwise hide. */
export const WITH_SUBMODULES = ["--ignore-submodules=none"];

/** Finds the moves among `changed`: those that git sees, and then those that a new encoding hides from it. */
export async function findRenames(
  options: GitOptions,
  blobs: BlobReader,
  trees: readonly [from: string, to: string],
  changed: readonly ChangedFile[],
): Promise<Map<string, string>> {
  if (changed.every(({ after }) => after) || changed.every(({ before }) => before)) return new Map();
  const flags = ["-r", "-z", "--find-renames", "--no-rename-empty", "--diff-filter=R", "--name-status"];
  const rows = rowsOf(splitNulFields(await git(["diff-tree", ...flags, ...trees], options)), 3);
  const renames = new Map(rows.map(([, oldPath = "", newPath = ""]) => [oldPath, newPath]));

  const paired = new Set([...renames].flat());
  const unpaired = changed.filter(({ path, before, after }) => !paired.has(path) && !(before && after));
  const size = unpaired.reduce((sum, { before, after }) => sum + ((before ?? after)?.size ?? 0), 0);
  if (size > MAX_COMPARED_BYTES) return renames;
  const [removed, added] = [new Map<string, Buffer>(), new Map<string, Buffer>()];
  for (const { path, before, after } of unpaired) {
    const entry = before ?? after;
    if (entry && isRegularFileMode(entry.mode))
      (before ? removed : added).set(path, bufferOf(await blobs.bytes(entry.blob)));
  }
  return new Map([...renames, ...pairMovedFiles(removed, added)]);
}

export function rowsOf(fields: readonly string[], width: number): string[][] {
  return Array.from({ length: fields.length / width }, (_, row) => fields.slice(row * width, (row + 1) * width));
}

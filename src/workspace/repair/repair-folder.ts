import { isAscii } from "node:buffer";
import { mkdtemp, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PermanentError } from "../../base/errors.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import type { RawFiles } from "../../domain/workspace.ts";
import { pairMovedFiles } from "../diff/moves.ts";
import { createFolderStorage } from "../edit/folder-storage.ts";
import type { FileWrite } from "../edit/storage.ts";
import { sniffEncoding } from "../encoding/sniff.ts";
import { git } from "../git/process.ts";
import type { Repair } from "../git/repository.ts";
import { type FolderChange, gitOnPaths, type WorkFolder } from "../git/work-folder.ts";
import { gitAttributesReader } from "../repo-config/gitattributes.ts";
import { MAX_SOURCE_BYTES } from "../text/size-limits.ts";
import { decodeFile, withEncodingDetection } from "../text/snapshot.ts";
import { repairFile } from "./repair-file.ts";

/** The tree that a folder's files were checked out from. */
export interface RepairBase {
  readonly tree: string;
  readonly files: RawFiles;
}

/**
 * Repairs the changed and moved text files of a folder in place, all or none. Files are compared as they are checked
 * out, since git could not even store some of them.
 */
export async function repairFolder(
  folder: WorkFolder,
  base: RepairBase,
  changes: readonly FolderChange[],
  refused: "put back" | "leave",
): Promise<Repair[]> {
  const { settingOf } = withEncodingDetection(base.files, "checked-out");
  const repairs: Repair[] = [];
  const writes: FileWrite[] = [];
  for (const { path, oldPath, old, left } of await readVersions(folder, base, changes)) {
    if (old.equals(left) || sniffEncoding(old).kind === "binary") continue;
    try {
      // Telling the encoding of an ASCII file takes its neighbours, and matters only once it gains other text.
      const original =
        isAscii(old) && isAscii(left) && !old.includes(0)
          ? { text: old.toString(), bytes: old, encoding: "utf-8", bom: false }
          : await decodeFile(old, await settingOf(oldPath));
      const { bytes, harms } = repairFile(path, original, left);
      if (harms.length === 0) continue;
      writes.push({ path, bytes });
      const message = `${path} ${harms.join(" and ")}. That was undone, and any edit was kept.`;
      repairs.push({ path, outcome: "repaired", message });
    } catch (error) {
      if (!(error instanceof PermanentError)) throw error;
      if (refused === "put back") writes.push({ path, bytes: old });
      const fate = refused === "put back" ? "The file was put back as it was." : "The file was not repaired.";
      repairs.push({ path, outcome: "refused", message: `${error.message} ${fate}` });
    }
  }
  await createFolderStorage(folder.root).write(writes);
  return repairs;
}

interface Versions {
  readonly path: string;
  readonly oldPath: string;
  readonly old: Buffer;
  readonly left: Buffer;
}

async function readVersions(
  folder: WorkFolder,
  base: RepairBase,
  changes: readonly FolderChange[],
): Promise<Versions[]> {
  const attributesOf = gitAttributesReader(base.files);
  const [had, has] = [new Set<string>(), new Set<string>()];
  for (const { path, was, now } of changes) {
    // A filter such as Git LFS owns its files' bytes, and a name that is not UTF-8 cannot be written to.
    if (/\p{Cs}/u.test(path) || typeof (await attributesOf(path)).get("filter") === "string") continue;
    if (was === "file" && ((await base.files.size?.(path)) ?? 0) <= MAX_SOURCE_BYTES) had.add(path);
    if (now?.isFile() && now.size <= MAX_SOURCE_BYTES) has.add(path);
  }
  const edited = [...had].filter((path) => has.has(path));
  const removed = changes.filter(({ path, now }) => had.has(path) && !now).map(({ path }) => path);
  const added = changes.filter(({ path, was }) => has.has(path) && !was).map(({ path }) => path);
  const mayHaveMoved = removed.length > 0 && added.length > 0;

  const old = await checkedOutBytes(folder, base.tree, mayHaveMoved ? [...edited, ...removed] : edited);
  const left = await readAll(folder.root, mayHaveMoved ? [...edited, ...added] : edited);
  const moves = pairMovedFiles(
    new Map([...old].filter(([path]) => !left.has(path))),
    new Map([...left].filter(([path]) => !old.has(path))),
  );
  return [...old].flatMap(([oldPath, bytes]) => {
    const path = moves.get(oldPath) ?? oldPath;
    const now = left.get(path);
    return now ? [{ path, oldPath, old: bytes, left: now }] : [];
  });
}

/** Reads files of a tree as git would write them into this folder, with `eol` and `working-tree-encoding` applied. */
async function checkedOutBytes(
  { options }: WorkFolder,
  tree: string,
  paths: readonly string[],
): Promise<Map<string, Buffer>> {
  if (paths.length === 0) return new Map();
  const scratch = await mkdtemp(join(tmpdir(), "aea-"));
  try {
    const withOwnIndex = { ...options, env: { ...options.env, GIT_INDEX_FILE: join(scratch, "index") } };
    await git(["read-tree", "--no-sparse-checkout", tree], withOwnIndex);
    await gitOnPaths(["checkout-index", `--prefix=${join(scratch, "files")}/`], paths, withOwnIndex);
    return await readAll(join(scratch, "files"), paths);
  } finally {
    await removeFolder(scratch);
  }
}

async function readAll(root: string, paths: readonly string[]): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  for (const path of paths) files.set(path, await readFile(join(root, path)));
  return files;
}

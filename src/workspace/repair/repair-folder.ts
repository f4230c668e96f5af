import { isAscii, isUtf8 } from "node:buffer";
import { mkdtemp, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PermanentError } from "../../base/errors.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import type { RawFiles } from "../../domain/workspace.ts";
import { createReplacementTest } from "../byte-harm/second-bytes.ts";
import { pairMovedFiles } from "../diff/moves.ts";
import { newFileBytes } from "../edit/file-bytes.ts";
import { createFolderStorage } from "../edit/folder-storage.ts";
import type { FileWrite } from "../edit/storage.ts";
import { sniffEncoding } from "../encoding/sniff.ts";
import { git } from "../git/process.ts";
import type { Repair } from "../git/repository.ts";
import { type FolderChange, gitOnPaths, type WorkFolder } from "../git/work-folder.ts";
import { workingTreeEncodingOf } from "../repo-config/declared-format.ts";
import { gitAttributesReader } from "../repo-config/gitattributes.ts";
import { MAX_SOURCE_BYTES } from "../text/size-limits.ts";
import { type DecodableFiles, decodeFile, withEncodingDetection } from "../text/snapshot.ts";
import { type RepairedFile, type RepairOptions, repairFile } from "./repair-file.ts";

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
  const sources = withEncodingDetection(base.files, "checked-out");
  const storage = createFolderStorage(folder.root);
  const repairs: Repair[] = [];
  const writes: FileWrite[] = [];
  const files = await readVersions(folder, base, changes);
  const isReplaced = createReplacementTest(() =>
    files.map(({ old, left }) => [old?.bytes.toString("latin1") ?? "", left.toString("latin1")]),
  );
  const options = { isReplaced, isStrict: refused === "put back" };
  for (const file of files) {
    const { path, old } = file;
    try {
      const { bytes, harms, doubt } = await (old
        ? repairEdited(sources, file, old, options)
        : repairAdded(sources, file));
      if (harms.length === 0) continue;
      writes.push({ path, bytes });
      const message = `${path} ${harms.join(" and ")}. That was undone, and any edit was kept.${doubt ? ` ${doubt}` : ""}`;
      repairs.push({ path, outcome: "repaired", message });
    } catch (error) {
      if (!(error instanceof PermanentError)) throw error;
      if (refused === "put back" && old) writes.push({ path, bytes: old.bytes });
      if (refused === "put back" && !old) await storage.remove(path);
      const fate = refused === "leave" ? "not repaired" : old ? "put back as it was" : "removed";
      repairs.push({ path, outcome: "refused", message: `${error.message} The file was ${fate}.` });
    }
  }
  await storage.write(writes);
  return repairs;
}

interface Versions {
  readonly path: string;
  readonly left: Buffer;
  /** Where the file was and what it held, unless it is new. */
  readonly old?: { readonly path: string; readonly bytes: Buffer };
}

async function repairEdited(
  { settingOf }: DecodableFiles,
  { path, left }: Versions,
  old: NonNullable<Versions["old"]>,
  options: RepairOptions,
): Promise<RepairedFile> {
  const { bytes } = old;
  if (bytes.equals(left) || sniffEncoding(bytes).kind === "binary") return { bytes: left, harms: [] };
  // Telling the encoding of an ASCII file takes its neighbours, and matters only once it gains other text.
  if (isAscii(bytes) && isAscii(left) && !bytes.includes(0))
    return repairFile(path, { text: bytes.toString(), bytes, encoding: "utf-8", bom: false }, left);
  const setting = await settingOf(old.path);
  const { workingTreeEncoding } = setting.stated;
  return repairFile(path, { ...(await decodeFile(bytes, setting)), workingTreeEncoding }, left, options);
}

/** Converts a new file from UTF-8 to its `working-tree-encoding`, from which git would garble or refuse it. */
async function repairAdded(sources: DecodableFiles, { path, left }: Versions): Promise<RepairedFile> {
  const isText = isUtf8(left) && !left.includes(0);
  const bytes = isText ? await newFileBytes(sources, path, left.toString()) : left;
  return { bytes, harms: bytes.equals(left) ? [] : ["was not written in its working-tree-encoding"] };
}

async function readVersions(
  folder: WorkFolder,
  base: RepairBase,
  changes: readonly FolderChange[],
): Promise<Versions[]> {
  const attributesOf = gitAttributesReader(base.files);
  const [had, has, converted] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { path, was, now } of changes) {
    const attributes = await attributesOf(path);
    // A filter such as Git LFS owns its files' bytes, and a name that is not UTF-8 cannot be written to.
    if (/\p{Cs}/u.test(path) || typeof attributes.get("filter") === "string") continue;
    if (workingTreeEncodingOf(attributes)) converted.add(path);
    if (was === "file" && ((await base.files.size?.(path)) ?? 0) <= MAX_SOURCE_BYTES) had.add(path);
    if (now?.isFile() && now.size <= MAX_SOURCE_BYTES) has.add(path);
  }
  const edited = [...had].filter((path) => has.has(path));
  const removed = changes.filter(({ path, now }) => had.has(path) && !now).map(({ path }) => path);
  const added = changes.filter(({ path, was }) => has.has(path) && !was).map(({ path }) => path);
  const mayHaveMoved = removed.length > 0 && added.length > 0;

  const old = await checkedOutBytes(folder, base.tree, mayHaveMoved ? [...edited, ...removed] : edited);
  const left = await readAll(folder.root, [...edited, ...added.filter((path) => mayHaveMoved || converted.has(path))]);
  const moves = pairMovedFiles(
    new Map([...old].filter(([path]) => !left.has(path))),
    new Map([...left].filter(([path]) => !old.has(path))),
  );
  const oldPaths = new Map([...moves].map(([from, to]) => [to, from]));
  return [...left].flatMap(([path, now]): Versions[] => {
    const oldPath = oldPaths.get(path) ?? path;
    const bytes = old.get(oldPath);
    if (bytes) return [{ path, left: now, old: { path: oldPath, bytes } }];
    return converted.has(path) ? [{ path, left: now }] : [];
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

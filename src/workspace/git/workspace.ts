import { PermanentError } from "../../base/errors.ts";
import { createMutex } from "../../base/mutex.ts";
import type { Change, RawFiles, Snapshot, Workspace } from "../../domain/workspace.ts";
import { createEditor } from "../edit/editor.ts";
import { validateRepositoryPath, walkWithoutSymlinks } from "../edit/paths.ts";
import type { EditorStorage, StorageEntry } from "../edit/storage.ts";
import { parentFolders } from "../repo-config/glob.ts";
import { type DecodableFiles, readSourceText } from "../text/snapshot.ts";
import { isRegularFileMode, SUBMODULE_MODE, type TreeListing } from "./listing.ts";
import type { ChangedFile, TreeEdit } from "./repository.ts";

/** The tree that a workspace starts from. Its settings and its usual encodings hold for the edited files too. */
export interface BaseTree extends Pick<DecodableFiles, "settingOf"> {
  readonly listing: TreeListing;
  readonly snapshot: Snapshot;
}

/** Turns edits of the base tree into a change, and back. */
export interface ChangeStore {
  record(edits: readonly TreeEdit[]): Promise<Change>;
  /** The files in which the tree of a change differs from the base tree. */
  filesOf(change: Change): Promise<ChangedFile[]>;
  bytesOf(blob: string): Promise<Uint8Array>;
}

/** A stored blob, or bytes that are not stored yet. */
interface Entry {
  readonly mode: string;
  readonly blob: string | Uint8Array;
  readonly size: number;
}

/** What is now at each path that was touched, and undefined for each that was removed. */
type Written = ReadonlyMap<string, Entry | undefined>;

type Reader<T> = (path: string) => T | Promise<T>;

const MAX_CHANGE_MEGABYTES = 100;
const LONGEST_NAME = 255;
const PLAIN = "100644";
const EXECUTABLE = "100755";

/**
 * Creates a workspace on a tree. Nothing is checked out: the edits stay in memory until `change` makes a change of
 * them.
 */
export function createWorkspace(origin: BaseTree, store: ChangeStore): Workspace {
  const { listing, snapshot: original, settingOf } = origin;
  const exclusively = createMutex();
  let written: Written = new Map();

  const files: RawFiles = {
    list: async () => allPaths().filter(fileAt).sort(),
    size: (given) => either(given, (path) => fileAt(path)?.size, original.size),
    bytes: (given) => either(given, bytesAt, original.bytes),
  };
  const sources = { files, settingOf };

  function storedAt(path: string): Entry | undefined {
    return written.has(path) ? written.get(path) : listing.get(path);
  }

  function fileAt(path: string): Entry | undefined {
    const entry = storedAt(path);
    return entry && isRegularFileMode(entry.mode) ? entry : undefined;
  }

  function allPaths(): string[] {
    return [...new Set([...listing.keys(), ...written.keys()])].filter(storedAt);
  }

  async function bytesAt(path: string): Promise<Uint8Array | undefined> {
    const blob = fileAt(path)?.blob;
    return typeof blob === "string" ? store.bytesOf(blob) : blob && Buffer.from(blob);
  }

  async function either<T>(given: string, edited: Reader<T>, stored: Reader<T> | undefined): Promise<T | undefined> {
    const path = listing.has(given) ? given : validateRepositoryPath(given);
    return written.has(path) ? edited(path) : stored?.(path);
  }

  function put(entries: readonly (readonly [string, Entry | undefined])[]): void {
    const next = new Map([...written, ...entries]);
    for (const [path, entry] of entries) if (entry && !listing.has(path)) refuseNewPath(path, next);
    refuseIfHuge(next);
    written = next;
  }

  const storage: EditorStorage = {
    entryAt: (path) => walkWithoutSymlinks(path, async (walked) => entryIn(listing, written, walked)),
    write: async (writes) =>
      put(
        writes.map(({ path, bytes }) => [path, { mode: fileAt(path)?.mode ?? PLAIN, blob: bytes, size: bytes.length }]),
      ),
    remove: async (path) => put([[path, undefined]]),
  };

  async function move(from: string, to: string): Promise<void> {
    if (!(await storage.entryAt(from))) throw new PermanentError(`${from} does not exist.`);
    if (to.startsWith(`${from}/`)) throw new PermanentError(`${from} cannot be moved into itself.`);
    if (await storage.entryAt(to)) throw new PermanentError(`${to} exists already. Give the whole new path.`);
    const moved = allPaths().filter((path) => path === from || path.startsWith(`${from}/`));
    const special = moved.find((path) => !fileAt(path));
    if (special) throw new PermanentError(`${special} is a symbolic link or a submodule, and those are not moved.`);
    const leaving = new Set(moved);
    const staying = new Map(allPaths().flatMap((path) => (leaving.has(path) ? [] : [[path.toLowerCase(), path]])));
    const arrivals = moved.map((path) => [to + path.slice(from.length), fileAt(path)] as const);
    for (const [path] of arrivals) {
      const alias = staying.get(path.toLowerCase());
      if (alias) throw new PermanentError(`${alias} and ${path} differ only in letter case. Use one spelling.`);
    }
    put([...moved.map((path) => [path, undefined] as const), ...arrivals]);
  }

  async function setExecutable(path: string, executable: boolean): Promise<void> {
    const file = fileAt(path);
    if (!file) throw new PermanentError(`${path} ${storedAt(path) ? "is not a regular file" : "does not exist"}.`);
    put([[path, { ...file, mode: executable ? EXECUTABLE : PLAIN }]]);
  }

  async function reset(change: Change): Promise<void> {
    written = new Map((await store.filesOf(change)).map(({ path, after }) => [path, after]));
  }

  const editor = createEditor(storage, sources);
  const pathOf = (given: string): string => validateRepositoryPath(given.replace(/(?<=.)\/$/, ""));
  return {
    ...files,
    original,
    read: (given) => either(given, (path) => readSourceText(sources, path), original.read),
    apply: (modifications) => exclusively(() => editor.apply(modifications)),
    splice: (splices) => exclusively(() => editor.splice(splices)),
    remove: (path) => exclusively(() => editor.remove(path)),
    move: (from, to) => exclusively(() => move(pathOf(from), pathOf(to))),
    setExecutable: (path, executable) => exclusively(() => setExecutable(pathOf(path), executable)),
    reset: (change) => exclusively(() => reset(change)),
    change: () => store.record([...written].map(([path, content]) => ({ path, ...(content && { content }) }))),
  };
}

function entryIn(listing: TreeListing, written: Written, path: string): StorageEntry | undefined {
  const mode = (written.has(path) ? written : listing).get(path)?.mode;
  if (mode && isRegularFileMode(mode)) return { kind: "file", identity: path };
  if (mode) return { kind: mode === SUBMODULE_MODE ? "other" : "link", identity: path };
  const prefix = `${path}/`;
  for (const paths of [written.keys(), listing.keys()]) {
    for (const other of paths) {
      if (other.startsWith(prefix) && (!written.has(other) || written.get(other)))
        return { kind: "folder", identity: path };
    }
  }
  return undefined;
}

/** Throws for a new path that git would store, but that nobody could check out. */
function refuseNewPath(path: string, written: Written): void {
  const file = parentFolders(path)
    .map((folder) => folder.slice(0, -1))
    .find((folder) => written.get(folder));
  if (file !== undefined) throw new PermanentError(`${path} cannot exist, because ${file} is no folder.`);
  if (/\p{Cs}/u.test(path)) throw new PermanentError(`The path ${JSON.stringify(path)} holds half a character.`);
  if (path.split("/").some((name) => Buffer.byteLength(name) > LONGEST_NAME))
    throw new PermanentError(`${path} holds a name of more than ${LONGEST_NAME} bytes.`);
}

function refuseIfHuge(written: Written): void {
  const bytes = [...written.values()].reduce((sum, file) => sum + (typeof file?.blob === "object" ? file.size : 0), 0);
  if (bytes > MAX_CHANGE_MEGABYTES * 2 ** 20)
    throw new PermanentError(`The changed files would hold more than ${MAX_CHANGE_MEGABYTES} MB. Split the work.`);
}

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cp, lstat, mkdir, readdir, readFile, rename, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { removeFolder } from "../../base/remove-folder.ts";

/**
 * An LRU cache of folders on disk. No command sees it, an entry never changes, and any failure is only a cache miss.
 */
export interface FolderCache {
  /** Copies an entry to `folder`, which must not exist. False if there is none. */
  restore(key: string, folder: string): Promise<boolean>;
  save(key: string, folder: string): Promise<void>;
}

export interface FolderCacheLimits {
  readonly bytes: number;
  /** The maximum age, from when an entry was made, so that versions which no lock file pins are looked up again. */
  readonly ageMs: number;
}

interface Entry {
  readonly path: string;
  readonly id: string;
  readonly bytes: number;
  readonly madeAt: number;
  readonly usedAt: number;
}

const DAY_MS = 24 * 3600_000;
const DEFAULT_LIMITS: FolderCacheLimits = { bytes: 10 * 2 ** 30, ageMs: 7 * DAY_MS };
const TEMPORARY_PREFIX = "passing-";

/**
 * Opens the cache in `dir`. Entries are added and removed by one atomic rename, so processes that share it need no
 * lock.
 */
export function openFolderCache(dir: string, limits = DEFAULT_LIMITS): FolderCache {
  const temporaryPath = (): string => join(dir, TEMPORARY_PREFIX + randomUUID());
  const isFresh = (entry: Entry): boolean => Date.now() - entry.madeAt < limits.ageMs;

  async function restore(key: string, folder: string): Promise<boolean> {
    const entry = await readEntry(join(dir, key));
    if (!entry || !isFresh(entry)) return false;
    try {
      await utimes(entry.path, new Date(), new Date());
      await copyFolder(join(entry.path, "content"), folder);
      // An entry that was evicted meanwhile may have been copied in part.
      if ((await readEntry(entry.path))?.id === entry.id) return true;
    } catch {
      // The caller makes the content anew.
    }
    await removeFolder(folder);
    return false;
  }

  async function save(key: string, folder: string): Promise<void> {
    const draft = temporaryPath();
    try {
      const bytes = await sizeOf(folder);
      if (bytes > limits.bytes) return;
      await mkdir(draft, { recursive: true, mode: 0o700 });
      await makeRoom(bytes);
      await copyFolder(folder, join(draft, "content"));
      await writeFile(join(draft, "label"), `${bytes} ${randomUUID()}`);
      await rename(draft, join(dir, key));
    } catch {
      // The disk is full, or another job was first.
      await removeFolder(draft).catch(() => {});
    }
  }

  async function makeRoom(needed: number): Promise<void> {
    const entries: Entry[] = [];
    for (const name of await readdir(dir)) {
      const path = join(dir, name);
      const entry = name.startsWith(TEMPORARY_PREFIX) ? undefined : await readEntry(path);
      if (entry && isFresh(entry)) entries.push(entry);
      else if (entry || (await isAbandoned(path))) await evict(path);
    }
    let total = needed;
    for (const entry of entries.sort((one, other) => other.usedAt - one.usedAt)) {
      total += entry.bytes;
      if (total > limits.bytes) await evict(entry.path);
    }
  }

  async function evict(path: string): Promise<void> {
    const doomed = temporaryPath();
    await rename(path, doomed)
      .then(() => removeFolder(doomed))
      .catch(() => {});
  }

  return { restore, save };
}

async function readEntry(path: string): Promise<Entry | undefined> {
  const label = join(path, "label");
  try {
    const [id, made, used] = await Promise.all([readFile(label, "utf8"), stat(label), stat(path)]);
    return { path, id, bytes: Number.parseInt(id, 10), madeAt: made.mtimeMs, usedAt: used.mtimeMs };
  } catch {
    return undefined;
  }
}

/** Whether a temporary folder is so old that a killed process must have left it. */
async function isAbandoned(path: string): Promise<boolean> {
  const found = await stat(path).catch(() => undefined);
  return found !== undefined && Date.now() - found.mtimeMs > DAY_MS;
}

/**
 * Copies a folder, keeping symlinks as they are. On Linux it runs `cp`, since Node's own copy takes several times as
 * long over a `node_modules`.
 */
async function copyFolder(from: string, to: string): Promise<void> {
  if (process.platform !== "linux")
    return cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  await promisify(execFile)("cp", ["-a", "--", from, to]);
}

async function sizeOf(folder: string): Promise<number> {
  const sizes = (await readdir(folder, { withFileTypes: true })).map(async (entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? sizeOf(path) : (await lstat(path)).size;
  });
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
}

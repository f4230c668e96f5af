import { mkdir, readdir, stat, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeFolder } from "../../base/remove-folder.ts";
import { type GitObjectStore, isolatedGitOptions, withScratchRepository } from "./object-store.ts";
import { OBJECT_ID } from "./objects.ts";
import { tryGit } from "./process.ts";
import { QUARANTINE_PREFIX } from "./quarantine.ts";

// A mirror has no branches. It has one ref for each head that it has seen, named for the commit. Such a ref never
// moves, so it needs no lock, and a commit that a job works on outlives a force push.

const HOUR_MS = 3_600_000;
export const KEPT_DAYS = 30;
const SCRATCH_DAYS = 2;

function keptIn(dir: string): string {
  return join(dir, "refs", "kept");
}

export async function prepareKeptRefs(dir: string): Promise<void> {
  await mkdir(keptIn(dir), { recursive: true });
}

/**
 * Adds a ref that saves a commit from garbage collection. Call it only for a commit whose whole history is in the
 * store.
 */
export function keepCommit(dir: string, commit: string): Promise<void> {
  return writeFile(join(keptIn(dir), commit), `${commit}\n`);
}

/** Restarts the expiry of a kept commit. False if the commit was not kept. */
export function renewKeptCommit(dir: string, commit: string): Promise<boolean> {
  const now = new Date();
  return utimes(join(keptIn(dir), commit), now, now).then(
    () => true,
    () => false,
  );
}

/** Runs `use` in a scratch git folder that has refs to the kept commits, so that the forge sends only what is new. */
export function withKeptCommits<T>(
  store: GitObjectStore,
  dir: string,
  use: (gitDir: string) => Promise<T>,
): Promise<T> {
  return withScratchRepository(store, async (gitDir) => {
    const commits = (await readdir(keptIn(dir))).filter((name) => OBJECT_ID.test(name));
    await writeFile(join(gitDir, "packed-refs"), commits.map((id) => `${id} refs/kept/${id}\n`).join(""));
    return use(gitDir);
  });
}

/**
 * Removes old refs and the folders of killed jobs, and lets git repack. It runs once an hour, in whichever process
 * comes first.
 */
export async function pruneMirror(store: GitObjectStore, dir: string): Promise<void> {
  const marks = join(dir, "tidied");
  const first = await mkdir(join(marks, String(Math.floor(Date.now() / HOUR_MS))), { recursive: true });
  // A mirror that has no marks yet is new, and has nothing to tidy.
  if (first === undefined || first === marks) return;
  await removeOlder(marks, "", 1);
  await removeOlder(keptIn(dir), "", KEPT_DAYS);
  await removeOlder(tmpdir(), store.scratchPrefix, SCRATCH_DAYS);
  await removeOlder(store.objects, QUARANTINE_PREFIX, SCRATCH_DAYS);
  const config = {
    "gc.autoDetach": "false",
    "gc.writeCommitGraph": "false",
    "gc.pruneExpire": `${KEPT_DAYS}.days.ago`,
  };
  await withKeptCommits(store, dir, (gitDir) =>
    tryGit(["gc", "--auto", "--quiet"], isolatedGitOptions(store, gitDir, { config })),
  );
}

export async function removeOlder(folder: string, prefix: string, days: number): Promise<void> {
  const oldest = Date.now() - days * 24 * HOUR_MS;
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    if (name.startsWith(prefix) && (await stat(path)).mtimeMs < oldest) await removeFolder(path);
  }
}

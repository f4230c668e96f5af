import { mkdir, mkdtemp, readdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { removeFolder } from "../../base/remove-folder.ts";
import type { GitObjectStore } from "./object-store.ts";

/** How the name of a quarantine begins. It lies among the store's objects, so that its files can be renamed into place. */
export const QUARANTINE_PREFIX = "tmp_incoming-";

/**
 * Runs `use` with a store that reads the real one and writes to a folder of its own. What it wrote joins the real store
 * if it succeeds, and is deleted if it throws. Git itself leaves the pack of a failed fetch behind, at each retry anew.
 */
export async function withQuarantine<T>(
  store: GitObjectStore,
  use: (incoming: GitObjectStore) => Promise<T>,
): Promise<T> {
  const objects = await mkdtemp(join(store.objects, QUARANTINE_PREFIX));
  try {
    await mkdir(join(objects, "info"));
    await writeFile(join(objects, "info", "alternates"), "..\n");
    const result = await use({ ...store, objects });
    await moveObjects(objects, store.objects);
    return result;
  } finally {
    await removeFolder(objects);
  }
}

async function moveObjects(from: string, to: string): Promise<void> {
  for (const folder of (await readdir(from)).filter((name) => name !== "info")) {
    await mkdir(join(to, folder), { recursive: true });
    // Git takes a pack for complete once its index is there.
    const indexLast = (await readdir(join(from, folder))).sort(
      (one, other) => Number(one.endsWith(".idx")) - Number(other.endsWith(".idx")),
    );
    for (const file of indexLast) await rename(join(from, folder, file), join(to, folder, file));
  }
}

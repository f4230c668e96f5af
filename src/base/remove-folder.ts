import { chmod, readdir, rm } from "node:fs/promises";
import { join } from "node:path";

/** Removes a folder with all that is in it, read-only folders included. */
export async function removeFolder(folder: string): Promise<void> {
  const everything = { recursive: true, force: true, maxRetries: 3 };
  try {
    await rm(folder, everything);
  } catch {
    // Builds leave read-only folders, as Go does in its module cache.
    await makeWritable(folder);
    await rm(folder, everything);
  }
}

/**
 * Makes a folder and those in it writable. The `rm` that failed is still at work in other folders, so any of them may
 * vanish meanwhile.
 */
async function makeWritable(folder: string): Promise<void> {
  const entries = await chmod(folder, 0o700)
    .then(() => readdir(folder, { withFileTypes: true }))
    .catch(() => []);
  for (const entry of entries) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}

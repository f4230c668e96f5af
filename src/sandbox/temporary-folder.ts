import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeFolder } from "../base/remove-folder.ts";

/** Runs `use` with an empty folder that only this user can enter, and removes the folder afterwards. */
export async function withTemporaryFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(await realpath(tmpdir()), "aea-"));
  try {
    return await use(folder);
  } finally {
    await removeFolder(folder);
  }
}

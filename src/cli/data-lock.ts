import { mkdir } from "node:fs/promises";
import { Refusal } from "../domain/errors.ts";
import { lockFolder } from "../jobs/store/folder-lock.ts";

/** Returns what frees the data folder again, or undefined while another process has it. */
export async function lockUnlessHeld(dir: string): Promise<(() => void) | undefined> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  return lockFolder(dir).catch((error: unknown) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
}

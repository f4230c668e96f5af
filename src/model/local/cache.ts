import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { REPLY_CACHE_MS, type ReplyCache } from "../../domain/model.ts";

/** A file for each reply. One that is half written cannot be parsed, which costs only the saving. */
export function replyCacheAt(dir: string): ReplyCache {
  let swept: Promise<void> | undefined;

  async function isCurrent(key: string): Promise<boolean> {
    const file = await stat(join(dir, key)).catch(() => undefined);
    return file !== undefined && Date.now() - file.mtimeMs < REPLY_CACHE_MS;
  }

  async function sweep(): Promise<void> {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    for (const key of await readdir(dir)) if (!(await isCurrent(key))) await rm(join(dir, key), { force: true });
  }

  return {
    get: async (key) => ((await isCurrent(key)) ? JSON.parse(await readFile(join(dir, key), "utf8")) : undefined),
    async put(key, reply) {
      swept ??= sweep();
      await swept;
      await writeFile(join(dir, key), JSON.stringify(reply));
    },
  };
}

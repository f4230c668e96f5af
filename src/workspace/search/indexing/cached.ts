import { type Pack, packOf } from "../corpus.ts";
import { readEntry } from "../disk-cache.ts";
import { decodeRecord } from "../record.ts";

export interface Entry {
  readonly path: string;
  /** Its name in the cache. */
  readonly key: string;
}

/** The records that the cache has of these files. `settings` is as in `FileRecord`. */
export function cachedPack(cacheDir: string, entries: readonly Entry[], settings: number): Pack {
  return packOf(
    entries.flatMap(({ path, key }) => {
      const encoded = readEntry(cacheDir, key);
      return encoded && [0, settings].includes(decodeRecord(encoded).settings) ? [{ path, encoded }] : [];
    }),
  );
}

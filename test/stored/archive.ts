import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { unzipSync, zipSync } from "fflate";

// A zip that is compressed as a whole, because a PostgreSQL folder holds three near copies of one database.

/** Empty folders are kept: PostgreSQL does not start without them. */
export function pack(dir: string, folders: string[]) {
  const paths = folders.flatMap((folder) =>
    readdirSync(join(dir, folder), { recursive: true }).map((name) => join(folder, String(name))),
  );
  const entries = paths.map((path) => {
    const name = path.replaceAll(sep, "/");
    return statSync(join(dir, path)).isDirectory()
      ? [`${name}/`, new Uint8Array()]
      : [name, readFileSync(join(dir, path))];
  });
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  return brotliCompressSync(zipSync(Object.fromEntries(entries), { level: 0 }), { params });
}

export function unpack(archive: Buffer, dir: string) {
  for (const [name, bytes] of Object.entries(unzipSync(brotliDecompressSync(archive)))) {
    mkdirSync(join(dir, name, name.endsWith("/") ? "." : ".."), { recursive: true });
    if (!name.endsWith("/")) writeFileSync(join(dir, name), bytes);
  }
}

import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { PGlite } from "@electric-sql/pglite";
import { type Connections, databaseOn } from "./connections.ts";
import type { Database } from "./tables.ts";

/** PGlite takes no lock on its folder, and a second process corrupts it: the caller must hold one. */
export async function openEmbedded(dir: string): Promise<Database> {
  if (!existsSync(dir)) {
    // Made aside, so that a first start that is cut short leaves no half-made database.
    const fresh = `${dir}.new`;
    await rm(fresh, { recursive: true, force: true });
    await (await PGlite.create(fresh)).close();
    await rename(fresh, dir);
  }
  return databaseOn(singleConnection(await PGlite.create(dir)));
}

/** PGlite has one session, so callers queue for it and transactions never mix. */
function singleConnection(pglite: PGlite): Connections {
  let last: Promise<void> = Promise.resolve();

  return {
    async connect() {
      const before = last;
      let release = (): void => {};
      last = new Promise((resolve) => {
        release = resolve;
      });
      await before;
      return { query: (text, parameters) => pglite.query(text, parameters), release };
    },
    end: () => pglite.close(),
  };
}

import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { PGlite } from "@electric-sql/pglite";
import { Kysely, PostgresDialect, type PostgresPool, type PostgresPoolClient } from "kysely";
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
  return new Kysely({ dialect: new PostgresDialect({ pool: singleConnection(await PGlite.create(dir)) }) });
}

/** PGlite has one session, so callers queue for it and transactions never mix. */
function singleConnection(pglite: PGlite): PostgresPool {
  let last: Promise<void> = Promise.resolve();

  async function query(text: string, parameters: readonly unknown[]): Promise<{ rows: unknown[] }> {
    return pglite.query(text, [...parameters]);
  }

  return {
    async connect() {
      const before = last;
      let release = (): void => {};
      last = new Promise((resolve) => {
        release = resolve;
      });
      await before;
      // Kysely's type also has cursors and counts of changed rows, which the store does not use.
      return { query, release } as unknown as PostgresPoolClient;
    },
    end: () => pglite.close(),
  };
}

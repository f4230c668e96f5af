import { type Migration, Migrator, sql } from "kysely";
import { messageOf, PermanentError } from "../../base/errors.ts";
import { TABLES } from "./migrations/001-tables.ts";
import { TOTALS } from "./migrations/002-totals.ts";
import { PEOPLE } from "./migrations/003-people.ts";
import { SESSIONS } from "./migrations/004-sessions.ts";
import { TROUBLE } from "./migrations/005-trouble.ts";
import { JOBLESS_RETRIES } from "./migrations/006-jobless-retries.ts";
import type { Database } from "./tables.ts";

/** A released migration never changes: add another. */
const MIGRATIONS: Record<string, Migration> = {
  "001-tables": running(TABLES),
  "002-totals": running(TOTALS),
  "003-people": running(PEOPLE),
  "004-sessions": running(SESSIONS),
  "005-trouble": running(TROUBLE),
  "006-jobless-retries": running(JOBLESS_RETRIES),
};

export const MIGRATION_NAMES = Object.keys(MIGRATIONS);

/** How Kysely reports a migration that has been run and that it does not know. */
const UNKNOWN = /previously executed migration (\S+) is missing/;

/** Runs the migrations, or those up to `last`. Safe when several replicas start at once: Kysely takes a lock. */
export async function migrate(db: Database, last?: string): Promise<void> {
  const provider = { getMigrations: async () => MIGRATIONS };
  const migrator = new Migrator({ db, provider });
  const { error } = await (last ? migrator.migrateTo(last) : migrator.migrateToLatest());
  if (!error) return;
  const later = UNKNOWN.exec(messageOf(error))?.[1];
  const why = later
    ? `A later version of AEA has changed it (migration ${later}). Run that version, or restore a backup from before it.`
    : messageOf(error);
  throw new PermanentError(`The database could not be prepared: ${why}`, { cause: error });
}

function running(statements: readonly string[]): Migration {
  return {
    async up(db) {
      for (const statement of statements) await sql.raw(statement).execute(db);
    },
  };
}

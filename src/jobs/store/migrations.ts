import { type Migration, Migrator } from "kysely";
import { messageOf, Refusal } from "../../domain/errors.ts";
import * as jobs from "./migrations/001-jobs.ts";
import * as modelSpending from "./migrations/002-model-spending.ts";
import * as briefings from "./migrations/003-briefings.ts";
import * as views from "./migrations/004-views.ts";
import type { Database } from "./tables.ts";

/** A released migration never changes: add another. */
const MIGRATIONS: Record<string, Migration> = {
  "001-jobs": jobs,
  "002-model-spending": modelSpending,
  "003-briefings": briefings,
  "004-views": views,
};

/** Safe when several replicas start at once: Kysely takes a lock. */
export async function migrate(db: Database): Promise<void> {
  const provider = { getMigrations: async () => MIGRATIONS };
  const { error } = await new Migrator({ db, provider }).migrateToLatest();
  if (error) throw new Refusal(`The database could not be prepared: ${messageOf(error)}`, { cause: error });
}

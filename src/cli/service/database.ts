import { existsSync } from "node:fs";
import { join } from "node:path";
import { openPostgres } from "../../jobs/store/postgres.ts";
import type { Database } from "../../jobs/store/tables.ts";
import type { Environment } from "../settings/environment.ts";

/** The operator's server, or else the embedded database, for which the caller must hold the data folder's lock. */
export async function openDatabase(
  env: Environment,
  say: (sentence: string) => void,
  leaseMs?: number,
): Promise<Database> {
  if (env.DATABASE_URL) return openPostgres(env.DATABASE_URL, leaseMs);
  const dir = join(env.AEA_DATA_DIR, "database");
  if (!existsSync(dir)) say(`Creating the embedded database in ${dir}.`);
  const { openEmbedded } = await import("../../jobs/store/embedded.ts");
  return openEmbedded(dir);
}

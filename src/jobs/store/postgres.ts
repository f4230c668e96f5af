import { Kysely } from "kysely";
import { PostgresJSDialect } from "kysely-postgres-js";
import postgres from "postgres";
import type { Database } from "./tables.ts";

export function openPostgres(url: string): Database {
  const client = postgres(url, { max: 10, connect_timeout: 10, onnotice: () => {} });
  return new Kysely({ dialect: new PostgresJSDialect({ postgres: client }) });
}

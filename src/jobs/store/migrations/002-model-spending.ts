import { type Kysely, sql } from "kysely";
import { given, key, now } from "./columns.ts";

/** A call is now stored before it is made, with its cost, and may belong to no job. */
export async function up(db: Kysely<unknown>): Promise<void> {
  const calls = db.schema.alterTable("model_calls");
  const statements = [
    calls.dropConstraint("model_calls_key"),
    calls
      .alterColumn("job", (column) => column.dropNotNull())
      .alterColumn("reply", (column) => column.dropNotNull())
      .addColumn("id", "bigserial", key)
      .addColumn("ticket", "text")
      .addColumn("dollars", "double precision", (column) => given(column).defaultTo(0))
      .addColumn("estimated", "boolean", (column) => given(column).defaultTo(true))
      .addColumn("cached", "boolean", (column) => given(column).defaultTo(false))
      .addColumn("pending_until", "timestamptz"),
    db.schema.createIndex("model_calls_job").on("model_calls").columns(["job", "key"]),
    db.schema.createIndex("model_calls_ticket").on("model_calls").column("ticket"),
    db.schema.createIndex("model_calls_at").on("model_calls").column("at"),
    db.schema
      .createTable("model_cache")
      .addColumn("key", "text", key)
      .addColumn("reply", "text", given)
      .addColumn("at", "timestamptz", now),
    db.schema.createIndex("model_cache_at").on("model_cache").column("at"),
  ];
  for (const statement of statements) await statement.execute();
  await sql`update model_calls set ticket = jobs.ticket from jobs where jobs.id = model_calls.job`.execute(db);
}

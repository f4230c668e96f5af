import type { Kysely } from "kysely";
import { given, key } from "./columns.ts";

export async function up({ schema }: Kysely<unknown>): Promise<void> {
  const statements = [
    schema
      .createTable("briefings")
      .addColumn("ticket", "text", key)
      .addColumn("serial", "bigserial", (column) => column.unique())
      .addColumn("content", "text", given)
      .addColumn("words", "text", given)
      .addColumn("due_at", "timestamptz"),
    schema.createIndex("briefings_due").on("briefings").column("due_at"),
    schema
      .createTable("source_cache")
      .addColumn("name", "text", key)
      .addColumn("content", "text", given)
      .addColumn("expires_at", "timestamptz", given),
  ];
  for (const statement of statements) await statement.execute();
}

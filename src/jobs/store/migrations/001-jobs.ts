import type { Kysely } from "kysely";
import { given, key, now, ofJob } from "./columns.ts";

export async function up({ schema }: Kysely<unknown>): Promise<void> {
  const statements = [
    schema
      .createTable("tickets")
      .addColumn("key", "text", key)
      .addColumn("content", "text", given)
      .addColumn("updated_at", "timestamptz", now),
    schema
      .createTable("jobs")
      .addColumn("id", "text", key)
      .addColumn("ticket", "text", given)
      .addColumn("attempt", "integer", given)
      .addColumn("state", "text", given)
      .addColumn("repo", "text")
      .addColumn("pull_number", "integer")
      .addColumn("content", "text", given)
      .addColumn("created_at", "timestamptz", now)
      .addColumn("updated_at", "timestamptz", now)
      .addUniqueConstraint("jobs_attempt", ["ticket", "attempt"]),
    schema.createIndex("jobs_pull").on("jobs").columns(["repo", "pull_number"]),
    schema.createIndex("jobs_state").on("jobs").columns(["state", "repo"]),
    schema
      .createTable("moves")
      .addColumn("id", "bigserial", key)
      .addColumn("job", "text", ofJob)
      .addColumn("state", "text", given)
      .addColumn("at", "timestamptz", now),
    schema.createIndex("moves_job").on("moves").column("job"),
    schema
      .createTable("steps")
      .addColumn("job", "text", ofJob)
      .addColumn("name", "text", given)
      .addColumn("result", "text", given)
      .addColumn("ms", "integer", given)
      .addColumn("at", "timestamptz", now)
      .addPrimaryKeyConstraint("steps_key", ["job", "name"]),
    schema
      .createTable("classifications")
      .addColumn("id", "bigserial", key)
      .addColumn("job", "text", ofJob)
      .addColumn("expert", "text")
      .addColumn("confidence", "double precision", given)
      .addColumn("reason", "text", given)
      .addColumn("method", "text", given)
      .addColumn("verdict", "text")
      .addColumn("kind", "text")
      .addColumn("risk", "text")
      .addColumn("ms", "integer", given)
      .addColumn("at", "timestamptz", now),
    schema.createIndex("classifications_job").on("classifications").column("job"),
    schema
      .createTable("changes")
      .addColumn("job", "text", ofJob)
      .addColumn("commit", "text", given)
      .addColumn("cause", "text", given)
      .addColumn("files", "integer", given)
      .addColumn("at", "timestamptz", now)
      .addPrimaryKeyConstraint("changes_key", ["job", "commit"]),
    schema
      .createTable("model_calls")
      .addColumn("job", "text", ofJob)
      .addColumn("key", "text", given)
      .addColumn("prompt", "text", given)
      .addColumn("model", "text", given)
      .addColumn("reply", "text", given)
      .addColumn("input_tokens", "integer", given)
      .addColumn("output_tokens", "integer", given)
      .addColumn("ms", "integer", given)
      .addColumn("at", "timestamptz", now)
      .addPrimaryKeyConstraint("model_calls_key", ["job", "key"]),
    schema
      .createTable("leases")
      .addColumn("name", "text", key)
      .addColumn("fence", "integer", given)
      .addColumn("expires_at", "timestamptz", given),
    schema
      .createTable("dead_letters")
      .addColumn("id", "bigserial", key)
      .addColumn("subject", "text", given)
      .addColumn("body", "text", given)
      .addColumn("error", "text", given)
      .addColumn("at", "timestamptz", now),
    schema.createTable("cursors").addColumn("name", "text", key).addColumn("at", "timestamptz", given),
  ];
  for (const statement of statements) await statement.execute();
}

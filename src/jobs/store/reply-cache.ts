import { sql } from "kysely";
import { REPLY_CACHE_MS, type ReplyCache } from "../../domain/model.ts";
import { fromNow } from "./clock.ts";
import type { Database } from "./tables.ts";

const EXPIRY = fromNow(-REPLY_CACHE_MS);

export function replyCacheIn(db: Database): ReplyCache {
  return {
    async get(key) {
      const query = db.selectFrom("model_cache").select("reply").where("key", "=", key).where("at", ">", EXPIRY);
      const row = await query.executeTakeFirst();
      return row && JSON.parse(row.reply);
    },
    async put(key, value) {
      const reply = JSON.stringify(value);
      await db
        .insertInto("model_cache")
        .values({ key, reply })
        .onConflict((conflict) => conflict.column("key").doUpdateSet({ reply, at: sql`now()` }))
        .execute();
      await db.deleteFrom("model_cache").where("at", "<", EXPIRY).execute();
    },
  };
}

import { fromNow } from "./clock.ts";
import { type Database, stripNul } from "./tables.ts";

/** A try that is overdue by this much will not come, as when polling has been turned off. */
const STALE_MS = 10 * 60_000;

/** A worker, and the ticket, job or pull request that its messages name. */
export interface RetryKey {
  readonly worker: string;
  readonly about: string;
}

/** The steps that have failed and will be tried again. They are kept only to be shown: the bus does the retrying. */
export interface RetryStore {
  record(key: RetryKey, retry: { job: string | null; error: string; tries: number; pauseMs: number }): Promise<void>;
  clear(key: RetryKey): Promise<void>;
  /** The failures that belong to no job: those of a poll, and of a ticket that could not be taken on. */
  withoutJob(most: number): Promise<{ error: string; nextAt: Date }[]>;
}

export function createRetryStore(db: Database): RetryStore {
  return {
    async record(key, { job, error, tries, pauseMs }) {
      const row = { job, error: stripNul(error), tries, next_at: fromNow(pauseMs) };
      await db
        .insertInto("retries")
        .values({ ...key, ...row })
        .onConflict((conflict) => conflict.columns(["worker", "about"]).doUpdateSet(row))
        .execute();
    },
    withoutJob: (most) =>
      db
        .selectFrom("retries")
        .select(["error", "next_at as nextAt"])
        .where("job", "is", null)
        .where("next_at", ">", fromNow(-STALE_MS))
        .orderBy("worker", "desc")
        .orderBy("about")
        .limit(most)
        .execute(),
    async clear({ worker, about }) {
      await db.deleteFrom("retries").where("worker", "=", worker).where("about", "=", about).execute();
    },
  };
}

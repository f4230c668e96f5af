import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { Unavailable } from "../../domain/errors.ts";
import { type Charge, type Ledger, type ModelCall, withFreshAnswers } from "../../domain/model.ts";
import type { Job } from "../job.ts";
import { accountsOf } from "./accounts.ts";
import { fromNow } from "./clock.ts";
import { replyCacheIn } from "./reply-cache.ts";
import type { Database } from "./tables.ts";

/** All of them count towards the same caps. */
export interface Ledgers {
  ofJob(job: Job): Ledger;
  /** For a briefing or a trial. With no ticket, only the day's caps apply. */
  withoutJob(ticket?: string): Ledger;
}

interface Owner {
  readonly job: string | null;
  readonly ticket: string | null;
  /** Each retry forgets the job's earlier replies. */
  readonly retry: number;
}

const FREE: Charge = { inputTokens: 0, outputTokens: 0, ms: 0, dollars: 0, estimated: false };
const REPLY_HELD_MS = 10 * 60_000;

export function ledgersIn(db: Database): Ledgers {
  return {
    ofJob({ id, ticket, attempt, retry }) {
      const ledger = ledgerOf(db, { job: id, ticket, retry: retry.count });
      return attempt > 1 || retry.count > 0 ? withFreshAnswers(ledger) : ledger;
    },
    withoutJob: (ticket) => ledgerOf(db, { job: null, ticket: ticket ?? null, retry: 0 }),
  };
}

function ledgerOf(db: Database, { job, ticket, retry }: Owner): Ledger {
  const sinceRetry = (key: string): string => `${retry}:${key}`;
  const named = (call: ModelCall): ModelCall & Omit<Owner, "retry"> => ({
    ...call,
    key: sinceRetry(call.key),
    job,
    ticket,
  });
  // Only a job goes on after a restart, so only its replies are worth their room.
  const stored = (reply: unknown): string | null => (job && reply !== undefined ? JSON.stringify(reply) : null);

  return {
    cache: replyCacheIn(db),
    async recall(key) {
      if (!job) return undefined;
      const answered = db
        .selectFrom("model_calls")
        .select("reply")
        .where("job", "=", job)
        .where("reply", "is not", null);
      const call = await answered.where("key", "=", sinceRetry(key)).orderBy("id").executeTakeFirst();
      return call?.reply ? JSON.parse(call.reply) : undefined;
    },
    async reuse(call, reply) {
      const row = { ...named(call), ...inColumns(FREE), reply: stored(reply), cached: true };
      await db.insertInto("model_calls").values(row).execute();
    },
    reserve: (call, allow) =>
      db.transaction().execute(async (transaction) => {
        await sql`select pg_advisory_xact_lock(hashtext('model_calls'))`.execute(transaction);
        const most = allow(await accountsOf(transaction, ticket));
        if (!most) return undefined;
        const { id } = await transaction
          .insertInto("model_calls")
          .values({ ...named(call), ...inColumns(most), pending_until: fromNow(most.ms) })
          .returning("id")
          .executeTakeFirstOrThrow();
        return {
          most,
          async settle(charge, reply) {
            const settled = { ...inColumns(charge), reply: stored(reply), pending_until: null };
            await throughOutage(() => db.updateTable("model_calls").set(settled).where("id", "=", id).execute());
          },
          async cancel() {
            await db.deleteFrom("model_calls").where("id", "=", id).execute();
          },
        };
      }),
  };
}

/** A reply that has been paid for is held until the database is back, since dropping it means paying again. */
async function throughOutage(write: () => Promise<unknown>): Promise<unknown> {
  const deadline = Date.now() + REPLY_HELD_MS;
  while (true) {
    try {
      return await write();
    } catch (error) {
      if (!(error instanceof Unavailable) || Date.now() > deadline) throw error;
      await sleep(200);
    }
  }
}

type ChargeColumns = Omit<Charge, "inputTokens" | "outputTokens"> & { input_tokens: number; output_tokens: number };

function inColumns({ inputTokens, outputTokens, ...rest }: Charge): ChargeColumns {
  return { ...rest, input_tokens: inputTokens, output_tokens: outputTokens };
}

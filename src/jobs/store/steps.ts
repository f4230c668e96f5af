import type { ZodType } from "zod";
import type { Ledger } from "../../domain/model.ts";
import { observeStep } from "../../telemetry/metrics.ts";
import { inSpan } from "../../telemetry/trace.ts";
import type { Job } from "../job.ts";
import type { Database } from "./tables.ts";

/** Results that were costly to get, kept so that a restart goes on from the last one. Names are `kind:detail`. */
export interface Steps {
  read<T>(job: string, name: string, schema: ZodType<T>): Promise<T>;
  /** The recorded result, or else that of `work`. If two workers race, both get the one that was recorded first. */
  once<T>(job: string, name: string, schema: ZodType<T>, work: () => Promise<T>): Promise<T>;
  ledger(job: Job): Ledger;
}

export function stepsIn(db: Database): Steps {
  const recorded = (job: string, name: string): Promise<{ result: string } | undefined> =>
    db.selectFrom("steps").select("result").where("job", "=", job).where("name", "=", name).executeTakeFirst();

  async function read<T>(job: string, name: string, schema: ZodType<T>): Promise<T> {
    const step = await recorded(job, name);
    if (!step) throw new Error(`Job ${job} has no step ${name}.`);
    return schema.parse(JSON.parse(step.result));
  }

  return {
    read,
    async once(job, name, schema, work) {
      const earlier = await recorded(job, name);
      if (earlier) return schema.parse(JSON.parse(earlier.result));
      const [kind = name] = name.split(":");
      const started = Date.now();
      const result = JSON.stringify(await inSpan(kind, {}, work));
      const ms = Date.now() - started;
      observeStep(kind, ms);
      await db
        .insertInto("steps")
        .values({ job, name, result, ms })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      return read(job, name, schema);
    },
    ledger({ id: job, retry }) {
      const sinceRetry = (key: string): string => `${retry.count}:${key}`;
      return {
        async recall(key) {
          const query = db.selectFrom("model_calls").select("reply").where("job", "=", job);
          const call = await query.where("key", "=", sinceRetry(key)).executeTakeFirst();
          return call && JSON.parse(call.reply);
        },
        async record({ key, prompt, model, reply, inputTokens, outputTokens, ms }) {
          const tokens = { input_tokens: inputTokens, output_tokens: outputTokens };
          await db
            .insertInto("model_calls")
            .values({ job, key: sinceRetry(key), prompt, model, reply: JSON.stringify(reply), ms, ...tokens })
            .onConflict((conflict) => conflict.doNothing())
            .execute();
        },
      };
    },
  };
}

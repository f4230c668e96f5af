import { digest } from "../domain/digest.ts";
import type { Question } from "../domain/model.ts";
import { count } from "../telemetry/metrics.ts";
import { type Meter, meteredCall } from "./metered.ts";
import { type Reply, type Request, replySchema } from "./provider.ts";

/** The model's side of one conversation. */
export interface Replies {
  /** From the job's ledger, or else the cache, or else the model. */
  to(request: Request): Promise<Reply>;
  /** Caches them. Only for a conversation that ended well: a cached failure would be repeated for a day. */
  share(): Promise<void>;
}

export function repliesFor(
  meter: Meter,
  { prompt, variant = 0 }: Pick<Question<unknown>, "prompt" | "variant">,
): Replies {
  const { ledger } = meter;
  const { url, api, model, effort, maxOutputTokens } = meter.profile;
  const paidFor = new Map<string, Reply>();

  async function cached(key: string): Promise<Reply | undefined> {
    try {
      const reply = replySchema.safeParse(await ledger.cache.get(key)).data;
      count("aea_model_cache", { result: reply ? "hit" : "miss" });
      return reply;
    } catch {
      count("aea_model_cache", { result: "failed" });
      return undefined;
    }
  }

  return {
    async to(request) {
      const call = { key: digest([url, api, model, effort, maxOutputTokens, variant, request]), prompt, model };
      const recalled = replySchema.safeParse(await ledger.recall(call.key)).data;
      if (recalled) {
        count("aea_model_cache", { result: "replayed" });
        return recalled;
      }
      const shared = await cached(call.key);
      if (shared) {
        await ledger.reuse(call, shared);
        return shared;
      }
      // Parsed as a stored one is, so that the next request has the same digest either way.
      const reply = replySchema.parse(await meteredCall(meter, call, request));
      paidFor.set(call.key, reply);
      return reply;
    },
    async share() {
      try {
        for (const [key, reply] of paidFor) await ledger.cache.put(key, reply);
      } catch {
        count("aea_model_cache", { result: "failed" });
      }
    },
  };
}

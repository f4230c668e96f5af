import { digest } from "../base/digest.ts";
import { PermanentError } from "../base/errors.ts";
import type { ModelCall, ModelPrompt } from "../domain/model.ts";
import { incrementCounter } from "../telemetry/metrics.ts";
import { type ModelMeter, makeMeteredCall, TIMED_OUT } from "./metered-call.ts";
import { LostAnswer, type ModelReply, type ModelRequest, ModelTimeout, modelReplySchema } from "./provider.ts";

/** Gets the model's replies for one conversation, without paying twice for the same request. */
export interface CachedReplies {
  /** Returns the reply to a request: from the job's ledger, or else the cache, or else the model. */
  replyTo(request: ModelRequest): Promise<ModelReply>;
  /** Caches the replies that were paid for. Call it only after a success: a cached failure would repeat for a day. */
  saveToCache(): Promise<void>;
}

export function createCachedReplies(
  meter: ModelMeter,
  { prompt, variant = 0 }: Pick<ModelPrompt, "prompt" | "variant">,
): CachedReplies {
  const { ledger } = meter;
  const { url, api, model, effort, maxOutputTokens } = meter.profile;
  const paidFor = new Map<string, ModelReply>();

  async function cached(key: string): Promise<ModelReply | undefined> {
    try {
      const reply = modelReplySchema.safeParse(await ledger.cache.get(key)).data;
      incrementCounter("aea_model_cache", { result: reply ? "hit" : "miss" });
      return reply;
    } catch {
      incrementCounter("aea_model_cache", { result: "failed" });
      return undefined;
    }
  }

  async function paidCall(call: ModelCall, request: ModelRequest): Promise<ModelReply> {
    const reply = await makeMeteredCall(meter, call, request).catch((error: unknown) => {
      // A dropped connection is worth one more try at once: `aea run` has no later one.
      if (error instanceof LostAnswer && !(error instanceof ModelTimeout)) return makeMeteredCall(meter, call, request);
      throw error;
    });
    // Parsed as a stored one is, so that the next request has the same digest either way.
    return modelReplySchema.parse(reply);
  }

  /**
   * Looks a request up in the ledger. A timeout may be an outage, so the request then gets a second try, under another
   * key. A third would only cost more.
   */
  async function recall(key: string): Promise<{ key: string; reply?: ModelReply }> {
    for (const tried of [key, digest([key, "second try"])]) {
      const recorded = await ledger.recall(tried);
      if (recorded !== TIMED_OUT) return { key: tried, reply: modelReplySchema.safeParse(recorded).data };
    }
    throw new PermanentError(
      `${model} has timed out twice on the same request. Raise its timeoutSeconds or lower its effort, then retry.`,
    );
  }

  return {
    async replyTo(request) {
      const key = digest([url, api, model, effort, maxOutputTokens, variant, request]);
      const recalled = await recall(key);
      if (recalled.reply) {
        incrementCounter("aea_model_cache", { result: "replayed" });
        return recalled.reply;
      }
      const call = { key: recalled.key, prompt, model };
      const shared = await cached(key);
      if (shared) {
        await ledger.reuse(call, shared);
        return shared;
      }
      const reply = await paidCall(call, request).catch(async (error: unknown) => {
        if (error instanceof ModelTimeout) await recall(key);
        throw error;
      });
      paidFor.set(key, reply);
      return reply;
    },
    async saveToCache() {
      try {
        for (const [key, reply] of paidFor) await ledger.cache.put(key, reply);
      } catch {
        incrementCounter("aea_model_cache", { result: "failed" });
      }
    },
  };
}

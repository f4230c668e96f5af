import { digest } from "../domain/digest.ts";
import type { Ledger } from "../domain/model.ts";
import { count } from "../telemetry/metrics.ts";
import { annotate, inSpan } from "../telemetry/trace.ts";
import { type Provider, type Reply, type Request, replySchema } from "./provider.ts";

/** One call to the model: taken from the ledger if it was paid for before, otherwise made, traced and recorded. */
export async function meteredCall(
  provider: Provider,
  ledger: Ledger | undefined,
  prompt: string,
  request: Request,
): Promise<Reply> {
  const { model } = provider;
  const key = digest([model, request]);
  const remembered = replySchema.safeParse(await ledger?.recall(key));
  count("aea_model_calls", { prompt, ledger: remembered.success ? "hit" : "miss" });
  if (remembered.success) return remembered.data;

  const attributes = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": provider.name,
    "gen_ai.request.model": model,
  };
  return inSpan(`chat ${model}`, attributes, async () => {
    const started = Date.now();
    const { reply, inputTokens, outputTokens } = await provider.complete(request);
    await ledger?.record({ key, prompt, model, reply, inputTokens, outputTokens, ms: Date.now() - started });
    annotate({ "gen_ai.usage.input_tokens": inputTokens, "gen_ai.usage.output_tokens": outputTokens });
    count("aea_model_tokens", { direction: "input" }, inputTokens);
    count("aea_model_tokens", { direction: "output" }, outputTokens);
    return reply;
  });
}

import type { Prices } from "./profile.ts";
import type { Usage } from "./provider.ts";

/** Those of a costly model, so that a cap on money holds for one whose own are not known. */
const ASSUMED: Prices = { input: 5, output: 25, cacheRead: 0.5 };
const CACHE_WRITE_SURCHARGE = 1.25;
/** Code and prose have nearer four, and Korean about three, so this errs towards too many tokens. */
const BYTES_IN_A_TOKEN = 3;

export function dollarsFor(usage: Usage, prices: Prices = ASSUMED): number {
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  const { input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_SURCHARGE } = prices;
  const plainTokens = Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens);
  const forInput = plainTokens * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite;
  return (forInput + outputTokens * output) / 1e6;
}

export function estimateTokens(content: object): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(content)) / BYTES_IN_A_TOKEN);
}

import { z } from "zod";
import { parseJson } from "../json.ts";
import type { ToolCall } from "../provider.ts";

export const tokens = z.int().min(0);

/** The same in both of OpenAI's APIs. */
export const cacheDetails = z
  .object({ cached_tokens: tokens.nullish(), cache_write_tokens: tokens.nullish() })
  .nullish()
  .transform((details) => ({
    cacheReadTokens: details?.cached_tokens ?? 0,
    cacheWriteTokens: details?.cache_write_tokens ?? 0,
  }));

/** A call's arguments, to send back. Servers parse them again, and refuse a whole conversation over broken ones. */
export function inputOf(call: ToolCall): Record<string, unknown> {
  const input = parseJson(z.record(z.string(), z.unknown()), call.arguments);
  return "value" in input ? input.value : {};
}

/** The items of one kind in a list that has several kinds, and may gain more. */
export function only<T>(schema: z.ZodType<T>, items: readonly unknown[]): T[] {
  return items.flatMap((item) => {
    const parsed = schema.safeParse(item);
    return parsed.success ? [parsed.data] : [];
  });
}

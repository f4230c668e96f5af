import type { ModelPrices } from "./profile.ts";
import type { ModelMessage, ModelRequest, TokenUsage } from "./provider.ts";

/** The prices of OpenAI's and Anthropic's top models, so that a cap on money also holds for a model with none set. */
const ASSUMED_PRICES: ModelPrices = { input: 10, output: 50, cacheRead: 1 };
const CACHE_WRITE_SURCHARGE = 1.25;
/** Code and prose have nearer four bytes to a token, and Korean about three, so this errs towards too many tokens. */
const BYTES_IN_A_TOKEN = 3;
const PIXELS_IN_A_TOKEN = 750;
/** Services scale a large picture down. */
const MOST_PICTURE_TOKENS = 1600;

export function costInDollars(usage: TokenUsage, prices: ModelPrices = ASSUMED_PRICES): number {
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  const { input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_SURCHARGE } = prices;
  const plainTokens = Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens);
  const forInput = plainTokens * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite;
  return (forInput + outputTokens * output) / 1e6;
}

export function estimateTokens(content: object): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(content)) / BYTES_IN_A_TOKEN);
}

/**
 * Estimates a request's input tokens. For an earlier reply it uses the service's own count, because encrypted reasoning
 * is far longer than what it stands for.
 */
export function estimateInputTokens({ messages, tools }: Pick<ModelRequest, "messages" | "tools">): number {
  return messages.reduce((sum, message) => sum + estimateMessageTokens(message), estimateTokens(tools));
}

function estimateMessageTokens(message: ModelMessage): number {
  if (message.role === "assistant")
    return Math.max(message.tokens ?? 0, estimateTokens([message.text, message.toolCalls]));
  if (message.role !== "user") return estimateTokens(message);
  const { pictures = [], ...text } = message;
  const sizes = pictures.map(({ width, height }) =>
    Math.min(MOST_PICTURE_TOKENS, Math.ceil((width * height) / PIXELS_IN_A_TOKEN)),
  );
  return sizes.reduce((sum, size) => sum + size, estimateTokens(text));
}

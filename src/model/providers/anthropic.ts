import { Anthropic } from "@anthropic-ai/sdk";
import { Stream } from "@anthropic-ai/sdk/core/streaming";
import { MessageStream } from "@anthropic-ai/sdk/lib/MessageStream";
import { z } from "zod";
import type { Picture } from "../../domain/model.ts";
import type { CallLimits, Completion, ModelMessage, ModelReply, ModelRequest, TokenUsage } from "../provider.ts";
import { type ModelApi, type RequestAttempt, sdkOptions } from "./retry.ts";
import {
  awaitWholeAnswer,
  filterBySchema,
  parseWireItem,
  tokenCountSchema,
  validateServiceAnswer,
  type WireItem,
  wireItemSchema,
} from "./wire.ts";

const textBlock = z.object({ type: z.literal("text"), text: z.string() });
const toolBlock = z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() });

/** In this API, cached tokens are not part of `input_tokens`. */
const usageSchema = z
  .object({
    input_tokens: tokenCountSchema,
    output_tokens: tokenCountSchema,
    cache_read_input_tokens: tokenCountSchema.nullish(),
    cache_creation_input_tokens: tokenCountSchema.nullish(),
  })
  .transform((usage): TokenUsage => {
    const cacheReadTokens = usage.cache_read_input_tokens ?? 0;
    const cacheWriteTokens = usage.cache_creation_input_tokens ?? 0;
    const inputTokens = usage.input_tokens + cacheReadTokens + cacheWriteTokens;
    return { inputTokens, outputTokens: usage.output_tokens, cacheReadTokens, cacheWriteTokens };
  });

const answerSchema = z.object({
  content: z.array(wireItemSchema),
  stop_reason: z.string().nullish(),
  stop_details: z.object({ explanation: z.string().nullish(), category: z.string().nullish() }).nullish().catch(null),
  usage: usageSchema.optional().catch(undefined),
});

const ENDINGS: Readonly<Record<string, ModelReply["ending"]>> = {
  max_tokens: "cut-off",
  model_context_window_exceeded: "context-full",
  refusal: "declined",
};

interface AnthropicTurn {
  readonly role: "user" | "assistant";
  content: WireItem[];
}

/** Calls Anthropic's own Messages API, because its imitation of Chat Completions caches no prompt. */
export const messagesApi: ModelApi = {
  async complete(attempt, request, bounds) {
    const body = buildRequest(attempt, request, bounds) as Anthropic.MessageCreateParams;
    const answer = await awaitWholeAnswer(clientFor(attempt).messages.create(body), finalMessage);
    return completionOf(validateServiceAnswer(answerSchema, answer));
  },
  shutdownDate: async (attempt) => (await clientFor(attempt).models.retrieve(attempt.profile.model)).retires_at,
};

function clientFor(attempt: RequestAttempt): Anthropic {
  const baseURL = attempt.profile.url.replace(/\/v1$/, "");
  return new Anthropic({ ...sdkOptions(attempt), baseURL, streamIdleTimeout: null, openTelemetry: false });
}

/**
 * Assembles a streamed message. `messages.stream()` is not used, since it fails on a gateway that answers in one piece.
 */
function finalMessage(events: AsyncIterable<Anthropic.MessageStreamEvent>): Promise<unknown> {
  const stream = new Stream(() => events[Symbol.asyncIterator](), new AbortController());
  return MessageStream.fromReadableStream(stream.toReadableStream()).finalMessage();
}

function buildRequest(
  { profile, refused }: RequestAttempt,
  { messages, tools }: ModelRequest,
  bounds: CallLimits,
): object {
  const { model, effort } = profile;
  const turns = groupIntoTurns(messages.filter(({ role }) => role !== "system"));
  // Writing to the cache costs extra, and pays only if the conversation goes on. The last request's end is marked again
  // because the service looks back only 20 blocks for it, and a turn of many calls has more.
  for (const turn of tools.length > 0 ? [turns.at(-3), turns.at(-1)] : []) {
    if (turn) turn.content = withCacheBreakpoint(turn.content);
  }
  return {
    model,
    max_tokens: bounds.outputTokens,
    stream: !refused.has("stream"),
    system: withCacheBreakpoint(messages.filter(({ role }) => role === "system").flatMap(asBlocks)),
    messages: turns,
    ...(tools.length > 0 && { tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })) }),
    ...(effort && { output_config: { effort } }),
  };
}

function withCacheBreakpoint(blocks: readonly WireItem[]): WireItem[] {
  return blocks.map((block, index) =>
    index === blocks.length - 1 ? { ...block, cache_control: { type: "ephemeral" } } : block,
  );
}

/**
 * Groups messages into alternating turns. The results of one step's tools must all be in the one user turn after it.
 */
function groupIntoTurns(messages: readonly ModelMessage[]): AnthropicTurn[] {
  const turns: AnthropicTurn[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...asBlocks(message));
    else turns.push({ role, content: asBlocks(message) });
  }
  return turns;
}

function asBlocks(message: ModelMessage): WireItem[] {
  if (message.role === "tool") return [{ type: "tool_result", tool_use_id: message.callId, content: message.text }];
  const text = message.text ? [{ type: "text", text: message.text }] : [];
  if (message.role === "user") return [...text, ...(message.pictures ?? []).map(asImageBlock)];
  if (message.role === "system") return text;
  // The service may send a block of no text, and refuses one.
  if (message.native) return message.native.filter((block) => block.text !== "");
  const calls = message.toolCalls.map(({ id, name, ...call }) => ({
    type: "tool_use",
    id,
    name,
    input: parseWireItem(call.arguments) ?? {},
  }));
  return [...(message.reasoning ?? []), ...text, ...calls];
}

function asImageBlock({ mediaType, base64 }: Picture): WireItem {
  const source = { type: "base64", media_type: mediaType, data: base64 } as const;
  return { type: "image", source } satisfies Anthropic.ImageBlockParam;
}

function completionOf({ content, stop_reason, stop_details, usage }: z.infer<typeof answerSchema>): Completion {
  const texts = filterBySchema(textBlock, content).map(({ text }) => text);
  const toolCalls = filterBySchema(toolBlock, content).map(({ id, name, input }) => ({
    id,
    name,
    arguments: JSON.stringify(input),
  }));
  const ending = ENDINGS[stop_reason ?? ""] ?? "complete";
  const { explanation, category } = stop_details ?? {};
  const reason = [explanation, category && `Anthropic's category is "${category}".`].filter(Boolean).join(" ");
  const text = (ending === "declined" && reason) || texts.join("").trim();
  return { reply: { text, toolCalls, ending, native: content }, usage };
}

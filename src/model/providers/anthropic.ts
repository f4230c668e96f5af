import { z } from "zod";
import type { Profile } from "../profile.ts";
import type { Bounds, Completion, Message, Provider, Reply, Request, Usage } from "../provider.ts";
import type { Service } from "./service.ts";
import { inputOf, only, tokens } from "./wire.ts";

const textBlock = z.object({ type: z.literal("text"), text: z.string() });
const toolBlock = z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() });
const thinkingBlock = z.looseObject({ type: z.enum(["thinking", "redacted_thinking"]) });

/** Here the cached tokens are not part of `input_tokens`. */
const usageSchema = z
  .object({
    input_tokens: tokens,
    output_tokens: tokens,
    cache_read_input_tokens: tokens.nullish(),
    cache_creation_input_tokens: tokens.nullish(),
  })
  .transform((usage): Usage => {
    const cacheReadTokens = usage.cache_read_input_tokens ?? 0;
    const cacheWriteTokens = usage.cache_creation_input_tokens ?? 0;
    const inputTokens = usage.input_tokens + cacheReadTokens + cacheWriteTokens;
    return { inputTokens, outputTokens: usage.output_tokens, cacheReadTokens, cacheWriteTokens };
  });

const answerSchema = z.object({
  content: z.array(z.unknown()),
  stop_reason: z.string().nullish(),
  usage: usageSchema.optional().catch(undefined),
});

const ENDINGS: Readonly<Record<string, Reply["ending"]>> = {
  max_tokens: "cut-off",
  model_context_window_exceeded: "cut-off",
  refusal: "declined",
};

type Block = Record<string, unknown>;
interface Turn {
  readonly role: "user" | "assistant";
  content: Block[];
}

/** Anthropic's own Messages API: its copy of Chat Completions caches no prompt. The SDK only carries the request. */
export function anthropicProvider(profile: Profile, service: Service): Provider {
  return async (request, bounds) => {
    const body = parameters(profile, request, bounds);
    return completionOf(
      await service((client, options) => client.post("/messages", { ...options, body }), answerSchema, bounds.ms),
    );
  };
}

function parameters({ model, effort }: Profile, { messages, tools }: Request, bounds: Bounds): object {
  const turns = inTurns(messages.filter(({ role }) => role !== "system"));
  const newest = turns.at(-1);
  // Writing to the cache costs extra, and pays only if the conversation goes on.
  if (newest && tools.length > 0) newest.content = cachedUpToHere(newest.content);
  return {
    model,
    max_tokens: bounds.outputTokens,
    system: cachedUpToHere(messages.filter(({ role }) => role === "system").flatMap(asBlocks)),
    messages: turns,
    ...(tools.length > 0 && { tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })) }),
    ...(effort && { output_config: { effort } }),
  };
}

function cachedUpToHere(blocks: readonly Block[]): Block[] {
  return blocks.map((block, index) =>
    index === blocks.length - 1 ? { ...block, cache_control: { type: "ephemeral" } } : block,
  );
}

/** The results of one step's tools must all be in the one user turn after it. */
function inTurns(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...asBlocks(message));
    else turns.push({ role, content: asBlocks(message) });
  }
  return turns;
}

function asBlocks(message: Message): Block[] {
  if (message.role === "tool") return [{ type: "tool_result", tool_use_id: message.callId, content: message.text }];
  const text = message.text ? [{ type: "text", text: message.text }] : [];
  if (message.role !== "assistant") return text;
  const calls = message.toolCalls.map((call) => ({
    type: "tool_use",
    id: call.id,
    name: call.name,
    input: inputOf(call),
  }));
  return [...message.reasoning, ...text, ...calls];
}

function completionOf({ content, stop_reason, usage }: z.infer<typeof answerSchema>): Completion {
  const texts = only(textBlock, content).map(({ text }) => text);
  const toolCalls = only(toolBlock, content).map(({ id, name, input }) => ({
    id,
    name,
    arguments: JSON.stringify(input),
  }));
  const ending = ENDINGS[stop_reason ?? ""] ?? "complete";
  return { reply: { text: texts.join("").trim(), toolCalls, ending, reasoning: only(thinkingBlock, content) }, usage };
}

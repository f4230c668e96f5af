import { APIError } from "openai";
import type { ChatCompletionCreateParamsBase, ChatCompletionMessageParam } from "openai/resources/chat/completions";
import type { ReasoningEffort } from "openai/resources/shared";
import { z } from "zod";
import { extractJsonObject, parseModelJson } from "../json.ts";
import type { CallLimits, Completion, ModelMessage, ModelReply, ModelRequest, ToolCall } from "../provider.ts";
import { assembleChatStream } from "./chat-stream.ts";
import { createOpenAiClient, dataUrlOf, shutdownDate } from "./openai.ts";
import type { ModelApi, RequestAttempt } from "./retry.ts";
import {
  awaitWholeAnswer,
  cacheDetailsSchema,
  filterBySchema,
  parseWireItem,
  tokenCountSchema,
  validateServiceAnswer,
  type WireItem,
  wireItemSchema,
} from "./wire.ts";

const textPart = z.object({ type: z.literal("text"), text: z.string() });
/** Some versions of llama.cpp send an object, and some servers nothing for a call without arguments. */
const argumentsSchema = z.union([z.string(), wireItemSchema.transform((input) => JSON.stringify(input))]).nullish();
const callSchema = z.looseObject({
  id: z.string().nullish(),
  function: z.looseObject({ name: z.string(), arguments: argumentsSchema }),
});
const messageSchema = z.looseObject({
  content: z.union([z.string(), z.array(z.unknown())]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(callSchema).nullish(),
});
// Azure leaves the message out when its filter stops the answer.
const choiceSchema = z.object({ finish_reason: z.string().nullish(), message: messageSchema.default({}) });

const answerSchema = z.object({
  choices: z.tuple([choiceSchema], choiceSchema),
  usage: z
    .object({
      prompt_tokens: tokenCountSchema,
      completion_tokens: tokenCountSchema,
      prompt_tokens_details: cacheDetailsSchema,
    })
    .optional()
    .catch(undefined),
});

const writtenCall = z.object({ name: z.string(), arguments: wireItemSchema });
const CALL_MARKUP = /<tool_call>|<function=|\[TOOL_CALLS\]/;
/** Groq validates what the model wrote, and reports a bad result as a bad request with one of these codes. */
const REJECTED: Readonly<Record<string, ModelReply["ending"]>> = {
  tool_use_failed: "malformed-call",
  output_parse_failed: "malformed-call",
  json_validate_failed: "complete",
};

/**
 * Calls the Chat Completions API, using only what compatible servers share: no sampling settings, no `tool_choice`, and
 * usage optional.
 */
export const chatApi: ModelApi = {
  async complete(attempt, request, bounds) {
    const pending = createOpenAiClient(attempt).chat.completions.create(buildRequest(attempt, request, bounds));
    const { reply, usage } = await awaitWholeAnswer(pending, assembleChatStream).then(completionOf, rejectedGeneration);
    return { reply: withMisplacedCall(reply, request), usage };
  },
  shutdownDate,
};

function buildRequest(
  { profile, refused }: RequestAttempt,
  request: ModelRequest,
  bounds: CallLimits,
): ChatCompletionCreateParamsBase {
  const { provider, model, effort } = profile;
  // Reasoning models refuse the older name. Ollama, and llama.cpp before 2026, know no other.
  const cap = provider === "ollama" || provider === "llama.cpp" ? "max_tokens" : "max_completion_tokens";
  const common = {
    model,
    messages: request.messages.map(toChatMessage),
    [cap]: bounds.outputTokens,
    reasoning_effort: effort as ReasoningEffort,
    ...(refused.has("stream") ? { stream: false } : { stream: true, stream_options: { include_usage: true } }),
  };
  // Some servers refuse a schema together with tools, and most of Groq's models refuse any. The prompt states it too.
  if (request.tools.length > 0) {
    return { ...common, tools: request.tools.map((tool) => ({ type: "function", function: tool })) };
  }
  if (provider === "groq") return { ...common, response_format: { type: "json_object" } };
  const json_schema = { name: "answer", schema: request.answer };
  return { ...common, response_format: { type: "json_schema", json_schema } };
}

function toChatMessage(message: ModelMessage): ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (message.role === "user" && message.pictures) {
    const images = message.pictures.map((each) => ({
      type: "image_url" as const,
      image_url: { url: dataUrlOf(each) },
    }));
    return { role: "user", content: [{ type: "text", text: message.text }, ...images] };
  }
  if (message.role !== "assistant") return { role: message.role, content: message.text };
  const tool_calls = message.toolCalls.map(({ id, ...call }) => ({ id, function: call }));
  const replayed = message.native?.[0] ?? toReplayable({ content: message.text || null, tool_calls });
  return { ...replayed, role: "assistant" };
}

/** Prepares a reply to be sent back. It drops empty fields, which strict servers reject, and repairs the tool calls. */
function toReplayable({ content = null, tool_calls, ...rest }: z.infer<typeof messageSchema>): WireItem {
  const calls = tool_calls?.map(({ index: _index, ...call }, at) => {
    // Servers parse the arguments again, and refuse a whole conversation over broken ones.
    const json = parseWireItem(call.function.arguments ?? "") ? call.function.arguments : "{}";
    return { ...call, id: idOf(call, at), type: "function", function: { ...call.function, arguments: json } };
  });
  const isEmpty = (value: unknown): boolean => (Array.isArray(value) ? value.length === 0 : (value ?? null) === null);
  const fields = Object.entries({ ...rest, tool_calls: calls }).filter(([, value]) => !isEmpty(value));
  return { content, ...Object.fromEntries(fields) };
}

function idOf({ id }: z.infer<typeof callSchema>, at: number): string {
  return id || `call_${at}`;
}

function completionOf(json: unknown): Completion {
  const { choices, usage } = validateServiceAnswer(answerSchema, json);
  const [{ message, finish_reason }] = choices;
  const toolCalls = (message.tool_calls ?? []).map(
    (call, at): ToolCall => ({
      id: idOf(call, at),
      name: call.function.name,
      arguments: call.function.arguments ?? "",
    }),
  );
  const { content } = message;
  const texts = Array.isArray(content) ? filterBySchema(textPart, content).map(({ text }) => text) : [content ?? ""];
  const ending = finish_reason === "length" ? "cut-off" : "complete";
  let reply: ModelReply = { text: withoutThinking(texts.join("")), toolCalls, ending, native: [toReplayable(message)] };
  if (message.refusal || finish_reason === "content_filter") {
    reply = { ...reply, ending: "declined", text: message.refusal ?? "" };
  }
  return {
    reply,
    usage: usage && {
      inputTokens: usage.prompt_tokens,
      outputTokens: usage.completion_tokens,
      ...usage.prompt_tokens_details,
    },
  };
}

/**
 * Strips the `<think>` block that open models put in the text itself. Where the chat template opens the tag, only its
 * end is there.
 */
function withoutThinking(content: string): string {
  const text = content.trim();
  if (text.startsWith("{") || text.startsWith("```")) return text;
  const end = text.indexOf("</think>");
  if (end >= 0) return text.slice(end + "</think>".length).trim();
  return text.startsWith("<think>") ? "" : text;
}

function rejectedGeneration(failure: unknown): Completion {
  const ending = failure instanceof APIError ? REJECTED[failure.code ?? ""] : undefined;
  if (!ending) throw failure;
  const { error } = failure as APIError;
  const text = z.object({ failed_generation: z.string() }).safeParse(error).data?.failed_generation ?? "";
  return { reply: { text, toolCalls: [], ending } };
}

/** Recognises an answer that was given as a call, as gpt-oss does to a tool `json`, and a call that was left as text. */
function withMisplacedCall(reply: ModelReply, { tools }: ModelRequest): ModelReply {
  if (reply.ending !== "complete" && reply.ending !== "malformed-call") return reply;
  const parsed = parseModelJson(writtenCall, extractJsonObject(reply.text));
  const written =
    "value" in parsed ? { ...parsed.value, arguments: JSON.stringify(parsed.value.arguments) } : undefined;
  const [call = written, ...more] = reply.toolCalls;
  if (call?.name.toLowerCase() === "json" && more.length === 0) {
    return { text: call.arguments, toolCalls: [], ending: "complete" };
  }
  if (reply.ending !== "complete" || reply.toolCalls.length > 0 || tools.length === 0) return reply;
  const hasMarkup = CALL_MARKUP.test(reply.text.slice(0, `${reply.text}{`.indexOf("{")));
  return hasMarkup || tools.some(({ name }) => name === written?.name) ? { ...reply, ending: "call-as-text" } : reply;
}

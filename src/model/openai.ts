import OpenAI, { APIError } from "openai";
import type { ChatCompletionCreateParamsNonStreaming, ChatCompletionMessageParam } from "openai/resources";
import { messageOf, Refusal, Unavailable } from "../domain/errors.ts";
import type { Message, Provider, Request } from "./provider.ts";

export interface OpenAiSettings {
  readonly url: string;
  readonly apiKey: string;
  readonly model: string;
  readonly timeoutSeconds: number;
}

/** Chat Completions, keeping to what compatible servers share: no sampling settings, no `tool_choice`, usage optional. */
export function openAiProvider(settings: OpenAiSettings, fetch: typeof globalThis.fetch): Provider {
  const { url, apiKey, model, timeoutSeconds } = settings;
  // The bus retries, with longer pauses than the SDK's and never for a spent quota.
  const client = new OpenAI({ baseURL: url, apiKey, fetch, maxRetries: 0, timeout: timeoutSeconds * 1000 });

  return {
    name: "openai",
    model,
    async complete(request) {
      const { choices, usage } = await client.chat.completions.create(parameters(model, request)).catch(translate);
      const message = choices?.[0]?.message;
      if (!message) throw new Unavailable("The model's service gave an answer with no message in it.");
      if (message.refusal) throw new Refusal(`The model declined: ${message.refusal}`);
      const toolCalls = (message.tool_calls ?? []).flatMap((call) =>
        "function" in call ? [{ id: call.id, name: call.function.name, arguments: call.function.arguments }] : [],
      );
      return {
        reply: { text: message.content ?? "", toolCalls },
        inputTokens: usage?.prompt_tokens ?? 0,
        outputTokens: usage?.completion_tokens ?? 0,
      };
    },
  };
}

function parameters(model: string, { messages, tools, answer }: Request): ChatCompletionCreateParamsNonStreaming {
  const common = { model, messages: messages.map(inChatForm) };
  // Some servers refuse a schema together with tools. The prompt states it too.
  if (tools.length > 0) return { ...common, tools: tools.map((tool) => ({ type: "function", function: tool })) };
  return { ...common, response_format: { type: "json_schema", json_schema: { name: "answer", schema: answer } } };
}

function inChatForm(message: Message): ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (message.role !== "assistant" || message.toolCalls.length === 0) {
    return { role: message.role, content: message.text };
  }
  return {
    role: "assistant",
    content: message.text || null,
    tool_calls: message.toolCalls.map(({ id, ...call }) => ({ id, type: "function", function: call })),
  };
}

function translate(cause: unknown): never {
  const said = `The model's service failed: ${messageOf(cause)}`;
  if (!(cause instanceof APIError) || cause.status === undefined) throw new Unavailable(said, { cause });
  const passing = cause.status >= 500 || [408, 409, 429].includes(cause.status);
  if (!passing || cause.type === "insufficient_quota") throw new Refusal(said, { cause });
  throw new Unavailable(said, { cause, retryAfterMs: Number(cause.headers?.get("retry-after")) * 1000 || undefined });
}

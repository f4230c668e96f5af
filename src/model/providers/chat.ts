import type { ChatCompletionCreateParamsNonStreaming, ChatCompletionMessageParam } from "openai/resources";
import type { ReasoningEffort } from "openai/resources/shared";
import { z } from "zod";
import type { Profile } from "../profile.ts";
import type { Bounds, Completion, Message, Provider, Reply, Request } from "../provider.ts";
import { errorBehind, type Service } from "./service.ts";
import { cacheDetails, inputOf, tokens } from "./wire.ts";

const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  // Azure leaves it out when its filter stops the answer.
  message: z
    .object({
      content: z.string().nullish(),
      refusal: z.string().nullish(),
      tool_calls: z
        .array(z.object({ id: z.string().nullish(), function: z.object({ name: z.string(), arguments: z.string() }) }))
        .nullish(),
    })
    .default({}),
});

const answerSchema = z.object({
  choices: z.tuple([choiceSchema], choiceSchema),
  usage: z
    .object({ prompt_tokens: tokens, completion_tokens: tokens, prompt_tokens_details: cacheDetails })
    .optional()
    .catch(undefined),
});

/** Chat Completions, keeping to what compatible servers share: no sampling settings, no `tool_choice`, usage optional. */
export function chatProvider(profile: Profile, service: Service): Provider {
  return async (request, bounds) => {
    const body = parameters(profile, request, bounds);
    return service((client, options) => client.chat.completions.create(body, options), answerSchema, bounds.ms).then(
      completionOf,
      rejectedGeneration,
    );
  };
}

function parameters(profile: Profile, request: Request, bounds: Bounds): ChatCompletionCreateParamsNonStreaming {
  const { provider, model, effort } = profile;
  // Reasoning models refuse the older name. Ollama, and llama.cpp before 2026, know no other.
  const cap = provider === "ollama" || provider === "llama.cpp" ? "max_tokens" : "max_completion_tokens";
  const common = {
    model,
    messages: request.messages.map(inChatForm),
    [cap]: bounds.outputTokens,
    reasoning_effort: effort as ReasoningEffort,
  };
  // Some servers refuse a schema together with tools, and most of Groq's models refuse any. The prompt states it too.
  if (request.tools.length > 0) {
    return { ...common, tools: request.tools.map((tool) => ({ type: "function", function: tool })) };
  }
  if (provider === "groq") return { ...common, response_format: { type: "json_object" } };
  const json_schema = { name: "answer", schema: request.answer };
  return { ...common, response_format: { type: "json_schema", json_schema } };
}

function inChatForm(message: Message): ChatCompletionMessageParam {
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  if (message.role !== "assistant" || message.toolCalls.length === 0) {
    return { role: message.role, content: message.text };
  }
  const tool_calls = message.toolCalls.map((call) => ({
    id: call.id,
    type: "function" as const,
    function: { name: call.name, arguments: JSON.stringify(inputOf(call)) },
  }));
  return { role: "assistant", content: message.text || null, tool_calls };
}

function completionOf({ choices: [{ message, finish_reason }], usage }: z.infer<typeof answerSchema>): Completion {
  const toolCalls = (message.tool_calls ?? []).map((call, index) => ({
    id: call.id || `call_${index}`,
    ...call.function,
  }));
  let reply: Reply = { text: withoutThinking(message.content ?? ""), toolCalls, ending: "complete", reasoning: [] };
  if (finish_reason === "length") reply.ending = "cut-off";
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

/** Open models reason in the text itself. Where the chat template opens the tag, only its end is there. */
function withoutThinking(content: string): string {
  const text = content.trim();
  if (text.startsWith("{") || text.startsWith("```")) return text;
  const end = text.indexOf("</think>");
  if (end >= 0) return text.slice(end + "</think>".length).trim();
  return text.startsWith("<think>") ? "" : text;
}

/** Groq judges what the model wrote, and reports a bad result as a bad request. */
function rejectedGeneration(failure: unknown): Completion {
  const { code, error } = errorBehind(failure) ?? {};
  if (code !== "tool_use_failed" && code !== "json_validate_failed") throw failure;
  const text = z.object({ failed_generation: z.string() }).safeParse(error).data?.failed_generation ?? "";
  return {
    reply: { text, toolCalls: [], ending: code === "tool_use_failed" ? "malformed-call" : "complete", reasoning: [] },
  };
}

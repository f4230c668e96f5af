import type { ResponseCreateParamsNonStreaming, ResponseInputItem } from "openai/resources/responses/responses";
import type { ReasoningEffort } from "openai/resources/shared";
import { z } from "zod";
import type { Profile } from "../profile.ts";
import type { Bounds, Completion, Message, Provider, Reply, Request } from "../provider.ts";
import type { Service } from "./service.ts";
import { cacheDetails, only, tokens } from "./wire.ts";

const messageItem = z.object({ type: z.literal("message"), content: z.array(z.unknown()) });
const textPart = z.object({ type: z.literal("output_text"), text: z.string() });
const refusalPart = z.object({ type: z.literal("refusal"), refusal: z.string() });
const callItem = z.object({
  type: z.literal("function_call"),
  call_id: z.string(),
  name: z.string(),
  arguments: z.string(),
});
/** Nothing is stored at the service, so an item without its encrypted content cannot be sent back. */
const reasoningItem = z.object({
  type: z.literal("reasoning"),
  id: z.string(),
  summary: z.array(z.object({ type: z.literal("summary_text"), text: z.string() })),
  encrypted_content: z.string(),
});

const answerSchema = z.object({
  status: z.enum(["completed", "incomplete"]),
  incomplete_details: z.object({ reason: z.string().optional() }).nullish(),
  output: z.array(z.unknown()),
  usage: z
    .object({ input_tokens: tokens, output_tokens: tokens, input_tokens_details: cacheDetails })
    .optional()
    .catch(undefined),
});

/** OpenAI's Responses API, which its recent models need for tools with reasoning. */
export function responsesProvider(profile: Profile, service: Service): Provider {
  return async (request, bounds) => {
    const body = parameters(profile, request, bounds);
    return completionOf(
      await service((client, options) => client.responses.create(body, options), answerSchema, bounds.ms),
    );
  };
}

function parameters({ model, effort }: Profile, request: Request, bounds: Bounds): ResponseCreateParamsNonStreaming {
  const common = {
    model,
    store: false,
    input: request.messages.flatMap(asItems),
    max_output_tokens: bounds.outputTokens,
    ...(effort && { reasoning: { effort: effort as ReasoningEffort } }),
  };
  // A strict schema may have no optional property, and ours do. The answer is checked here anyway.
  if (request.tools.length > 0) {
    return { ...common, tools: request.tools.map((tool) => ({ type: "function", ...tool, strict: false })) };
  }
  return {
    ...common,
    text: { format: { type: "json_schema", name: "answer", schema: request.answer, strict: false } },
  };
}

function asItems(message: Message): ResponseInputItem[] {
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.callId, output: message.text }];
  if (message.role !== "assistant") return [{ role: message.role, content: message.text }];
  return [
    ...only(reasoningItem, message.reasoning),
    ...(message.text ? [{ role: message.role, content: message.text }] : []),
    ...message.toolCalls.map(({ id, ...call }) => ({ type: "function_call" as const, call_id: id, ...call })),
  ];
}

function completionOf({ status, incomplete_details, output, usage }: z.infer<typeof answerSchema>): Completion {
  // Earlier messages are remarks on the way to the answer.
  const parts = only(messageItem, output).at(-1)?.content ?? [];
  let reply: Reply = {
    text: only(textPart, parts)
      .map(({ text }) => text)
      .join(""),
    toolCalls: only(callItem, output).map((call) => ({ id: call.call_id, name: call.name, arguments: call.arguments })),
    ending: status === "incomplete" ? "cut-off" : "complete",
    reasoning: only(reasoningItem, output),
  };
  const refusal = only(refusalPart, parts)[0]?.refusal;
  if (refusal || incomplete_details?.reason === "content_filter") {
    reply = { ...reply, ending: "declined", text: refusal ?? "" };
  }
  return {
    reply,
    usage: usage && {
      inputTokens: usage.input_tokens,
      outputTokens: usage.output_tokens,
      ...usage.input_tokens_details,
    },
  };
}

import { APIError } from "openai";
import type {
  ResponseCreateParamsBase,
  ResponseInputImage,
  ResponseInputItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import type { ReasoningEffort } from "openai/resources/shared";
import { z } from "zod";
import type { CallLimits, Completion, ModelMessage, ModelReply, ModelRequest } from "../provider.ts";
import { createOpenAiClient, dataUrlOf, shutdownDate } from "./openai.ts";
import type { ModelApi, RequestAttempt } from "./retry.ts";
import {
  awaitWholeAnswer,
  cacheDetailsSchema,
  filterBySchema,
  tokenCountSchema,
  validateServiceAnswer,
  type WireItem,
  wireItemSchema,
} from "./wire.ts";

const messageItem = z.object({ type: z.literal("message"), content: z.array(z.unknown()) });
const textPart = z.object({ type: z.literal("output_text"), text: z.string() });
const refusalPart = z.object({ type: z.literal("refusal"), refusal: z.string() });
const callItem = z.object({
  type: z.literal("function_call"),
  call_id: z.string(),
  name: z.string(),
  arguments: z.string(),
});

const answerSchema = z.object({
  status: z.enum(["completed", "incomplete"]),
  incomplete_details: z.object({ reason: z.string().optional() }).nullish(),
  output: z.array(wireItemSchema),
  usage: z
    .object({
      input_tokens: tokenCountSchema,
      output_tokens: tokenCountSchema,
      input_tokens_details: cacheDetailsSchema,
    })
    .optional()
    .catch(undefined),
});

/** Calls OpenAI's Responses API, which its recent models need for tools with reasoning. */
export const responsesApi: ModelApi = {
  async complete(attempt, request, bounds) {
    const body = buildRequest(attempt, request, bounds);
    const answer = await awaitWholeAnswer(createOpenAiClient(attempt).responses.create(body), lastResponse);
    return completionOf(validateServiceAnswer(answerSchema, answer));
  },
  shutdownDate,
};

function buildRequest(
  { profile, refused }: RequestAttempt,
  request: ModelRequest,
  bounds: CallLimits,
): ResponseCreateParamsBase {
  const { model, effort } = profile;
  const common: ResponseCreateParamsBase = {
    model,
    store: false,
    stream: !refused.has("stream"),
    // OpenAI sends it unasked, and Azure does not.
    ...(!refused.has("include") && { include: ["reasoning.encrypted_content"] }),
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

function asItems(message: ModelMessage): ResponseInputItem[] {
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.callId, output: message.text }];
  if (message.role === "user" && message.pictures) {
    const images = message.pictures.map(
      (each): ResponseInputImage => ({ type: "input_image", detail: "auto", image_url: dataUrlOf(each) }),
    );
    return [{ role: "user", content: [{ type: "input_text", text: message.text }, ...images] }];
  }
  if (message.role !== "assistant") return [{ role: message.role, content: message.text }];
  if (message.native) return toReplayable(message.native) as unknown as ResponseInputItem[];
  return [
    ...((message.reasoning ?? []) as unknown as ResponseInputItem[]),
    ...(message.text ? [{ role: message.role, content: message.text }] : []),
    ...message.toolCalls.map(({ id, ...call }) => ({ type: "function_call" as const, call_id: id, ...call })),
  ];
}

/**
 * Prepares output items to be sent back. Nothing is stored at the service, so reasoning that is only an id is dropped,
 * and so are the ids that are tied to it.
 */
function toReplayable(output: readonly WireItem[]): readonly WireItem[] {
  const kept = output.filter((item) => item.type !== "reasoning" || item.encrypted_content || item.content);
  return kept.length === output.length ? output : kept.map(({ id: _id, ...item }) => item);
}

/** The response that a stream ends with. Its items are those of the `done` events, which the SDK says to send back. */
async function lastResponse(events: AsyncIterable<ResponseStreamEvent>): Promise<unknown> {
  const output: unknown[] = [];
  let last: { output: unknown[] } | undefined;
  for await (const event of events) {
    if (event.type === "response.output_item.done") output.push(event.item);
    if (event.type === "response.completed" || event.type === "response.incomplete") last = event.response;
    if (event.type === "response.failed") throw new APIError(undefined, event.response.error ?? {}, "", undefined);
    if (event.type === "error") throw new APIError(undefined, event, "", undefined);
  }
  return last && output.length > 0 ? { ...last, output } : last;
}

function completionOf({ status, incomplete_details, output, usage }: z.infer<typeof answerSchema>): Completion {
  // Earlier messages are remarks on the way to the answer.
  const parts = filterBySchema(messageItem, output).at(-1)?.content ?? [];
  let reply: ModelReply = {
    text: filterBySchema(textPart, parts)
      .map(({ text }) => text)
      .join(""),
    toolCalls: filterBySchema(callItem, output).map((call) => ({
      id: call.call_id,
      name: call.name,
      arguments: call.arguments,
    })),
    ending: status === "incomplete" ? "cut-off" : "complete",
    native: output,
  };
  const refusal = filterBySchema(refusalPart, parts)[0]?.refusal;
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

import { z } from "zod";
import { PermanentError, TransientError } from "../base/errors.ts";
import type { Picture } from "../domain/model.ts";

const toolCallSchema = z.object({ id: z.string(), name: z.string(), arguments: z.string() });

const itemsSchema = z.array(z.record(z.string(), z.unknown()));

/** A model's reply, in the same form for every API. It is stored in the ledger and the cache. */
export const modelReplySchema = z.object({
  text: z.string(),
  toolCalls: z.array(toolCallSchema),
  ending: z
    .enum(["complete", "cut-off", "context-full", "declined", "malformed-call", "call-as-text"])
    .default("complete"),
  /** The whole reply in its API's own form: blocks, output items or one message. Services want it back unchanged. */
  native: itemsSchema.optional(),
  /** What replies recorded by release 0.1.0 have in place of `native`: only the reasoning's blocks or items. */
  reasoning: itemsSchema.optional(),
  /** The reply's length as the service counted it, including reasoning that cannot be read here. */
  tokens: z.number().optional(),
});

export type ToolCall = z.infer<typeof toolCallSchema>;
export type ModelReply = z.infer<typeof modelReplySchema>;

export type ModelMessage =
  | { readonly role: "system"; readonly text: string }
  | { readonly role: "user"; readonly text: string; readonly pictures?: readonly Picture[] }
  | ({ readonly role: "assistant" } & Omit<ModelReply, "ending">)
  | { readonly role: "tool"; readonly callId: string; readonly text: string };

export type JsonSchema = Record<string, unknown>;

export interface ModelRequest {
  readonly messages: readonly ModelMessage[];
  readonly tools: readonly { name: string; description: string; parameters: JsonSchema }[];
  /** The schema that the service is to hold the reply to. It is sent only if there are no tools. */
  readonly answer: JsonSchema;
}

export interface TokenUsage {
  /** Includes those that were read from the service's prompt cache or written to it. */
  readonly inputTokens: number;
  /** Includes those spent on reasoning. */
  readonly outputTokens: number;
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
}

export interface Completion {
  readonly reply: ModelReply;
  readonly usage?: TokenUsage;
}

export interface CallLimits {
  readonly outputTokens: number;
  /** The time limit for the whole call. The profile's `timeoutSeconds` limits each silence within it. */
  readonly ms: number;
}

/**
 * Makes one call to one model. It throws `TransientError` for what may work later, and `PermanentError` for what will
 * not.
 */
export type ModelProvider = (request: ModelRequest, bounds: CallLimits) => Promise<Completion>;

/** No usable answer arrived, but the service may have done the work and billed it. */
export class LostAnswer extends TransientError {}

/** The service fell silent, or had not finished in the time that the call was given. */
export class ModelTimeout extends LostAnswer {}

/** The request does not fit the model's context. A shorter one may. */
export class ContextOverflow extends PermanentError {}

/** Advice for the operator when a reply ends as `call-as-text`. */
export const CALLS_NOT_PARSED =
  "It wrote its calls of tools as text, which the server did not parse. Give vLLM a --tool-call-parser, or llama.cpp a chat template with tools (docs/services/models.md).";

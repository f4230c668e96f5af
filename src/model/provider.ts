import { z } from "zod";
import { Unavailable } from "../domain/errors.ts";

const toolCallSchema = z.object({ id: z.string(), name: z.string(), arguments: z.string() });

/** Stored in the ledger and the cache. */
export const replySchema = z.object({
  text: z.string(),
  toolCalls: z.array(toolCallSchema),
  ending: z.enum(["complete", "cut-off", "declined", "malformed-call"]).default("complete"),
  /** The model's reasoning in its service's own form, which the service wants back unchanged. */
  reasoning: z.array(z.record(z.string(), z.unknown())).default([]),
});

export type ToolCall = z.infer<typeof toolCallSchema>;
export type Reply = z.infer<typeof replySchema>;

export type Message =
  | { readonly role: "system" | "user"; readonly text: string }
  | ({ readonly role: "assistant" } & Omit<Reply, "ending">)
  | { readonly role: "tool"; readonly callId: string; readonly text: string };

export type JsonSchema = Record<string, unknown>;

export interface Request {
  readonly messages: readonly Message[];
  readonly tools: readonly { name: string; description: string; parameters: JsonSchema }[];
  readonly answer: JsonSchema;
}

export interface Usage {
  /** With those that were read from the service's prompt cache or written to it. */
  readonly inputTokens: number;
  /** With those spent on reasoning. */
  readonly outputTokens: number;
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
}

export interface Completion {
  readonly reply: Reply;
  readonly usage?: Usage;
}

export interface Bounds {
  readonly outputTokens: number;
  readonly ms: number;
}

/** One call to one model. It throws `Unavailable` for what may work later and `Refusal` for what will not. */
export type Provider = (request: Request, bounds: Bounds) => Promise<Completion>;

/** The service may have done the work, and billed it. */
export class LostAnswer extends Unavailable {}

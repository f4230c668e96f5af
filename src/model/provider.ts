import { z } from "zod";

const toolCallSchema = z.object({ id: z.string(), name: z.string(), arguments: z.string() });

/** Stored in the ledger. */
export const replySchema = z.object({ text: z.string(), toolCalls: z.array(toolCallSchema) });

export type ToolCall = z.infer<typeof toolCallSchema>;
export type Reply = z.infer<typeof replySchema>;

export type Message =
  | { readonly role: "system" | "user"; readonly text: string }
  | ({ readonly role: "assistant" } & Reply)
  | { readonly role: "tool"; readonly callId: string; readonly text: string };

export type JsonSchema = Record<string, unknown>;

export interface Request {
  readonly messages: readonly Message[];
  readonly tools: readonly { name: string; description: string; parameters: JsonSchema }[];
  readonly answer: JsonSchema;
}

/** One model on one service. It throws `Unavailable` for what may work later and `Refusal` for what will not. */
export interface Provider {
  readonly name: string;
  readonly model: string;
  complete(request: Request): Promise<{ reply: Reply; inputTokens: number; outputTokens: number }>;
}

import type { ZodType } from "zod";

/** A language model, already tied to one job's ledger. */
export interface Model {
  /** An answer that fails the schema or the check goes back for repair at most twice; then it is a `Refusal`. */
  ask<Answer>(question: Question<Answer>): Promise<Answer>;
}

export interface Question<Answer> {
  /** Names `guides/prompts/NAME.md`: a Liquid template of the instructions, a line `---`, then the material. */
  readonly prompt: string;
  readonly variables: Readonly<Record<string, unknown>>;
  /** An object at its root. */
  readonly schema: ZodType<Answer>;
  /** Returns what is wrong with the answer, in words for the model, or undefined to accept it. */
  readonly check?: (answer: Answer) => Promise<string | undefined> | string | undefined;
  /** What the model may call before it answers. */
  readonly tools?: readonly Tool[];
  /** How often the model may speak, calls of tools included; 24 by default. Repairs come on top. */
  readonly maxTurns?: number;
  /** Keeps several candidates for the same prompt apart, which would otherwise share one remembered answer. */
  readonly variant?: number;
}

export interface Tool<Input = unknown> {
  readonly name: string;
  readonly description: string;
  readonly input: ZodType<Input>;
  /** A `Refusal` is shown to the model, which may try again. */
  run(input: Input): Promise<string>;
}

export interface ModelCall {
  /** A digest of the request. */
  readonly key: string;
  readonly prompt: string;
  readonly model: string;
  readonly reply: unknown;
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly ms: number;
}

/** Remembers a job's finished model calls, so that a restart pays for none of them twice. */
export interface Ledger {
  recall(key: string): Promise<unknown>;
  record(call: ModelCall): Promise<void>;
}

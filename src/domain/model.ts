import type { ZodType } from "zod";
import { PermanentError } from "../base/errors.ts";
import type { Validated } from "../base/validate-json.ts";

/** A language model, already tied to one job's ledger. */
export interface Model {
  /**
   * Asks a question and validates the answer. One that fails the schema or the check goes back for repair at most
   * twice; then it is a `PermanentError`.
   */
  ask<Answer, Result = Answer>(question: ModelQuestion<Answer, Result>): Promise<NoInfer<Result>>;
  /**
   * Lets the model work with its tools until the task is over. Each request extends the one before it, also across
   * calls that pass the transcript on, so the service can cache it.
   */
  converse(task: ModelTask): Promise<Transcript>;
}

/** How a conversation with the model begins. */
export interface ModelPrompt {
  /** Names `guides/prompts/NAME.md`: a Liquid template of the instructions, a line `---`, then the material. */
  readonly prompt: string;
  readonly variables: Readonly<Record<string, unknown>>;
  /** Sent after the material. A service that does not take them causes `PicturesRefused`, before any tool has run. */
  readonly pictures?: readonly Picture[];
  readonly tools?: readonly Tool[];
  /** The most replies that the model may give, tool calls included; 24 by default. Repairs come on top. */
  readonly maxTurns?: number;
  /** Keeps several candidates for the same prompt apart, which would otherwise share one cached answer. */
  readonly variant?: number;
  /** Added to the instructions. `withRepositoryNotes` sets it. */
  readonly notes?: string;
}

export interface ModelQuestion<Answer, Result = Answer> extends ModelPrompt {
  /** An object at its root. */
  readonly schema: ZodType<Answer>;
  /** Returns what is wrong with the answer, in words for the model, or undefined to accept it. */
  readonly check?: (answer: Answer) => Promise<string | undefined> | string | undefined;
  /** Tries an answer out, after `check`. A complaint goes back to the model; `ask` returns a value in place of the answer. */
  readonly evaluate?: (answer: Answer) => Promise<Validated<Result>>;
}

export interface ModelTask extends ModelPrompt {
  /** Asked before each turn and each tool call. The calls that remain once it is true are not run. */
  isOver(): boolean;
  /**
   * The conversation to go on with. If it was held with another model, or with other instructions, tools or pictures,
   * a new one begins from the prompt, which must therefore be enough by itself.
   */
  readonly transcript?: Transcript;
  /** What the model is told first if the conversation of `transcript` goes on. */
  readonly news?: string;
}

/** A whole conversation, packed to be stored. Only the model that made it can read it. */
export type Transcript = string;

export interface Picture {
  readonly mediaType: "image/png" | "image/jpeg" | "image/gif" | "image/webp";
  readonly base64: string;
  readonly width: number;
  readonly height: number;
}

/** The service rejected a request that had pictures. The same without them may work. */
export class PicturesRefused extends PermanentError {}

export interface Tool<Input = unknown> {
  readonly name: string;
  readonly description: string;
  readonly input: ZodType<Input>;
  /**
   * Set for a tool that builds on the turn's earlier calls, and that its later ones build on. It is not run if an earlier
   * one failed, and no later one is run unless it succeeds.
   */
  readonly isStep?: boolean;
  /** A `PermanentError` is shown to the model, which may try again. */
  run(input: Input): Promise<string>;
}

/** What calls to a model use up. */
export interface Spend {
  readonly calls: number;
  readonly tokens: number;
  readonly ms: number;
  readonly dollars: number;
}

/** What has been spent against one budget. */
export interface SpendAccount {
  readonly spent: Spend;
  /** What is reserved for the calls under way: the most that they may add. */
  readonly held: Spend;
}

/** The spending of a ticket and of the day, in UTC. Work for no ticket has an empty `ticket` account. */
export type SpendAccounts = Readonly<Record<"ticket" | "day", SpendAccount>>;

export interface ModelCall {
  /** A digest of the request. */
  readonly key: string;
  readonly prompt: string;
  readonly model: string;
}

export interface Charge {
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly ms: number;
  readonly dollars: number;
  /** The service reported no usage, or the model's price is not known. */
  readonly estimated: boolean;
}

/** Budget that is set aside for one call. If its process dies, the call is taken to have used all of it. */
export interface Reservation {
  readonly most: Charge;
  settle(charge: Charge, reply?: unknown): Promise<void>;
  /** Releases the budget of a call that the service rejected. */
  cancel(): Promise<void>;
}

export const REPLY_CACHE_MS = 24 * 60 * 60_000;

/** Replies that any job may use, until they expire. */
export interface ReplyCache {
  get(key: string): Promise<unknown>;
  put(key: string, reply: unknown): Promise<void>;
}

/** Records the model calls of one piece of work, with their cost and their replies. */
export interface Ledger {
  readonly cache: ReplyCache;
  /** The reply that this job got before, so that a restart pays for none twice. */
  recall(key: string): Promise<unknown>;
  /** Notes a reply that came from the cache. */
  reuse(call: ModelCall, reply: unknown): Promise<void>;
  /**
   * Reserves the charge that `allow` returns, if any. It is atomic: no other reservation, by any worker, comes between
   * reading the accounts and reserving.
   */
  reserve(call: ModelCall, allow: (accounts: SpendAccounts) => Charge | undefined): Promise<Reservation | undefined>;
}

/** Makes a ledger skip the reply cache, for a retry, which must get new answers. They then replace the cached ones. */
export function withFreshAnswers(ledger: Ledger): Ledger {
  return { ...ledger, cache: { ...ledger.cache, get: async () => undefined } };
}

import type { ZodType } from "zod";

/** What a ticket, or someone's search, is about. */
export interface Topic {
  /** A ticket's key. */
  readonly key?: string;
  /** The most telling first. They are users' text. */
  readonly words: readonly string[];
}

/** A page, a message or a meeting that may bear on a topic. The caller decides whether it does. */
export interface Finding {
  readonly label: string;
  readonly url?: string;
  /** Plain text: paragraphs, or what people said in turn. */
  readonly passages: readonly string[];
}

/** A service that may know something about a ticket. Whatever it says counts as private. */
export interface ContextSource {
  readonly name: string;
  readonly section: "pages" | "messages" | "meetings";
  search(topic: Topic, cache: SourceCache): Promise<Finding[]>;
}

/** For a service that rations requests. It outlives the process, and replicas share it. */
export interface SourceCache {
  remember<T>(name: string, lifeMs: number, schema: ZodType<T>, make: () => Promise<T>): Promise<T>;
}

/** Letters and digits in lower case, in which no search syntax finds an operator. */
export function withoutOperators(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).join(" ");
}

import { asTyped } from "./as-typed.ts";
import type { Ticket } from "./ticket.ts";

export interface Query {
  readonly title: string;
  readonly text: string;
}

export function queryOf({
  summary,
  description,
  comments,
}: Pick<Ticket, "summary" | "description" | "comments">): Query {
  return { title: summary, text: [description, ...comments.map(({ body }) => body)].map(asTyped).join("\n\n") };
}

export interface SearchOptions {
  /** Ten unless given. */
  readonly limit?: number;
  /** A folder, relative to the repository's top. */
  readonly under?: string;
}

/** They count from 1, and both ends belong to the range. */
export interface Lines {
  readonly start: number;
  readonly end: number;
}

export interface Located {
  readonly path: string;
  /** Comparable only with the other scores of the same answer. */
  readonly score: number;
  /** The part that matches best. Absent if only the file's name or its neighbours speak for it. */
  readonly lines?: Lines;
}

export interface DocumentPassage extends Located {
  readonly lines: Lines;
  readonly text: string;
}

/** A definition. Its name is qualified by its class, as in `CDb::Count` or `Parser.parse`. */
export interface Place {
  readonly path: string;
  readonly name: string;
  readonly startLine: number;
  readonly endLine: number;
}

export type SkipReason = "binary" | "generated" | "oversized";

/** What is known of one commit's files. Every answer has the best first. A symbol may come with or without its class. */
export interface CodeIndex {
  /** The files that a ticket most likely needs changed. */
  locate(query: Query, options?: SearchOptions): Promise<Located[]>;
  definition(symbol: string): Promise<Place[]>;
  /** The definitions that use the symbol's name. A use outside any has the name `(top level)`. */
  callers(symbol: string): Promise<Place[]>;
  /** The functions that are written most like this one. */
  similar(place: Pick<Place, "path" | "name">): Promise<Place[]>;
  /** Passages of prose: Markdown, reStructuredText, AsciiDoc and plain text. */
  documents(query: Query, options?: SearchOptions): Promise<DocumentPassage[]>;
  /** How many files were left out. */
  readonly skipped: Readonly<Record<SkipReason, number>>;
}

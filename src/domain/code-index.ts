import { unescapeMarkdown } from "../base/markdown/unescape.ts";
import type { Ticket } from "./ticket.ts";

export interface CodeQuery {
  readonly title: string;
  readonly text: string;
}

/** Builds the search query for a ticket from its summary, description and comments. */
export function codeQueryOf({
  summary,
  description,
  comments,
}: Pick<Ticket, "summary" | "description" | "comments">): CodeQuery {
  return {
    title: summary,
    text: [description, ...comments.map(({ body }) => body)].map(unescapeMarkdown).join("\n\n"),
  };
}

export interface SearchOptions {
  /** The most results to return. The default is ten. */
  readonly limit?: number;
  /** Confines the search to a folder, given relative to the repository's top. */
  readonly under?: string;
}

/** A range of lines. They count from 1, and both ends belong to the range. */
export interface LineRange {
  readonly start: number;
  readonly end: number;
}

/** A file that a search found. */
export interface FileHit {
  readonly path: string;
  /** Comparable only with the other scores of the same answer. */
  readonly score: number;
  /** The part that matches best. Absent if the file was found only by its name or through related files. */
  readonly lines?: LineRange;
}

export interface DocumentPassage extends FileHit {
  readonly lines: LineRange;
  readonly text: string;
}

/** Where a symbol is defined. Its name is qualified by its class, as in `CDb::Count` or `Parser.parse`. */
export interface SymbolLocation {
  readonly path: string;
  readonly name: string;
  readonly startLine: number;
  readonly endLine: number;
}

/** A file that a change to another may reach too. */
export interface RelatedFile {
  readonly path: string;
  /** The file that it is most closely linked to. */
  readonly to: string;
  /** A `counterpart` is the header of a source, or the source of a header. */
  readonly link: "counterpart" | "caller" | "changes-with";
}

export interface RelatedOptions extends SearchOptions {
  /** Prefers the related files that also match this. */
  readonly query?: CodeQuery;
}

export type SkipReason = "binary" | "generated" | "oversized";

/** Searches the files of one commit. Results come best first. A symbol may be given with or without its class. */
export interface CodeIndex {
  /** The files that a ticket most likely needs changed. */
  locate(query: CodeQuery, options?: SearchOptions): Promise<FileHit[]>;
  /** The files that are linked to these, other than themselves. The links of earlier paths count for more. */
  related(paths: readonly string[], options?: RelatedOptions): Promise<RelatedFile[]>;
  definition(symbol: string): Promise<SymbolLocation[]>;
  /** The definitions that use the symbol's name. A use outside any has the name `(top level)`. */
  callers(symbol: string): Promise<SymbolLocation[]>;
  /** The functions that are written most like this one. */
  similar(place: Pick<SymbolLocation, "path" | "name">): Promise<SymbolLocation[]>;
  /** Passages of prose: Markdown, reStructuredText, AsciiDoc and plain text. */
  documents(query: CodeQuery, options?: SearchOptions): Promise<DocumentPassage[]>;
  /** How many files were not indexed, for each reason. */
  readonly skipped: Readonly<Record<SkipReason, number>>;
}

import { type DocumentBlock, documentText } from "../../../../../attachments/block.ts";
import { normalizeCharacters } from "../../../../../attachments/characters.ts";
import { parseTicketMarkdown, splitQuotes } from "../../../../../attachments/markdown.ts";
import { groupBy } from "../../../../../base/collections.ts";
import { escapeMarkdown, type Markdown } from "../../../../../base/markdown/markdown.ts";
import type { Ticket } from "../../../../../domain/ticket.ts";

/** The summary, the description, or the comment with this index. */
export type PassageOrigin = "summary" | "description" | number;

/** One sentence or table of a ticket. */
export interface TicketPassage {
  readonly origin: PassageOrigin;
  /** When it was written, in milliseconds. The ticket as first filed is at 0. */
  readonly at: number;
  readonly block: DocumentBlock;
  /** A table's text has a line for each row. */
  readonly text: string;
  /** It stands in the same line as the passage before it. */
  readonly continues: boolean;
  /** How many passages its origin has. It is unset once the passage is rewritten. */
  readonly outOf?: number;
}

const SENTENCE_END = /(?<=[!?]|(?<!\b(?:gr|min|max|incl|no|e\.g|i\.e|cf|p|cl|rev|ed|amd|tab))\.) /i;

/**
 * Splits the summary, the description and the comments into passages, in that order. What a comment quotes is left out.
 */
export function splitIntoPassages(ticket: Ticket): TicketPassage[] {
  const summary: DocumentBlock = {
    kind: "line",
    text: normalizeCharacters(ticket.summary).replace(/\s+/g, " ").trim(),
  };
  return [
    ...split([summary], "summary", 0),
    ...datePassages(split(parseTicketMarkdown(ticket.description), "description", 0), ticket),
    ...ticket.comments.flatMap(({ body, at }, index) =>
      split(parseTicketMarkdown(splitQuotes(body).own), index, Date.parse(at) || index + 1),
    ),
  ];
}

export function isCommentPassage({ origin }: TicketPassage): boolean {
  return typeof origin === "number";
}

export function isHeadingPassage({ block }: TicketPassage): boolean {
  return block.kind === "line" && block.heading !== undefined;
}

/** Returns a copy of the passage with other text or other rows. */
export function rewritePassage(passage: TicketPassage, content: string | string[][]): TicketPassage {
  const line = passage.block.kind === "line" ? passage.block : undefined;
  const block: DocumentBlock =
    typeof content === "string" ? { ...line, kind: "line", text: content } : { kind: "table", rows: content };
  return { ...passage, block, text: documentText([block]), outOf: undefined };
}

/** Creates a passage for a line that the ticket implies but does not contain. */
export function createImpliedPassage(text: string, origin: PassageOrigin = "description"): TicketPassage {
  return { origin, at: 0, block: { kind: "line", text }, text, continues: false };
}

/**
 * Rebuilds the ticket from only these passages. A description or comment that is there in full keeps its original text.
 */
export function ticketWithPassages(ticket: Ticket, passages: readonly TicketPassage[]): Ticket {
  const byOrigin = groupBy(passages, ({ origin }) => origin);
  const textAt = (origin: PassageOrigin, whole: Markdown): Markdown => {
    const own = byOrigin.get(origin) ?? [];
    return own.length > 0 && own.every(({ outOf }) => outOf === own.length) ? whole : markdownOf(own);
  };
  return {
    ...ticket,
    description: textAt("description", ticket.description),
    comments: ticket.comments.map((comment, index) => ({ ...comment, body: textAt(index, comment.body) })),
  };
}

function split(blocks: readonly DocumentBlock[], origin: PassageOrigin, at: number): TicketPassage[] {
  const passages = blocks.flatMap((block): TicketPassage[] => {
    if (block.kind === "table") return [{ origin, at, block, text: documentText([block]), continues: false }];
    const sentences = block.heading === undefined ? block.text.split(SENTENCE_END) : [block.text];
    return sentences.map((text, index) => ({ origin, at, block: { ...block, text }, text, continues: index > 0 }));
  });
  return passages.map((passage) => ({ ...passage, outOf: passages.length }));
}

/** Dates each passage of the description by the edit that last added it. */
function datePassages(passages: readonly TicketPassage[], { earlierDescriptions }: Ticket): TicketPassage[] {
  const dates = new Map<string, number>();
  const undated = new Set(passages.map(({ text }) => text));
  for (const { text, replacedAt } of earlierDescriptions.toReversed()) {
    const before = new Set(split(parseTicketMarkdown(text), "description", 0).map((passage) => passage.text));
    for (const sentence of undated) {
      if (before.has(sentence)) continue;
      dates.set(sentence, Date.parse(replacedAt) || 0);
      undated.delete(sentence);
    }
    if (undated.size === 0) break;
  }
  return passages.map((passage) => ({ ...passage, at: dates.get(passage.text) ?? 0 }));
}

function markdownOf(passages: readonly TicketPassage[]): Markdown {
  const written = passages.map(({ block, continues }, index) => {
    if (block.kind === "table") return `\n\n${block.rows.map(rowOf).join("\n")}\n`;
    if (continues && index > 0 && passages[index - 1]?.block.kind === "line") return ` ${escapeMarkdown(block.text)}`;
    const bullet = block.bullet === undefined ? "" : `${" ".repeat(block.bullet - 1)}- `;
    return `\n\n${block.heading === undefined ? bullet : `${"#".repeat(block.heading)} `}${escapeMarkdown(block.text)}`;
  });
  return written.join("").trim();
}

function rowOf(cells: readonly string[]): Markdown {
  return `| ${cells.map(escapeMarkdown).join(" | ")} |`;
}

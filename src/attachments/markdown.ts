import type { Markdown } from "../base/markdown/markdown.ts";
import { alignIntoColumns, type PositionedText } from "./align-columns.ts";
import type { DocumentBlock, LineBlock } from "./block.ts";
import { normalizeCharacters } from "./characters.ts";

/*
 * Not a Markdown library: people type `16~40`, `x*` and `t<16` unescaped and leave out a table's delimiter row,
 * and a conforming parser would eat the first and miss the second.
 */

/**
 * Escaped characters are shifted by this offset into a private use plane, so that stripping markup does not touch them.
 */
const HIDDEN = 0xf0000;
const ENTITIES: Readonly<Record<string, string>> = {
  lt: "<",
  gt: ">",
  le: "≤",
  ge: "≥",
  amp: "&",
  nbsp: " ",
  quot: '"',
};
const QUOTE = /^ {0,3}(?:> ?)+(?![ =]*\d)/;

/**
 * Parses a description or comment into lines and tables of plain text. Cells may be separated by pipes, tabs, spaces,
 * semicolons or commas.
 */
export function parseTicketMarkdown(markdown: Markdown): DocumentBlock[] {
  const lines = withoutHtmlComments(normalizeCharacters(markdown))
    .replace(/\\([!-/:-@[-`{-~])/g, (_, character: string) => hidden(character))
    .split(/\r\n|[\r\n]/)
    .map((line) => line.replace(QUOTE, ""));
  const blocks: DocumentBlock[] = [];
  for (let at = 0; at < lines.length; ) {
    const style = detectTableStyle(lines[at] ?? "");
    let end = at + 1;
    while (style && detectTableStyle(lines[end] ?? "") === style) end++;
    const run = lines.slice(at, end);
    const isTable = run.length > 1 || style === "tabs" || /^\s*\|/.test(run[0] ?? "");
    if (style && isTable) addTable(rowsOf(run, style), blocks);
    else blocks.push(...(run[0] ?? "").split(/<br ?\/?>/i).flatMap(lineOf));
    at = end;
  }
  return blocks;
}

/** Splits a comment into its author's own text and the lines that it quotes. */
export function splitQuotes(markdown: Markdown): { own: Markdown; quoted: Markdown } {
  const lines = markdown.split(/\r\n|[\r\n]/);
  return {
    own: lines.map((line) => (QUOTE.test(line) ? "" : line)).join("\n"),
    quoted: lines.filter((line) => QUOTE.test(line)).join("\n"),
  };
}

/**
 * Adds a table. One that has numbers in its first row, and so no header, continues a table of the same width straight
 * above it.
 */
function addTable(rows: string[][], blocks: DocumentBlock[]): void {
  const last = blocks.at(-1);
  const [first = []] = rows;
  const continues = last?.kind === "table" && last.rows[0]?.length === first.length;
  if (continues && first.some((cell) => /^\d[\d.,]*$/.test(cell))) for (const row of rows) last.rows.push(row);
  else blocks.push({ kind: "table", rows });
}

type Style = "pipes" | "tabs" | "spaces" | ";" | ",";

function detectTableStyle(line: string): Style | undefined {
  const text = line.trim();
  if (/^(?:[-*+] |#)/.test(text) && !/^[-:| +]+$/.test(text)) return undefined;
  if (text.includes("|") || /^\+[-=+]+\+$/.test(text)) return "pipes";
  if (text !== "" && line.trimStart().includes("\t")) return "tabs";
  if (/: |(?<![<>])=/.test(text)) return undefined;
  if (/\S {2,}\S/.test(text)) return "spaces";
  return ([";", ","] as const).find((separator) => text.split(separator).length > 2 && !text.includes(`${separator} `));
}

function rowsOf(run: readonly string[], style: Style): string[][] {
  const lines = run.filter((line) => !(/^[-=:|+\s]+$/.test(line) && /[-=]{2}|:-|-:|^\|-\|/.test(line)));
  if (style === "spaces") return alignIntoColumns(lines.map(piecesOf)).map((row) => row.map(stripInlineMarkup));
  if (style !== "pipes") return lines.map((line) => line.split(style === "tabs" ? "\t" : style).map(stripInlineMarkup));
  const hasEdges = lines[0]?.trimStart().startsWith("|");
  return lines.map((line, at) => {
    const isWikiHeader = at === 0 && /^\s*\|\|.*\|\|\s*$/.test(line) && !/[^|]\|[^|]/.test(line);
    const cells = (isWikiHeader ? line.replaceAll("||", "|") : line).trim().split("|");
    if (hasEdges && cells[0] === "") cells.shift();
    if (hasEdges && cells.at(-1) === "") cells.pop();
    return cells.map(stripInlineMarkup);
  });
}

function piecesOf(line: string): PositionedText[] {
  return [...line.matchAll(/\S+(?: \S+)*/g)].map(({ 0: text, index }) => ({
    text,
    left: index,
    right: index + text.length,
  }));
}

function lineOf(line: string): LineBlock[] {
  if (/^(?:```|~~~|[-=*_ ]+$)/.test(line.trim())) return [];
  const [marker = "", hashes, indent] =
    /^ {0,3}(#{1,6}) |^(\s*)(?:[-*+•○●■□▶※ㅇ①-⑳]|\d{1,2}[.)])\s+(?:\[[ x]\] )?/.exec(line) ?? [];
  const text = stripInlineMarkup(line.slice(marker.length).replace(/\\$/, ""));
  // A struck-out heading still ends what stood under the one before it.
  const wasCaption = hashes !== undefined || /^\W{0,4}~~[^~ ]+~~\W{0,4}$/.test(line);
  if (text === "") return wasCaption ? [{ kind: "line", text, heading: hashes?.length ?? 6 }] : [];
  return [
    { kind: "line", text, heading: hashes?.length, bullet: indent === undefined ? undefined : indent.length + 1 },
  ];
}

function stripInlineMarkup(markup: string): string {
  return markup
    .replace(/(?<!`)(`{1,3})([^`]+)\1/g, (_, _ticks, text: string) => text.replace(/[!-/:-@[-`{-~]/g, hidden))
    .replace(/~~[^~]+(?:~[^~]+){0,3}~~|<(s|del|strike)>[^<]*<\/\1>/gi, " ")
    .replace(/<sup>([^<]*)<\/sup>/gi, "^$1")
    .replace(/<br ?\/?>/gi, " ¶ ")
    .replace(/<\/?(?:b|i|u|em|strong|sub|code|span)>/gi, "")
    .replace(/!?\[([^[\]]*)\]\([^()\s]*\)/g, (link, text: string) => (link.startsWith("!") ? "" : text))
    .replace(/(?<!\d)\*\*|\*\*(?![\d-])/g, "")
    .replace(/(?<![\p{L}\p{N}*_])(__|[*_])(?=\S)([^*_]+(?:_[^*_]+){0,3})(?<=\S)\1(?![\p{L}\p{N}])/gu, "$2")
    .replace(/&(\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity)
    .replace(/[\u{f0000}-\u{f007f}]/gu, (character) =>
      String.fromCodePoint((character.codePointAt(0) ?? HIDDEN) - HIDDEN),
    )
    .replace(/\s+/g, " ")
    .replace(/(?<=\d) ¶ (?=\d)/g, " | ")
    .replace(/ ?¶ ?/g, " ")
    .trim();
}

function hidden(character: string): string {
  return String.fromCodePoint(HIDDEN + character.charCodeAt(0));
}

function withoutHtmlComments(text: string): string {
  const [first = "", ...rest] = text.split("<!--");
  return (
    first + rest.map((part) => (part.includes("-->") ? part.slice(part.indexOf("-->") + 3) : `<!--${part}`)).join("")
  );
}

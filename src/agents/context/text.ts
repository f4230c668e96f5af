import { decodeHTML } from "entities";
import { Lexer, type MarkedToken, type Token } from "marked";
import type { Markdown } from "../../domain/markdown.ts";

/** The parser is slow on long runs of odd markup, and a briefing shows far less. */
const LONGEST_PARSED = 4000;

/** One line, with no control character that a terminal would obey. It is cut between words, so never within a number. */
export function shortened(text: string, limit: number): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (line.length <= limit) return line;
  const gap = line.lastIndexOf(" ", limit - 2);
  const kept = gap > limit / 2 ? line.slice(0, gap) : line.slice(0, limit - 2).replace(/[\d.,]{1,40}$|\p{Cs}$/u, "");
  return `${kept} …`;
}

/** What a reader sees of the start of some Markdown. */
export function plainText(markdown: Markdown): string {
  const start =
    markdown.length > LONGEST_PARSED ? `${markdown.slice(0, LONGEST_PARSED).replace(/\S{1,40}$/, "")} …` : markdown;
  return Lexer.lex(start).map(shown).filter(Boolean).join(" ").trim();
}

function shown(given: Token): string {
  // Only an extension adds other kinds of token.
  const token = given as MarkedToken;
  const inner = (tokens: readonly Token[], between = ""): string => tokens.map(shown).join(between);
  switch (token.type) {
    case "list":
      return inner(token.items, "; ");
    case "list_item":
    case "blockquote":
      return inner(token.tokens, " ");
    case "table":
      return [token.header, ...token.rows].map((row) => row.map((cell) => inner(cell.tokens)).join(" | ")).join("; ");
    case "heading":
      return `${inner(token.tokens).replace(/:$/, "")}:`;
    // A value that is struck out must not read as one that holds.
    case "del":
    case "html":
      return "";
    case "br":
      return " ";
    case "text":
      return token.tokens ? inner(token.tokens) : decodeHTML(token.text);
    default:
      if ("tokens" in token) return inner(token.tokens);
      return "text" in token ? token.text : "";
  }
}

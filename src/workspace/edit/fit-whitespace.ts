import { lineOrigins } from "../diff/line-diff.ts";
import { endOfLine, indentOf, isBlankLine, lineBodies, lineFinder, startOfLine } from "../text/lines.ts";
import { createIndenter, type IndentExample, indentWidth } from "./indent.ts";
import { createMakefileIndenter, isMakefile } from "./makefile.ts";
import { type TextMatch, withPlainSpaces } from "./match.ts";

/** A match, with the `old_content` that found it. */
export interface EditMatch {
  readonly path: string;
  readonly text: string;
  readonly match: TextMatch;
  readonly given: string;
}

const NEARBY_CHARACTERS = 1500;
const DIRECTIVE = /^#\s*(if|ifn?def|elif|else|endif|define|undef|include|pragma)\b/;

/**
 * Adapts replacement text to the file's indentation and trailing spaces. Lines that the author left alone stay as the
 * file has them.
 */
export function fitReplacement(site: EditMatch, content: string): string {
  const given = lineBodies(site.given);
  const actual = lineBodies(site.text.slice(site.match.start, site.match.end));
  const wanted = lineBodies(content);
  const reindent = reindenter(site, wanted, site.match.start, 1);
  const origins = lineOrigins(given, wanted);
  const stays = new Set(origins);
  const startsLine = startOfLine(site.text, site.match.start) === site.match.start;

  const lines = wanted.map((line, index) => {
    const origin = origins[index];
    // The match's first line may lack its indentation, so it can only stand where it stood.
    if (origin !== undefined && (origin === 0) === (index === 0)) return actual[origin] ?? line;
    const replaced = given.length === wanted.length && !stays.has(index);
    const trailing = replaced && trailingOf(line) === trailingOf(given[index]) ? actual[index] : line;
    const ended = isBlankLine(line) ? line : line.trimEnd() + trailingOf(trailing);
    if (index > 0) return reindent(ended, index);
    if (indentOf(line) === indentOf(given[0] ?? "") && !isBlankLine(line) && !isBlankLine(given[0] ?? ""))
      return indentOf(actual[0] ?? "") + ended.slice(indentOf(line).length);
    return startsLine ? reindent(ended, index) : ended;
  });
  const fitted = lines.join("\n");
  return withPlainSpaces(site.given) === site.given ? withOwnSpaces(actual.join("\n"), fitted) : fitted;
}

/** Puts back the no-break and other odd spaces of `old`, which were quoted as ordinary ones, where they still stand. */
function withOwnSpaces(old: string, text: string): string {
  if (withPlainSpaces(old) === old) return text;
  const [before, after] = [old.split(/(\s)/), text.split(/(\s)/)];
  const origins = lineOrigins(before.map(withPlainSpaces), after.map(withPlainSpaces));
  return after.map((part, index) => (part === " " ? (before[origins[index] ?? -1] ?? part) : part)).join("");
}

/** Adapts text to the file's indentation, as whole lines to put after a match. */
export function fitInsertion(site: EditMatch, content: string): string {
  const lines = lineBodies(content);
  if (lines.length > 1 && lines.at(-1) === "") lines.pop();
  const reindent = reindenter(site, lines, endOfLine(site.text, site.match.end - 1), 0);
  return lines.map((line, index) => `${reindent(line, index)}\n`).join("");
}

/** Returns a function that indents one of `lines`, which go in at `offset`. The first `skipped` show no indentation. */
function reindenter(
  site: EditMatch,
  lines: readonly string[],
  offset: number,
  skipped: number,
): (line: string, index: number) => string {
  const { path, text, match } = site;
  const inString = linesInStrings(path, lines);
  const fresh = lines.filter((_, index) => index >= skipped && !inString.has(index));
  const examples = indentExamples(site, fresh);
  if (isMakefile(path)) {
    const above = lineBodies(text.slice(0, offset));
    const all = [...above.slice(0, -1), ...lines.with(0, `${above.at(-1)}${lines[0]}`)];
    const indentAt = createMakefileIndenter({ path, text, lines: all, end: match.end, examples });
    return (line, index) => indentAt(above.length - 1 + index) + line.slice(indentOf(line).length);
  }
  const nearby = lineBodies(text.slice(Math.max(0, match.start - NEARBY_CHARACTERS), match.end + NEARBY_CHARACTERS));
  const translate = createIndenter(examples, fresh, {
    nearby: match.start > NEARBY_CHARACTERS ? nearby.slice(1) : nearby,
    keepsTabs: text.includes("\n\t"),
  });
  return (line, index) =>
    isBlankLine(line) || DIRECTIVE.test(line) || inString.has(index)
      ? line
      : translate(indentOf(line)) + line.slice(indentOf(line).length);
}

/** The matched lines that show how the author's indentation relates to the file's. */
function indentExamples({ text, match, given }: EditMatch, fresh: readonly string[]): IndentExample[] {
  const actual = lineBodies(text.slice(startOfLine(text, match.start), match.end));
  const [first, ...rest] = lineBodies(given).map((line, index) => ({ given: line, actual: actual[index] ?? line }));
  const later = rest.filter((pair) => !isBlankLine(pair.given));
  if (!first || isBlankLine(first.given)) return later;

  const isWholeLine = first.actual.trim() === first.given.trim();
  if (isWholeLine && indentOf(first.given) !== "") return [first, ...later];
  // Quotations often start at the first word, so a first line without indentation says little by itself.
  const quoted = { given: first.given.trimStart(), actual: first.actual };
  if (later.length > 0) {
    const isVerbatim = later.every((pair) => indentOf(pair.given) === indentOf(pair.actual));
    return isVerbatim || later.some((pair) => indentOf(pair.given) === "") || !isDedented(later)
      ? later
      : [quoted, ...later];
  }
  const following = text.slice(endOfLine(text, match.end - 1), match.end + NEARBY_CHARACTERS);
  return isWrittenFlush(fresh, indentOf(first.actual), following) ? [quoted] : [];
}

function isDedented(pairs: readonly IndentExample[]): boolean {
  return pairs.every(({ given, actual }) => indentWidth(indentOf(given)) < indentWidth(indentOf(actual)));
}

/** Whether new lines were written from the margin to go inside a block, rather than to end it and start another. */
function isWrittenFlush(fresh: readonly string[], indent: string, following: string): boolean {
  const lines = fresh.filter((line) => !isBlankLine(line) && !line.startsWith("#"));
  const [first = ""] = lines;
  if (indent === "" || lines.length === 0 || indentOf(first) !== "") return false;
  if (/^([})\]]|(public|protected|private)\s*:)/.test(first)) return false;
  // A comment at the margin may stand in the block or after it.
  const isCodeLine = (line: string): boolean => !isBlankLine(line) && (!line.startsWith("#") || DIRECTIVE.test(line));
  const next = lineBodies(following).find(isCodeLine) ?? "";
  const blockGoesOn = /^[ \t})\]#{]/.test(next);
  return blockGoesOn || (!isBlankLine(fresh[0] ?? "") && lines.every((line) => indentOf(line) === ""));
}

function trailingOf(line = ""): string {
  return line.slice(line.trimEnd().length);
}

/**
 * Multi-line strings whose indentation is part of their value. That of a docstring, or of Java's and C#'s text blocks,
 * is not.
 */
const LONG_STRINGS: readonly (readonly [path: RegExp, literal: RegExp])[] = [
  [/\.py[iw]?$/i, /(?:(?<docstring>^[ \t]*r?)|)("""|''')[\s\S]*?\2/gm],
  [/\.(go|[cm]?[jt]sx?)$/i, /`[^`]*`/g],
  [/\.(cc|cpp|cxx|hh?|hpp|hxx|inl)$/i, /\b(?:u8|[LuU])?R"(\w{0,16})\([\s\S]*?(?:\)\1"|$)/g],
  [/\.cs$/i, /(?<![\w"])\$?@\$?"(?:[^"]+|"")*(?:"|$)/g],
  [/\.(sh|bash|p[lm]|rb|php)$/i, /<<<?(['"]?)([A-Z_]\w{0,30})\1(?!\w)[\s\S]*?(?:\n\2\b|$)/g],
  [/\.rs$/i, /\br(#{1,8})"[\s\S]*?(?:"\1|$)/g],
];

/** Finds the indexes of the lines that start inside a multi-line string, as far as these lines alone show it. */
function linesInStrings(path: string, lines: readonly string[]): ReadonlySet<number> {
  const literal = LONG_STRINGS.find(([name]) => name.test(path))?.[1];
  const text = lines.join("\n");
  const lineOf = lineFinder(text);
  const inside = new Set<number>();
  for (const { 0: found, index, groups } of literal ? text.matchAll(literal) : []) {
    if (groups?.docstring !== undefined) continue;
    for (let line = lineOf(index); line < lineOf(index + found.length); line++) inside.add(line);
  }
  return inside;
}

import { countBelow } from "../../base/collections.ts";
import { blankText, skipSpaceBack } from "../blank.ts";
import type { Abridgement } from "./whole-file.ts";

const stringIn = (quote: string): string =>
  String.raw`${quote}{3}[^${quote}\\]*(?:(?:\\[^]|${quote}(?!${quote}{2}))[^${quote}\\]*)*(?:${quote}{3}|\\?$)|` +
  String.raw`${quote}[^${quote}\\\n]*(?:\\(?:\r\n|[^])[^${quote}\\\n]*)*${quote}?`;
const NOT_CODE = new RegExp(String.raw`#[^\n]*|${stringIn('"')}|${stringIn("'")}`, "g");
const FIELD_OR_TEXT = /\{([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)|[^{]+|\{/g;
const FUNCTION = /(?:async\s+)?def\s/y;
const DEFINES_OR_IMPORTS = /(?:(?:async\s+)?def|class|import|from)\s/y;

/** Where a logical line's first word is. */
interface Line {
  readonly start: number;
  readonly indent: number;
}

/**
 * Shortens Python to what its definitions and imports need. Most of a file is the bodies of functions that define and
 * import nothing. Each of those, like each string, becomes an empty pair of parentheses, which spares the parser two
 * thirds of its work.
 */
export function abridge(text: string): Abridgement {
  const code = maskPython(text);
  const lines = logicalLines(code);
  const opens = (pattern: RegExp, { start }: Line): boolean => {
    pattern.lastIndex = start;
    return pattern.test(code);
  };
  const parts: string[] = [];
  let done = 0;
  for (const [index, header] of lines.entries()) {
    const first = lines[index + 1];
    if (!first || first.indent <= header.indent || !opens(FUNCTION, header)) continue;
    const isPlain = (line?: Line): boolean => !!line && line.indent > header.indent && !opens(DEFINES_OR_IMPORTS, line);
    let next = index + 1;
    while (isPlain(lines[next])) next++;
    const after = lines[next] ?? { start: code.length, indent: 0 };
    const end = skipSpaceBack(code, after.start);
    if (after.indent > header.indent || end - first.start < 2) continue;
    parts.push(code.slice(done, first.start), parentheses(end - first.start));
    done = end;
  }
  return { code, ...squeezed(parts.join("") + code.slice(done)) };
}

function squeezed(padded: string): Omit<Abridgement, "code"> {
  const cuts = [0];
  const shifts = [0];
  const abridged = padded.replace(/\( +\)/g, (pair, offset: number) => {
    const shift = shifts.at(-1) ?? 0;
    cuts.push(offset + 1 - shift);
    shifts.push(shift + pair.length - 2);
    return "()";
  });
  return { abridged, inText: (offset) => offset + (shifts[countBelow(cuts, offset + 1) - 1] ?? 0) };
}

/** Blanks comments, and turns each string into parentheses, at the same offsets. */
export function maskPython(text: string): string {
  return text.replace(NOT_CODE, (token, offset: number) => masked(token, text.slice(Math.max(0, offset - 3), offset)));
}

function masked(token: string, before: string): string {
  if (token.startsWith("#") || token.length < 2) return " ".repeat(token.length);
  if (!/\b(?:fr?|rf)$/i.test(before)) return parentheses(token.length);
  // The names in an f-string's fields are code. Commas keep them a valid list.
  const inside = token
    .slice(1, -1)
    .replace(FIELD_OR_TEXT, (part, name?: string) => (name ? `${name},` : blankText(part)));
  return `(${inside})`;
}

function parentheses(length: number): string {
  return `(${" ".repeat(length - 2)})`;
}

export function logicalLines(code: string): Line[] {
  const lines: Line[] = [];
  let depth = 0;
  for (const { 0: mark, index } of `\n${code}`.matchAll(/[()[\]{}]|\\\r?\n|\n[ \t]*(?=\S)/g)) {
    if ("([{".includes(mark)) depth++;
    else if (")]}".includes(mark)) depth = Math.max(0, depth - 1);
    else if (depth === 0 && mark.startsWith("\n"))
      lines.push({ start: index + mark.length - 1, indent: mark.length - 1 });
  }
  return lines;
}

import { countBelow } from "../base/collections.ts";

// A file as lines of code. No grammar is used, so that build files, resources and data count as much as source code.

export interface Line {
  /** Offsets in the text, without the line end. */
  readonly start: number;
  readonly end: number;
  /** Without comments, and trimmed. */
  readonly code: string;
  /** The width of its indentation. Undefined for a line with no code, and for a directive, whose indentation means nothing. */
  readonly depth: number | undefined;
}

export interface Source {
  readonly path: string;
  readonly text: string;
  /** The text with spaces in place of comments. */
  readonly code: string;
  readonly lines: readonly Line[];
  /** The offset at which each line starts. */
  readonly starts: readonly number[];
}

export const STRING = String.raw`"(?:\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*'`;
export const STRINGS = new RegExp(STRING, "g");
export const DIRECTIVE = /^#\s*(?:if|ifn?def|elif|else|endif|define|undef|include|pragma|region|endregion)\b/;

const SLASHES = String.raw`(?<![:\\])//.*|/\*[^]*?(?:\*/|$)`;
const MARKUP = "<!--[^]*?(?:-->|$)";
const COMMENTS: readonly (readonly [files: RegExp, comment: string])[] = [
  [
    /\.([ch](pp|xx|\+\+)?|cc|hh|in[lo]|mm?|rc2?|[cm]?[jt]sx?|jsonc|go|rs|java|kts?|cs|swift|scala|dart|php|proto|zig)$/i,
    SLASHES,
  ],
  [/\.(vue|svelte)$/i, `${SLASHES}|${MARKUP}`],
  [/\.(xml|\w+proj|filters|props|resx|xaml|html?|md)$/i, MARKUP],
  [
    /\.(pyi?|rb|p[lm]|exs?|r|(ba|z)?sh|ps1|mak?|mk|a[cm]|cmake|build|bazel|nix|conf|cfg|toml|ya?ml)$|(makefile|cmakelists\.txt)$/i,
    String.raw`(?<!\S)#.*`,
  ],
  [/\.(ns[hi]|ini|iss|el|clj)$/i, ";.*"],
  [/\.(lua|sql|hs|ad[bs])$/i, "--.*"],
];

export function parseSource(path: string, text: string): Source {
  const comment = COMMENTS.find(([files]) => files.test(path))?.[1];
  const code = comment
    ? text.replace(
        new RegExp(`(${STRING})|${comment}`, "g"),
        (found, string) => string ?? found.replace(/[^\r\n]/g, " "),
      )
    : text;
  const lines: Line[] = [];
  for (const { index, 1: whole = "" } of code.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const trimmed = whole.trim();
    const isCode = trimmed !== "" && !DIRECTIVE.test(trimmed);
    const depth = isCode ? indentationOf(whole).replaceAll("\t", "    ").length : undefined;
    lines.push({ start: index, end: index + whole.length, code: trimmed, depth });
  }
  return { path, text, code, lines, starts: lines.map(({ start }) => start) };
}

export function blankStrings(code: string): string {
  return code.replace(STRINGS, (string) => " ".repeat(string.length));
}

export function lineIndexAt({ starts }: Source, offset: number): number {
  return countBelow(starts, offset + 1) - 1;
}

export function indentationOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

/** The line at an index. Beyond either end of the file there are only empty lines. */
export function lineAt({ lines, text }: Source, index: number): Line {
  return lines[index] ?? { start: text.length, end: text.length, code: "", depth: undefined };
}

export function isBlank(source: Source, index: number): boolean {
  const { start, end } = lineAt(source, index);
  return source.text.slice(start, end).trim() === "";
}

/** The nearest line before or after `from` that passes the test, or an index outside the file. */
export function seekLine({ lines }: Source, from: number, step: 1 | -1, test: (line: Line) => boolean): number {
  for (let index = from + step; ; index += step) {
    const line = lines[index];
    if (!line || test(line)) return index;
  }
}

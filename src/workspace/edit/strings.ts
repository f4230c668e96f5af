import { lineFinder } from "../text/lines.ts";

/** Strings whose indentation is part of their value. That of a docstring, or of Java's and C#'s text blocks, is not. */
const LONG_STRINGS: readonly (readonly [path: RegExp, literal: RegExp])[] = [
  [/\.py[iw]?$/i, /(?:(?<docstring>^[ \t]*r?)|)("""|''')[\s\S]*?\2/gm],
  [/\.(go|[cm]?[jt]sx?)$/i, /`[^`]*`/g],
  [/\.(cc|cpp|cxx|hh?|hpp|hxx|inl)$/i, /\b(?:u8|[LuU])?R"(\w{0,16})\([\s\S]*?(?:\)\1"|$)/g],
  [/\.cs$/i, /(?<![\w"])\$?@\$?"(?:[^"]+|"")*(?:"|$)/g],
  [/\.rs$/i, /\br(#{1,8})"[\s\S]*?(?:"\1|$)/g],
];

/** The indexes of the lines that start inside such a string, as far as these lines alone show it. */
export function linesInStrings(path: string, lines: readonly string[]): ReadonlySet<number> {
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

import { countBelow } from "../../base/collections.ts";
import { indentOf, isBlankLine, lineBodies, lineFinder, splitLines } from "../text/lines.ts";

export interface TextMatch {
  readonly start: number;
  readonly end: number;
  readonly line: number;
}

type Range = readonly [start: number, end: number];

/** Spaces that look like the ordinary one, and that a model therefore quotes as it. */
const ODD_SPACES = /[\u00a0\u2000-\u200a\u202f\u3000]/g;

export function withPlainSpaces(text: string): string {
  return text.replace(ODD_SPACES, " ");
}

/**
 * Finds text as written or, failing that, with line ends, indentation and trailing spaces ignored, and last with any
 * kind of space taken for another.
 */
export function createTextMatcher(text: string): (wanted: string) => TextMatch[] {
  const asWritten = matcherIn(text);
  let plain: typeof asWritten | undefined;
  return (wanted) => {
    const matches = asWritten(wanted);
    if (matches.length > 0 || text.search(ODD_SPACES) === -1) return matches;
    plain ??= matcherIn(withPlainSpaces(text));
    return plain(withPlainSpaces(wanted));
  };
}

function matcherIn(text: string): (wanted: string) => TextMatch[] {
  const lineOf = lineFinder(text);
  const exact = (wanted: string): Range[] =>
    findOccurrences(text, wanted).map((start) => [start, start + wanted.length]);
  let loose: ((wanted: string) => Range[]) | undefined;
  return (wanted) => {
    let ranges = exact(wanted);
    if (ranges.length === 0 && !isBlankLine(wanted)) {
      loose ??= looseMatcherIn(text);
      ranges = loose(wanted);
      // A space at either end may be one within a line, which the loose search takes for a margin.
      if (ranges.length === 0) ranges = exact(lineBodies(wanted).join(text.includes("\r\n") ? "\r\n" : "\n"));
    }
    return ranges.map(([start, end]) => ({ start, end, line: lineOf(start) }));
  };
}

/**
 * Picks the only match or, of several, the one nearest to `line`, provided that every other is at least twice as far
 * away.
 */
export function chooseMatch(matches: readonly TextMatch[], line: number | null | undefined): TextMatch | undefined {
  if (matches.length === 1) return matches[0];
  if (line === null || line === undefined || matches.length >= MAX_OCCURRENCES) return undefined;
  const distance = (match: TextMatch): number => Math.abs(match.line - line);
  const [nearest, next] = matches.toSorted((one, other) => distance(one) - distance(other));
  return nearest && next && distance(next) > 0 && 2 * distance(nearest) <= distance(next) ? nearest : undefined;
}

/** Searches a copy of the text in which every line is trimmed, and maps what it finds back. */
function looseMatcherIn(text: string): (wanted: string) => Range[] {
  const lines = splitLines(text);
  const bareLines = lines.map(bare);
  // With an LF before the first line too, "\n" in the search stands for any line's start.
  const trimmed = `\n${bareLines.join("\n")}\n`;
  const starts = runningTotals(
    0,
    lines.map((line) => line.length),
  );
  const trimmedStarts = runningTotals(
    1,
    bareLines.map((line) => line.length + 1),
  );

  /**
   * Maps an offset in the trimmed copy to the text. At a line's first word it gives the line's start, unless
   * `pastIndent`.
   */
  function original(at: number, pastIndent: boolean): number {
    const index = countBelow(trimmedStarts, at + 1) - 1;
    const column = at - (trimmedStarts[index] ?? 0);
    const indent = column > 0 || pastIndent ? indentOf(lines[index] ?? "").length : 0;
    return (starts[index] ?? 0) + indent + column;
  }

  return (wanted) => {
    const given = lineBodies(wanted);
    const [first = "", last = ""] = [given[0], given.at(-1)];
    const core = given.map(bare).join("\n");
    // Indentation is quoted from a line's start, and trailing spaces up to its end.
    const lead = indentOf(first) !== "" && !isBlankLine(first) ? "\n" : "";
    const tail = last !== last.trimEnd() && !isBlankLine(last) ? "\n" : "";
    return findOccurrences(trimmed, lead + core + tail)
      .map((at) => at + lead.length)
      .filter((at) => at > 0)
      .map((at) => [original(at, false), original(at + core.length, last !== "")]);
  };
}

function runningTotals(first: number, lengths: readonly number[]): number[] {
  const totals = [first];
  for (const length of lengths) totals.push((totals.at(-1) ?? 0) + length);
  return totals;
}

function bare(line: string): string {
  return line.slice(indentOf(line).length).trimEnd();
}

const MAX_OCCURRENCES = 500_000;

/**
 * The longest text that is searched for with `indexOf`. Beyond it that can be quadratic on repetitive text, such as a
 * table of zeros.
 */
const MAX_NATIVE_LENGTH = 64;

/** Where `wanted` starts in `text`, overlapping places included. */
export function findOccurrences(text: string, wanted: string): number[] {
  const found: number[] = [];
  for (const at of wanted.length > MAX_NATIVE_LENGTH ? knuthMorrisPratt(text, wanted) : withIndexOf(text, wanted))
    if (found.push(at) === MAX_OCCURRENCES) break;
  return found;
}

function* withIndexOf(text: string, wanted: string): Generator<number> {
  for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + 1)) yield at;
}

function* knuthMorrisPratt(text: string, wanted: string): Generator<number> {
  const borders = new Int32Array(wanted.length);
  const extended = (matched: number, code: number): number => {
    let length = matched;
    while (length > 0 && wanted.charCodeAt(length) !== code) length = borders[length - 1] ?? 0;
    return wanted.charCodeAt(length) === code ? length + 1 : 0;
  };
  for (let at = 1; at < wanted.length; at++) borders[at] = extended(borders[at - 1] ?? 0, wanted.charCodeAt(at));

  const opening = wanted.slice(0, MAX_NATIVE_LENGTH);
  for (let [at, matched] = [0, 0]; at < text.length; at++) {
    if (matched === 0) at = text.indexOf(opening, at);
    if (at === -1) return;
    matched = extended(matched, text.charCodeAt(at));
    if (matched === wanted.length) yield at + 1 - matched;
  }
}

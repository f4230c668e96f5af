import { groupBy, multisetDifference } from "../../base/collections.ts";
import type { Hunk } from "../../workspace/diff/line-diff.ts";
import { isProse, splitComment, withoutBlockComments } from "../comments.ts";
import type { FileDifference } from "../difference.ts";
import { magnitude, type NumberToken, numbersInCode, wordsIn } from "./number-tokens.ts";

/** A number on a line that a change adds or alters. */
export interface NewNumber extends NumberToken {
  readonly line: number;
  /** The number that stood in its place, on a line that is otherwise the same. */
  readonly replaces?: NumberToken;
  /** Whether the code accounts for it, so that it needs no other source. */
  readonly isExplained: boolean;
  /** The words that lead up to it. */
  readonly words: readonly string[];
  /** Gives the words that lead up to each number nearby. */
  neighbours(): readonly (readonly string[])[];
}

interface CodeLine {
  readonly line: number;
  readonly code: string;
  /** The code without its spaces and numbers. */
  readonly shape: string;
  readonly numbers: readonly NumberToken[];
}

/** What the rest of a change can explain. */
export interface ChangeContext {
  readonly removedLines: ReadonlySet<string>;
  readonly removedKeys: ReadonlySet<string>;
  /** What a count could have been: the length of each list that gains or loses a line, and the ids on such lines. */
  readonly counts: ReadonlySet<number>;
}

const NEARBY_LINES = 40;
const LARGEST_INDEX = 64;
const LONGEST_LIST = 2000;
const TRIVIAL = new Set(["0", "1", "2"]);
/** As a factor or a divisor, these convert a unit. */
const UNIT_FACTORS = new Set([7, 8, 10, 24, 60, 100, 180, 255, 1000, 1024, 3600, 86_400, 1e6, 1e9].map(String));
const COUNTER = /count|size|len|num|max|next|last|total|index|idx|id\b|\[\s*\w+\s*\]/i;
/** These hold digits, but no value that a ticket would give. */
const NO_VALUE = new RegExp(
  [
    /\b\w{2,8}:\/\/[^\s"')]+/, // a URL
    /\b\d{4}-\d\d-\d\d\b|\b\d\d\.\d\d\.\d{4}\b|\b\d\d:\d\d(?::\d\d)?\b/, // a date or a time
    /%[-+#\d.$]+[a-zA-Z]|\{\w*:[^\s{}]{1,12}\}/, // a format specifier
    /\d-\d(?=[^\s\]]{0,12}\])/, // a range in a pattern
    /\b(?:class|className|d|points|viewBox)="[^"]*"?|&#\w+;/, // CSS classes, SVG shapes and entities
    /\bv[\d.-]{1,20}\d{14}-[\da-f]{12}/, // Go's name for a commit
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
const TRANSLATION =
  /(?:^|\/)(?:\w*lang(?:uage)?s?|locales?|i18n|l10n|translations?)\/.*\.(?:json|xml|ya?ml|properties|ftl)$/i;

export function readChangeContext(files: readonly FileDifference[]): ChangeContext {
  const removed = files.flatMap(({ oldLines, hunks }) =>
    hunks.flatMap(({ beforeStart, beforeCount }) => readLines(oldLines, beforeStart, beforeCount)),
  );
  const counts = files.flatMap(({ oldLines, newLines, hunks }) =>
    hunks.flatMap(({ beforeStart, beforeCount, afterStart, afterCount }) => {
      if (afterCount === beforeCount || oldLines.length === 0) return [];
      const [lost, added] = [
        readLines(oldLines, beforeStart, beforeCount),
        readLines(newLines, afterStart, afterCount),
      ];
      const ids = keysIn(multisetDifference(added, lost, ({ shape }) => shape));
      const length =
        afterCount > beforeCount ? listLength(newLines, afterStart) - 1 : listLength(oldLines, beforeStart);
      return [length, ...[...ids].map(Number)];
    }),
  );
  return { removedLines: new Set(removed.map(codeOf)), removedKeys: keysIn(removed), counts: new Set(counts) };
}

/** Counts the lines of code around one that are indented as it is, up to the ends of their block. */
function listLength(lines: readonly string[], at: number): number {
  const depth = lines[at]?.search(/\S/) ?? 0;
  const sides = [lines.slice(Math.max(0, at - LONGEST_LIST), at).reverse(), lines.slice(at, at + LONGEST_LIST)];
  return sides.flatMap((side) => {
    const end = side.findIndex((line) => (line.trim() === "" ? depth === 0 : line.search(/\S/) < depth));
    return (end < 0 ? side : side.slice(0, end)).filter(
      (line) => line.search(/\S/) === depth && !/^\s*(?:[})\]]|\/[/*])/.test(line),
    );
  }).length;
}

/**
 * Finds the numbers that a change brings into a file. One that replaces another is not explained by standing elsewhere
 * in the code, since a value from the wrong row is the usual slip. One on a new line is, if it stands nearby or in what
 * the change removes.
 */
export function findNewNumbers(file: FileDifference, context: ChangeContext): NewNumber[] {
  const oldCode = new Set(file.oldLines.map((line) => line.trim()));
  const isText = isProse(file.path) || TRANSLATION.test(file.path) || /\.html?$/.test(file.path);
  const newLines = withoutBlockComments(file.newLines);
  return file.hunks.flatMap((hunk) => {
    const added = readLines(newLines, hunk.afterStart, hunk.afterCount);
    if (added.length === 0) return [];
    const lost = readLines(file.oldLines, hunk.beforeStart, hunk.beforeCount);
    const predecessors = groupBy(multisetDifference(lost, added, codeOf).toReversed(), ({ shape }) => shape);
    const known = keysNear(file, hunk);
    return multisetDifference(added, lost, codeOf).flatMap((now) => {
      const { line, code } = now;
      const old = predecessors.get(now.shape)?.pop();
      if (!old && (isText || oldCode.has(code) || context.removedLines.has(code))) return [];
      const neighbours = (): string[][] =>
        readLines(newLines, Math.max(0, line - NEARBY_LINES), 2 * NEARBY_LINES).flatMap((near) =>
          near.numbers.map((_, index) => wordsBefore(near, index)),
        );
      return now.numbers.flatMap((number, index) => {
        const replaces = old?.numbers[index];
        if (replaces?.key === number.key) return [];
        const isExplained = replaces
          ? followsList(replaces, number, code, context)
          : isRoutine(number, code, known) || context.removedKeys.has(number.key);
        return [{ ...number, line, replaces, isExplained, words: wordsBefore(now, index), neighbours }];
      });
    });
  });
}

function wordsBefore({ code, numbers }: CodeLine, index: number): string[] {
  return wordsIn(code.slice(numbers[index - 1]?.end ?? 0, numbers[index]?.start));
}

/** Whether a count or an end marker moves by one, because the same change adds to its list or takes from it. */
function followsList(old: NumberToken, now: NumberToken, code: string, { counts }: ChangeContext): boolean {
  const [from, to] = [Number(old.key), Number(now.key)];
  const isStep = Math.abs(to - from) === 1 && !now.text.includes(".") && COUNTER.test(code);
  return isStep && [from - 1, from, from + 1].some((count) => counts.has(count));
}

/** Adds to `known` each number that continues a sequence, so that a run of new ids is quiet. */
function isRoutine(number: NumberToken, code: string, known: Set<string>): boolean {
  const { key, isSubtracted } = number;
  const size = magnitude(key);
  if (TRIVIAL.has(size) || [1, 2].every((step) => known.has(String(Number(key) - Math.sign(Number(key)) * step))))
    known.add(key);
  return known.has(key) || (isSubtracted && known.has(size)) || isIndex(number, code) || convertsUnit(number, code);
}

/**
 * Whether a small integer is a shift, a position or a radix that a method takes, or in a subscript that is read. One
 * that is written to may be a table's key, as a thickness is.
 */
function isIndex({ key, start, end }: NumberToken, code: string): boolean {
  const before = code.slice(Math.max(0, start - 60), start);
  const position =
    /[\w)\]]\[[\w\s:.+*-]*$|(?:<<|>>)=? ?$|\.(?:at|group|slice|splice|substr|substring|charAt|nth|parse(?:u?int|float))\([^()]*$/i;
  const isSmall = /^-?\d+$/.test(key) && Math.abs(Number(key)) <= LARGEST_INDEX;
  return isSmall && position.test(before) && !/^\] ?=(?!=)/.test(code.slice(end, end + 4));
}

function convertsUnit({ key, start }: NumberToken, code: string): boolean {
  return UNIT_FACTORS.has(key) && /[*/%]=? ?$/.test(code.slice(Math.max(0, start - 3), start));
}

function keysNear({ oldLines }: FileDifference, { beforeStart, beforeCount }: Hunk): Set<string> {
  const start = Math.max(0, beforeStart - NEARBY_LINES);
  const lines = oldLines.slice(start, beforeStart + beforeCount + NEARBY_LINES);
  return keysIn(lines.map((line) => ({ numbers: numbersInCode(line) })));
}

/** Reads those of the lines that have a number outside their comments. */
function readLines(lines: readonly string[], start: number, count: number): CodeLine[] {
  return lines.slice(start, start + count).flatMap((text, index) => {
    // Go works out the versions that it marks as indirect.
    if (!/\d/.test(text) || text.includes("// indirect")) return [];
    const code = splitComment(text).code.replace(NO_VALUE, "_");
    const numbers = numbersInCode(code);
    if (numbers.length === 0) return [];
    const between = [0, ...numbers.map(({ end }) => end)].map((from, at) => code.slice(from, numbers[at]?.start));
    return [{ line: start + index + 1, code, shape: between.join("#").replace(/\s+/g, ""), numbers }];
  });
}

function keysIn(lines: readonly Pick<CodeLine, "numbers">[]): Set<string> {
  const numbers = lines.flatMap((line) => line.numbers);
  return new Set(numbers.flatMap(({ key, isSubtracted }) => (isSubtracted ? [key, magnitude(key)] : [key])));
}

function codeOf({ code }: CodeLine): string {
  return code;
}

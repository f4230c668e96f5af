import { groupBy, multisetDifference } from "../../base/collections.ts";
import type { Hunk } from "../../workspace/diff/line-diff.ts";
import { isProse, splitComment, withoutBlockComments } from "../comments.ts";
import type { FileDifference } from "../difference.ts";
import { type NumberToken, numbersInCode } from "./number-tokens.ts";

/** A number that the code before the change does not explain. */
export interface NewNumber extends Pick<NumberToken, "text" | "key"> {
  readonly line: number;
  /** The number that stood in its place, on a line that is otherwise the same. */
  readonly replaces?: string;
}

interface CodeLine {
  readonly line: number;
  readonly code: string;
  /** The code without its spaces and numbers. */
  readonly shape: string;
  readonly numbers: readonly NumberToken[];
}

/** What a whole change removes: its lines, and the keys of the numbers in them. */
export interface RemovedCode {
  readonly lines: ReadonlySet<string>;
  readonly keys: ReadonlySet<string>;
}

const NEARBY_LINES = 40;
const LARGEST_INDEX = 64;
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

export function findRemovedCode(files: readonly FileDifference[]): RemovedCode {
  const removed = files.flatMap(({ oldLines, hunks }) =>
    hunks.flatMap(({ beforeStart, beforeCount }) => readLines(oldLines, beforeStart, beforeCount)),
  );
  return { lines: new Set(removed.map(({ code }) => code)), keys: keysIn(removed) };
}

/**
 * Finds the numbers that a change brings into a file. One that replaces another is new even if the code holds it
 * elsewhere, since a value from the wrong row is the usual slip. On a new line it is new unless it stands nearby or in
 * what the change removes, or is part of prose.
 */
export function findNewNumbers(file: FileDifference, removed: RemovedCode): NewNumber[] {
  const oldCode = new Set(file.oldLines.map((line) => line.trim()));
  const isText = isProse(file.path) || TRANSLATION.test(file.path) || /\.html?$/.test(file.path);
  const newLines = withoutBlockComments(file.newLines);
  return file.hunks.flatMap((hunk) => {
    const added = readLines(newLines, hunk.afterStart, hunk.afterCount);
    if (added.length === 0) return [];
    const lost = readLines(file.oldLines, hunk.beforeStart, hunk.beforeCount);
    const predecessors = groupBy(multisetDifference(lost, added, codeOf).toReversed(), ({ shape }) => shape);
    const nearby = keysNear(file, hunk);
    return multisetDifference(added, lost, codeOf).flatMap((now) => {
      if (removed.lines.has(now.code)) return [];
      const old = predecessors.get(now.shape)?.pop();
      if (old) return replacedNumbers(old, now);
      if (isText || oldCode.has(now.code)) return [];
      return addedNumbers(now, nearby).filter(({ key }) => !removed.keys.has(key));
    });
  });
}

function replacedNumbers(old: CodeLine, { line, code, numbers }: CodeLine): NewNumber[] {
  return numbers.flatMap((number, index) => {
    const before = old.numbers[index];
    if (!before || before.key === number.key || isIndex(number, code)) return [];
    const isCounted = Math.abs(Number(number.key) - Number(before.key)) === 1 && COUNTER.test(code);
    return isCounted ? [] : [{ text: number.text, key: number.key, line, replaces: before.text }];
  });
}

/** Adds to `known` each number that continues a sequence, so that a run of new ids is quiet. */
function addedNumbers({ line, code, numbers }: CodeLine, known: Set<string>): NewNumber[] {
  return numbers.flatMap((number) => {
    const { text, key } = number;
    if ([1, 2].every((step) => known.has(String(Number(key) - step)))) known.add(key);
    if (TRIVIAL.has(key)) known.add(key);
    return known.has(key) || isIndex(number, code) || convertsUnit(number, code) ? [] : [{ text, key, line }];
  });
}

/** Whether a small integer is in a subscript or a slice, is a shift, or is a position or a radix that a method takes. */
function isIndex({ key, start }: NumberToken, code: string): boolean {
  const before = code.slice(Math.max(0, start - 60), start);
  const position =
    /[\w)\]]\[[^[\],]*$|(?:<<|>>)=? ?$|\.(?:at|group|slice|splice|substr|substring|charAt|nth|parse(?:u?int|float))\([^()]*$/i;
  return /^\d+$/.test(key) && Number(key) <= LARGEST_INDEX && position.test(before);
}

function convertsUnit({ key, start }: NumberToken, code: string): boolean {
  return UNIT_FACTORS.has(key) && /[*/%]=? ?$/.test(code.slice(Math.max(0, start - 3), start));
}

function keysNear({ oldLines }: FileDifference, { beforeStart, beforeCount }: Hunk): Set<string> {
  const start = Math.max(0, beforeStart - NEARBY_LINES);
  const lines = oldLines.slice(start, beforeStart + beforeCount + NEARBY_LINES);
  return new Set(lines.flatMap((line) => numbersInCode(line).map(({ key }) => key)));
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

function keysIn(lines: readonly CodeLine[]): Set<string> {
  return new Set(lines.flatMap(({ numbers }) => numbers.map(({ key }) => key)));
}

function codeOf({ code }: CodeLine): string {
  return code;
}

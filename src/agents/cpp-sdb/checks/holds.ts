import type { Deviation } from "../../../domain/expert.ts";
import type { Words } from "../../../domain/language.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import { dialectOf, escaped } from "../recipe/dialect.ts";
import type { Hold } from "../recipe/schema.ts";
import { exactly, searching, withOneDeadline } from "../sites/patterns.ts";
import { isIdentifier, matchesIn, type Range } from "../sites/source.ts";
import type { Shape } from "../spec/shape.ts";
import { showNumber } from "../spec/values-table.ts";
import type { Variables } from "../variables.ts";
import type { Entry } from "./entries.ts";
import { type Expectation, type Expected, expectationsOf } from "./expectations.ts";
import { isLiteralOf, NUMBERS, numberIn } from "./literals.ts";
import { type Segments, segmentsOf } from "./segments.ts";

export interface Reading {
  readonly deviations: readonly Deviation[];
  /** Values whose place could not be checked, because this repository does not write them as the recipe expects. */
  readonly unplaced: readonly string[];
}

export function notFound(t: Words): string {
  return t({ en: "not found", ko: "찾을 수 없음" });
}

interface Found {
  readonly text: string;
  readonly start: number;
}

/** An expected value and what the code has in its place. Either may be lacking. */
interface Pair {
  readonly subject: string;
  readonly value: string | number | undefined;
  readonly found: Found | undefined;
}

/** Reads the values back out of a site's new code, and holds them against the ticket's. */
export function readBack(entry: Entry, variables: Variables, shape: Shape, t: Words): Reading {
  if (entry.site.holds.length === 0) return { deviations: [], unplaced: [] };
  return withOneDeadline(() => readHolds(entry, variables, shape, t));
}

function readHolds(entry: Entry, variables: Variables, shape: Shape, t: Words): Reading {
  const segments = segmentsOf(entry, variables);
  const readings = entry.site.holds.map((hold) => {
    const expectations = expectationsOf(hold, variables, shape, t);
    const found = expectations.map((each) =>
      captures(entry.code.text, partsFor(each, segments, entry), hold, variables),
    );
    // A pattern that finds a variable where a number belongs has met code that keeps its numbers elsewhere.
    const isNumeric = expectations.some((each) => typeof each.values[0]?.value === "number");
    const isValue = ({ text }: Found): boolean => !isNumeric || numberIn(text) !== undefined;
    const isLegible = found.flat().some(isValue) || capturesInSibling(hold, entry.sibling).some(isValue);
    const pairs = expectations.flatMap((each, index) =>
      isLegible ? paired(each, found[index] ?? [], t, hold.slots) : absent(each, hold, entry, segments),
    );
    const isNeeded = expectations.some((each) => each.values.length > 0);
    return { pairs, unplaced: isLegible || !isNeeded ? [] : [hold.subject ?? hold.value?.split(".").at(-1) ?? ""] };
  });
  const differing = readings.flatMap(({ pairs }) => pairs).filter((pair) => !agrees(pair, entry));
  return {
    deviations: differing.map((pair) => deviationOf(pair, entry, variables, t)),
    unplaced: readings.flatMap(({ unplaced }) => unplaced),
  };
}

function partsFor({ item, isSeries }: Expectation, segments: Segments, entry: Entry): Range[] {
  if (item === undefined) return [{ start: 0, end: entry.code.text.length }];
  const own = segments.own[item] ?? [];
  return isSeries ? [...own] : [...own, ...segments.shared].sort((one, other) => one.start - other.start);
}

function captures(text: string, parts: readonly Range[], hold: Hold, variables: Variables | undefined): Found[] {
  const groups = (pattern: string, ranges: readonly Range[]): Range[] =>
    searching(filled(pattern, variables), "gd", (compiled) =>
      ranges.flatMap(({ start, end }) =>
        [...text.slice(start, end).matchAll(compiled)].map((match) => {
          const [from, to] = match.indices?.[1] ?? [match.index, match.index + match[0].length];
          return { start: start + from, end: start + to };
        }),
      ),
    );
  const narrowed = hold.within ? groups(hold.within, parts) : parts;
  return groups(hold.at, narrowed).map(({ start, end }) => resolved({ start, text: text.slice(start, end) }, text));
}

/** A constant that the same code sets to a number stands for that number. */
function resolved(found: Found, code: string): Found {
  if (!isIdentifier(found.text)) return found;
  const [, head, literal] = new RegExp(`(\\bconst(?:expr)? \\w+ ${found.text}=)([^;]+);`).exec(code) ?? [];
  return head && literal ? { text: literal, start: code.indexOf(head) + head.length } : found;
}

/** `{macro}` in a pattern is that variable's text or, in a sibling, any name. */
function filled(pattern: string, variables: Variables | undefined): string {
  return pattern.replace(/(?<!\\p?)\{([A-Za-z]\w*)\}/g, (_, key: string) =>
    variables ? `\\b${exactly(String(variables.top[key]))}\\b` : "\\b\\w+\\b",
  );
}

/** A pattern that starts with `^` starts after an item's name, and a sibling's items are not known: each word is tried. */
function capturesInSibling(hold: Hold, sibling: string): Found[] {
  const afterAnyWord = (pattern: string): string => pattern.replace(/^\^/, '(?<=[\\w"])');
  const anywhere = hold.within
    ? { ...hold, within: afterAnyWord(hold.within) }
    : { ...hold, at: afterAnyWord(hold.at) };
  return captures(sibling, [{ start: 0, end: sibling.length }], anywhere, undefined);
}

function paired({ subject, values, isSeries }: Expectation, found: readonly Found[], t: Words, slots = 0): Pair[] {
  if (!isSeries) return values.map((each) => ({ ...each, found: found.at(-1) }));
  const pairs: Pair[] = values.map((each, index) => ({ ...each, found: found[index] }));
  if (found.length === 0) return pairs;
  const lastInCode = numberIn(found[values.length - 1]?.text ?? "");
  for (let index = values.length; index < Math.max(slots, found.length); index++) {
    // Spare slots that follow the code's last band are part of that band's deviation, if it has one.
    if (index < slots && lastInCode !== undefined && numberIn(found[index]?.text ?? "") === lastInCode) continue;
    const value = index < slots ? values.at(-1)?.value : undefined;
    const isStale = value !== undefined && lastInCode !== undefined && !isLiteralOf(Number(value), String(lastInCode));
    pairs.push({
      subject: t({ en: `${subject} in slot ${index + 1}`, ko: `${subject} (${index + 1}번째 칸)` }),
      value: isStale ? lastInCode : value,
      found: found[index],
    });
  }
  return pairs;
}

/** The weaker check: an item's numbers must at least stand in its part of the code, in their order. */
function absent(expectation: Expectation, hold: Hold, entry: Entry, segments: Segments): Pair[] {
  if (hold.is !== undefined || hold.as || hold.value === "band.number") return [];
  const { text } = entry.code;
  const parts = partsFor(expectation, segments, entry);
  const numbers = parts.flatMap((part) => [...matchesIn(text, part, NUMBERS)]);
  let next = 0;
  const isThere = ({ value }: Expected): boolean => {
    if (typeof value === "string") {
      return parts.some(({ start, end }) =>
        text.slice(start, end).includes(escaped(value, dialectOf(entry.source.path))),
      );
    }
    const at = numbers.findIndex((number, index) => index >= next && isLiteralOf(value, number.text));
    next = Math.max(next, at + 1);
    return at >= 0;
  };
  return expectation.values.filter((each) => !isThere(each)).map((each) => ({ ...each, found: undefined }));
}

function agrees({ value, found }: Pair, entry: Entry): boolean {
  if (value === undefined || !found) return false;
  if (typeof value === "string") return found.text === escaped(value, dialectOf(entry.source.path));
  return isLiteralOf(value, found.text);
}

function deviationOf(
  { subject, value, found }: Pair,
  { source, code }: Entry,
  variables: Variables,
  t: Words,
): Deviation {
  const shown = (text: string | number): string => {
    const number = typeof text === "number" ? text : numberIn(text);
    if (number !== undefined) return showNumber(number);
    return variables.items.find((item) => Object.values(item.values).includes(text))?.name ?? String(text);
  };
  return {
    subject,
    inTicket: value === undefined ? t({ en: "none", ko: "없음" }) : shown(value),
    inCode: found ? shown(found.text) : notFound(t),
    path: source.path,
    line: lineNumber(source.text, code.origins[found?.start ?? 0] ?? 0),
  };
}

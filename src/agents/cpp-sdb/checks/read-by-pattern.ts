import { escapeRegExp } from "../../../base/escape-regexp.ts";
import type { Translate } from "../../../domain/language.ts";
import { escapeString, fileDialectOf, unescapeString } from "../recipe/escaping.ts";
import type { ValueHold } from "../recipe/schema.ts";
import type { RecipeVariables } from "../recipe/variables.ts";
import { isIdentifier, matchesInRange, type OffsetRange } from "../source/masked-source.ts";
import { searchWithDeadline } from "../source/patterns.ts";
import { pairValues, type ValuePair, type WrittenValue } from "./compare-values.ts";
import type { ExpectedValue, HoldExpectation } from "./expectations.ts";
import { isLiteralOf, NUMBER_LITERALS, parseNumberLiteral } from "./literals.ts";
import type { ItemSegments } from "./segments.ts";
import type { SiteEntry } from "./site-entries.ts";

/**
 * Reads each expected value with a hold's pattern, at offsets of the source. It gives undefined if the pattern reads
 * neither the new code nor its sibling, because this repository does not write the value as the recipe expects.
 */
export function readByPattern(
  hold: ValueHold,
  expectations: readonly HoldExpectation[],
  { entry, segments, variables }: { entry: SiteEntry; segments: ItemSegments; variables: RecipeVariables },
  t: Translate,
): ValuePair<number>[] | undefined {
  const { code, source, sibling } = entry;
  const found = expectations.map((each) =>
    captureHeldValues(code.text, partsFor(each, segments, entry), hold, variables),
  );
  // A pattern that finds a variable where a number belongs has met code that keeps its numbers elsewhere.
  const isNumeric = expectations.some((each) => typeof each.values[0]?.value === "number");
  const isValue = ({ text }: WrittenValue<number>): boolean => !isNumeric || parseNumberLiteral(text) !== undefined;
  if (!found.flat().some(isValue) && !capturesInSibling(hold, sibling.squeezed).some(isValue)) return undefined;
  const dialect = fileDialectOf(source.path);
  return expectations.flatMap((each, index) => {
    const written = (found[index] ?? []).map(({ text, at }) => {
      const same = each.values.find(({ value }) => typeof value === "string" && escapeString(value, dialect) === text);
      return { text: same ? String(same.value) : unescapeString(text, dialect), at: code.origins[at] ?? entry.start };
    });
    return pairValues(each, written, t, hold.slots);
  });
}

/**
 * Finds the expected values that are missing. This is the weaker check: an item's numbers must at least be in its part
 * of the code, in their order.
 */
export function findAbsentValues(
  expectation: HoldExpectation,
  hold: ValueHold,
  entry: SiteEntry,
  segments: ItemSegments,
): ValuePair<number>[] {
  if (hold.is !== undefined || hold.as || hold.value === "band.number") return [];
  const { text } = entry.code;
  // Without running it, the items of a function cannot be told apart: their values may stand in parallel arrays.
  const parts = entry.site.run ? [{ start: 0, end: text.length }] : partsFor(expectation, segments, entry);
  const numbers = parts.flatMap((part) => [...matchesInRange(text, part, NUMBER_LITERALS)]);
  let next = 0;
  const isThere = ({ value }: ExpectedValue): boolean => {
    // Where a site is run, its texts may be there as identifiers.
    if (typeof value === "string") {
      const written = escapeString(value, fileDialectOf(entry.source.path));
      return entry.site.run !== undefined || parts.some(({ start, end }) => text.slice(start, end).includes(written));
    }
    const at = numbers.findIndex((number, index) => index >= next && isLiteralOf(value, number.text));
    next = Math.max(next, at + 1);
    return at >= 0;
  };
  return expectation.values.filter((each) => !isThere(each)).map((each) => ({ ...each, found: undefined }));
}

/** Returns the first group of each match of a hold's pattern in squeezed code. */
export function captureHeldValues(
  text: string,
  parts: readonly OffsetRange[],
  hold: ValueHold,
  variables: RecipeVariables | undefined,
): WrittenValue<number>[] {
  const groups = (pattern: string, ranges: readonly OffsetRange[]): OffsetRange[] =>
    searchWithDeadline(fillPattern(pattern, variables), "gd", (compiled) =>
      ranges.flatMap(({ start, end }) =>
        [...text.slice(start, end).matchAll(compiled)].map((match) => {
          const [from, to] = match.indices?.[1] ?? [match.index, match.index + match[0].length];
          return { start: start + from, end: start + to };
        }),
      ),
    );
  const narrowed = hold.within ? groups(hold.within, parts) : parts;
  return groups(hold.at ?? "", narrowed).map(({ start, end }) =>
    resolveConstant({ at: start, text: text.slice(start, end) }, text),
  );
}

function partsFor({ item, isSeries }: HoldExpectation, segments: ItemSegments, entry: SiteEntry): OffsetRange[] {
  if (item === undefined) return [{ start: 0, end: entry.code.text.length }];
  const own = segments.own[item] ?? [];
  return isSeries ? [...own] : [...own, ...segments.shared].sort((one, other) => one.start - other.start);
}

/** Replaces the name of a constant with its value, if the same code sets it. */
function resolveConstant(found: WrittenValue<number>, code: string): WrittenValue<number> {
  if (!isIdentifier(found.text)) return found;
  const [, head, literal] = new RegExp(`(\\bconst(?:expr)? \\w+ ${found.text}=)([^;]+);`).exec(code) ?? [];
  return head && literal ? { text: literal, at: code.indexOf(head) + head.length } : found;
}

/** Replaces `{macro}` in a pattern with that variable's text or, for a sibling, with any name. */
function fillPattern(pattern: string, variables: RecipeVariables | undefined): string {
  return pattern.replace(/(?<!\\p?)\{([A-Za-z]\w*)\}/g, (_, key: string) =>
    variables ? `\\b${escapeRegExp(String(variables.top[key]))}\\b` : "\\b\\w+\\b",
  );
}

/**
 * Applies a hold's pattern to a sibling. A pattern with `^` starts after an item's name, and a sibling's items are not
 * known, so each word is tried.
 */
function capturesInSibling(hold: ValueHold, sibling: string): WrittenValue<number>[] {
  const afterAnyWord = (pattern = ""): string => pattern.replace(/^\^/, '(?<=[\\w"])');
  const anywhere = hold.within
    ? { ...hold, within: afterAnyWord(hold.within) }
    : { ...hold, at: afterAnyWord(hold.at) };
  return captureHeldValues(sibling, [{ start: 0, end: sibling.length }], anywhere, undefined);
}

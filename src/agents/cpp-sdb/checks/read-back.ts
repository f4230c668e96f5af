import type { Deviation } from "../../../domain/expert.ts";
import type { Translate } from "../../../domain/language.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import { catchReasonSync } from "../catch-reason.ts";
import { type CppSnippet, isInSnippet, tokenizeCpp } from "../interpreter/tokens.ts";
import { itemVariableOf, type Lexicon, withNewNames } from "../names/lexicon.ts";
import { fileDialectOf } from "../recipe/escaping.ts";
import type { ValueHold } from "../recipe/schema.ts";
import { type RecipeVariables, variableTexts } from "../recipe/variables.ts";
import { withOneDeadline } from "../source/patterns.ts";
import { formatNumber } from "../ticket/values/values-table.ts";
import { findValueMismatches, type ValuePair, valuesAgree } from "./compare-values.ts";
import { expectationsOf, type HoldExpectation } from "./expectations.ts";
import { candidateLiterals, literalValueOf, parseNumberLiteral } from "./literals.ts";
import { findAbsentValues, readByPattern } from "./read-by-pattern.ts";
import { type FunctionReading, readFunction } from "./read-function.ts";
import { segmentByItem } from "./segments.ts";
import { entrySnippetOf, type SiteEntry } from "./site-entries.ts";

export interface ReadBack {
  readonly deviations: readonly Deviation[];
  /** Values whose place could not be checked, because this repository does not write them as the recipe expects. */
  readonly unplaced: readonly string[];
  /** For a site that was run. */
  readonly reading?: FunctionReading;
}

export function notFoundText(t: Translate): string {
  return t({ en: "not found", ko: "찾을 수 없음" });
}

/** Reads the values back out of a site's new code, and compares them with the ticket's. */
export function readValuesBack(entry: SiteEntry, variables: RecipeVariables, known: Lexicon, t: Translate): ReadBack {
  const { site, source } = entry;
  if (site.holds.length === 0) return { deviations: [], unplaced: [] };
  const lexicon = withNewNames(known, variables);
  const { shape } = lexicon.recipe;
  const segments = segmentByItem(entry, variables);
  const ran = site.run && compareByRunning(entry, variables, lexicon, t);

  const read = (hold: ValueHold, expectations: readonly HoldExpectation[]): ValuePair<number>[] | undefined => {
    if (hold.at !== undefined) return readByPattern(hold, expectations, { entry, segments, variables }, t);
    if (site.run) return ran ? [] : undefined;
    // Any free number will do, and the audit looks for collisions.
    if (Object.hasOwn(lexicon.recipe.numbers, hold.value ?? "")) return [];
    return readLiterals(hold, expectations, entry, variables, lexicon);
  };
  const unplaced: string[] = [];
  const readAll = (): ValuePair<number>[] =>
    site.holds.flatMap((hold) => {
      const expectations = hold.computed ? [] : expectationsOf(hold, variables, shape, t);
      const pairs = read(hold, expectations);
      if (pairs) return pairs;
      // A function that runs need not declare what its siblings do not.
      const isNeeded = !ran && expectations.some((each) => each.values.length > 0);
      if (isNeeded) unplaced.push(hold.subject ?? hold.value?.split(".").at(-1) ?? "");
      return expectations.flatMap((each) => findAbsentValues(each, hold, entry, segments));
    });
  const pairs = site.holds.some(({ at }) => at) ? withOneDeadline(readAll) : readAll();

  const deviations = [...(ran?.pairs ?? []), ...pairs.filter((pair) => !valuesAgree(pair))].map((pair) => ({
    ...deviationOf(pair, variables, t),
    path: source.path,
    line: lineNumber(source.text, pair.found?.at ?? entry.start),
  }));
  return { deviations, unplaced, reading: ran?.reading };
}

export function deviationOf(
  { subject, value, found }: ValuePair<unknown>,
  variables: RecipeVariables,
  t: Translate,
): Omit<Deviation, "path" | "line"> {
  const shown = (text: string | number): string => {
    const number = typeof text === "number" ? text : parseNumberLiteral(text);
    if (number !== undefined) return formatNumber(number);
    if (text === "NaN") return t({ en: "unknown", ko: "알 수 없음" });
    return variables.items.find((item) => Object.values(item.values).includes(text))?.name ?? String(text);
  };
  const inTicket = value === undefined ? t({ en: "none", ko: "없음" }) : shown(value);
  return { subject, inTicket, inCode: found ? shown(found.text) : notFoundText(t) };
}

/**
 * Runs a site's new function and compares its values. It gives undefined if neither that function nor its sibling can
 * be run.
 */
function compareByRunning(
  entry: SiteEntry,
  variables: RecipeVariables,
  lexicon: Lexicon,
  t: Translate,
): { pairs: ValuePair<number>[]; reading?: FunctionReading } | undefined {
  const { site, source, ranges, sibling } = entry;
  const names = site.mentions.flatMap((variable) => variableTexts(variables, variable));
  const own = ranges.find(({ start, end }) => names.some((name) => source.masked.slice(start, end).includes(name)));
  const { start, end } = own ?? ranges[0] ?? { start: 0, end: 0 };
  const read = (text: string): FunctionReading | string =>
    catchReasonSync(() => readFunction(tokenizeCpp(text), site, { source, lexicon }));
  const reading = read(source.text.slice(start, end));
  if (typeof reading === "string") {
    if (typeof read(sibling.text) === "string") return undefined;
    const subject = t({ en: `The values in ${site.name}`, ko: `${site.name}의 값` });
    return {
      pairs: [
        {
          subject,
          value: t({ en: "can be read back", ko: "다시 읽을 수 있음" }),
          found: { text: t({ en: `cannot: ${reading}`, ko: `읽을 수 없음: ${reading}` }), at: start },
        },
      ],
    };
  }
  const pairs = findValueMismatches(reading, site, variables, lexicon.recipe.shape, t).map(({ found, ...pair }) => ({
    ...pair,
    found: found && { text: found.text, at: start + (isInSnippet(reading.snippet, found.at) ? found.at.start : 0) },
  }));
  // With no sibling to show otherwise, code that seems to lack a value may only keep it in its own way.
  if (entry.isGuessed && pairs.some(({ found }) => !found || found.text === "NaN")) return undefined;
  return { pairs, reading };
}

/**
 * Reads a hold's values from the code's literals. It gives undefined if neither the code nor its sibling has a literal
 * of the value's type.
 */
function readLiterals(
  hold: ValueHold,
  expectations: readonly HoldExpectation[],
  entry: SiteEntry,
  variables: RecipeVariables,
  lexicon: Lexicon,
): ValuePair<number>[] | undefined {
  const snippet = entrySnippetOf(entry);
  const isNumeric = expectations.some((each) => typeof each.values[0]?.value === "number");
  const candidates = (code: CppSnippet): CppSnippet["tokens"] => candidateLiterals(hold, isNumeric, code, lexicon);
  if (candidates(snippet).length + candidates(tokenizeCpp(entry.sibling.text)).length === 0) return undefined;

  // An item's part runs from its identifier to the next item's.
  const ids = variableTexts(variables, itemVariableOf(entry.site) ?? "item.name");
  const parts = new Map(ids.map((id): [string, CppSnippet["tokens"][number][]] => [id, []]));
  let part: CppSnippet["tokens"][number][] | undefined;
  for (const token of snippet.tokens) {
    part = parts.get(token.text) ?? part;
    part?.push(token);
  }
  const offset = entry.ranges[0]?.start ?? 0;
  return expectations.flatMap(({ item, values }) => {
    const tokens =
      item === undefined || !itemVariableOf(entry.site) ? snippet.tokens : (parts.get(ids[item] ?? "") ?? []);
    const written = candidates({ ...snippet, tokens }).map((token) => ({
      text: literalValueOf(token, fileDialectOf(entry.source.path), lexicon),
      at: offset + token.start,
    }));
    return values.map((each) => ({
      ...each,
      found: written.find((found) => valuesAgree({ ...each, found })) ?? written[0],
    }));
  });
}

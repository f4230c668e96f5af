import { PermanentError } from "../../../base/errors.ts";
import { escapeRegExp } from "../../../base/escape-regexp.ts";
import { inlineCode } from "../../../base/markdown/markdown.ts";
import { memoizeAsync } from "../../../base/memoize.ts";
import { findClasses, findDefinitions } from "../../../syntax/find-definitions.ts";
import type { ScopeStep } from "../recipe/schema.ts";
import { findFunctionRanges } from "../source/find-functions.ts";
import {
  cachePerSource,
  linesInRange,
  type MaskedSource,
  matchesInRange,
  type OffsetRange,
  wholeRange,
} from "../source/masked-source.ts";
import { filterByPattern } from "../source/patterns.ts";

const scopeCache = cachePerSource<() => Promise<OffsetRange>>();

/**
 * Narrows a file to a site's scope, step by step. A step that matches nowhere, or in two places, throws a
 * `PermanentError`.
 */
export function findSiteScope(source: MaskedSource, steps: readonly ScopeStep[]): Promise<OffsetRange> {
  const find = async (): Promise<OffsetRange> => {
    let range = wholeRange(source);
    for (const step of steps) range = await narrow(source, range, step);
    return range;
  };
  return scopeCache(source, steps, () => memoizeAsync(find))();
}

async function narrow(source: MaskedSource, range: OffsetRange, step: ScopeStep): Promise<OffsetRange> {
  if ("function" in step) return findDefinitionRange(source, range, "function", step.function);
  if ("class" in step) return findDefinitionRange(source, range, "class", step.class);
  if ("region" in step) return findDefinitionRange(source, range, "region", step.region);
  if ("enum" in step) {
    const name = step.enum === true ? "" : `\\s+(?:(?:class|struct)\\s+)?${escapeRegExp(step.enum)}\\b`;
    const what = step.enum === true ? "the enum" : `the enum ${inlineCode(step.enum)}`;
    return findBracedRange(source, range, what, new RegExp(`\\benum\\b${name}[\\w\\s:]{0,200}\\{`, "g"));
  }
  if ("initializer" in step) {
    const opening = new RegExp(
      `\\b${escapeRegExp(step.initializer)}\\s*(?:\\[[^\\]]{0,200}\\]\\s*)*(?:=\\s*)?\\{`,
      "g",
    );
    return findBracedRange(source, range, `the initialiser of ${inlineCode(step.initializer)}`, opening);
  }
  return findBetweenMarkers(source, range, step.from, step.until);
}

async function findDefinitionRange(
  source: MaskedSource,
  range: OffsetRange,
  kind: string,
  name: string,
): Promise<OffsetRange> {
  const qualified = `::${name}`;
  const wanted = (found: string): boolean =>
    kind === "region" ? found.includes(name) : found === name || found.endsWith(qualified);
  const isInside = (each: OffsetRange): boolean => each.start >= range.start && each.end <= range.end;
  if (kind === "function") {
    const functions = await findFunctionRanges(source, wanted);
    return requireExactlyOne(functions.filter(isInside), `the ${kind} ${inlineCode(name)}`);
  }
  const find = kind === "class" ? findClasses : findDefinitions;
  const found = (await find(source.path, source.text, wanted)).filter((each) => each.kind === kind && isInside(each));
  return requireExactlyOne(found, `the ${kind} ${inlineCode(name)}`);
}

/** Finds the range inside the braces that `opening` ends with. */
function findBracedRange(source: MaskedSource, range: OffsetRange, what: string, opening: RegExp): OffsetRange {
  const start = requireExactlyOne([...matchesInRange(source.masked, range, opening)], what).end;
  let depth = 1;
  for (const brace of matchesInRange(source.masked, { start, end: range.end }, /[{}]/g)) {
    depth += brace.text === "{" ? 1 : -1;
    if (depth === 0) return { start, end: brace.start };
  }
  throw new PermanentError(`${what} has no closing brace`);
}

function findBetweenMarkers(
  source: MaskedSource,
  range: OffsetRange,
  from: string | undefined,
  until: string | undefined,
): OffsetRange {
  const marker = (pattern: string): string => `a line that matches ${inlineCode(pattern)}`;
  const start = from
    ? requireExactlyOne(filterByPattern(linesInRange(source.text, range), from), marker(from)).end
    : range.start;
  if (!until) return { start, end: range.end };
  const [last] = filterByPattern(linesInRange(source.text, { start, end: range.end }), until);
  if (!last) throw new PermanentError(`${marker(until)} is not there`);
  return { start, end: last.start };
}

function requireExactlyOne(found: readonly OffsetRange[], what: string): OffsetRange {
  const [first] = found;
  if (!first) throw new PermanentError(`${what} is not there`);
  if (found.length > 1) throw new PermanentError(`${what} is there ${found.length} times`);
  return { start: first.start, end: first.end };
}

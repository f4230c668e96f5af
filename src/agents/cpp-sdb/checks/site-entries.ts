import { PermanentError } from "../../../base/errors.ts";
import { diffLines } from "../../../workspace/diff/line-diff.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import { type CppSnippet, tokenizeCpp } from "../interpreter/tokens.ts";
import type { RecipeSite } from "../recipe/schema.ts";
import { findSiteScope } from "../sites/scope.ts";
import { definedNamesMatching, findFunctionsMatching, findSiblings, siblingRanges } from "../sites/siblings.ts";
import { rangeContains } from "../source/if-branches.ts";
import {
  IDENTIFIERS,
  linesInRange,
  type MaskedSource,
  type OffsetRange,
  pastedPrefixes,
  type SourceLine,
  wholeRange,
  wholeWordPattern,
} from "../source/masked-source.ts";
import { type SqueezedCode, squeezeCode } from "../source/squeeze.ts";

/** The code that a site has gained, whoever wrote it and however it is laid out. */
export interface SiteEntry {
  readonly site: RecipeSite;
  readonly source: MaskedSource;
  readonly ranges: readonly OffsetRange[];
  readonly code: SqueezedCode;
  /** Where its own code starts. The ranges may also hold that of another site in the same scope. */
  readonly start: number;
  /** The last sibling before the change: it shows how this repository writes such code. */
  readonly sibling: { readonly squeezed: string; readonly text: string };
  /** The recipe does not find the site, and this code is taken for it because it has the site's names. */
  readonly isGuessed?: boolean;
}

/** The names that tell an entry's code from that of its neighbours. */
export interface OtherNames {
  /** The identifiers of the family's members, new ones included. */
  readonly family: readonly string[];
  /** Names that belong to the ticket's other requests. Their code is not this entry's. */
  readonly others?: ReadonlySet<string>;
}

/** Finds the code that a site has gained, by comparing its file before and after. */
export async function findSiteEntry(
  site: RecipeSite,
  before: MaskedSource | undefined,
  after: MaskedSource,
  otherNames: OtherNames,
): Promise<SiteEntry> {
  const kind = site.siblings;
  const entry = (ranges: readonly OffsetRange[], start: number, sibling?: OffsetRange): SiteEntry => ({
    ...{ site, source: after, ranges, start, code: squeezeCode(after, ranges) },
    sibling: {
      squeezed: before && sibling ? squeezeCode(before, [sibling]).text : "",
      text: sibling ? (before?.text.slice(sibling.start, sibling.end) ?? "") : "",
    },
  });
  if (!before || !kind) return entry([wholeRange(after)], 0);

  const { family, others } = otherNames;
  const [scope, newScope] = [await findSiteScope(before, site.scope), await findSiteScope(after, site.scope)];
  const isFunction = "functions" in kind;
  const added = isFunction
    ? await newFunctions(kind.functions, before, after)
    : newLines(linesInRange(before.code, scope), linesInRange(after.code, newScope));
  const siblings = isFunction || added.length < 2 ? added : await siblingRanges(after, newScope, kind, family);
  const isForeign = ({ start, end }: OffsetRange): boolean =>
    others !== undefined && (after.masked.slice(start, end).match(IDENTIFIERS) ?? []).some((word) => others.has(word));
  const foreign = others?.size ? siblings.filter(isForeign) : [];
  const ranges = added.filter(({ start }) => !foreign.some((range) => rangeContains(range, start)));
  const starts = new Set(siblings.map(({ start }) => start));
  const first = ranges.find(({ start }) => starts.has(start)) ?? ranges[0];
  if (!first) throw new PermanentError("it has no new code");
  return entry(ranges, first.start, (await findSiblings(before, scope, kind, { family, last: 1 })).at(-1)?.lines());
}

/**
 * Takes a file's new code for a site that the recipe does not find, if it has all of `names`: the function of that name,
 * or else the new lines that `others` have not taken.
 */
export async function guessSiteEntry(
  site: RecipeSite,
  names: readonly string[],
  [before, after]: readonly [MaskedSource | undefined, MaskedSource],
  others: readonly SiteEntry[],
): Promise<SiteEntry | undefined> {
  const taken = others.filter(({ source }) => source.path === after.path).flatMap(({ ranges }) => ranges);
  const linesOf = (source: MaskedSource): SourceLine[] => linesInRange(source.code, wholeRange(source));
  const defined = site.run ? await findFunctionsMatching(after, "", (name) => names.includes(name)) : [];
  const added = defined.length > 0 ? defined : newLines(before ? linesOf(before) : [], linesOf(after));
  const ranges = added.filter(({ start }) => !taken.some((range) => rangeContains(range, start)));
  const places = names.map((name) =>
    ranges.find(({ start, end }) => wholeWordPattern(name).test(after.masked.slice(start, end))),
  );
  if (!places[0] || places.includes(undefined)) return undefined;
  const [code, sibling] = [squeezeCode(after, ranges), { squeezed: "", text: "" }];
  return { site, source: after, ranges, start: places[0].start, code, sibling, isGuessed: true };
}

/** Tokenizes an entry's lines as one snippet, whose offsets count from the start of its first range. */
export function entrySnippetOf({ source, ranges }: Pick<SiteEntry, "source" | "ranges">): CppSnippet {
  const parts = ranges.map(({ start, end }, at) => {
    const skipped = start - (ranges[at - 1]?.end ?? start);
    return " ".repeat(skipped) + source.text.slice(start, end);
  });
  return tokenizeCpp(parts.join(""));
}

/**
 * Finds the new functions that match the pattern or, failing that, any new ones, since a reviewer may have renamed the
 * function.
 */
async function newFunctions(series: string, before: MaskedSource, after: MaskedSource): Promise<OffsetRange[]> {
  function newIn(pattern: string): Promise<OffsetRange[]> {
    const old = new Set(definedNamesMatching(before, pattern));
    return findFunctionsMatching(after, pattern, (name) => !old.has(name) && !before.words().has(name));
  }
  const inSeries = await newIn(series);
  return inSeries.length > 0 ? inSeries : newIn("");
}

function newLines(before: readonly SourceLine[], after: readonly SourceLine[]): OffsetRange[] {
  const unspaced = (lines: readonly SourceLine[]): string[] => lines.map((line) => line.text.replace(/\s+/g, ""));
  const [old, now] = [unspaced(before), unspaced(after)];
  return diffLines(old, now)
    .flatMap(({ beforeStart, beforeCount, afterStart, afterCount }) => {
      const gone = old.slice(beforeStart, beforeStart + beforeCount);
      const come = now.slice(afterStart, afterStart + afterCount);
      const head = rewrapped(gone, come);
      const tail = rewrapped(backwards(gone.slice(head.gone)), backwards(come.slice(head.come)));
      return after.slice(afterStart + head.come, afterStart + afterCount - tail.come);
    })
    .filter((line) => line.text.trim() !== "");
}

/** Counts how many of the first lines on each side are the same code, broken at other places. */
function rewrapped(gone: readonly string[], come: readonly string[]): { gone: number; come: number } {
  const text = gone.join("");
  let offset = 0;
  const linesAt = new Map(
    gone.map((line, index) => {
      offset += line.length;
      return [offset, index + 1];
    }),
  );
  let same = { gone: 0, come: 0 };
  let length = 0;
  for (const [index, line] of come.entries()) {
    if (!text.startsWith(line, length)) break;
    length += line.length;
    const lines = linesAt.get(length);
    if (lines !== undefined) same = { gone: lines, come: index + 1 };
  }
  return same;
}

function backwards(lines: readonly string[]): string[] {
  return lines.map((line) => [...line].reverse().join("")).reverse();
}

/** Returns the words in an entry's code, with the names that a macro may paste together from them. */
export function entryWordsOf({ code, source }: SiteEntry): Set<string> {
  const words = [...new Set(code.text.match(/\w+/g))];
  return new Set(["", ...pastedPrefixes(source)].flatMap((prefix) => words.map((word) => prefix + word)));
}

export function entryLocationOf({ source, start }: SiteEntry): { path: string; line: number } {
  return { path: source.path, line: lineNumber(source.text, start) };
}

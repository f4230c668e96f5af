import { Refusal } from "../../../domain/errors.ts";
import { lineHunks } from "../../../workspace/text/line-diff.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import type { Site } from "../recipe/schema.ts";
import { findScope } from "../sites/scope.ts";
import { findFunctions, findSiblings } from "../sites/siblings.ts";
import { type Line, linesIn, type Range, type Source, whole } from "../sites/source.ts";
import { type Squeezed, squeeze } from "../sites/squeeze.ts";

/** The code that a site has gained, whoever wrote it and however it is laid out. */
export interface Entry {
  readonly site: Site;
  readonly source: Source;
  readonly code: Squeezed;
  /** The last sibling before the change, squeezed: it shows how this repository writes such code. */
  readonly sibling: string;
}

export async function findEntry(
  site: Site,
  before: Source | undefined,
  after: Source,
  family: readonly string[],
): Promise<Entry> {
  const kind = site.siblings;
  if (!before || !kind) return { site, source: after, code: squeeze(after, [whole(after)]), sibling: "" };
  const scope = await findScope(before, site.scope);
  const ranges =
    "functions" in kind
      ? await newFunctions(kind.functions, before, after)
      : newLines(linesIn(before.code, scope), linesIn(after.code, await findScope(after, site.scope)));
  if (ranges.length === 0) throw new Refusal("it has no new code");
  const last = (await findSiblings(before, scope, kind, { family, last: 1 })).at(-1);
  return {
    site,
    source: after,
    code: squeeze(after, ranges),
    sibling: last ? squeeze(before, [last.lines()]).text : "",
  };
}

/** A reviewer may have renamed the function out of its series. */
async function newFunctions(series: string, before: Source, after: Source): Promise<Range[]> {
  const isNew = (name: string): boolean => !before.words().has(name);
  const inSeries = await findFunctions(after, series, isNew);
  return inSeries.length > 0 ? inSeries : findFunctions(after, "", isNew);
}

function newLines(before: readonly Line[], after: readonly Line[]): Range[] {
  const unspaced = (lines: readonly Line[]): string[] => lines.map((line) => line.text.replace(/\s+/g, ""));
  return lineHunks(unspaced(before), unspaced(after))
    .flatMap((hunk) => after.slice(hunk.afterStart, hunk.afterStart + hunk.afterCount))
    .filter((line) => line.text.trim() !== "");
}

export function wordsOf(entry: Entry): Set<string> {
  return new Set(entry.code.text.match(/\w+/g));
}

export function placeOf({ source, code }: Entry): { path: string; line: number } {
  return { path: source.path, line: lineNumber(source.text, code.origins[0] ?? 0) };
}

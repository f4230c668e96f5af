import { Refusal } from "../../../domain/errors.ts";
import { lineHunks } from "../../../workspace/text/line-diff.ts";
import { lineNumber } from "../../../workspace/text/lines.ts";
import type { Site } from "../recipe/schema.ts";
import { findScope } from "../sites/scope.ts";
import { findFunctions, findSiblings, namesIn } from "../sites/siblings.ts";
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
  function newIn(pattern: string): Promise<Range[]> {
    const old = new Set(namesIn(before, pattern));
    return findFunctions(after, pattern, (name) => !old.has(name) && !before.words().has(name));
  }
  const inSeries = await newIn(series);
  return inSeries.length > 0 ? inSeries : newIn("");
}

function newLines(before: readonly Line[], after: readonly Line[]): Range[] {
  const unspaced = (lines: readonly Line[]): string[] => lines.map((line) => line.text.replace(/\s+/g, ""));
  const [old, now] = [unspaced(before), unspaced(after)];
  return lineHunks(old, now)
    .flatMap(({ beforeStart, beforeCount, afterStart, afterCount }) => {
      const gone = old.slice(beforeStart, beforeStart + beforeCount);
      const come = now.slice(afterStart, afterStart + afterCount);
      const head = rewrapped(gone, come);
      const tail = rewrapped(backwards(gone.slice(head.gone)), backwards(come.slice(head.come)));
      return after.slice(afterStart + head.come, afterStart + afterCount - tail.come);
    })
    .filter((line) => line.text.trim() !== "");
}

/** How many of the first lines on each side are the same code, broken at other places. */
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

export function wordsOf(entry: Entry): Set<string> {
  return new Set(entry.code.text.match(/\w+/g));
}

export function placeOf({ source, code }: Entry): { path: string; line: number } {
  return { path: source.path, line: lineNumber(source.text, code.origins[0] ?? 0) };
}

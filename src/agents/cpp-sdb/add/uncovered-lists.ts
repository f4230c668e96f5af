import { escapeRegExp } from "../../../base/escape-regexp.ts";
import { endOfLine, lineNumber, startOfLine } from "../../../workspace/text/lines.ts";
import type { MaskedSource, OffsetRange } from "../source/masked-source.ts";
import { commonPrefix } from "../source/patterns.ts";

/** A run of code that names most of the family and not its new member. */
export interface UncoveredList {
  readonly source: MaskedSource;
  readonly line: number;
  readonly named: number;
  /** Its lines, and a few on each side. */
  readonly surroundings: OffsetRange;
}

interface Run {
  readonly start: number;
  end: number;
  readonly names: Set<string>;
}

const MAX_GAP_LINES = 15;
const LEAST_NAMED = 3;
const LINES_AROUND = 4;

export function findUncoveredLists(source: MaskedSource, family: ReadonlySet<string>, member: string): UncoveredList[] {
  const least = Math.max(LEAST_NAMED, Math.floor(family.size / 2) + 1);
  const runs: Run[] = [];
  const candidates = new RegExp(`\\b(?=[A-Za-z_])${escapeRegExp(commonPrefix([member, ...family]))}\\w*`, "g");
  for (const { 0: word, index } of source.masked.matchAll(candidates)) {
    if (word !== member && !family.has(word)) continue;
    let run = runs.at(-1);
    if (!run || endsList(source.masked.slice(run.end, index))) {
      run = { start: index, end: index, names: new Set() };
      runs.push(run);
    }
    run.end = index;
    run.names.add(word);
  }
  return runs
    .filter(({ names }) => names.size >= least && !names.has(member))
    .map((run) => ({
      source,
      line: lineNumber(source.text, run.start),
      named: run.names.size,
      surroundings: withContextLines(source.text, run),
    }));
}

/** A long gap ends a list, and so does the end of a function or an initialiser. */
function endsList(gap: string): boolean {
  return /\n\}|\};/.test(gap) || gap.split("\n", MAX_GAP_LINES + 2).length > MAX_GAP_LINES + 1;
}

function withContextLines(text: string, range: OffsetRange): OffsetRange {
  let [start, end] = [startOfLine(text, range.start), endOfLine(text, range.end)];
  for (let step = 0; step < LINES_AROUND; step++) {
    start = startOfLine(text, Math.max(0, start - 1));
    end = endOfLine(text, end);
  }
  return { start, end };
}

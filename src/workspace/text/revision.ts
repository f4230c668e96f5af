import type { Passage } from "./codec.ts";
import { lineHunks } from "./line-diff.ts";
import { bytesKey, linesOf } from "./passages.ts";
import { type WholeLines, wholeLines } from "./whole-lines.ts";

export interface Line extends Passage {
  /** 1-based, in its own version of the file. */
  readonly number: number;
}

export interface ChangedLines {
  /** The index of the first removed line, or of the line that the added ones went before. */
  readonly at: number;
  readonly removed: readonly Line[];
  readonly added: readonly Line[];
}

/** Two versions of a file, read in one encoding and compared byte for byte. */
export interface Revision {
  readonly encoding: string;
  readonly before: WholeLines;
  readonly after: WholeLines;
  readonly oldLines: readonly Passage[];
  readonly newLines: readonly Passage[];
  readonly changes: readonly ChangedLines[];
}

/** `complaint` ends a sentence that starts with the path and the line. */
export interface Finding {
  readonly line: number;
  readonly complaint: string;
}

export function revisionOf(old: Passage, now: Passage, encoding: string): Revision {
  const [before, after] = [wholeLines(old, encoding), wholeLines(now, encoding)];
  const [oldLines, newLines] = [linesOf(before, encoding), linesOf(after, encoding)];
  const changes = lineHunks(oldLines.map(bytesKey), newLines.map(bytesKey)).map((hunk) => ({
    at: hunk.beforeStart,
    removed: numbered(oldLines, hunk.beforeStart, hunk.beforeCount),
    added: numbered(newLines, hunk.afterStart, hunk.afterCount),
  }));
  return { encoding, before, after, oldLines, newLines, changes };
}

/** The items that `others` has no counterpart for, each counterpart serving once. */
export function surplus<T>(items: readonly T[], others: readonly T[], keyOf: (item: T) => string): T[] {
  const spare = new Map<string, number>();
  for (const key of others.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const key = keyOf(item);
    const count = spare.get(key) ?? 0;
    spare.set(key, count - 1);
    return count <= 0;
  });
}

function numbered(lines: readonly Passage[], start: number, count: number): Line[] {
  return lines.slice(start, start + count).map((line, index) => ({ ...line, number: start + index + 1 }));
}

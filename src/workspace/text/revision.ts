import { encode, type Passage } from "./codec.ts";
import { isUtf16 } from "./encodings.ts";
import { lineHunks } from "./line-diff.ts";
import { splitLines } from "./lines.ts";
import { bytesKey } from "./passages.ts";
import { type WholeLines, wholeLines } from "./whole-lines.ts";

export interface Line {
  readonly text: string;
  /** The line's bytes, one character each. */
  readonly raw: string;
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
  readonly oldLines: readonly string[];
  readonly newLines: readonly string[];
  readonly changes: readonly ChangedLines[];
}

/** `complaint` ends a sentence that starts with the path and the line. */
export interface Finding {
  readonly line: number;
  readonly complaint: string;
}

export function revisionOf(old: Passage, now: Passage, encoding: string): Revision {
  const [before, after] = [versionOf(old, encoding), versionOf(now, encoding)];
  const changes = lineHunks(before.keys, after.keys).map((hunk) => ({
    at: hunk.beforeStart,
    removed: before.slice(hunk.beforeStart, hunk.beforeCount),
    added: after.slice(hunk.afterStart, hunk.afterCount),
  }));
  return { encoding, before: before.file, after: after.file, oldLines: before.texts, newLines: after.texts, changes };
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

interface Version {
  readonly file: WholeLines;
  readonly texts: readonly string[];
  readonly keys: readonly string[];
  slice(start: number, count: number): Line[];
}

/** Most lines are only compared, so they stay plain strings. UTF-16 has one spelling, and its text is its key. */
function versionOf(passage: Passage, encoding: string): Version {
  const file = wholeLines(passage, encoding);
  const texts = splitLines(file.text);
  const keys = isUtf16(encoding) ? texts : splitLines(bytesKey(file));
  const slice = (start: number, count: number): Line[] =>
    texts.slice(start, start + count).map((text, index) => ({
      text,
      raw: isUtf16(encoding) ? encode(text, encoding).toString("latin1") : (keys[start + index] ?? ""),
      number: start + index + 1,
    }));
  return { file, texts, keys, slice };
}

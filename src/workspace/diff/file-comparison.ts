import type { EncodedText } from "../encoding/codec.ts";
import { bytesKey, createSlicer, splitEncodedLines } from "../encoding/slices.ts";
import { splitLines } from "../text/lines.ts";
import { toWholeLines, type WholeLines } from "../text/whole-lines.ts";
import { diffLines, type Hunk } from "./line-diff.ts";

export interface ComparedLine {
  readonly text: string;
  /** The line's bytes, one character each. */
  readonly raw: string;
  /** 1-based, in its own version of the file. */
  readonly number: number;
}

export interface ChangedLines {
  /** The index of the first removed line, or of the line that the added ones went before. */
  readonly at: number;
  readonly removed: readonly ComparedLine[];
  readonly added: readonly ComparedLine[];
}

/** Two versions of a file, read in one encoding and compared byte for byte. */
export interface FileComparison {
  readonly encoding: string;
  readonly before: WholeLines;
  readonly after: WholeLines;
  readonly oldLines: readonly string[];
  readonly newLines: readonly string[];
  readonly changes: readonly ChangedLines[];
}

/** One line that a change harmed. `complaint` ends a sentence that starts with the path and the line. */
export interface HarmFinding {
  readonly line: number;
  readonly complaint: string;
  readonly mayBeMeant?: boolean;
}

/** The lines of two texts, and how they differ. */
export interface TextDifference {
  readonly oldLines: readonly string[];
  readonly newLines: readonly string[];
  readonly hunks: readonly Hunk[];
}

export function diffTexts(old: string, now: string): TextDifference {
  const [oldLines, newLines] = [splitLines(old), splitLines(now)];
  return { oldLines, newLines, hunks: diffLines(oldLines, newLines) };
}

/** Compares two versions of a file byte for byte. `known` is the diff of their texts, if the caller has it. */
export function compareFileVersions(
  old: EncodedText,
  now: EncodedText,
  encoding: string,
  known?: TextDifference,
): FileComparison {
  const [before, after] = [toWholeLines(old, encoding), toWholeLines(now, encoding)];
  const isAsRead = before.text === old.text && after.text === now.text;
  const difference = (isAsRead && known) || diffTexts(before.text, after.text);
  const { oldLines, newLines } = difference;
  const cutters = (): [LineCutter, LineCutter] => [
    lineCutter(before, oldLines, encoding),
    lineCutter(after, newLines, encoding),
  ];

  // Lines that read the same nearly always have the same bytes. Only otherwise are the bytes compared line by line.
  const keysOf = (file: EncodedText): string[] => splitEncodedLines(file, encoding).map(bytesKey);
  const hunks = isSameBetween(difference, ...cutters()) ? difference.hunks : diffLines(keysOf(before), keysOf(after));

  const [left, right] = cutters();
  const changes = hunks.map(({ beforeStart, beforeCount, afterStart, afterCount }) => ({
    at: beforeStart,
    removed: numbered(left(beforeStart, beforeStart + beforeCount), beforeStart, encoding),
    added: numbered(right(afterStart, afterStart + afterCount), afterStart, encoding),
  }));
  return { encoding, before, after, oldLines, newLines, changes };
}

function isSameBetween({ oldLines, newLines, hunks }: TextDifference, left: LineCutter, right: LineCutter): boolean {
  const end = { beforeStart: oldLines.length, beforeCount: 0, afterStart: newLines.length, afterCount: 0 };
  let [oldFrom, newFrom] = [0, 0];
  for (const { beforeStart, beforeCount, afterStart, afterCount } of [...hunks, end]) {
    if (!left(oldFrom, beforeStart).bytes.equals(right(newFrom, afterStart).bytes)) return false;
    [oldFrom, newFrom] = [beforeStart + beforeCount, afterStart + afterCount];
  }
  return true;
}

/** Gives the lines from one index up to another. Calls must go from the front of the file to its back. */
type LineCutter = (from: number, to: number) => EncodedText;

function lineCutter(file: EncodedText, lines: readonly string[], encoding: string): LineCutter {
  const cutTo = createSlicer(file, encoding);
  let [next, offset] = [0, 0];
  function cutBefore(index: number): EncodedText {
    while (next < index) offset += lines[next++]?.length ?? 0;
    return cutTo(offset);
  }
  return (from, to) => {
    cutBefore(from);
    return cutBefore(to);
  };
}

function numbered(lines: EncodedText, start: number, encoding: string): ComparedLine[] {
  return splitEncodedLines(lines, encoding).map((line, index) => ({
    text: line.text,
    raw: bytesKey(line),
    number: start + index + 1,
  }));
}

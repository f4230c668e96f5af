import type { Hunk } from "../workspace/diff/line-diff.ts";
import { isAsciiText, REPLACEMENT_CHARACTER } from "../workspace/encoding/codec.ts";
import { isUtf16 } from "../workspace/encoding/names.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { withoutLineEnd } from "../workspace/text/lines.ts";
import { diffTrees, type FileDifference, lineCounts } from "./difference.ts";

export interface ReadableDiff {
  readonly path: string;
  /** `binary` for what cannot be read as text. */
  readonly encoding: string;
  /** Whether a forge would show this difference as binary or as mojibake. */
  readonly garbled: boolean;
  readonly added: number;
  readonly removed: number;
  readonly diff: string;
}

const CONTEXT = 3;

/**
 * Makes unified diffs of the decoded text, for people to read. They cannot be applied: line ends are not shown. A moved
 * file is listed twice: the move under its old path, and its edits under the new one.
 */
export async function readableDiff(repository: Repository, from: string, to: string): Promise<ReadableDiff[]> {
  return (await diffTrees(repository, from, to)).flatMap((file) => {
    const edits = readable(file);
    if (file.movedFrom === undefined) return [edits];
    const diff = `rename from ${file.movedFrom}\nrename to ${file.path}\n`;
    return [{ ...edits, path: file.movedFrom, garbled: false, added: 0, removed: 0, diff }, edits];
  });
}

function readable(file: FileDifference): ReadableDiff {
  const { path, movedFrom = path, before, after } = file;
  const oldName = before ? `a/${movedFrom}` : "/dev/null";
  const newName = after ? `b/${path}` : "/dev/null";
  const encoding = (after ? file.newText : file.oldText)?.encoding;
  if (!encoding) {
    if (before?.blob === after?.blob)
      return { path, encoding: "binary", garbled: false, added: 0, removed: 0, diff: "" };
    const diff = `Binary files ${oldName} and ${newName} differ\n`;
    return { path, encoding: "binary", garbled: true, added: 0, removed: 0, diff };
  }
  const body = nearbyHunks(file.hunks)
    .map((hunks) => unified(hunks, file))
    .join("");
  const garbled =
    isUtf16(encoding) || (encoding === "utf-8" ? body.includes(REPLACEMENT_CHARACTER) : !isAsciiText(body));
  return { path, encoding, garbled, ...lineCounts(file.hunks), diff: `--- ${oldName}\n+++ ${newName}\n${body}` };
}

/** Groups the hunks whose contexts would touch, to be shown as one. */
function nearbyHunks(hunks: readonly Hunk[]): [Hunk, ...Hunk[]][] {
  const groups: [Hunk, ...Hunk[]][] = [];
  let lastEnd = 0;
  for (const hunk of hunks) {
    const group = groups.at(-1);
    if (group && hunk.beforeStart - lastEnd <= 2 * CONTEXT) group.push(hunk);
    else groups.push([hunk]);
    lastEnd = hunk.beforeStart + hunk.beforeCount;
  }
  return groups;
}

function unified(hunks: readonly [Hunk, ...Hunk[]], { oldLines, newLines }: FileDifference): string {
  const [first] = hunks;
  const start = Math.max(0, first.beforeStart - CONTEXT);
  let body = "";
  let next = start;
  for (const { beforeStart, beforeCount, afterStart, afterCount } of hunks) {
    body += marked(" ", oldLines.slice(next, beforeStart));
    next = beforeStart + beforeCount;
    body += marked("-", oldLines.slice(beforeStart, next));
    body += marked("+", newLines.slice(afterStart, afterStart + afterCount));
  }
  const end = Math.min(oldLines.length, next + CONTEXT);
  const { added, removed } = lineCounts(hunks);
  const oldRange = range(start, end - start);
  const newRange = range(start + first.afterStart - first.beforeStart, end - start + added - removed);
  return `@@ -${oldRange} +${newRange} @@\n${body}${marked(" ", oldLines.slice(next, end))}`;
}

function marked(mark: string, lines: readonly string[]): string {
  const ending = (line: string): string => (line.endsWith("\n") ? "\n" : "\n\\ No newline at end of file\n");
  return lines.map((line) => mark + withoutLineEnd(line) + ending(line)).join("");
}

/** Formats a range for a hunk's header. An empty one is named by the line before it. */
function range(start: number, count: number): string {
  return `${count === 0 ? start : start + 1},${count}`;
}

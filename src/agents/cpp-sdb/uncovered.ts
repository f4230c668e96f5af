import { posix } from "node:path";
import { Refusal } from "../../domain/errors.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { endOfLine, lineNumber, startOfLine } from "../../workspace/text/lines.ts";
import { dialectOf } from "./recipe/dialect.ts";
import { IDENTIFIERS, type Range, type Source, sourceOf } from "./sites/source.ts";

/** A run of code that names most of the family and not its new member. */
export interface UncoveredList {
  readonly source: Source;
  readonly line: number;
  readonly named: number;
  /** Its lines, and a few on each side. */
  readonly surroundings: Range;
}

export interface Search {
  readonly lists: readonly UncoveredList[];
  /** Source files that were left unread, for their size or number. */
  readonly skipped: number;
}

interface Run {
  readonly start: number;
  end: number;
  readonly names: Set<string>;
}

const MAX_FILES = 5000;
const MAX_BYTES = 100 * 2 ** 20;
const MAX_GAP_LINES = 15;
const LEAST_NAMED = 3;
const LINES_AROUND = 4;

/** The search starts in the files and folders that were edited, and stops at a limit. */
export async function findUncovered(
  files: Snapshot,
  paths: readonly string[],
  search: { family: readonly string[]; member: string; edited: readonly Source[] },
): Promise<Search> {
  const family = new Set(search.family);
  const least = Math.max(LEAST_NAMED, Math.floor(family.size / 2) + 1);
  const prefix = search.family.reduce(commonPrefix, search.member);
  const edited = new Map(search.edited.map((source) => [source.path, source]));
  const folders = new Set([...edited.keys()].map(posix.dirname));
  const distance = (path: string): number => Number(!edited.has(path)) + Number(!folders.has(posix.dirname(path)));
  const candidates = paths
    .filter((path) => dialectOf(path) === "c")
    .sort((one, other) => distance(one) - distance(other));

  const lists: UncoveredList[] = [];
  let budget = MAX_BYTES;
  let searched = 0;
  for (const path of candidates.slice(0, MAX_FILES)) {
    if (budget < 0) break;
    try {
      const bytes = edited.has(path) ? undefined : await files.bytes(path);
      budget -= bytes?.length ?? 0;
      const read = bytes && holds(bytes, prefix) ? await files.read(path) : undefined;
      const source = edited.get(path) ?? (read && sourceOf(path, read.text));
      if (source) lists.push(...listsIn(source, family, search.member).filter((list) => list.named >= least));
      searched++;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return { lists, skipped: candidates.length - searched };
}

function holds(bytes: Uint8Array, ascii: string): boolean {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  // Without its last zero byte, ASCII in UTF-16 is found in either byte order.
  return buffer.includes(ascii) || buffer.includes(Buffer.from(ascii, "utf16le").subarray(0, -1));
}

function listsIn(source: Source, family: ReadonlySet<string>, member: string): UncoveredList[] {
  const runs: Run[] = [];
  for (const { 0: word, index } of source.masked.matchAll(IDENTIFIERS)) {
    if (word !== member && !family.has(word)) continue;
    let run = runs.at(-1);
    if (!run || isBreak(source.masked.slice(run.end, index))) {
      run = { start: index, end: index, names: new Set() };
      runs.push(run);
    }
    run.end = index;
    run.names.add(word);
  }
  return runs
    .filter(({ names }) => names.size >= LEAST_NAMED && !names.has(member))
    .map((run) => ({
      source,
      line: lineNumber(source.text, run.start),
      named: run.names.size,
      surroundings: widened(source.text, run),
    }));
}

/** A long gap ends a list, and so does the end of a function or an initialiser. */
function isBreak(gap: string): boolean {
  return /\n\}|\};/.test(gap) || gap.split("\n", MAX_GAP_LINES + 2).length > MAX_GAP_LINES + 1;
}

function widened(text: string, range: Range): Range {
  let [start, end] = [startOfLine(text, range.start), endOfLine(text, range.end)];
  for (let step = 0; step < LINES_AROUND; step++) {
    start = startOfLine(text, Math.max(0, start - 1));
    end = endOfLine(text, end);
  }
  return { start, end };
}

function commonPrefix(one: string, other: string): string {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return one.slice(0, length);
}

import { chunkWhile } from "../base/chunks.ts";
import { mostCommon } from "../base/collections.ts";
import type { Splice } from "../domain/workspace.ts";
import { blockStart } from "./blocks.ts";
import type { Family } from "./family.ts";
import { type Entry, isMarker, type MemberList } from "./lists.ts";
import { memberKey } from "./names.ts";
import { indentationOf, isBlank, lineAt } from "./source.ts";

/** Where a new entry goes: directly after `anchor`, or before it. */
export interface Position {
  readonly anchor: Entry;
  readonly isBefore?: boolean;
  /** Set if the list is divided by first letter, and has no group for the new name. */
  readonly lacksGroup?: boolean;
}

/** The part of a sorted list that may be out of order. */
const DISORDER = 0.2;
const TAIL = 5;
const TERMINATOR = /,?[ \t]*\\?$/;

/** A sorted list stays sorted. One that has grown at its end goes on so, which keeps parallel tables in step. */
export function positionIn(list: MemberList, family: Family, name: string): Position {
  const key = memberKey(name);
  const { entries, own } = list;
  if (list.isLettered) {
    const group = entries.filter((entry) => entry.key[0] === key[0]);
    return group.length > 0
      ? sortedPosition(group, key, own)
      : { ...sortedPosition(entries, key, own), lacksGroup: true };
  }
  const members = entries.filter((entry) => entry === own || family.members.has(entry.key));
  const recent = family.witnesses.filter((witness) => list.members.has(witness.key)).slice(0, 4);
  const newest = members.findLast((entry) => recent.some((witness) => witness.key === entry.key));
  const isAtEnd = newest !== undefined && members.indexOf(newest) >= members.length - TAIL;
  const descents = members.filter((entry, index) => entry.key < (members[index - 1]?.key ?? "")).length;
  // A few names are often in order by chance, and an enum that was sorted once may only be appended to since.
  const isSorted = members.length > 3 && descents <= Math.max(0, DISORDER * (members.length - TAIL));
  const appended = members
    .slice(-TAIL)
    .filter(
      (entry) =>
        recent.some(({ key }) => key === entry.key) && members.filter((other) => other.key > entry.key).length > TAIL,
    );
  if (isSorted && appended.length < 2) return sortedPosition(members, key, own);
  // What follows the newest member at the end of a list is there to stay last.
  if (isAtEnd) return { anchor: newest.start > own.start ? newest : own };
  // A list that grows in the middle is ordered by meaning, and each part of it may be sorted.
  const part = chunkWhile(members, (before, next) => before.key <= next.key).find((run) => run.includes(own)) ?? [];
  if (newest) return part.length > TAIL ? sortedPosition(part, key, own) : { anchor: own };
  return { anchor: members.findLast((entry) => entry === own || !staysLast(list, entry)) ?? own };
}

function staysLast({ source, entries }: MemberList, entry: Entry): boolean {
  const above = source.text.slice(entries[entries.indexOf(entry) - 1]?.end ?? entry.start, entry.start);
  const remarks = above + source.text.slice(entry.start, lineAt(source, entry.line).end).replace(entry.name, "");
  return (
    isMarker(entry.name) ||
    /\b(?:(?:be|stay|remain|keep)\b.{0,20}\b(?:last|end)|add\b.{0,40}\b(?:above|before))\b/i.test(remarks)
  );
}

/** The place with the fewest entries on the wrong side, since few lists are sorted without fault. */
function sortedPosition(entries: readonly Entry[], key: string, fallback: Entry): Position {
  let best: Position = { anchor: entries[0] ?? fallback, isBefore: true };
  let [score, bestScore] = [0, 0];
  for (const entry of entries) {
    score += entry.key < key ? 1 : -1;
    if (score > bestScore) [best, bestScore] = [{ anchor: entry }, score];
  }
  return best;
}

/** The edits that put an entry in, with the separators, indentation and blank lines of its neighbours. */
export function insertEntry(list: MemberList, { anchor, isBefore }: Position, entry: string): Splice[] {
  const { source, separator, entries, own } = list;
  const insert = (at: number, text: string, end = at): Splice => ({ path: source.path, start: at, end, text });
  if (separator !== undefined)
    return [
      isBefore
        ? insert(anchor.start, entry + separator)
        : insert(anchor.end, inlineSeparator(list, anchor, entry) + entry),
    ];

  const indentOf = ({ line }: Entry): string =>
    indentationOf(source.text.slice(lineAt(source, line).start, lineAt(source, line).end));
  const [from, to] = [indentOf(own), indentOf(anchor)];
  const lines = entry
    .split("\n")
    .map((line) => (line.startsWith(from) && line !== "" ? to + line.slice(from.length) : line));
  const isSpaced = ({ end }: Entry): boolean =>
    /^(?:\r\n|\n|\r(?!\n))[ \t]*[\r\n]/.test(source.text.slice(end, end + 80));
  const gap = entries.filter(isSpaced).length > entries.length / 2 ? "\n\n" : "\n";
  const codeOf = ({ start, end }: Entry): string => source.code.slice(start, end).trimEnd();
  const terminatorOf = (each: Entry): string => TERMINATOR.exec(codeOf(each).slice(-200))?.[0] ?? "";
  const usual =
    (own === entries.at(-1) ? mostCommon(entries.slice(0, -1).map(terminatorOf)) : undefined) ?? terminatorOf(own);
  const endedWith = (terminator: string): string => {
    const text = lines.join("\n");
    return terminator === terminatorOf(own) ? text : text.replace(TERMINATOR, terminator);
  };
  if (isBefore) {
    // A comment above the first entry alone is the heading of the list.
    const top = lineAt(source, anchor.line).start;
    const isHeading =
      blockStart(source, anchor.line) < anchor.line &&
      source.code.slice(anchor.start, top).trim() === "" &&
      !isBlank(source, anchor.line - 1);
    const isDocumented =
      entries.filter((each) => each.start < lineAt(source, each.line).start).length > entries.length / 2;
    return [insert(isHeading && !isDocumented ? top : anchor.start, endedWith(usual) + gap)];
  }
  const found = terminatorOf(anchor);
  if (found.replace(/\s/g, "") === usual.replace(/\s/g, "") || usual === "")
    return [insert(anchor.end, gap + endedWith(usual))];
  // The last entry has no comma or backslash, and the new one takes over that role.
  const end = anchor.start + codeOf(anchor).length;
  return [insert(end - found.length, usual, end), insert(anchor.end, gap + endedWith(found))];
}

/** Starts a new line where the anchor ends one that would become the list's longest. */
function inlineSeparator({ source, entries, separator = "" }: MemberList, anchor: Entry, entry: string): string {
  const widthOf = ({ line }: Entry): number => lineAt(source, line).end - lineAt(source, line).start;
  const gaps = entries
    .slice(1)
    .map(({ start }, index) => source.code.slice(entries[index]?.end, start).replace(/\r\n?/g, "\n"));
  const wrap = gaps.findLast((gap) => /^[^\n]{0,8}\n[ \t]*$/.test(gap));
  const widest = entries.reduce((width, each) => Math.max(width, widthOf(each)), 80);
  return wrap && widthOf(anchor) + separator.length + entry.length > widest ? wrap : separator;
}

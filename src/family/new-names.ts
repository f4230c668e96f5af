import type { TextDifference } from "../workspace/diff/file-comparison.ts";

/** A name that a change adds among others of its kind, as `TOML` in `case L_TOML:` below `case L_YAML:`. */
export interface NewName {
  readonly name: string;
  /** In the changed file, counted from 0. */
  readonly line: number;
}

/** How many lines above and below a hunk are searched for words like its own. */
const REACH = 40;
const FEWEST_PEERS = 3;
const LONGEST_LINE = 1000;
const WORD = /[A-Za-z_]\w*(?:-\w+)*/g;
const PART = /[A-Z]+(?![a-z])\d*[_-]*|[A-Z]?[a-z]+\d*[_-]*|\d+[_-]*|_+/g;
/** What leads up to a word: a keyword, a bracket or a quote. A comma is left out, since a wrapped list breaks at one. */
const LEAD = /(?:\w+ +)?[^\w\s,]{0,3}$/;

/**
 * Finds the names that a file gains, from its diff alone: each word that is new to the file and stands where several
 * words nearby stand, less the prefix and the suffix that those share.
 */
export function findNewNames({ oldLines, newLines, hunks }: TextDifference): NewName[] {
  const found = new Map<string, NewName>();
  let oldWords: ReadonlySet<string> | undefined;
  for (const { beforeStart, beforeCount, afterStart, afterCount } of hunks.filter((hunk) => hunk.afterCount > 0)) {
    const peers = wordsByPosition(oldLines.slice(Math.max(0, beforeStart - REACH), beforeStart + beforeCount + REACH));
    const removed = wordsByPosition(oldLines.slice(beforeStart, beforeStart + beforeCount));
    const added = wordsByPosition(newLines.slice(afterStart, afterStart + afterCount));
    for (let line = afterStart; line < afterStart + afterCount; line++) {
      for (const [position, words] of wordsByPosition([newLines[line] ?? ""])) {
        const others = peers.get(position);
        if (!others || others.size < FEWEST_PEERS) continue;
        // A word that takes another's place is a new name for an old member.
        if ((added.get(position)?.size ?? 0) <= (removed.get(position)?.size ?? 0)) continue;
        for (const word of words) {
          oldWords ??= new Set(oldLines.join("\n").match(WORD));
          const name = oldWords.has(word) ? "" : withoutSharedAffixes(word, [...others]);
          if (/[A-Za-z]/.test(name)) found.set(`${line} ${name}`, { name, line });
        }
      }
    }
  }
  return [...found.values()];
}

/** Groups the words of these lines by what leads up to them. */
function wordsByPosition(lines: readonly string[]): Map<string, Set<string>> {
  const groups = new Map<string, Set<string>>();
  for (const line of lines.filter(({ length }) => length <= LONGEST_LINE)) {
    for (const { 0: word, index } of line.matchAll(WORD)) {
      const position = LEAD.exec(line.slice(Math.max(0, index - 40), index))?.[0] ?? "";
      groups.set(position, (groups.get(position) ?? new Set()).add(word));
    }
  }
  return groups;
}

function withoutSharedAffixes(word: string, peers: readonly string[]): string {
  const parts = word.match(PART) ?? [];
  const isShared = (has: (peer: string) => boolean): boolean => 2 * peers.filter(has).length > peers.length;
  let [from, to] = [0, parts.length];
  while (from + 1 < to && isShared((peer) => peer.startsWith(parts.slice(0, from + 1).join("")))) from++;
  while (from + 1 < to && isShared((peer) => peer.endsWith(parts.slice(to - 1).join("")))) to--;
  return parts
    .slice(from, to)
    .join("")
    .replace(/^_+|[_-]+$/g, "");
}

import { countOccurrences, groupBy } from "../../base/collections.ts";
import { diffLines, type Hunk, lineOrigins } from "../diff/line-diff.ts";
import { findWords, type GarbledLine, isLossy, lineKey, type OriginalWord, type Word, wordKeys } from "./garbling.ts";

/** The original of a garbled word: `undefined` if it has none, and `ambiguous` if it could be one of several. */
export type Origin = OriginalWord | "ambiguous" | undefined;

interface Candidate {
  readonly word: OriginalWord;
  /** The index of its line in the original file. */
  readonly line: number;
  readonly hunk: Hunk;
}

/** With more lines than this to choose from, none is chosen. That keeps the cost linear. */
const MAX_CANDIDATES = 500;

/**
 * Traces each word of each line that a tool left to the word of the original file that it was. Many words garble
 * alike, so a word is known by its line: one that stayed, one that moved, or the one that it was edited from.
 */
export function traceWords(original: readonly GarbledLine[], left: readonly string[]): Origin[][] {
  const [oldKeys, newKeys] = [original.map(({ text }) => lineKey(text)), left.map(lineKey)];
  const hunks = diffLines(oldKeys, newKeys);
  const kept = lineOrigins(oldKeys, newKeys);
  const mistakable = mistakableLines(original, oldKeys, newKeys, kept);
  const origins = kept.map((line): Origin[] =>
    (original[line ?? -1]?.words ?? []).map((word) => (mistakable.has(line ?? -1) ? "ambiguous" : word)),
  );

  const byKey = groupBy(original, ({ text }) => lineKey(text));
  const copied = new Map([...byKey].map(([key, lines]) => [key, haveSameWords(lines) ? lines[0]?.words : undefined]));
  const exact = groupBy(
    original.flatMap(({ words }) => words),
    ({ text }) => text,
  );
  const missing = byWordKey(hunks.flatMap((hunk) => missingWords(original, left, hunk)));

  for (const hunk of hunks) {
    const candidates = wordsIn(original, hunk);
    const own = byWordKey(candidates);
    const reflowed = isReflowed(oldKeys, newKeys, hunk) ? candidates.map(({ word }) => word).reverse() : undefined;
    for (let line = hunk.afterStart; line < hunk.afterStart + hunk.afterCount; line++) {
      const text = left[line] ?? "";
      const words = findWords(text);
      origins[line] = words.map((word, index) => {
        const known = reflowed?.pop() ?? copied.get(newKeys[line] ?? "")?.[index];
        if (known || !isLossy(word)) return known ?? closestTo(word, exact.get(word.text) ?? []);
        const rivals = wordKeys(word).flatMap((key) => [own, missing].map((words) => words.get(key) ?? []));
        if (rivals.some(({ length }) => length > MAX_CANDIDATES)) return "ambiguous";
        return editedFrom(original, { hunk, line, text, words }, word, rivals.flat());
      });
    }
  }
  return origins;
}

/**
 * Finds the lines that the diff kept, but that could as well be a look-alike which it removed: one that garbles the
 * same, with no unique line between the two.
 */
function mistakableLines(
  original: readonly GarbledLine[],
  oldKeys: readonly string[],
  newKeys: readonly string[],
  origins: readonly (number | undefined)[],
): Set<number> {
  const [oldCounts, newCounts, kept] = [countOccurrences(oldKeys), countOccurrences(newKeys), new Set(origins)];
  let anchors = 0;
  const lines = original.flatMap((line, index) => {
    const key = oldKeys[index] ?? "";
    if (kept.has(index) && oldCounts.get(key) === 1 && newCounts.get(key) === 1) anchors++;
    return line.words.length > 0 ? [{ ...line, index, place: `${anchors} ${key}` }] : [];
  });
  const groups = [...groupBy(lines, ({ place }) => place).values()];
  const unclear = groups.filter((group) => group.some(({ index }) => !kept.has(index)) && !haveSameWords(group));
  // A line may also have come with its neighbour, which stood beside a look-alike.
  const indexes = new Map(oldKeys.map((key, index) => [key, index]));
  const carried = origins.filter((origin, at) =>
    [-1, 1].some((step) => {
      const neighbour = newKeys[at + step] ?? "";
      const other = oldCounts.get(neighbour) === 1 ? (indexes.get(neighbour) ?? 0) - step : -1;
      const pair = [original[origin ?? -1] ?? [], original[other] ?? []].flat();
      return pair.length === 2 && oldKeys[other] === newKeys[at] && !haveSameWords(pair);
    }),
  );
  return new Set([...unclear.flat().map(({ index }) => index), ...carried.filter((index) => index !== undefined)]);
}

/** Gives the numbers of the two closest lines that differ but garble alike. A swap of them leaves no trace. */
export function findLookAlikes(original: readonly GarbledLine[]): [number, number] | undefined {
  const lastSeen = new Map<string, number>();
  let closest: [number, number] | undefined;
  for (const [index, { text, raw, words }] of original.entries()) {
    if (words.length === 0) continue;
    const last = lastSeen.get(text) ?? index;
    if (original[last]?.raw !== raw && (!closest || index - last < closest[1] - closest[0]))
      closest = [last + 1, index + 1];
    lastSeen.set(text, index);
  }
  return closest;
}

function haveSameWords(lines: readonly GarbledLine[]): boolean {
  return new Set(lines.map(({ words }) => words.map(({ raw }) => raw).join(" "))).size === 1;
}

function wordsIn(original: readonly GarbledLine[], hunk: Hunk): Candidate[] {
  return original
    .slice(hunk.beforeStart, hunk.beforeStart + hunk.beforeCount)
    .flatMap(({ words }, index) => words.map((word) => ({ word, hunk, line: hunk.beforeStart + index })));
}

/** Gives the words of which a hunk has fewer than before. They may have moved to another. */
function missingWords(original: readonly GarbledLine[], left: readonly string[], hunk: Hunk): Candidate[] {
  const old = wordsIn(original, hunk);
  const now = left.slice(hunk.afterStart, hunk.afterStart + hunk.afterCount).flatMap(findWords);
  const had = countOccurrences(old.map(({ word }) => word.text));
  const has = countOccurrences(now.map(({ text }) => text));
  return old.filter(({ word }) => (has.get(word.text) ?? 0) < (had.get(word.text) ?? 0));
}

function byWordKey(candidates: readonly Candidate[]): Map<string, Candidate[]> {
  const keyed = candidates.flatMap((candidate) => wordKeys(candidate.word).map((key) => ({ ...candidate, key })));
  return groupBy(keyed, ({ key }) => key);
}

/** Whether a hunk only breaks its lines elsewhere, which may take more or fewer comment marks. */
function isReflowed(oldKeys: readonly string[], newKeys: readonly string[], hunk: Hunk): boolean {
  const joined = (keys: readonly string[], start: number, count: number): string =>
    keys
      .slice(start, start + count)
      .join("")
      .replace(/[/*#]/g, "");
  return joined(oldKeys, hunk.beforeStart, hunk.beforeCount) === joined(newKeys, hunk.afterStart, hunk.afterCount);
}

interface EditedLine {
  readonly hunk: Hunk;
  readonly line: number;
  readonly text: string;
  readonly words: readonly Word[];
}

/** Finds a word's original on the removed line that is most like its own. That line must be in the same hunk. */
function editedFrom(
  original: readonly GarbledLine[],
  edited: EditedLine,
  word: Word,
  candidates: readonly Candidate[],
): Origin {
  const { hunk } = edited;
  const [first] = candidates;
  if (!first || !candidates.some((candidate) => candidate.hunk === hunk)) return undefined;
  if (candidates.every((candidate) => candidate.word.raw === first.word.raw))
    return closestTo(
      word,
      candidates.map((candidate) => candidate.word),
    );

  const tokens = tokensOf(edited.text);
  const likeness = candidates.map(({ line }) => similarity(tokens, tokensOf(original[line]?.text ?? "")));
  const most = Math.max(...likeness);
  const best = candidates.filter((_, index) => likeness[index] === most);
  // Where no line came or went, the line in the same place must be among the most alike.
  const inPlace = hunk.beforeCount === hunk.afterCount ? hunk.beforeStart + edited.line - hunk.afterStart : undefined;
  const lines = new Set(best.map(({ line }) => line).filter((line) => line === (inPlace ?? line)));
  const source = lines.size === 1 ? best.find(({ line }) => lines.has(line)) : undefined;
  const from = source?.hunk === hunk ? original[source.line] : undefined;
  return from ? sameWordIn(from, edited, word) : "ambiguous";
}

/** Tells apart the words of one line that garble alike by their order, unless the edit reordered the line. */
function sameWordIn(from: GarbledLine, edited: EditedLine, word: Word): Origin {
  const old = from.words.filter(({ text }) => text === word.text);
  const now = edited.words.filter(({ text }) => text === word.text);
  if (new Set(old.map(({ raw }) => raw)).size === 1) return closestTo(word, old);
  const [was, is] = [tokensOf(from.text), tokensOf(edited.text)];
  const shared = (one: Set<string>, other: Set<string>): string => [...one].filter((token) => other.has(token)).join();
  return old.length === now.length && shared(was, is) === shared(is, was) ? old[now.indexOf(word)] : "ambiguous";
}

/** Of originals with the same bytes, picks one with the same next byte, which may be half of its last character. */
function closestTo({ after }: Word, alike: readonly OriginalWord[]): OriginalWord | undefined {
  return alike.find((word) => word.after[0] === after[0]) ?? alike[0];
}

function tokensOf(line: string): Set<string> {
  return new Set(line.match(/\w+|[?\u0080-\uffff]+/g));
}

function similarity(one: ReadonlySet<string>, other: ReadonlySet<string>): number {
  return [...one].filter((token) => other.has(token)).length / (one.size + other.size);
}

import { groupBy, multisetDifference } from "../../base/collections.ts";
import { memoize } from "../../base/memoize.ts";
import type { ComparedLine, FileComparison, HarmFinding } from "../diff/file-comparison.ts";
import { decode } from "../encoding/codec.ts";

/** Whether a change replaced one piece of ASCII by another in the code of any of its files. */
export type ReplacementTest = (old: string, now: string) => boolean;

export interface SecondByteHarm extends HarmFinding {
  /** The bytes that belong from `start` to `end` of the line, if they are certain. */
  readonly original?: { readonly start: number; readonly end: number; readonly raw: string } | undefined;
}

/** A line or a word, from its first byte beyond ASCII. */
interface Passage {
  readonly line: number;
  readonly isLine: boolean;
  /** Each byte beyond ASCII, with the ASCII after it. */
  readonly pieces: readonly { readonly raw: string; readonly start: number }[];
  /** The bytes beyond ASCII alone. A replacement of ASCII leaves them as they were, so they identify the passage. */
  readonly key: string;
}

/** A character whose second byte is ASCII, and was changed or got more ASCII after it. */
interface Difference {
  readonly old: string;
  readonly now: Passage["pieces"][number];
  /** What may have been replaced by what, from the second byte on. */
  readonly replacements: readonly (readonly [string, string])[];
}

/** The pairs of bytes in each encoding in which a character's second byte can be taken for the start of one. */
const BYTE_PAIRS: Readonly<Record<string, RegExp>> = {
  cp932: /[\x81-\x9f\xe0-\xfc][@-\xfc]/g,
  cp949: /[\x81-\xfe][A-Za-z\x81-\xfe]/g,
  cp950: /[\x81-\xfe][@-\xfe]/g,
  "euc-jp": /[\x8e\xa1-\xfe][\xa1-\xfe]/g,
  gbk: /[\x81-\xfe][@-\xfe]/g,
  gb18030: /[\x81-\xfe][\d@-\xfe]/g,
};
const REPLACED = "has a character whose second byte was replaced, as by a tool that works on bytes";
const MAX_LOOK_ALIKES = 10;

/**
 * Finds characters of which a tool that works on bytes took the second for ASCII, as `sed s/A/B/` turns ア into ィ. A
 * person may make the same change, so it is harm only if the replacement shows elsewhere too: in the code, or in a
 * character with another first byte. One that stands alone may be meant.
 */
export function findSecondByteHarm(
  { encoding, before, after, changes }: FileComparison,
  isReplaced: ReplacementTest = createReplacementTest(() => [[before.text, after.text]]),
): SecondByteHarm[] {
  const pairs = BYTE_PAIRS[encoding];
  if (!pairs) return [];
  const [removed, added] = [changes.flatMap((change) => change.removed), changes.flatMap((change) => change.added)];
  const originals = groupBy(passagesOf(removed, added), ({ key }) => key);
  const edits = [...groupBy(passagesOf(added, removed), ({ key }) => key)].flatMap(([key, passages]) => {
    const alike = originals.get(key) ?? [];
    return passages.flatMap((passage, index) => {
      const inOrder = alike.length === passages.length ? alike[index] : undefined;
      const own = inOrder && differencesOf(inOrder, passage, pairs);
      if (own?.length === 0) return [];
      const near = alike.slice(Math.max(0, index - MAX_LOOK_ALIKES), index + MAX_LOOK_ALIKES);
      return [{ passage, own: own ?? [], all: near.map((old) => differencesOf(old, passage, pairs)) }];
    });
  });

  const isNew = ({ all }: (typeof edits)[number]): boolean => all.every(({ length }) => length > 0);
  const changeOf = ({ replacements }: Difference): string => String(replacements[0]);
  const changed = edits.filter(isNew).flatMap(({ own }) => own.filter(({ old, now }) => old[1] !== now.raw[1]));
  const byChange = groupBy(changed, changeOf);
  const isRepeated = memoize((change: string) => new Set(byChange.get(change)?.map(({ old }) => old[0])).size > 1);
  const causeOf = (difference: Difference): readonly [string, string] | undefined =>
    difference.replacements
      .toSorted(([one], [other]) => one.length - other.length)
      .find(([old, now]) => isReplaced(old, now)) ??
    (isRepeated(changeOf(difference)) ? difference.replacements[0] : undefined);

  const character = (raw: string): string => [...decode(Buffer.from(raw, "latin1"), encoding)][0] ?? "";
  return edits.flatMap((edit): SecondByteHarm[] => {
    const { passage, own, all } = edit;
    const { line } = passage;
    // A single character on a rewritten line may have no more to do with the old one than its first byte.
    const harm = { line, complaint: REPLACED, mayBeMeant: !passage.isLine && passage.key.length <= 2 };
    if (own.length > 0 && own.every(causeOf) && !harm.mayBeMeant)
      return own.map((difference) => ({ ...harm, original: originalOf(difference, causeOf(difference)) }));
    if (!isNew(edit)) return [];
    if (own.some(causeOf) || all.some((differences) => differences.every(causeOf))) return [harm];
    const [first] = own;
    if (!first || !passage.isLine || first.old[1] === first.now.raw[1]) return [];
    const [was, is] = [character(first.old), character(first.now.raw)];
    const doubt = `has "${is}" for "${was}", which differ in one byte, as after a tool that works on bytes`;
    return own.every((other) => changeOf(other) === changeOf(first))
      ? [{ line, complaint: doubt, mayBeMeant: true }]
      : [];
  });
}

/** Finds a replacement of one character that also hit the same two bytes where they lay across two characters. */
export function findStraddlingHarm({ encoding, changes }: FileComparison): HarmFinding[] {
  const pairs = BYTE_PAIRS[encoding];
  if (!pairs) return [];
  const wordsOf = (lines: readonly ComparedLine[]): { word: string; line: number }[] =>
    lines.flatMap(({ raw, number: line }) =>
      (raw.match(/[\x80-\xff][@-\xff]*/g) ?? []).map((word) => ({ word, line })),
    );
  const edits = changes.flatMap(({ removed, added }) => {
    const [old, now] = [wordsOf(removed), wordsOf(added)];
    return (old.length === now.length ? now : []).flatMap(({ word, line }, index) => {
      const was = old[index]?.word ?? "";
      const differsAt = [...was].findIndex((byte, at) => byte !== word[at]);
      const starts = new Set([...was.matchAll(pairs)].map((pair) => pair.index));
      return [differsAt - 1, differsAt]
        .filter((at) => at >= 0 && /^[\x80-\xff]./.test(was.slice(at)))
        .map((at) => ({ line, isWhole: starts.has(at), key: `${was.slice(at, at + 2)} ${word.slice(at, at + 2)}` }));
    });
  });
  const whole = new Set(edits.filter(({ isWhole }) => isWhole).map(({ key }) => key));
  return edits
    .filter(({ isWhole, key }) => !isWhole && whole.has(key))
    .map(({ line }) => ({ line, complaint: REPLACED }));
}

/** Gives each line whole if one of `others` has the same bytes beyond ASCII, and otherwise word by word. */
function passagesOf(lines: readonly ComparedLine[], others: readonly ComparedLine[]): Passage[] {
  const keyOf = (raw: string): string => raw.replace(/[\0-\x7f]+/g, "");
  const keys = new Set(others.map(({ raw }) => keyOf(raw)));
  return lines.flatMap(({ raw, number: line }) => {
    const isLine = keys.has(keyOf(raw));
    return [...raw.matchAll(isLine ? /[\x80-\xff].*/g : /[\x80-\xff][^ \t\r\n"']*/g)].map(({ 0: text, index }) => {
      const pieces = [...text.matchAll(/[\x80-\xff][\0-\x7f]*/g)].map((one) => ({
        raw: one[0],
        start: index + one.index,
      }));
      return { line, isLine, pieces, key: keyOf(text) };
    });
  });
}

function differencesOf(old: Passage, now: Passage, pairs: RegExp): Difference[] {
  const offset = old.pieces[0]?.start ?? 0;
  const bytes = old.pieces.map(({ raw }) => raw).join("");
  const firstBytes = new Set([...bytes.matchAll(pairs)].map(({ index }) => offset + index));
  return old.pieces.flatMap(({ raw, start }, index) => {
    const piece = now.pieces[index];
    if (!piece || raw === piece.raw || raw.length === 1 || !firstBytes.has(start)) return [];
    const replacements = [/^(?:\w+|\S?)/, /^\S*/, /^\S?/]
      .map((token) => withoutCommonEnd(token.exec(raw.slice(1))?.[0] ?? "", token.exec(piece.raw.slice(1))?.[0] ?? ""))
      .filter(([was, is]) => was[0] !== is[0] || (was.length === 1 && is.length > 1));
    return replacements.length > 0 ? [{ old: raw, now: piece, replacements }] : [];
  });
}

function withoutCommonEnd(old: string, now: string): [string, string] {
  let same = 0;
  while (same < old.length - 1 && old.at(-1 - same) === now.at(-1 - same)) same++;
  return [old.slice(0, old.length - same), now.slice(0, now.length - same)];
}

/** Undoes a replacement, unless more than names would still differ: then it is not known where the replacement ends. */
function originalOf(
  { old, now }: Difference,
  [was, is]: readonly [string, string] = ["", ""],
): SecondByteHarm["original"] {
  const outline = (text: string): string => text.replace(/\w+/g, "a").replace(/[ \t]/g, "");
  const isWhole = outline(was + now.raw.slice(1 + is.length)) === outline(old.slice(1));
  return isWhole ? { start: now.start + 1, end: now.start + 1 + is.length, raw: was } : undefined;
}

/**
 * Returns a test of what a change replaced. Each file is its text or bytes before and after, and is looked at only when
 * the test is first used.
 */
export function createReplacementTest(files: () => readonly (readonly [string, string])[]): ReplacementTest {
  // What is joined to text beyond ASCII is left out, or a harmed character would be its own witness.
  const wordsOf = (text: string): string[] => text.replace(/[^\0-\x7f]+[@-~]?\w*/g, " ").match(/\S{1,200}/g) ?? [];
  let words: { lost: string[]; gained: Set<string> }[] | undefined;
  const test = memoize((key: string) => {
    const [was = "", is = ""] = key.split(" ");
    words ??= files()
      .map((versions) => versions.map(wordsOf))
      .map(([old = [], now = []]) => ({
        lost: [...new Set(multisetDifference(old, now, String))],
        gained: new Set(multisetDifference(now, old, String)),
      }));
    return words.some(({ lost, gained }) =>
      lost.some((word) => word.includes(was) && resultsOf(word, was, is).some((result) => gained.has(result))),
    );
  });
  return (old, now) => test(`${old} ${now}`);
}

/** What a word becomes if `was` is replaced as a whole name, everywhere, once, or by changing the case. */
function resultsOf(word: string, was: string, is: string): string[] {
  const asName = word.replace(/\w+|\W/g, (token) => (token === was ? is : token));
  if (is.startsWith(was)) return [asName];
  const cased = [word.toUpperCase(), word.toLowerCase()].filter(() => was.toLowerCase() === is.toLowerCase());
  return [asName, word.replaceAll(was, () => is), word.replace(was, () => is), ...cased];
}

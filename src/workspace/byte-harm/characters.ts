import { isUtf8 } from "node:buffer";
import { countOccurrences, multisetDifference } from "../../base/collections.ts";
import type { ChangedLines, ComparedLine, FileComparison, HarmFinding } from "../diff/file-comparison.ts";
import {
  countNonAscii,
  decode,
  type EncodedText,
  encode,
  isAsciiText,
  REPLACEMENT_CHARACTER,
  roundTrips,
} from "../encoding/codec.ts";
import { isDoubleByte, isUnicode } from "../encoding/names.ts";
import { bytesKey, splitEncodedCharacters, splitEncodedLines } from "../encoding/slices.ts";
import { withoutLineEnd } from "../text/lines.ts";
import { otherLegacyText } from "./other-encoding.ts";
import { findSecondByteHarm, findStraddlingHarm, type ReplacementTest } from "./second-bytes.ts";

const HIGH_BYTES = /[\x80-\xff]+/g;
const UTF8_SEQUENCE = /[\xc2-\xf4][\x80-\xbf]+/g;
/** The start of a line that ends inside a string or a comment. */
const IN_PROSE = /^(?:[^"']|"[^"]*"|'[^']*')*(?:"[^"]*$|'[^']*$|\/\/|\/\*|#\s|--\s)|^\s*[*;]/;
const BECAME_QUESTION_MARK = 'has "?" where it had other characters';
const BECAME_UNREADABLE = "has U+FFFD, the mark of text that was read in the wrong encoding";

/** Finds damage to characters beyond ASCII, such as mojibake. A line is reported for the first kind that it shows. */
export function findCharacterHarm(revision: FileComparison, isReplaced?: ReplacementTest): HarmFinding[] {
  const { encoding } = revision;
  const changes = revision.changes.map(withoutPlainLines);
  const removed = new Set(changes.flatMap((change) => change.removed.map(rawOf)));
  const unmoved = changes.map((change) => ({ ...change, added: change.added.filter(({ raw }) => !removed.has(raw)) }));
  const findings = [
    ...foreignText({ ...revision, changes }),
    ...changes.flatMap(encodedTwice),
    ...newInvalidBytes({ ...revision, changes }),
    ...changes.flatMap((change) => reencodedCharacters(change, encoding)),
    ...unmoved.flatMap(questionMarks),
    ...unmoved.flatMap(loneQuestionMarks),
    ...droppedBytes(changes),
    ...findSecondByteHarm(revision, isReplaced),
    ...findStraddlingHarm(revision),
    ...otherLegacyText(revision),
  ].sort((one, other) => Number(one.mayBeMeant ?? false) - Number(other.mayBeMeant ?? false));
  const byLine = new Map(findings.toReversed().map((finding) => [finding.line, finding]));
  return [...byLine.values()];
}

/**
 * Drops the ASCII lines that cannot show damage. With no removed line beyond ASCII nothing was lost, and only added
 * lines beyond ASCII can do harm.
 */
function withoutPlainLines(change: ChangedLines): ChangedLines {
  const isPlain = ({ text }: ComparedLine): boolean => isAsciiText(text);
  const added = change.removed.every(isPlain) ? change.added.filter((line) => !isPlain(line)) : change.added;
  return { ...change, added, removed: change.removed.filter((line) => !isPlain(line) || line.text.includes("?")) };
}

function passageOfLine({ text, raw }: ComparedLine): EncodedText {
  return { text, bytes: Buffer.from(raw, "latin1") };
}

/** Finds new UTF-8 text in a file that has a legacy encoding. */
function foreignText({ encoding, before, changes }: FileComparison): HarmFinding[] {
  const added = changes.flatMap((change) => change.added).filter(({ text }) => !isAsciiText(text));
  if (isUnicode(encoding) || added.length === 0) return [];
  const oldRuns = new Set(bytesKey(before).match(HIGH_BYTES));
  const removed = changes.flatMap((change) => change.removed);
  const oldSequences = new Set(removed.flatMap((line) => line.raw.match(UTF8_SEQUENCE) ?? []));

  return added.flatMap((line): HarmFinding[] => {
    const runs = (line.raw.match(HIGH_BYTES) ?? []).filter((run) => !oldRuns.has(run)).join(" ");
    const isNew = runs.match(UTF8_SEQUENCE)?.some((sequence) => !oldSequences.has(sequence));
    if (!isNew || !isUtf8(Buffer.from(runs, "latin1"))) return [];
    if (runs.includes("\xef\xbf\xbd")) return [{ line: line.number, complaint: BECAME_UNREADABLE }];
    const complaint = `has new text in UTF-8, but the file is ${encoding}`;
    return looksLikeUtf8(runs, line.raw, encoding) ? [{ line: line.number, complaint }] : [];
  });
}

/**
 * Whether `runs`, which are new on `line` and valid UTF-8, cannot well be text in a legacy encoding. Two such bytes are
 * just as often one syllable, unless they read as in 20°C or mm².
 */
export function looksLikeUtf8(runs: string, line: string, encoding: string): boolean {
  if (!isDoubleByte(encoding)) return /[\xc2-\xc5\xce-\xd1\xe0-\xf4]/.test(runs);
  return /[\xe0-\xf4]/.test(runs) || (/\w\xc2[\xb0-\xb3\xb5]|\xc2[\xb1\xb5]\w/.test(line) && runs.includes("\xc2"));
}

function newInvalidBytes({ encoding, before, changes }: FileComparison): HarmFinding[] {
  const invalidIn = (line: EncodedText): EncodedText[] =>
    line.text.includes(REPLACEMENT_CHARACTER)
      ? splitEncodedCharacters(line, encoding).filter(({ text }) => text === REPLACEMENT_CHARACTER)
      : [];
  const suspects = changes.flatMap((change) => change.added).filter(({ text }) => text.includes(REPLACEMENT_CHARACTER));
  if (suspects.length === 0) return [];
  const known = new Set(splitEncodedLines(before, encoding).flatMap(invalidIn).map(bytesKey));
  return suspects.flatMap((line): HarmFinding[] => {
    const invalid = invalidIn(passageOfLine(line)).find((character) => !known.has(bytesKey(character)));
    if (!invalid) return [];
    const isWrittenOut = isUnicode(encoding) && invalid.bytes.equals(encode(REPLACEMENT_CHARACTER, encoding));
    const complaint = isWrittenOut ? BECAME_UNREADABLE : `has new bytes that are not ${encoding}, the file's encoding`;
    return [{ line: line.number, complaint }];
  });
}

/**
 * Finds characters that read the same but have other bytes. Some have two codes, and decoding and encoding again swaps
 * one for the other.
 */
function reencodedCharacters({ removed, added }: ChangedLines, encoding: string): HarmFinding[] {
  const charactersIn = (lines: readonly ComparedLine[]): (EncodedText & { number: number })[] =>
    lines
      .filter(({ text }) => !isAsciiText(text))
      .flatMap((line) =>
        splitEncodedCharacters(passageOfLine(line), encoding).map((character) => ({
          ...character,
          number: line.number,
        })),
      )
      .filter(({ text }) => !isAsciiText(text));
  if (removed.length === 0 || [...removed, ...added].every((line) => roundTrips(passageOfLine(line), encoding)))
    return [];
  const [old, now] = [charactersIn(removed), charactersIn(added)];
  const lost = new Set(multisetDifference(old, now, bytesKey).map(({ text }) => text));
  return multisetDifference(now, old, bytesKey)
    .filter(({ text }) => lost.has(text))
    .map(({ number }) => ({ line: number, complaint: "has a character that reads the same but is now other bytes" }));
}

interface Run {
  readonly text: string;
  readonly line: number;
  /** The text on either side, near and far, by which the run is known again after an edit of its line. */
  readonly places: readonly string[];
}

/** Finds text that was read as Western, whatever it was, and saved as UTF-8. */
function encodedTwice({ removed, added }: ChangedLines): HarmFinding[] {
  const runsOf = ({ raw }: ComparedLine): string[] => raw.match(HIGH_BYTES) ?? [];
  const old = new Set(removed.flatMap(runsOf));
  const garbled = new Set(
    [...old].flatMap((run) =>
      [run, decode(Buffer.from(run, "latin1"), "windows-1252")].map((text) => Buffer.from(text).toString("latin1")),
    ),
  );
  return added
    .filter((line) => runsOf(line).some((run) => garbled.has(run) && !old.has(run)))
    .map(({ number }) => ({ line: number, complaint: "has text that was read as Western and saved as UTF-8" }));
}

/** Finds text that became question marks. */
function questionMarks({ removed, added }: ChangedLines): HarmFinding[] {
  const [old, now] = [removed.flatMap(runsIn), added.flatMap(runsIn)];
  const lost = multisetDifference(old, now, ({ text }) => text).filter(({ text }) => !isAsciiText(text));
  const byPlace = new Map(lost.flatMap((run) => run.places.map((place) => [place, run.text])));
  const marks = (text: string): number => text.split("?").length;
  const gainedMarks = marks(now.map(({ text }) => text).join("")) > marks(old.map(({ text }) => text).join(""));
  const beyondAscii = (text: string): number => countNonAscii(text).read + countNonAscii(text).unread;

  return multisetDifference(now, old, ({ text }) => text).flatMap(({ text, line, places }): HarmFinding[] => {
    const was = places.map((place) => byPlace.get(place)).find(Boolean);
    const isLost = gainedMarks && was && marks(text) > marks(was) && beyondAscii(text) < beyondAscii(was);
    return isLost ? [{ line, complaint: BECAME_QUESTION_MARK }] : [];
  });
}

/**
 * Finds a new `?` on a rewritten line where a character that stood alone is gone. It is code only if that character was
 * in a string or a comment, and the `?` is not.
 */
function loneQuestionMarks({ removed, added }: ChangedLines): HarmFinding[] {
  const loneIn = ({ text, number }: ComparedLine): { character: string; line: number; before: string }[] =>
    [...text.matchAll(/[?\u0080-\u{10ffff}]+/gu)]
      .filter(([run]) => [...run].length === 1)
      .map(({ 0: character, index }) => ({
        character,
        line: number,
        before: text.slice(Math.max(0, index - 200), index),
      }));
  const [old, now] = [removed.flatMap(loneIn), added.flatMap(loneIn)];
  const kept = new Set(added.flatMap(({ text }) => text.match(/[^\0-\x7f]/gu) ?? []));
  const lost = old.filter(({ character }) => character !== "?" && !kept.has(character));
  const marksIn = (lines: readonly ComparedLine[]): number =>
    lines.flatMap(({ text }) => text.match(/[?？¿]/g) ?? []).length;
  if (marksIn(added) <= marksIn(removed)) return [];
  const placeOf = (before: string): string => `${/[a-z]$/i.test(before)} ${IN_PROSE.test(before)}`;
  const places = new Set(lost.map(({ before }) => placeOf(before)));
  return now
    .filter(({ character, before }) => character === "?" && places.has(placeOf(before)))
    .map(({ line }) => ({ line, complaint: BECAME_QUESTION_MARK }));
}

function runsIn({ text, number }: ComparedLine): Run[] {
  const body = withoutLineEnd(text);
  const outline = (from: number, to: number): string =>
    body.slice(Math.max(0, from), to).replace(/[?\u0080-\uffff]/g, "?");
  return [...body.matchAll(/[?\u0080-\uffff]+/g)].map(({ 0: run, index }) => {
    const around = (left: number, right: number): string =>
      `${outline(index - left, index)}\n${outline(index + run.length, index + run.length + right)}`;
    // A lone "?" between spaces is an operator, so it takes more to tie it to lost text.
    const places = run.length > 1 ? [around(4, 1), around(1, 4), around(1, 1)] : [around(4, 1), around(1, 4)];
    return { text: run, line: number, places };
  });
}

/**
 * Finds lines that are the same but for their bytes beyond ASCII, as a tool leaves them that skips what it cannot read.
 */
function droppedBytes(changes: readonly ChangedLines[]): HarmFinding[] {
  const leftWithout = (characters: RegExp): ComparedLine[] =>
    changes.flatMap(({ removed, added }) => {
      const bodies = multisetDifference(removed, added, rawOf).map(({ text }) => withoutLineEnd(text));
      const remains = bodies.filter((body) => body.match(characters)).map((body) => body.replace(characters, ""));
      const unclaimed = countOccurrences(remains);
      return multisetDifference(added, removed, rawOf).filter(({ text }) => {
        const count = unclaimed.get(withoutLineEnd(text)) ?? 0;
        unclaimed.set(withoutLineEnd(text), count - 1);
        return count > 0 && text.trim() !== "";
      });
    });
  const emptied = leftWithout(/[\u0080-\uffff]/g);
  return [
    ...leftWithout(/\uFFFD/g).map(({ number }) => ({ line: number, complaint: "lost bytes that could not be read" })),
    ...emptied.map(({ number }) => ({
      line: number,
      complaint: "lost all its text beyond ASCII",
      mayBeMeant: emptied.length === 1,
    })),
  ];
}

function rawOf({ raw }: ComparedLine): string {
  return raw;
}

import { isUtf8 } from "node:buffer";
import { multisetDifference } from "../../base/collections.ts";
import { decode, type EncodedText, encode, REPLACEMENT_CHARACTER, roundTrips } from "../encoding/codec.ts";
import { isUnicode } from "../encoding/names.ts";
import { bytesKey, createSlicer } from "../encoding/slices.ts";

/** One way in which a tool spoils text beyond ASCII by reading or saving it in the wrong encoding. */
export interface Garbling {
  /** Ends a sentence that starts with the path. */
  readonly description: string;
  /** Whether the tool understood the file's characters, or only saw its bytes. */
  readonly saw: "characters" | "bytes";
  readonly savedAs: string;
  /** What becomes of a word. If the tool saw bytes, the word has one character for each. */
  garble(word: string): string;
}

/** A run of characters beyond ASCII and question marks, in a garbled line. */
export interface Word {
  readonly text: string;
  readonly start: number;
  /** The three characters on either side. */
  readonly before: string;
  readonly after: string;
}

export interface OriginalWord extends Word {
  /** Its bytes in the original file, one character each. */
  readonly raw: string;
}

/** A line of the original file, and what a garbling makes of it. */
export interface GarbledLine {
  readonly raw: string;
  readonly text: string;
  readonly words: readonly OriginalWord[];
}

export const WORD = /[?\u0080-\uffff]+/g;
export const HIGH_BYTES = /[\x80-\xff]+/g;
const CONTEXT = 3;
const SYSTEM_PAGES = ["windows-1252", "cp949", "cp932", "gbk", "cp950", "windows-1250", "windows-1251"];
const UTF8_CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Lists what tools are known to do to a file in `encoding`, given the bytes that one left. Earlier ones win ties. */
export function knownGarblings(encoding: string, left: Buffer): Garbling[] {
  const savedAs = isUtf8(left) ? "utf-8" : encoding;
  const through = (page: string) => (word: string) => (page === "utf-8" ? word : decode(encode(word, page), page));
  const readAs = (page: string) => (word: string) => decode(Buffer.from(word, "latin1"), page);
  const each = (mark: string) => (word: string) => word.replace(/[^?]/gu, mark);
  const asUtf8 = readAs("utf-8");
  // Go gives one U+FFFD for each byte of a broken sequence, where most decoders give one for the whole.
  const asUtf8ByByte = (word: string): string =>
    word.replace(UTF8_CHARACTER, (bytes) => (bytes.length === 1 ? REPLACEMENT_CHARACTER : asUtf8(bytes)));
  // Windows reads the five bytes that its page lacks as control characters.
  const asWindows = (word: string): string =>
    word.replace(/[\x80-\x9f]/g, (byte) => readAs("windows-1252")(byte).replace(REPLACEMENT_CHARACTER, byte));

  const kind = (description: string, saw: Garbling["saw"], saved: string, ...ways: Garbling["garble"][]): Garbling[] =>
    ways.map((garble) => ({ description, saw, savedAs: saved, garble }));
  const [unreadable, marks] = ["had U+FFFD in place of text", 'had "?" in place of text'];
  const misread = (page: string): string => `was read as ${page} and saved as UTF-8`;
  const otherPages = SYSTEM_PAGES.filter((page) => page !== encoding);
  const conversions = isUnicode(encoding) ? (isUtf8(left) ? [] : SYSTEM_PAGES) : ["utf-8"];
  return [
    ...conversions.flatMap((page) => kind(`was saved as ${page}`, "characters", page, through(page))),
    ...kind("had characters saved as other bytes", "characters", encoding, through(encoding)),
    ...kind(unreadable, "bytes", "utf-8", asUtf8, asUtf8ByByte, each(REPLACEMENT_CHARACTER)),
    ...kind(unreadable, "characters", "utf-8", each(REPLACEMENT_CHARACTER)),
    ...kind(marks, "characters", savedAs, each("?")),
    ...kind(marks, "bytes", savedAs, each("?"), (word) => each("?")(asUtf8(word))),
    ...kind(marks, "bytes", "utf-8", (word) => asUtf8(word).replaceAll(REPLACEMENT_CHARACTER, "?")),
    ...kind(marks, "bytes", encoding, (word) => through(encoding)(asUtf8(word))),
    ...kind(misread("windows-1252"), "bytes", "utf-8", String, asWindows),
    ...otherPages.flatMap((page) => kind(misread(page), "bytes", "utf-8", readAs(page))),
  ];
}

export function garbleLine(line: EncodedText, encoding: string, { saw, garble }: Garbling): GarbledLine {
  const raw = bytesKey(line);
  const seen = saw === "bytes" ? raw : line.text;
  if (seen.search(WORD) === -1) return { raw, text: seen, words: [] };
  // Walking a line's bytes is slow, and needed only where encoding its text would give others.
  const cutTo = saw === "bytes" || roundTrips(line, encoding) ? undefined : createSlicer(line, encoding);
  const originals = [...seen.matchAll(WORD)].map(({ 0: word, index }) => {
    if (!cutTo) return saw === "bytes" ? word : encode(word, encoding).toString("latin1");
    cutTo(index);
    return bytesKey(cutTo(index + word.length));
  });
  const text = seen.replace(WORD, (word) => garble(word));
  const words = findWords(text).map((word, index) => ({ ...word, raw: originals[index] ?? "" }));
  return { raw, text, words };
}

export function findWords(line: string): Word[] {
  return [...line.matchAll(WORD)].map(({ 0: text, index: start }) => ({
    text,
    start,
    before: line.slice(Math.max(0, start - CONTEXT), start),
    after: line.slice(start + text.length, start + text.length + CONTEXT),
  }));
}

/** Whether a garbled word could stand for several texts. */
export function isLossy({ text }: Word): boolean {
  return /[?\uFFFD]/.test(text);
}

/**
 * Gives the keys by which a word is known again on an edited line. Code has `?` and `??` of its own, so those must
 * also have the same characters on one side, and one of the same kind on the other.
 */
export function wordKeys({ text, before, after }: Word): string[] {
  if (text !== "?" && text !== "??") return [text];
  const kindOf = (character: string): string => character.replace(/\w/, "a");
  return [`${before}\n${text}\n${kindOf(after.slice(0, 1))}`, `${kindOf(before.slice(-1))}\n${text}\n${after}\n`];
}

/** Gives a key that is equal for lines which differ only in spacing, as after a formatter. */
export function lineKey(text: string): string {
  return text.replace(WORD, "\0$&").replace(/[ \t]+/g, "");
}

/** Reads a line as the tool saved it. Undefined if it is not valid UTF-8, and so was not saved that way. */
export function readSavedLine(raw: string, { savedAs }: Garbling): string | undefined {
  if (!/[\x80-\xff]/.test(raw)) return raw;
  const bytes = Buffer.from(raw, "latin1");
  return savedAs === "utf-8" && !isUtf8(bytes) ? undefined : decode(bytes, savedAs);
}

const SAMPLED_LINES = 50;

/** Finds the garbling that best explains how the `lost` lines became the `gained` ones, if any does. */
export function identifyGarbling(
  lost: readonly EncodedText[],
  gained: readonly string[],
  encoding: string,
  garblings: readonly Garbling[],
): Garbling | undefined {
  const suspects = gained.filter((raw) => /[?\x80-\xff]/.test(raw));
  const survivors = new Set(suspects.flatMap((raw) => raw.match(HIGH_BYTES) ?? []));
  const goneBytes = (raw: string): number =>
    raw
      .match(HIGH_BYTES)
      ?.filter((run) => !survivors.has(run))
      .join("").length ?? 0;
  const harmed = lost.filter((line) => goneBytes(bytesKey(line)) > 0);
  const step = Math.ceil(harmed.length / SAMPLED_LINES);
  const sample = harmed.filter((_, index) => index % step === 0);
  const keysByEncoding = new Map<string, Set<string>>();

  /** Gives the words and lines that are new, which old damage in the file is not. */
  function gainedKeys(garbling: Garbling): Set<string> {
    return new Set(multisetDifference(keysOf(suspects, garbling), keysOf(lost.map(bytesKey), garbling), String));
  }

  /** Counts the bytes that are gone and that the garbling accounts for, and again where it gives their whole line. */
  function scoreOf(garbling: Garbling): number {
    const keys = keysByEncoding.get(garbling.savedAs) ?? gainedKeys(garbling);
    keysByEncoding.set(garbling.savedAs, keys);
    const explained = sample.flatMap((line) => {
      const { text, words } = garbleLine(line, encoding, garbling);
      const found = words.filter((word) => wordKeys(word).some((key) => keys.has(key)));
      return keys.has(`\n${lineKey(text)}`) ? [...found, ...words] : found;
    });
    return explained.reduce((bytes, { raw }) => bytes + goneBytes(raw), 0);
  }

  const scores = suspects.length === 0 || sample.length === 0 ? [] : garblings.map(scoreOf);
  return garblings[scores.indexOf(Math.max(1, ...scores))];
}

function keysOf(lines: readonly string[], garbling: Garbling): string[] {
  const texts = lines.map((raw) => readSavedLine(raw, garbling) ?? "");
  return texts.flatMap((text) => [`\n${lineKey(text)}`, ...findWords(text).flatMap(wordKeys)]);
}

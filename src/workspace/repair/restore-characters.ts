import { isUtf8 } from "node:buffer";
import { multisetDifference } from "../../base/collections.ts";
import { decode, type EncodedText, REPLACEMENT_CHARACTER } from "../encoding/codec.ts";
import { isDoubleByte, isUnicode } from "../encoding/names.ts";
import type { Repertoire } from "../encoding/repertoire.ts";
import { bytesKey } from "../encoding/slices.ts";
import {
  findWords,
  type GarbledLine,
  type Garbling,
  garbleLine,
  identifyGarbling,
  knownGarblings,
  readSavedLine,
  WORD,
  type Word,
} from "./garbling.ts";
import { createNewTextEncoder, lostTextError, type NewTextEncoder } from "./new-text.ts";
import { findLookAlikes, type Origin, traceWords } from "./trace-words.ts";

/** Two versions of a file as lines without their ends. */
export interface LinesToRestore {
  readonly path: string;
  readonly repertoire: Repertoire;
  readonly original: readonly EncodedText[];
  /** The bytes that a tool left, one character each. */
  readonly left: readonly string[];
  /** Whether a byte order mark showed that the tool saved Unicode. */
  readonly isMarked: boolean;
}

/**
 * Brings the lines that a tool left back into the file's encoding: garbled text gets its original bytes, and new text
 * is encoded. It throws a `PermanentError` where it would have to guess.
 */
export function restoreCharacters(file: LinesToRestore): { lines: string[]; harm: string | undefined; doubt?: string } {
  const { path, repertoire, original, left } = file;
  const { encoding } = repertoire;
  const had = new Set(original.map(bytesKey));
  const lost = multisetDifference(
    original,
    left.map((raw) => ({ text: "", bytes: Buffer.from(raw, "latin1") })),
    bytesKey,
  );
  const gained = multisetDifference(left, original.map(bytesKey), String);
  const bytes = Buffer.from(left.join("\n"), "latin1");
  const garbling = identifyGarbling(lost, gained, encoding, knownGarblings(encoding, bytes));
  const encoder = createNewTextEncoder(path, original, repertoire);
  const isAllUtf8 = isUtf8(bytes) && !isUnicode(encoding) && (file.isMarked || garbling?.savedAs === "utf-8");

  function convert(raw: string, index: number): string {
    if (had.has(raw)) return raw;
    if (!isAllUtf8) return encoder.convertUtf8(raw, index + 1);
    return encoder.encodeText(decode(Buffer.from(raw, "latin1"), "utf-8"), index + 1);
  }

  if (!garbling) {
    const lines = left.map(convert);
    return { lines, harm: lines.some((raw, index) => raw !== left[index]) ? "had new text in UTF-8" : undefined };
  }
  const garbled = original.map((line) => garbleLine(line, encoding, garbling));
  // A file may hold old damage. Such a line is not taken as intact, since another may have been garbled into the same.
  const images = new Set(garbled.map(({ text }) => text));
  const isImage = (raw: string): boolean => images.has(readSavedLine(raw, garbling) ?? "\n");
  const intact = new Map(garbled.filter(({ raw }) => !isImage(raw)).map(({ raw, text }) => [raw, text]));
  const texts = left.map((raw) => intact.get(raw) ?? readSavedLine(raw, garbling));
  const origins = traceWords(
    garbled,
    texts.map((text, index) => text ?? left[index] ?? ""),
  );
  const spell = wordSpeller(file, garbling, garbled, encoder);
  const lines = left.map((raw, index) => {
    const text = texts[index];
    if (intact.has(raw) || text === undefined) return convert(raw, index);
    const words = findWords(text).map((word, nth) => spell(word, origins[index]?.[nth], index + 1));
    words.reverse();
    return text.replace(WORD, () => words.pop() ?? "");
  });
  const unharmed = new Set(left.filter((raw) => intact.has(raw)));
  const alike = findLookAlikes(garbled.map((line) => (unharmed.has(line.raw) ? { ...line, words: [] } : line)));
  const doubt = `Lines ${alike?.join(" and ")} of the original were garbled alike, so a swap of such lines cannot be seen and must be made again.`;
  return { lines, harm: garbling.description, ...(alike && { doubt }) };
}

/** Returns a function that gives the bytes for a word: those of its original, or else those of new text. */
function wordSpeller(
  { path, repertoire: { encoding } }: LinesToRestore,
  { saw, savedAs }: Garbling,
  garbled: readonly GarbledLine[],
  encoder: NewTextEncoder,
): (word: Word, origin: Origin, line: number) => string {
  const words = garbled.flatMap((line) => line.words);
  const characters = new Set(words.flatMap(({ text }) => [...text]));
  const makesQuestionMarks = words.some(({ text, raw }) => text.split("?").length > raw.split("?").length);
  // Single-byte pages share most of their letters, so the old text does not show which of them the tool used.
  const isPageKnown = savedAs === encoding || isUnicode(savedAs) || isDoubleByte(savedAs);

  const hasLoneMarks = words.some(({ text, raw }) => text === "?" && raw !== "?");

  function isDebris(word: Word): boolean {
    // Between spaces it is an operator, unless some word garbles to the same.
    if (word.text === "?" && word.before.endsWith(" ") && word.after.startsWith(" ")) return hasLoneMarks;
    return [...word.text].some((character) => {
      if (character === "?") return makesQuestionMarks;
      return characters.has(character) ? saw === "bytes" : !isPageKnown;
    });
  }

  /** Whether an edit changed the byte after a word, where that is the second half of its last character. */
  function isCutOff(word: Word, origin: Word & { raw: string }): boolean {
    if (saw !== "bytes" || word.after[0] === origin.after[0] || !isDoubleByte(encoding)) return false;
    return decode(Buffer.from(origin.raw, "latin1"), encoding).endsWith(REPLACEMENT_CHARACTER);
  }

  return (word, origin, line) => {
    if (origin === undefined && !isDebris(word)) return encoder.encodeText(word.text, line);
    if (typeof origin === "object" && !isCutOff(word, origin)) return origin.raw;
    throw lostTextError(path, line, word.text.includes(REPLACEMENT_CHARACTER) ? "U+FFFD" : `"${word.text}"`);
  };
}

import { countBelow } from "../../base/collections.ts";
import type { ComparedLine, FileComparison, HarmFinding } from "../diff/file-comparison.ts";
import { isAsciiText } from "../encoding/codec.ts";
import { findLikelierEncoding, guessEncoding } from "../encoding/guess.ts";
import { isUnicode } from "../encoding/names.ts";
import { bytesKey } from "../encoding/slices.ts";
import { nonAsciiWords } from "../encoding/sniff.ts";

const WORD = /[A-Za-z]{0,12}[\x80-\xff][@-\xff]*/g;
/** How many of the file's lines beyond ASCII, on either side of new text, show which encodings are in use there. */
const NEIGHBOURING_LINES = 5;

/**
 * Finds new text whose bytes are valid in the file's legacy encoding, but that reads as a language only in another. A
 * file may have parts in another encoding already, so text that is written like its neighbours passes.
 */
export function otherLegacyText({ encoding, before, changes }: FileComparison): HarmFinding[] {
  const places = changes.filter(({ added }) => added.some(({ text }) => !isAsciiText(text)));
  if (isUnicode(encoding) || places.length === 0) return [];
  const raw = bytesKey(before);
  const known = new Set(raw.match(WORD));
  const old = raw.split("\n").flatMap((line, index) => (isAsciiText(line) ? [] : [{ line, index }]));
  const indexes = old.map(({ index }) => index);
  const newWordsOf = (line: ComparedLine): string[] => (line.raw.match(WORD) ?? []).filter((word) => !known.has(word));
  const wordsIn = (parts: readonly string[]): Buffer => nonAsciiWords(Buffer.from(parts.join(" "), "latin1"));

  return places.flatMap(({ at, added }): HarmFinding[] => {
    const first = added.find((line) => newWordsOf(line).length > 0);
    const other = first && findLikelierEncoding(wordsIn(added.flatMap(newWordsOf)), encoding);
    if (!other) return [];
    const below = countBelow(indexes, at);
    const near = old.slice(Math.max(0, below - NEIGHBOURING_LINES), below + NEIGHBOURING_LINES).map(({ line }) => line);
    const { encoding: likeliest, rivals } = guessEncoding(wordsIn(near));
    const isWrittenAlike = (line: string): boolean =>
      findLikelierEncoding(wordsIn([line]), encoding)?.encoding === other.encoding;
    if (near.length > 0 && ([likeliest, ...rivals].includes(other.encoding) || near.some(isWrittenAlike))) return [];
    const complaint = `has new text that ${other.isCertain ? "is" : "may be"} ${other.encoding}, but the file is ${encoding}`;
    return [{ line: first.number, complaint, mayBeMeant: !other.isCertain }];
  });
}

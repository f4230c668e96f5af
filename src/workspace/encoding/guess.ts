import { createContentCache } from "../../base/lru-cache.ts";
import { countNonAscii, decode } from "./codec.ts";
import { canonicalEncoding, isDoubleByte } from "./names.ts";

export interface EncodingGuess {
  readonly encoding: string;
  readonly confident: boolean;
}

interface Candidate {
  readonly encoding: string;
  readonly confidence: number;
}

/** The confidence from which chardet was always right. Below it, it was often wrong. */
const CONFIDENT = 95;
const MOSTLY = 0.55;

/** Runs of everyday characters: Hangul, kana, first-level ideographs and their punctuation. Earlier ones win ties. */
const EVERYDAY_RUNS = new Map([
  ["cp949", /(?:[\xa1-\xa3\xb0-\xc8][\xa1-\xfe])+/g],
  ["gbk", /(?:[\xa1-\xa3\xb0-\xd7][\xa1-\xfe])+/g],
  ["cp932", /(?:[\x81-\x83\x88-\x98][\x40-\x7e\x80-\xfc]){2,}/g],
  ["cp950", /(?:[\xa1-\xc6][\x40-\x7e\xa1-\xfe]){2,}/g],
]);

/**
 * The Windows code pages to use in place of chardet's answers. It names the ISO page where a Windows one would do as
 * well, and sources come from Windows.
 */
const WINDOWS_PAGES = new Map([
  ["iso-8859-7", "windows-1253"],
  ["iso-8859-8", "windows-1255"],
  ["gb18030", "gbk"],
]);
const OTHER_PAGES = ["windows-1251", "windows-1253", "windows-1255", "windows-1256", "windows-874", "koi8-r"];

/** Letters of these pages that Western text does not have inside a word. chardet needs whole sentences to tell. */
const LATIN_SIGNS = new Map([
  ["windows-1250", /[a-z][\x9a\x9d\x9e\x9f\xb3\xb9\xbe\xbf][a-z\xe0-\xff]/g],
  ["windows-1254", /[a-z\xe0-\xff][\xf0\xfd\xfe]/g],
]);

const analysed = createContentCache<readonly { name: string; confidence: number }[]>(256 * 1024);

/** Guesses the legacy encoding of the words that `nonAsciiWords` picked. */
export async function guessEncoding(words: Buffer): Promise<EncodingGuess> {
  const { analyse } = await import("chardet");
  const text = words.toString("latin1");
  const candidates = analysed(text, () => analyse(words)).flatMap(({ name, confidence }) => {
    const encoding = canonicalEncoding(name);
    return encoding ? [{ encoding: WINDOWS_PAGES.get(encoding) ?? encoding, confidence }] : [];
  });
  const pages = doubleBytePages(text, candidates);
  // Given one Chinese sentence, chardet can be just as sure that it is Korean.
  const isOutdone = (encoding: string): boolean =>
    pages.some((page) => page.encoding === encoding && page.share < (pages[0]?.share ?? 0) - 0.1);
  const sure = candidates.find(
    ({ encoding, confidence }) => confidence >= CONFIDENT && isDoubleByte(encoding) && !isOutdone(encoding),
  );
  if (sure) return { encoding: sure.encoding, confident: true };
  const likely = pages.find(({ share }) => share >= MOSTLY);
  return { encoding: likely?.encoding ?? singleBytePage(text, candidates), confident: false };
}

/** Whether most of the bytes are valid in an encoding. That does not prove it right, but failing proves it wrong. */
export function isReadableAs(words: Buffer, encoding: string): boolean {
  const { read, unread } = countNonAscii(decode(words, encoding));
  return read >= unread;
}

/** Each page with the share of the text that is everyday characters in it, best first. */
function doubleBytePages(words: string, candidates: readonly Candidate[]): { encoding: string; share: number }[] {
  const scored = [...EVERYDAY_RUNS].map(([encoding, runs]) => ({
    encoding,
    share: 1 - countHighBytes(words.replace(runs, "")) / countHighBytes(words),
    confidence: candidates.find((candidate) => candidate.encoding === encoding)?.confidence ?? 0,
  }));
  return scored.sort((one, other) => other.share - one.share || other.confidence - one.confidence);
}

/**
 * Guesses a single-byte code page. Latin words have an accent here and there; in other alphabets every letter is beyond
 * ASCII.
 */
function singleBytePage(words: string, candidates: readonly Candidate[]): string {
  const inWholeWords = countHighBytes(words.match(/[\xc0-\xff]{3,}/g)?.join("") ?? "");
  if (2 * inWholeWords > countHighBytes(words))
    return candidates.find(({ encoding }) => OTHER_PAGES.includes(encoding))?.encoding ?? "windows-1251";
  const isFrequent = (signs: RegExp): boolean => 20 * (words.match(signs)?.length ?? 0) >= countHighBytes(words);
  return [...LATIN_SIGNS].find(([, signs]) => isFrequent(signs))?.[0] ?? "windows-1252";
}

function countHighBytes(text: string): number {
  return text.replace(/[^\x80-\xff]/g, "").length;
}

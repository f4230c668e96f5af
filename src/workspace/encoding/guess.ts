import { createContentCache } from "../../base/lru-cache.ts";
import { decode } from "./codec.ts";
import { DOUBLE_BYTE_PAGES, doubleByteCost } from "./double-byte-cost.ts";
import { isDoubleByte } from "./names.ts";
import { asciiBits, LANGUAGES, singleByteCost, upperHalfOf } from "./single-byte-cost.ts";

export interface EncodingGuess {
  readonly encoding: string;
  /** Encodings that are nearly as likely. Even one in which the file reads the same may give new text other bytes. */
  readonly rivals: readonly string[];
}

/** A number of bits for each encoding. One bit more is half as likely. */
export type EncodingCosts = ReadonlyMap<string, number>;

/**
 * How rare each encoding is among source files, before anything is known of the repository. One that reads most text
 * as another does is less than `DOUBT_BITS` behind it, so that only bytes which tell the two apart end the doubt.
 */
const RARITY: EncodingCosts = new Map(
  Object.entries({
    1: "windows-1252",
    2: "cp949 gbk",
    3: "windows-1251 cp932",
    5: "cp950 windows-1250 cp866 cp437",
    6: "euc-jp iso-8859-1 iso-8859-15",
    7: "koi8-r windows-1254 iso-8859-2 cp850 gb18030",
    9: "cp852 windows-1253 windows-1255 windows-1256 windows-1257 windows-1258 windows-874 koi8-u mac-roman",
    10: "iso-8859-7 iso-8859-8 iso-8859-9 iso-8859-13 iso-8859-16",
    11: "iso-8859-4 iso-8859-5 iso-8859-6 iso-8859-11 mac-cyrillic",
    13: "iso-8859-3 iso-8859-10 iso-8859-14 cp857 cp1125",
  }).flatMap(([bits, encodings]) => encodings.split(" ").map((encoding) => [encoding, Number(bits)] as const)),
);

/** An encoding is a rival until the best one is 2 to this power times as likely. */
const DOUBT_BITS = 6;
/** A lead that no other files of the repository can overturn. */
const CERTAIN_BITS = 20;
const UNLISTED_LANGUAGE_BITS = 3;
const HOPELESS_BITS = 40;
/** Real text takes fewer bits than this for each byte beyond ASCII. Past it, no known language fits. */
const NONSENSE_BITS_PER_BYTE = 12;
/** How much `RARITY` still weighs beside the repository's files, counted in files. */
const RARITY_WEIGHT = 0.3;
const POOL_ROUNDS = 5;

const measured = createContentCache<EncodingCosts>(256 * 1024);

/** Guesses the legacy encoding of the words that `nonAsciiWords` picked, given how rare each encoding is. */
export function guessEncoding(words: Buffer, rarity: EncodingCosts = RARITY): EncodingGuess {
  return guessWithin(DOUBT_BITS, words, rarity);
}

/** Gives the encoding of words that leave no room for another reading, whatever the repository's other files have. */
export function certainEncoding(words: Buffer): string | undefined {
  const { encoding, rivals } = guessWithin(CERTAIN_BITS, words, RARITY);
  return rivals.every((rival) => readsAlike(words, encoding, rival)) ? encoding : undefined;
}

/** Finds an encoding in which words read as a language, and are far likelier than in the one that they should be in. */
export function findLikelierEncoding(
  words: Buffer,
  expected: string,
): { encoding: string; isCertain: boolean } | undefined {
  const { encoding } = guessEncoding(words);
  const costs = costsOf(words);
  const lead = (costs.get(expected) ?? 0) - (costs.get(encoding) ?? 0) - (RARITY.get(encoding) ?? 0);
  if (lead < DOUBT_BITS || readsAlike(words, encoding, expected) || isNonsense(words, encoding)) return undefined;
  // Rows of signs in one encoding pass for drawn boxes or very short words in another.
  const text = decode(words, encoding);
  if (/[\u2500-\u25a0]/.test(text)) return undefined;
  return { encoding, isCertain: lead >= CERTAIN_BITS && /\p{L}{3}/u.test(text) };
}

/**
 * Estimates how rare each encoding is in a repository, from the words of some of its files. Each file votes by how
 * likely each encoding is for it, and votes again in the light of the result, so that clear files decide unclear ones.
 */
export function rarityAmong(files: readonly Buffer[]): EncodingCosts {
  const usual = sharesOf(RARITY);
  let rarity = RARITY;
  for (let round = 0; round < POOL_ROUNDS; round++) {
    const votes = files.map((words) => sharesOf(totalCosts(words, rarity)));
    const countOf = (encoding: string): number => votes.reduce((sum, vote) => sum + (vote.get(encoding) ?? 0), 0);
    rarity = new Map([...usual].map(([name, share]) => [name, -Math.log2(countOf(name) + RARITY_WEIGHT * share)]));
  }
  return rarity;
}

function guessWithin(margin: number, words: Buffer, rarity: EncodingCosts): EncodingGuess {
  const ranked = [...totalCosts(words, rarity)].sort(([, one], [, other]) => one - other);
  const [encoding, least] = ranked[0] ?? ["windows-1252", 0];
  const limit = isNonsense(words, encoding) ? Number.POSITIVE_INFINITY : least + margin;
  const close = ranked.slice(1).filter(([, bits]) => bits < limit);
  return { encoding, rivals: close.map(([rival]) => rival) };
}

function isNonsense(words: Buffer, encoding: string): boolean {
  const allowed = words.reduce((bits, byte) => bits + (byte < 0x80 ? asciiBits(byte) : NONSENSE_BITS_PER_BYTE), 0);
  return (costsOf(words).get(encoding) ?? 0) > allowed;
}

function readsAlike(words: Buffer, one: string, other: string): boolean {
  if (one === "gbk" && other === "gb18030") return !/\d/.test(words.toString("latin1"));
  if (isDoubleByte(one) || isDoubleByte(other)) return false;
  const [left, right] = [upperHalfOf(one), upperHalfOf(other)];
  return words.every((byte) => left[byte - 0x80] === right[byte - 0x80]);
}

function totalCosts(words: Buffer, rarity: EncodingCosts): EncodingCosts {
  return new Map([...costsOf(words)].map(([encoding, bits]) => [encoding, bits + (rarity.get(encoding) ?? 0)]));
}

function sharesOf(costs: EncodingCosts): Map<string, number> {
  const least = Math.min(...costs.values());
  const total = [...costs.values()].reduce((sum, bits) => sum + 2 ** (least - bits), 0);
  return new Map([...costs].map(([encoding, bits]) => [encoding, 2 ** (least - bits) / total]));
}

/** Measures the words in each encoding, giving up on one as soon as it is hopeless. */
function costsOf(words: Buffer): EncodingCosts {
  return measured(words.toString("latin1"), () => {
    const costs = new Map<string, number>();
    let limit = Number.POSITIVE_INFINITY;
    for (const encoding of RARITY.keys()) {
      const page = DOUBLE_BYTE_PAGES.get(encoding);
      const languages = LANGUAGES.get(encoding) ?? [];
      const bits = page
        ? doubleByteCost(words, page, limit)
        : Math.min(...languages.map((language) => singleByteCost(words, encoding, language, limit)));
      costs.set(encoding, bits);
      limit = Math.min(limit, bits + HOPELESS_BITS);
    }
    // Many more languages are written in Windows-1252 than are listed for it, so it fits any text that it reads alike.
    const alike = [...costs].filter(([encoding]) => readsAlike(words, "windows-1252", encoding));
    return costs.set(
      "windows-1252",
      Math.min(...alike.map(([name, bits]) => bits + (name === "windows-1252" ? 0 : UNLISTED_LANGUAGE_BITS))),
    );
  });
}

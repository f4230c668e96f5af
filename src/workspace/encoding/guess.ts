import { createContentCache } from "../../base/lru-cache.ts";
import { DOUBLE_BYTE_PAGES, doubleByteCost } from "./double-byte-cost.ts";
import { isDoubleByte } from "./names.ts";
import { LANGUAGES, singleByteCost, upperHalfOf } from "./single-byte-cost.ts";

export interface EncodingGuess {
  readonly encoding: string;
  /** Encodings that are nearly as likely, and in which the text reads otherwise. While there are any, it is in doubt. */
  readonly rivals: readonly string[];
}

/** A number of bits for each encoding. One bit more is half as likely. */
export type EncodingCosts = ReadonlyMap<string, number>;

/** How rare each encoding is among source files, before anything is known of the repository. */
const RARITY: EncodingCosts = new Map([
  ["cp949", 2],
  ["gbk", 2],
  ["windows-1252", 1],
  ["windows-1251", 3],
  ["cp932", 3],
  ["cp950", 5],
  ["windows-1250", 5],
  ["cp866", 5],
  ["cp437", 5],
  ["euc-jp", 6],
  ["koi8-r", 7],
  ["windows-1254", 7],
  ["iso-8859-2", 7],
  ["cp850", 7],
  ["cp852", 9],
  ["windows-1253", 9],
  ["windows-1255", 9],
  ["windows-1256", 9],
  ["windows-1257", 9],
  ["windows-874", 9],
  ["iso-8859-5", 11],
]);

/** An encoding is a rival until the best one is 2 to this power times as likely. */
const DOUBT_BITS = 6;
/** A lead that no other files of the repository can overturn. */
const CERTAIN_BITS = 20;
const HOPELESS_BITS = 40;
/** Real text takes fewer bits than this for each byte. Past it, no known language fits. */
const NONSENSE_BITS_PER_BYTE = 7;
/** How much `RARITY` still weighs beside the repository's files, counted in files. */
const RARITY_WEIGHT = 0.3;
const POOL_ROUNDS = 5;

const measured = createContentCache<EncodingCosts>(256 * 1024);

/** Guesses the legacy encoding of the words that `nonAsciiWords` picked, given how rare each encoding is. */
export function guessEncoding(words: Buffer, rarity: EncodingCosts = RARITY): EncodingGuess {
  return guessWithin(DOUBT_BITS, words, rarity);
}

/** Gives the encoding of words that leave no room for another, whatever the repository's other files have. */
export function certainEncoding(words: Buffer): string | undefined {
  const { encoding, rivals } = guessWithin(CERTAIN_BITS, words, RARITY);
  return rivals.length === 0 ? encoding : undefined;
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
  const others = ranked.slice(1);
  const isNonsense = (costsOf(words).get(encoding) ?? 0) > NONSENSE_BITS_PER_BYTE * words.length;
  const close = others.filter(([, bits], place) => bits < least + margin || (isNonsense && place < 2));
  return { encoding, rivals: close.map(([rival]) => rival).filter((rival) => !readsAlike(words, encoding, rival)) };
}

function readsAlike(words: Buffer, one: string, other: string): boolean {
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
    return costs;
  });
}

import { truncate } from "../../../../base/truncate.ts";

const CYRILLIC = "АВЕКМНОРСТХУаеорсхуΑΒΕΚΜΝΟΡΤΧ";
const LATIN = "ABEKMHOPCTXYaeopcxyABEKMNOPTX";
const LONGEST_TEXT = 1000;
const LOOK_ALIKE = new RegExp(`[${CYRILLIC}]`, "g");

/** Replaces Cyrillic and Greek letters with the Latin ones that they look like. The length does not change. */
export function toLatinLookAlikes(text: string): string {
  return text.replace(LOOK_ALIKE, (letter) => LATIN[CYRILLIC.indexOf(letter)] ?? letter);
}

/**
 * Normalizes an item's name for comparison, ignoring case, separators and look-alike letters. It is never fuzzy: names
 * that differ by a letter are different items.
 */
export function itemNameKey(name: string): string {
  return toLatinLookAlikes(name.toUpperCase()).replace(/[\s_-]|\.(?!\d)|(?<=\p{L})\./gu, "");
}

/** Trims the spaces, quotes and stray separators that people leave around a value. */
export function trimValue(text: string): string {
  const bare = text.replace(/\s+/g, " ").replace(/^[ ;,]+|(?<![ ;,])[ ;,]+$/g, "");
  return /^(?:"[^"]*"|“[^”]*”|'[^']*')$/.test(bare) ? bare.slice(1, -1) : bare;
}

/**
 * Truncates a sentence or a cell that is too long to parse. It ends in `…`, so that the part is not mistaken for the
 * whole.
 */
export function truncateLongText(text: string): string {
  return truncate(text, LONGEST_TEXT);
}

export const MAX_OCCURRENCES = 500_000;

/** Beyond this `indexOf` can be quadratic on repetitive text, such as a table of zeros. */
const MAX_NATIVE_LENGTH = 64;

/** Where `wanted` starts in `text`, overlapping places included. */
export function occurrences(text: string, wanted: string): number[] {
  const found: number[] = [];
  for (const at of wanted.length > MAX_NATIVE_LENGTH ? knuthMorrisPratt(text, wanted) : native(text, wanted))
    if (found.push(at) === MAX_OCCURRENCES) break;
  return found;
}

function* native(text: string, wanted: string): Generator<number> {
  for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + 1)) yield at;
}

function* knuthMorrisPratt(text: string, wanted: string): Generator<number> {
  const borders = new Int32Array(wanted.length);
  const extended = (matched: number, code: number): number => {
    let length = matched;
    while (length > 0 && wanted.charCodeAt(length) !== code) length = borders[length - 1] ?? 0;
    return wanted.charCodeAt(length) === code ? length + 1 : 0;
  };
  for (let at = 1; at < wanted.length; at++) borders[at] = extended(borders[at - 1] ?? 0, wanted.charCodeAt(at));

  const opening = wanted.slice(0, MAX_NATIVE_LENGTH);
  for (let [at, matched] = [0, 0]; at < text.length; at++) {
    if (matched === 0) at = text.indexOf(opening, at);
    if (at === -1) return;
    matched = extended(matched, text.charCodeAt(at));
    if (matched === wanted.length) yield at + 1 - matched;
  }
}

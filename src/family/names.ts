import { escapeRegExp } from "../base/escape-regexp.ts";

// A member's name in its spellings: `HAIER_AC176`, `HaierAc176` and `haier-ac176` are one name.

export interface Span {
  readonly start: number;
  readonly end: number;
}

const WORD = /\p{Lu}+(?!\p{Ll})[+#]*|\p{Lu}?\p{Ll}+[+#]*|\p{N}+|\p{L}+/gu;
const ALPHANUMERIC = /[\p{L}\p{N}]/u;

/** Splits a name at its separators and its changes of case. */
export function nameWords(name: string): string[] {
  return name.match(WORD) ?? [];
}

/** What all spellings of a name have in common. Members are compared by it. */
export function memberKey(name: string): string {
  return nameWords(name).join("").toLowerCase();
}

/** Returns a function that finds each spelling of a name, also as part of an identifier, but never as part of a word. */
export function nameFinder(name: string): (text: string) => Span[] {
  const pattern = new RegExp(nameWords(name).map(escapeRegExp).join("[-_. ]?"), "giu");
  return (text) =>
    [...text.matchAll(pattern)]
      .map(({ index, 0: found }) => ({ start: index, end: index + found.length }))
      .filter(({ start, end }) => end > start && isWordBoundary(text, start) && isWordBoundary(text, end));
}

export function findName(text: string, name: string): Span[] {
  return nameFinder(name)(text);
}

function isWordBoundary(text: string, at: number): boolean {
  const [before, after] = [text.charAt(at - 1), text.charAt(at)];
  if (!ALPHANUMERIC.test(before) || !ALPHANUMERIC.test(after)) return true;
  return /\p{Lu}/u.test(after) && (!/\p{Lu}/u.test(before) || /\p{Ll}/u.test(text.charAt(at + 1)));
}

export function replaceSpans(text: string, spans: readonly Span[], replacement: (span: Span) => string): string {
  const parts = spans.map((span, index) => text.slice(spans[index - 1]?.end ?? 0, span.start) + replacement(span));
  return parts.join("") + text.slice(spans.at(-1)?.end ?? 0);
}

/** Replaces each spelling of `sibling` with the same spelling of `name`. */
export function respell(text: string, sibling: string, name: string): string {
  return replaceSpans(text, findName(text, sibling), ({ start, end }) => {
    const [before, found, after] = [text.charAt(start - 1), text.slice(start, end), text.charAt(end)];
    const isProse =
      /^["' >]["' <]$/.test(before + after) && /["'>]/.test(text.slice(0, start).split("\n").at(-1) ?? "");
    if (isProse && found === sibling && found !== found.toLowerCase()) return name;
    return spellLike(found, sibling, name, /[-/\\]/.test(before + after));
  });
}

function spellLike(found: string, sibling: string, name: string, isInPath: boolean): string {
  const [words, models] = [nameWords(name), nameWords(sibling)];
  const isUpper = found === found.toUpperCase();
  const isOneCase = isUpper || found === found.toLowerCase();
  const typed = /[-_]/.exec(name)?.[0] ?? (name.includes(" ") ? "_" : "");
  // A sibling of one word does not show how words are joined, so the new name says it.
  const usual = isOneCase && models.length === 1 ? (isInPath ? typed : typed && "_") : "";
  const separator = /[-_. ]/.exec(found)?.[0] ?? usual;
  const parts = new RegExp(models.map((word) => `(${escapeRegExp(word)})([-_. ]?)`).join(""), "iu").exec(found) ?? [];
  const spelled = words.map((word, index) => {
    const isNumber = /^\d/.test(words[index + 1] ?? "") && !new RegExp(`${escapeRegExp(word)}[-_ ]`).test(name);
    const gap = words.length === models.length ? (parts[2 * index + 2] ?? "") : isNumber ? "" : separator;
    const same = models.findIndex((model) => model.toLowerCase() === word.toLowerCase());
    // A sibling that is given in capitals and found in camel case shows that acronyms lose their capitals here.
    const rest = sibling === sibling.toUpperCase() || name.includes("_") ? word.slice(1).toLowerCase() : word.slice(1);
    return (parts[2 * same + 1] ?? word.charAt(0).toUpperCase() + rest) + (index < words.length - 1 ? gap : "");
  });
  if (isOneCase) return isUpper ? spelled.join("").toUpperCase() : spelled.join("").toLowerCase();
  return spelled.map((word, index) => (index === 0 && /^\p{Ll}/u.test(found) ? word.toLowerCase() : word)).join("");
}

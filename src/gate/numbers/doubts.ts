import type { GivenNumbers, Mention } from "./given-numbers.ts";
import type { NewNumber } from "./new-numbers.ts";
import { magnitude, negated } from "./number-tokens.ts";

export const NO_SOURCE = "neither the ticket nor a review gives";

/** Says why a number's digits or sign do not follow from what people wrote, or gives undefined if they do. */
export function doubtValue(number: NewNumber, given: GivenNumbers): string | undefined {
  if (number.isExplained || keysOf(number, given).now.some((key) => given.lastSource.has(key))) return undefined;
  const hasDigits = [number.key, negated(number.key)].some((key) => given.lastSource.has(key));
  return hasDigits ? "the ticket does not give that sign" : NO_SOURCE;
}

/** Says why a number that people wrote seems to be meant for another place, or gives undefined. */
export function doubtPlace(number: NewNumber, given: GivenNumbers): string | undefined {
  const { old, now } = keysOf(number, given);
  const own = given.changes.filter(({ from }) => has(from, old));
  // A review may take the ticket's new value further.
  const later = given.changes.filter(({ from }) => own.some(({ to }) => has(from, to.keys)));
  if ([...own, ...later].some(({ to }) => has(to, now))) return undefined;
  const lastWord = now.reduce((last, key) => Math.max(last, given.lastSource.get(key) ?? -1), -1);
  const standing = given.changes.filter(({ to }) => to.source >= lastWord);
  const other = number.replaces
    ? (standing.find(({ from }) => has(from, old)) ??
      given.changes.find(({ to }) => has(to, now)) ??
      standing.find(({ from }) => has(from, now)))
    : undefined;
  return other ? `the ticket changes ${other.from.text} to ${other.to.text}` : doubtName(number, now, given);
}

/** A number is under the wrong name if people gave it a neighbour's name, and gave its own name to another number. */
function doubtName({ words, neighbours }: NewNumber, keys: readonly string[], given: GivenNumbers): string | undefined {
  const labelsIt = (word: string): boolean => keys.some((key) => given.labelled.get(word)?.has(key));
  // Prose is full of 0, 1 and 2, after any word.
  if (keys.some((key) => /^-?[012]$/.test(key))) return undefined;
  if (!keys.some((key) => given.lastSource.has(key)) || !words.some((word) => given.labelled.has(word)))
    return undefined;
  for (const others of neighbours()) {
    const own = words.filter((word) => !others.includes(word));
    const rival = others.find((word) => !words.includes(word) && labelsIt(word));
    const name = own.find((word) => given.labelled.has(word));
    if (rival && name && !own.some(labelsIt)) return `the ticket gives it for “${rival}”, and another for “${name}”`;
  }
  return undefined;
}

/** The keys under which people would write the old and the new number. */
function keysOf(
  { key, isSubtracted, replaces }: NewNumber,
  { lastSource }: GivenNumbers,
): Record<"old" | "now", string[]> {
  const old = replaces ? [replaces.key] : [];
  if (replaces && magnitude(replaces.key) === magnitude(key)) return { old, now: [key] };
  // Code may store as -240 what people call 240. The new value must then be turned round too.
  if (replaces && !lastSource.has(replaces.key) && lastSource.has(negated(replaces.key)))
    return { old: old.map(negated), now: [negated(key)] };
  const mayBeEither = isSubtracted && (!replaces || replaces.isSubtracted);
  return { old, now: mayBeEither ? [key, negated(key)] : [key] };
}

function has(mention: Mention, keys: readonly string[]): boolean {
  return mention.keys.some((key) => keys.includes(key));
}

import { PermanentError } from "../../../base/errors.ts";
import { escapeRegExp } from "../../../base/escape-regexp.ts";
import { inlineCode } from "../../../base/markdown/markdown.ts";
import { withTimeLimit } from "../../../base/time-limit.ts";

/** The pattern that was searched last, for the timeout's message. It is set only while a deadline runs. */
let running: { pattern: string } | undefined;

/**
 * Compiles a recipe's pattern and runs a search with it. The pattern comes from the target repository, so the search
 * has a deadline.
 */
export function searchWithDeadline<Found>(pattern: string, flags: string, search: (compiled: RegExp) => Found): Found {
  return withOneDeadline(() => {
    running = { pattern };
    try {
      return search(new RegExp(pattern, flags));
    } catch (error) {
      // A pattern that was valid in the recipe may not be once names are put in, or may be too large to run.
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
      throw new PermanentError(`the recipe's pattern ${inlineCode(pattern.slice(0, 100))} cannot be run`);
    }
  });
}

/** Lets many small searches share a deadline, since setting one costs more than they do. */
export function withOneDeadline<Found>(searches: () => Found): Found {
  if (running) return searches();
  running = { pattern: "" };
  try {
    return withTimeLimit(searches, () => `The recipe's pattern ${inlineCode(running?.pattern.slice(0, 100) ?? "")}`);
  } finally {
    running = undefined;
  }
}

export function filterByPattern<Line extends { text: string }>(lines: readonly Line[], pattern: string): Line[] {
  return searchWithDeadline(pattern, "", (compiled) => lines.filter((line) => compiled.test(line.text)));
}

export function anyWordPattern(words: readonly string[]): string {
  return words.length === 0 ? "(?!)" : `\\b(?:${words.map(escapeRegExp).join("|")})\\b`;
}

export function commonSuffix(words: readonly string[]): string {
  const backwards = (word: string): string => [...word].reverse().join("");
  return backwards(commonPrefix(words.map(backwards)));
}

/** Returns the longest prefix that all the words share. There must be at least one word. */
export function commonPrefix(words: readonly string[]): string {
  return words.reduce((one, other) => {
    let length = 0;
    while (length < one.length && one[length] === other[length]) length++;
    return one.slice(0, length);
  });
}

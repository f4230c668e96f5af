import { type Context, createContext, runInContext } from "node:vm";
import { Refusal } from "../../../domain/errors.ts";
import { code } from "../../../domain/markdown.ts";

const DEADLINE_MS = 5000;

let context: Context | undefined;

/** A recipe's patterns come from the target repository, and one that backtracks must not stall the service. */
export function searching<Found>(pattern: string, flags: string, search: (compiled: RegExp) => Found): Found {
  const compiled = new RegExp(pattern, flags);
  try {
    context ??= createContext();
    context.search = () => search(compiled);
    return runInContext("search()", context, { timeout: DEADLINE_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Refusal(`the recipe's pattern ${code(pattern.slice(0, 100))} takes too long; simplify it`);
  }
}

export function matching<Line extends { text: string }>(lines: readonly Line[], pattern: string): Line[] {
  return searching(pattern, "", (compiled) => lines.filter((line) => compiled.test(line.text)));
}

export function exactly(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

export function anyWordOf(words: readonly string[]): string {
  return words.length === 0 ? "(?!)" : `\\b(?:${words.map(exactly).join("|")})\\b`;
}

/** Of one word or more. */
export function commonPrefix(words: readonly string[]): string {
  return words.reduce((one, other) => {
    let length = 0;
    while (length < one.length && one[length] === other[length]) length++;
    return one.slice(0, length);
  });
}

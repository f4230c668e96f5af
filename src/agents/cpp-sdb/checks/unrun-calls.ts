import { isWordToken, tokenizeCpp } from "../interpreter/tokens.ts";
import type { RecipeSite } from "../recipe/schema.ts";
import { findFunctionsMatching } from "../sites/siblings.ts";
import { rangeContains } from "../source/if-branches.ts";
import { type MaskedSource, wholeWordPattern } from "../source/masked-source.ts";
import type { FunctionReading } from "./read-function.ts";
import { isDiagnostic } from "./side-effects.ts";

/*
 * The interpreter cannot see what a function in another file does to its arguments. That is harmless only where every
 * sibling calls it, since it then treats all standards alike. So any other call is shown to a person.
 */

const MOST_COMPARED = 16;

/** Returns the code of the last functions at a site, without the one at the offset `own`. */
export async function siblingFunctionsOf(site: RecipeSite, source: MaskedSource, own: number): Promise<string[]> {
  if (!site.siblings || !("functions" in site.siblings)) return [];
  const found = await findFunctionsMatching(source, site.siblings.functions, () => true, MOST_COMPARED + 1);
  return found
    .filter((range) => !rangeContains(range, own))
    .slice(-MOST_COMPARED)
    .map(({ start, end }) => source.masked.slice(start, end));
}

/** Lists the functions that were not run, are handed numbers, and are not called by every sibling. */
export function unusualCallsIn({ handlers }: FunctionReading, siblings: readonly string[]): string[] {
  return [...handlers].filter(
    (name) => siblings.length === 0 || !siblings.every((code) => wholeWordPattern(name).test(code)),
  );
}

/** Lists the functions that every sibling calls and this code does not. One sibling alone sets no rule. */
export function callsLackingIn(code: string, siblings: readonly string[]): string[] {
  const [own, first, ...others] = [code, ...siblings].map(callsIn);
  return [...(first ?? [])].filter(
    (name) => others.length > 0 && others.every((calls) => calls.has(name)) && !own?.has(name),
  );
}

function callsIn(code: string): Set<string> {
  const { tokens } = tokenizeCpp(code);
  const called = tokens.filter((token) => isWordToken(token) && tokens[token.index + 1]?.text === "(");
  return new Set(
    called
      .map(({ text }) => text)
      .filter((name) => !/^(?:if|for|while|switch|return)$/.test(name) && !isDiagnostic(name)),
  );
}

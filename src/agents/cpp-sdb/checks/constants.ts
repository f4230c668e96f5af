import { endOfLine, startOfLine } from "../../../workspace/text/lines.ts";
import {
  CPP_COMMENTS,
  type CppSnippet,
  type CppToken,
  isNumberToken,
  isStringToken,
  isWordToken,
  tokenizeCpp,
} from "../interpreter/tokens.ts";
import type { Lexicon } from "../names/lexicon.ts";
import { fileDialectOf } from "../recipe/escaping.ts";
import type { RecipeVariables } from "../recipe/variables.ts";
import { isLiteralOf, parseNumberLiteral } from "./literals.ts";
import { type FunctionReading, tokenTextOf } from "./read-function.ts";

/** The values in new code that do not come from the ticket. */
export interface ClassifiedConstants {
  /** Every sibling has these in the same place. Each is quoted with its line. */
  readonly shared: readonly string[];
  /** These are some sibling's own, or a guess. */
  readonly stray: readonly string[];
}

export interface UnexplainedCode {
  readonly snippet: CppSnippet;
  readonly tokens: readonly CppToken[];
  /** For a function that was run: the tokens that leave it, in a record or a call. Its other strings and zeros do no harm. */
  readonly stored?: ReadonlySet<CppToken>;
}

const SYMBOL = /^(?:true|false|[A-Z][A-Z\d_]+|k[A-Z]\w*)$/;
const LONGEST_QUOTE = 100;

/** Picks the tokens that are values, and so must be accounted for. */
export function valueTokensOf({ snippet, tokens, stored }: UnexplainedCode): CppToken[] {
  return tokens.filter((token) => {
    if (stored) return stored.has(token) || (isNumberToken(token) && !isZero(token));
    return (
      isNumberToken(token) ||
      isStringToken(token) ||
      (SYMBOL.test(token.text) && snippet.tokens[token.index + 1]?.text !== "(")
    );
  });
}

/**
 * Returns the tokens that are neither one of the values read (or, with `from`, a term of one) nor part of the code's
 * structure.
 */
export function unexplainedTokens(
  { snippet, items, structural }: FunctionReading,
  part: "tokens" | "from" = "tokens",
): CppToken[] {
  const found = items.flatMap(({ values, bands }) => [values, ...bands].flatMap((each) => Object.values(each)));
  const explained = new Set(found.flatMap((each) => each[part]));
  return snippet.tokens.filter((token) => !explained.has(token) && !structural.has(token));
}

/** Returns the numbers and strings that are not, and do not quote, one of the variables' values. */
export function tokensNotInVariables(
  snippet: CppSnippet,
  { top, items }: RecipeVariables,
  context: { lexicon: Lexicon },
  path: string,
): CppToken[] {
  const values = [top, ...items.flatMap((item) => [item.values, ...item.bands])].flatMap((each) => Object.values(each));
  const texts = [...new Set(values.filter((value) => typeof value === "string" && value.trim() !== "").map(String))];
  const numbers = [
    ...new Set([items.length, ...values.filter((value) => typeof value === "number"), ...texts.map(Number)]),
  ];
  // Outside code, the digits of a name such as "EN 10025" are tokens of their own.
  const inText = ["xml", "prose"].includes(fileDialectOf(path))
    ? new Set(tokenizeCpp(texts.join(" ")).tokens.map(({ text }) => text))
    : undefined;
  return snippet.tokens.filter((token) => {
    if (isNumberToken(token))
      return !numbers.some((number) => isLiteralOf(number, token.text)) && !inText?.has(token.text);
    // A string or a name is a value only if it has a number of its own in it.
    if (!isStringToken(token)) return false;
    return /\d/.test(texts.reduce((rest, text) => rest.replaceAll(text, ""), tokenTextOf(token, context) ?? ""));
  });
}

/**
 * Divides the values that the ticket does not explain into shared and stray. One is shared if it stands in the same
 * place in every sibling and no sibling has another value there. A place is the two tokens before it, and its position
 * in a row of numbers.
 */
export function classifyConstants(code: UnexplainedCode, siblings: readonly CppSnippet[]): ClassifiedConstants {
  const { snippet, stored } = code;
  const wordSets = siblings.map(({ tokens }) => new Set(tokens.map(({ text }) => text)));
  const own = new Set(snippet.tokens.map(({ text }) => text));
  const isShared = (word: string): boolean => own.has(word) && wordSets.every((words) => words.has(word));
  const places = placesIn(snippet, isShared);
  const theirs = siblings.map((sibling) => {
    const byPlace = new Map<string, CppToken[]>();
    for (const [token, place] of placesIn(sibling, isShared)) {
      if (!byPlace.get(place)?.push(token)) byPlace.set(place, [token]);
    }
    return byPlace;
  });

  const [shared, stray] = [new Set<string>(), new Set<string>()];
  for (const token of valueTokensOf(code)) {
    const there = theirs.map((byPlace) =>
      (byPlace.get(places.get(token) ?? "") ?? []).filter((each) => isLike(each, token)),
    );
    const isData = stored !== undefined || isStringToken(token) || (isNumberToken(token) && !isZero(token));
    const isEverywhere = there.length > 0 && there.every((tokens) => tokens.length > 0);
    // A type's or a macro's name is no value, unless most siblings have a name of their own in its place.
    const differs = there.flat().some((each) => !isSame(each, token));
    if (differs || (isData && !isEverywhere)) stray.add(token.text);
    else if (isData) shared.add(lineOf(snippet, token));
  }
  return { shared: [...shared], stray: [...stray] };
}

/**
 * Gives each token a key for its place. Words that differ from one sibling to the next are names, and all names count
 * as the same.
 */
function placesIn({ tokens }: CppSnippet, isShared: (word: string) => boolean): Map<CppToken, string> {
  const places = new Map<CppToken, string>();
  let before = ["", ""];
  let position = 0;
  for (const token of tokens) {
    places.set(token, `${before.join(" ")} ${position}`);
    if (isNumberToken(token)) position++;
    else if (token.text !== "," || position === 0) {
      const isName = (isWordToken(token) || isStringToken(token)) && !isShared(token.text);
      before = [before[1] ?? "", isName ? "name" : token.text];
      position = 0;
    }
  }
  return places;
}

function isLike(one: CppToken, other: CppToken): boolean {
  return (
    isNumberToken(one) === isNumberToken(other) &&
    isStringToken(one) === isStringToken(other) &&
    (!isWordToken(other) || SYMBOL.test(one.text))
  );
}

function isSame(one: CppToken, other: CppToken): boolean {
  return (
    one.text === other.text ||
    (isNumberToken(one) && parseNumberLiteral(one.text) === (parseNumberLiteral(other.text) ?? Number.NaN))
  );
}

export function isZero({ text }: CppToken): boolean {
  return parseNumberLiteral(text) === 0;
}

function lineOf({ text }: CppSnippet, { start }: CppToken): string {
  const line = text.slice(startOfLine(text, start), endOfLine(text, start));
  return line.replace(CPP_COMMENTS, "").replace(/\s+/g, " ").trim().slice(0, LONGEST_QUOTE);
}

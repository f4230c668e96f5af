import { code, type Markdown } from "../../../domain/markdown.ts";
import { dialectOf } from "../recipe/dialect.ts";
import type { Variables } from "../variables.ts";
import { isLiteralOf, NUMBERS } from "./literals.ts";

/** What a model wrote, and the code around it. All of it is squeezed. */
export interface Addition {
  readonly path: string;
  readonly added: string;
  /** The code that gave way to it. */
  readonly replaced: string;
  readonly siblings: readonly string[];
}

interface Literal {
  readonly text: string;
  /** The two tokens before it, or before the row of numbers that it is in, and its position in that row. */
  readonly place: string;
  readonly inString: boolean;
}

const TOKENS = new RegExp(`(${NUMBERS.source})[ful]*|\\\\.|\\w+|\\S`, "gi");

/** Names the numbers that come from neither the ticket, nor the engine, nor the series. Undefined if there is none. */
export function guessedNumbers(addition: Addition, variables: Variables): Markdown | undefined {
  const { path, added, replaced, siblings } = addition;
  const wordSets = siblings.map((sibling) => new Set(sibling.match(/\w+/g)));
  const own = new Set(added.match(/\w+/g));
  const isShared = (word: string): boolean => own.has(word) && wordSets.every((words) => words.has(word));
  const series = siblings.map((sibling) => literalsIn(sibling, isShared));
  const kept = literalsIn(replaced, isShared);
  const { numbers, inTexts } = givenBy(variables);
  const isAllText = ["xml", "prose"].includes(dialectOf(path));

  const guessed = literalsIn(added, isShared).filter((literal) => {
    if (numbers.some((number) => isLiteralOf(number, literal.text))) return false;
    if ((literal.inString || isAllText) && inTexts.has(literal.text)) return false;
    return !kept.some((old) => isSame(old, literal)) && !isConstant(literal, series);
  });
  if (guessed.length === 0) return undefined;
  const listed = [...new Set(guessed.map(({ text }) => code(text)))].join(", ");
  return `The new code in ${code(path)} has ${listed}. A number must be one of the given values, or stand in the same place in every sibling.`;
}

/** A name such as "EN 10025" gives its digits to text alone. */
function givenBy({ top, items }: Variables): { numbers: number[]; inTexts: Set<string> } {
  const values = [top, ...items.flatMap((item) => [item.values, ...item.bands])].flatMap((each) => Object.values(each));
  const texts = values.filter((value) => typeof value === "string").filter((text) => text.trim() !== "");
  const numbers = [items.length, ...values.filter((value) => typeof value === "number"), ...texts.map(Number)];
  return {
    numbers: [...new Set(numbers.filter(Number.isFinite))],
    inTexts: new Set(texts.flatMap((text) => text.match(NUMBERS) ?? [])),
  };
}

function isConstant(literal: Literal, series: readonly (readonly Literal[])[]): boolean {
  return series.length > 0 && series.every((sibling) => sibling.some((other) => isSame(other, literal)));
}

function isSame(one: Literal, other: Literal): boolean {
  return one.place === other.place && (one.text === other.text || isLiteralOf(Number(one.text), other.text));
}

/** Words that differ from one sibling to the next are names, and any name counts as the same. */
function literalsIn(text: string, isShared: (word: string) => boolean): Literal[] {
  const literals: Literal[] = [];
  let before = ["", ""];
  let position = 0;
  let inString = false;
  for (const [token, number] of text.matchAll(TOKENS)) {
    if (number !== undefined) {
      literals.push({ text: number, place: `${before.join(" ")} ${position++}`, inString });
    } else if (token !== "," || position === 0) {
      if (token === '"') inString = !inString;
      before = [before[1] ?? "", /^\w/.test(token) && !isShared(token) ? "name" : token];
      position = 0;
    }
  }
  return literals;
}

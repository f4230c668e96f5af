import { Refusal } from "../../../domain/errors.ts";

/** Which of the macros and comparisons that the conditions test are true in one build. */
export type Configuration = ReadonlySet<string>;

const MAX_SWITCHES = 12;
const LONGEST_CONDITION = 4000;

export function configurationsOf(conditions: readonly string[]): Configuration[] {
  // `holdsIn` recurses.
  if (conditions.some(({ length }) => length > LONGEST_CONDITION))
    throw new Refusal(`the lists depend on an \`#if\` of more than ${LONGEST_CONDITION} characters`);
  const switches = [...new Set(conditions.flatMap(tokensOf).filter((token) => !/^([()!01]|&&|\|\|)$/.test(token)))];
  if (switches.length > MAX_SWITCHES) {
    throw new Refusal(
      `the lists depend on ${switches.length} build switches, and at most ${MAX_SWITCHES} can be checked`,
    );
  }
  return Array.from(
    { length: 2 ** switches.length },
    (_, bits) => new Set(switches.filter((_, at) => bits & (1 << at))),
  );
}

export function holdsIn(configuration: Configuration, condition: string): boolean {
  const tokens = tokensOf(condition).reverse();
  const take = (token: string): boolean => tokens.at(-1) === token && tokens.pop() === token;

  function either(): boolean {
    let value = both();
    while (take("||")) value = both() || value;
    return value;
  }
  function both(): boolean {
    let value = single();
    while (take("&&")) value = single() && value;
    return value;
  }
  function single(): boolean {
    if (take("!")) return !single();
    if (!take("(")) return take("1") || configuration.has(tokens.pop() ?? "");
    const value = either();
    take(")");
    return value;
  }
  return either();
}

/** `defined(X)` and `X` count as one switch. A comparison or a call is a switch of its own. */
function tokensOf(condition: string): string[] {
  const plain = condition.replace(/\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))/g, "$1$2").replace(/[\s\\]/g, "");
  return plain.match(/&&|\|\||!(?!=)|[()]|(?:\w\([^()]*\)|!=|[^()!&|]|&(?!&)|\|(?!\|))+/g) ?? [];
}

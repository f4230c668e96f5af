import { Refusal } from "../../../domain/errors.ts";
import { endOfLine } from "../../../workspace/text/lines.ts";
import { matchesIn, type Range } from "./source.ts";

/** The lines under one `#if`, `#elif` or `#else`. */
export interface Branch extends Range {
  /** A preprocessor expression that holds exactly where the branch is compiled. */
  readonly condition: string;
  /** From its `#if` to just past its `#endif`. */
  readonly conditional: Range;
}

/** Which of the macros and comparisons that the conditions test are true in one build. */
export type Configuration = ReadonlySet<string>;

export const DIRECTIVES = /^[ \t]*#(?:.*\\\r?\n)*.*/gm;
const MAX_SWITCHES = 12;
const LONGEST_CONDITION = 4000;

/** Those of the conditionals that begin inside `range`. */
export function branchesIn(masked: string, range: Range): Branch[] {
  const branches: Branch[] = [];
  const open: { conditional: { start: number; end: number }; tests: string[]; start: number }[] = [];
  for (const directive of matchesIn(masked, range, DIRECTIVES)) {
    const [, keyword = "", rest = ""] = /#\s*(\w*)([\s\S]*)/.exec(directive.text) ?? [];
    const start = endOfLine(masked, directive.end);
    const test = keyword.endsWith("ndef") ? `!${rest}` : rest;
    const current = open.at(-1);
    if (keyword.startsWith("if")) {
      open.push({ conditional: { start: directive.start, end: masked.length }, tests: [test], start });
    } else if (current && /^(elif|else|endif)/.test(keyword)) {
      const { tests, conditional } = current;
      const condition = tests.map((each, index) => (index < tests.length - 1 ? `!(${each})` : `(${each})`)).join("&&");
      branches.push({ start: current.start, end: directive.start, condition, conditional });
      tests.push(keyword.startsWith("elif") ? test : "1");
      current.start = start;
      if (keyword === "endif") {
        conditional.end = start;
        open.pop();
      }
    }
  }
  return branches;
}

export function covers(range: Range, offset: number): boolean {
  return range.start <= offset && offset < range.end;
}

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

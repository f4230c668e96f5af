import { escapeRegExp } from "../../../../base/escape-regexp.ts";
import { trimValue } from "./characters.ts";
import { type Amount, NUMBER_OR_FRACTION_PATTERN, parseBound } from "./numbers.ts";
import { parseUnit } from "./units.ts";

export interface RangeBound {
  readonly text: string;
  readonly amount: Amount;
  /** Undefined where no sign says, as in `16~40`. */
  readonly inclusive?: boolean;
}

/** A parsed range such as `16 < t ≤ 40`. With neither bound it covers everything. */
export interface NumberRange {
  readonly lower?: RangeBound;
  readonly upper?: RangeBound;
}

export interface RangeParser {
  /** Parses the longest range that starts at `start` in running text. */
  at(text: string, start: number): { range: NumberRange; end: number } | undefined;
  whole(text: string): NumberRange | undefined;
  /** Whether the text names the quantity that ranges are over, among whatever other words. */
  isNamedIn(text: string): boolean;
}

/**
 * The phrases of a range, each with the one-character symbol that stands for it when the grammar is matched. L, l, G
 * and g are ≤, <, ≥ and > written after the number.
 */
const PHRASES: readonly (readonly [symbol: string, phrases: string])[] = [
  ["L", "이하|까지|(?:and|or|&) (?:under|less|below|thinner)(?! ?\\d)|max\\.?(?! ?\\d)"],
  ["l", "미만"],
  ["G", "이상|(?:and|or|&) (?:over|more|above|greater|thicker|up)(?! ?(?:\\d|to))|\\+"],
  ["g", "초과"],
  [
    "≤",
    "≤|<=|=<|(?:less than|under) or equal to|(?:not|no) (?:over|(?:more|greater|thicker) than|exceeding)|at most|max(?:imum|\\.)?",
  ],
  ["≥", "≥|>=|=>|(?:greater|more) than or equal to|(?:not|no) less than|at least"],
  ["<", "<|(?:less|thinner) than|under|below|up to but (?:not including|excluding)"],
  [">", ">|over|above|(?:greater|more|thicker) than|exceeding|свыше|св\\."],
  ["~", "~|\\.{2,3}|…|up to(?: and including)?|upto|to|through|thru|до"],
  ["-", "-|—"],
  ["f", "from|от"],
  ["i", ",? ?\\(?(?:inclusive|incl\\.?|включ\\.?)\\)?"],
  [",", ",? ?but|,|and|&"],
];

const NUMBER_HERE = new RegExp(NUMBER_OR_FRACTION_PATTERN, "y");
const UNIT_HERE = / ?(["″”]|인치|[a-zA-Zмс]+\.?(?![a-zA-Z]| ?\/ ?[a-z]))/y;
const HALF = "T?[<≤>≥]N|N[<≤>≥]T|N[LlGg]|f?N";
const TWO_HALVES = new RegExp(`^T?(${HALF})?(,?~|[,-])?(${HALF})?i?$`);
const EVERYTHING = /^(?:-|—|n\/a|(?:all|any)(?: \p{L}+)?|전 ?\p{L}+|모든 ?\p{L}*|제한 ?없음|구분 ?없음)$/iu;
const INTERVAL = /^([([]) ?([\d.]+) ?[,;] ?([\d.]+) ?([)\]])$/;
const MOST_SYMBOLS = 9;

/**
 * Creates a parser for ranges in signs or in words. `labels` name the quantity that the ranges are over, such as the
 * `t` of `16 < t ≤ 40`.
 */
export function createRangeParser(labels: readonly string[]): RangeParser {
  const variable =
    labels
      .toSorted((one, other) => other.length - one.length)
      .map(escapeRegExp)
      .join("|") || "(?!)";
  const named = new RegExp(`(?<![a-z])(?:${variable})(?:e?s)?(?![a-z])`, "i");
  const phrases = [["T", variable] as const, ...PHRASES].map(
    ([symbol, source]) => [symbol, new RegExp(`(?:${source})(?:(?<![a-z])|(?![a-z]))`, "iy")] as const,
  );

  function at(text: string, start: number): { range: NumberRange; end: number } | undefined {
    const pieces: Piece[] = [];
    while (pieces.length < MOST_SYMBOLS) {
      const piece = pieceAt(text, pieces.at(-1)?.end ?? start, phrases);
      if (!piece) break;
      pieces.push(piece);
    }
    for (let last = pieces.at(-1); last; pieces.pop(), last = pieces.at(-1)) {
      const range = parseRange(pieces);
      if (range) return { range, end: last.end };
    }
    return undefined;
  }

  function whole(written: string): NumberRange | undefined {
    if (EVERYTHING.test(trimValue(written))) return {};
    const text = trimValue(written).replace(
      INTERVAL,
      (_, open, lower, upper, close) => `${open === "[" ? "≥" : ">"}${lower} ${close === "]" ? "≤" : "<"}${upper}`,
    );
    const found = at(text, 0);
    if (!found) return undefined;
    const rest = text.slice(found.end).replace(/[()[\] ]/g, "");
    const unit = parseUnit(rest);
    if (rest !== "" && !unit) return undefined;
    const [lower, upper] = [found.range.lower, found.range.upper].map(
      (bound) => bound && { ...bound, amount: { ...bound.amount, unit: bound.amount.unit ?? unit } },
    );
    return { lower, upper };
  }

  return { at, whole, isNamedIn: (text) => named.test(text) };
}

interface Piece {
  readonly symbol: string;
  readonly text: string;
  readonly end: number;
}

function pieceAt(text: string, from: number, phrases: readonly (readonly [string, RegExp])[]): Piece | undefined {
  const start = text[from] === " " ? from + 1 : from;
  const number = matchStickyAt(NUMBER_HERE, text, start);
  if (number) {
    const unit = matchStickyAt(UNIT_HERE, text, start + number.length) ?? "";
    const isUnit = parseUnit(unit) && !phrases.some(([, phrase]) => matchStickyAt(phrase, unit.trim(), 0));
    const written = isUnit ? number + unit : number;
    return { symbol: "N", text: written, end: start + written.length };
  }
  for (const [symbol, phrase] of phrases) {
    const written = matchStickyAt(phrase, text, start);
    if (written) return { symbol, text: written, end: start + written.length };
  }
  return undefined;
}

export function matchStickyAt(sticky: RegExp, text: string, start: number): string | undefined {
  sticky.lastIndex = start;
  return sticky.exec(text)?.[0];
}

function parseRange(pieces: readonly Piece[]): NumberRange | undefined {
  const symbols = pieces.map((piece) => piece.symbol).join("");
  const [, first, joint, second] = TWO_HALVES.exec(symbols.replace(/^(N[<≤>≥])T([<≤>≥]N)/, "$1T,T$2")) ?? [];
  if (joint && !joint.endsWith("~") && !(first && second)) return undefined;
  const spans = joint !== undefined && joint !== ",";
  const numbers = pieces.filter((piece) => piece.symbol === "N");
  const range: { lower?: RangeBound; upper?: RangeBound } = {};
  for (const [position, half] of [first, second].entries()) {
    if (half === undefined) continue;
    const text = numbers.shift()?.text ?? "";
    const amount = parseBound(text);
    const sign = signOf(half);
    if (!amount || (!sign && !spans && half !== "fN")) return undefined;
    const side = (sign ? "<≤".includes(sign) : position === 1) ? "upper" : "lower";
    if (range[side] || (spans && side !== (position === 0 ? "lower" : "upper"))) return undefined;
    range[side] = { text, amount, inclusive: sign ? "≤≥".includes(sign) : undefined };
  }
  return range.lower || range.upper ? range : undefined;
}

/** Returns the comparison of one half of a range, as it would stand in `t SIGN number`. */
function signOf(half: string): string | undefined {
  if (half.endsWith("N")) return /[<≤>≥]/.exec(half)?.[0];
  return { "<": ">", "≤": "≥", ">": "<", "≥": "≤", L: "≤", l: "<", G: "≥", g: ">" }[half.charAt(1)];
}

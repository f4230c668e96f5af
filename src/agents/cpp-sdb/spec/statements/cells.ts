import { parseAmount } from "../notation/numbers.ts";
import { parseUnit } from "../notation/units.ts";
import { keysIn, textsOf, tokensOf, unbracketed } from "./tokens.ts";
import type { Meaning, Vocabulary } from "./vocabulary.ts";

/** What a cell says about the numbers in its row or its column. */
export interface Cell {
  readonly text: string;
  readonly isNumber?: boolean;
  readonly keys?: readonly string[];
  /** Ties `x2` to `t2` where a row holds several bands. */
  readonly index?: string;
  /** The cell is a label for what stands below it or beside it. */
  readonly role?: Exclude<Meaning["role"], "value">;
  readonly field?: string;
  /** With the role `over`: the sign that bare numbers under this label take. */
  readonly sign?: string;
  readonly items?: readonly string[];
  readonly forAll?: boolean;
  readonly range?: string;
  readonly unit?: string;
}

export const LONGEST_CELL = 200;
const SIGNS: readonly (readonly [sign: string, words: RegExp])[] = [
  ["≤", /(?<![a-z])(?:max(?:imum|\.)?|upper(?: bound| limit)?|up to|to)(?![a-z])|≤|<=|이하|최대|상한/i],
  ["<", /\b(?:under|below)\b|<|미만/i],
  ["≥", /≥|>=|이상/],
  [">", /\b(?:over|above)\b|>|초과/i],
  ["from", /(?<![a-z])(?:min(?:imum|\.)?|lower(?: bound| limit)?|from)(?![a-z])|최소|하한/i],
];

export function cellOf(text: string, vocabulary: Vocabulary): Cell {
  if (text === "" || text.length > LONGEST_CELL) return { text };
  if (vocabulary.isName(text)) return { text, items: [text], isNumber: /^[\d.]+$/.test(text) };
  if (/^[+-]?[\d.]/.test(text) && !/^(?:10\^|1 ?\/|10-\d ?\/)/.test(text) && parseAmount(text))
    return { text, isNumber: true };
  if (/\d/.test(text) && vocabulary.ranges.whole(text)) return { text, range: text };
  const meaning = vocabulary.meaningOf(text);
  if (meaning) return { text, ...labelled(meaning) };
  const isLabelWithUnit = /^\p{L}+ ?[([]/u.test(text);
  if (!isLabelWithUnit && parseUnit(unbracketed(text))) return { text, unit: unbracketed(text) };
  return composite(text, vocabulary) ?? boundLabel(text, vocabulary) ?? misspelt(text, vocabulary) ?? { text };
}

export function isLabel(cell: Cell): boolean {
  return cell.keys !== undefined || cell.role !== undefined;
}

function labelled(meaning: Meaning): Partial<Cell> {
  if (meaning.role === "value") return { keys: [meaning.key] };
  return { role: meaning.role, field: meaning.role === "field" ? meaning.key : undefined };
}

/** Several things in one cell, such as a name, a label and a unit. */
function composite(text: string, vocabulary: Vocabulary): Cell | undefined {
  const tokens = tokensOf(text, vocabulary);
  if (tokens.some((token) => token.type === "word" || token.type === "number")) return undefined;
  const [keys, items, ranges, units] = [
    keysIn(tokens),
    textsOf(tokens, "name"),
    textsOf(tokens, "range"),
    textsOf(tokens, "unit"),
  ];
  const labels = tokens.filter((token) => token.type === "label");
  const forAll = tokens.some((token) => token.type === "all");
  const isOnlyLabel = keys.length + items.length + ranges.length === 0 && !forAll;
  if (ranges.length > 1 || units.length > 1) return undefined;
  if (isOnlyLabel && labels[0]?.meaning.role === "over" && SIGNS.some(([, words]) => words.test(text)))
    return undefined;
  if (isOnlyLabel && !labels[0]) return undefined;
  return {
    text,
    ...(isOnlyLabel && labels[0] && labelled(labels[0].meaning)),
    keys: keys.length > 0 ? keys : undefined,
    index: labels.find((label) => label.index !== undefined)?.index,
    items: items.length > 0 ? items : undefined,
    forAll,
    range: ranges[0],
    unit: units[0] && unbracketed(units[0]),
  };
}

/** `t max (mm)`, or just `From` and `To`. */
function boundLabel(text: string, vocabulary: Vocabulary): Cell | undefined {
  const [sign, words] = SIGNS.find(([, pattern]) => pattern.test(text)) ?? [];
  if (!words || !vocabulary.shape.bands) return undefined;
  const rest = text
    .replace(words, " ")
    .replace(/\( *\)|_/g, " ")
    .replace(/ +/g, " ")
    .trim();
  if (SIGNS.some(([, pattern]) => pattern.test(rest))) return undefined;
  const cell = cellOf(rest, vocabulary);
  const isBare = (rest === "" || (cell.unit !== undefined && !isLabel(cell))) && !/^(?:min|max|최[소대])/i.test(text);
  return cell.role === "over" || isBare ? { text, role: "over", sign, unit: cell.unit, index: cell.index } : undefined;
}

/** A misspelt label with a unit, or a label with a unit that is not known, which is asked about later. */
function misspelt(text: string, vocabulary: Vocabulary): Cell | undefined {
  const [, label = "", aside = ""] = /^([^([,]+)[([,] ?([^()[\]]+)[)\]]?$/.exec(text) ?? [];
  const meaning = vocabulary.meaningOf(label);
  // In Eurocode notation, a comma with no space joins a subscript, and makes another symbol.
  if (!meaning || /^[A-Za-z]{1,3},[a-z]+$/.test(text)) return undefined;
  const other = vocabulary.meaningOf(aside);
  if (other) return other === meaning ? { text, ...labelled(meaning) } : undefined;
  return { text, ...labelled(meaning), unit: /^F\/L/i.test(aside) ? undefined : aside };
}

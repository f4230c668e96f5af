import { toLatinLookAlikes, trimValue } from "./characters.ts";
import { type PhysicalUnit, parseUnit } from "./units.ts";

export type DecimalMark = "." | ",";

/** One way to understand a number. `mark` is the decimal mark that this way assumes, if it assumes one. */
export interface NumberReading {
  readonly value: number;
  readonly mark?: DecimalMark;
}

/** A parsed number, with its unit if it has one. */
export interface Amount {
  /** The values that it may have. `1,234` has two, since the comma may be a decimal mark. */
  readonly readings: readonly NumberReading[];
  readonly unit?: PhysicalUnit;
}

const DIGITS = String.raw`(?:\d+(?:[.,']\d+)*|\.\d+)`;
const EXPONENT = String.raw`(?: ?[eEеЕ] ?([+-]?\d{1,3})| ?[x×*·⋅хX] ?10 ?(?:\^ ?[({]?([+-]?\d{1,2})[)}^]?|(-\d{1,2})))`;
const FRACTION = String.raw`(?:(\d{1,2})[ -])?(\d{1,2})/(2|4|8|16|32|64)(?!\d)`;

/** Matches a number in running text. There a space counts as a thousands separator only in round numbers. */
export const NUMBER_PATTERN = String.raw`(?:\d{1,3}(?: \d{3})* \d00(?![\d.,]\d|\d)|${DIGITS})${EXPONENT}?`;
export const NUMBER_OR_FRACTION_PATTERN = `(?:${FRACTION}|${DIGITS})`;

const AMOUNT = new RegExp(String.raw`^([+-]?)(\d{1,3}(?: \d{3})+(?:[.,]\d+)?|${DIGITS})\.?${EXPONENT}?(.*)$`);
const FRACTIONAL_AMOUNT = new RegExp(`^${FRACTION}(.*)$`);
const AT_LEAST = /^(?:≥|>=|min\.?|minimum) ?| ?(?:min\.?|minimum|이상|≤)$/gi;

/**
 * Parses text that is one number, with an optional unit. A minimum such as `≥ 235`, as standards give them, counts as
 * that number.
 */
export function parseAmount(written: string): Amount | undefined {
  const text = trimValue(written).replace(AT_LEAST, "");
  if (text.length > 60) return undefined;
  const [, sign, digits, ...tail] = AMOUNT.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const exponent = tail[0] ?? tail[1] ?? tail[2];
  const readings = spellings(digits, exponent !== undefined).map(({ plain, mark }) => ({
    value: Number(`${sign}${plain}e${exponent ?? 0}`),
    mark,
  }));
  return withUnit(readings, tail[3] ?? "");
}

/** Parses one end of a range. Unlike other numbers it may be a fraction, as in `1 1/2"`. */
export function parseBound(written: string): Amount | undefined {
  const [, whole = "0", above, below, rest = ""] = FRACTIONAL_AMOUNT.exec(written) ?? [];
  if (above === undefined) return parseAmount(written);
  if (Number(above) >= Number(below)) return undefined;
  return withUnit([{ value: Number(whole) + Number(above) / Number(below) }], rest);
}

/** Detects a document's decimal mark from its unambiguous numbers. Returns undefined if they disagree. */
export function detectDecimalMark(amounts: readonly (Amount | undefined)[]): DecimalMark | undefined {
  const marks = new Set(amounts.flatMap((amount) => (amount?.readings.length === 1 && amount.readings[0]?.mark) || []));
  return marks.size === 1 ? [...marks][0] : undefined;
}

/** Lists the plain numbers in a text as they are written, without those that end a name or are an exponent. */
export function numbersIn(text: string): string[] {
  return text.match(/(?<![A-Za-z\d.^])\d+(?:\.\d+)?/g) ?? [];
}

export function isBlankValue(text: string): boolean {
  return /^(?:[-—―]*|n\/?a|none|없음)$/i.test(toLatinLookAlikes(trimValue(text)));
}

function withUnit(readings: readonly NumberReading[], rest: string): Amount | undefined {
  if (readings.length === 0) return undefined;
  if (rest.trim() === "") return { readings };
  const unit = parseUnit(rest.trim().replace(/^[([](.*)[)\]]$/, "$1"));
  return unit && { readings, unit };
}

function spellings(digits: string, scientific: boolean): { plain: string; mark?: DecimalMark }[] {
  const text = digits.replace(/[ '](?=\d{3}(?!\d))/g, "");
  if (/^\d+$/.test(text)) return [{ plain: text }];
  return ([".", ","] as const).flatMap((mark) => {
    const group = mark === "." ? "," : ".";
    const [whole = "", fraction, ...more] = text.split(mark);
    const grouped = !scientific && new RegExp(`^[1-9]\\d{0,2}(?:[${group}]\\d{3})+$`).test(whole);
    const valid = more.length === 0 && (grouped || /^\d*$/.test(whole)) && /^\d*$/.test(fraction ?? "");
    return valid ? [{ plain: `${whole.replaceAll(group, "")}.${fraction ?? 0}`, mark }] : [];
  });
}

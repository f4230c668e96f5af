import { blockEnd, parentOf } from "./blocks.ts";
import { type Entry, isMarker, type MemberList } from "./lists.ts";
import { lineAt, type Source } from "./source.ts";

/** A line such as `#define ID_WAV (BASE + 3)` or `kLast = WAV,`. */
export interface Constant {
  readonly name: string;
  /** What stands before the value's last word, such as `(BASE + `. */
  readonly base: string;
  /** The value's last word, and its offset in the file. */
  readonly value: string;
  readonly start: number;
}

export interface NextId {
  readonly value: number;
  readonly after: Entry;
}

const INTEGER = /^(0x[\da-f]+|\d+)([ul]*)$/i;
const CONSTANT = /(?:#\s*define\s+(\w+)\s+|\b(\w+)(?::\s*\w+)?\s*=\s*)([\w:.(+< ]*?)\b(\w+)\)?[,;]?$/d;
const LONGEST_CONSTANT = 200;

export function constantAt(source: Source, line: number): Constant | undefined {
  const { start, code } = lineAt(source, line);
  const found = code.length < LONGEST_CONSTANT ? CONSTANT.exec(code) : null;
  if (!found) return undefined;
  const [, macro, name = macro ?? "", base = "", value = ""] = found;
  return { name, base, value, start: source.code.indexOf(code, start) + (found.indices?.[4]?.[0] ?? 0) };
}

/** NaN for a word that is no integer. */
export function parseInteger(word: string): number {
  return Number(INTEGER.exec(word)?.[1]);
}

/** Writes a number in the base and width of another, with its suffix. */
export function formatLike(model: string, value: number): string {
  const [, digits = "", suffix = ""] = INTEGER.exec(model) ?? [];
  if (!/^0x/i.test(digits)) return String(value).padStart(digits.startsWith("0") ? digits.length : 0, "0") + suffix;
  const hex = value.toString(16).padStart(digits.length - 2, "0");
  return digits.slice(0, 2) + (/[a-f]/.test(digits) ? hex : hex.toUpperCase()) + suffix;
}

/** The number after the last one, if the entries count up: one by one, or bit by bit. */
export function nextId(numbers: ReadonlyMap<Entry, string>, own: Entry): NextId | undefined {
  const ids = [...numbers]
    .map(([entry, word]) => ({ entry, value: parseInteger(word) }))
    .filter(({ value }) => Number.isSafeInteger(2 * value))
    .sort((one, other) => one.value - other.value);
  const from = ids.find(({ entry }) => entry === own)?.value;
  if (from === undefined || new Set(ids.map(({ value }) => value)).size < ids.length) return undefined;
  // Sizes double too, but only flags start at the first bit.
  const isFlags = (ids[0]?.value ?? 0) <= 1;
  for (const next of [(value: number) => value + 1, ...(isFlags ? [(value: number) => value * 2] : [])]) {
    const steps = ids.filter(({ value }, index) => ids[index + 1]?.value === next(value)).length;
    if (steps < Math.max(2, 0.75 * (ids.length - 1))) continue;
    // Ids far above the others are reserved for something else.
    const last = ids.find(({ value }, index) => {
      const following = ids[index + 1];
      return (
        value >= from &&
        (!following || following.value > next(next(next(next(value)))) || isMarker(following.entry.name))
      );
    });
    return last && { value: next(last.value), after: last.entry };
  }
  return undefined;
}

/** Whether no entry, and no other constant in the list's block, has this id, and it shifts no bit out of an `int`. */
export function isFree({ source, own, entries }: MemberList, id: number): boolean {
  const holdsId = ({ start, end }: Entry): boolean =>
    (source.code.slice(start, end).match(/\w+/g) ?? []).some((word) => parseInteger(word) === id);
  if (entries.some((entry) => !isMarker(entry.name) && holdsId(entry))) return false;
  const base = constantAt(source, own.line)?.base.replaceAll(" ", "");
  if (/^\(?1<<$/.test(base ?? "") && id > 30) return false;
  const opener = parentOf(source, own.line);
  const end = opener < 0 ? source.lines.length : blockEnd(source, opener);
  for (let line = opener + 1; line < end; line++) {
    const other = constantAt(source, line);
    if (other && parseInteger(other.value) === id && other.base.replaceAll(" ", "") === base && !isMarker(other.name))
      return false;
  }
  return true;
}

import { groupBy } from "../base/collections.ts";
import { openBrackets } from "./blocks.ts";
import { END_MARKER, type Entry, type MemberList } from "./lists.ts";
import { findName, replaceSpans, respell, type Span } from "./names.ts";

// Tells whether the sibling's entry follows from its name. The other entries are the witnesses: what differs among
// them is a value, and a value is never copied.

export type Derived =
  /** `id` is the next free id, which belongs after the entry `after`. */
  | { readonly text: string; readonly id?: { readonly value: number; readonly after: Entry } }
  | { readonly open: string };

interface Token extends Span {
  readonly text: string;
}

interface Shape {
  readonly entry: Entry;
  /** Its words and punctuation, with `§` for its member's name. */
  readonly tokens: readonly Token[];
}

const TOKEN = /[\p{L}\p{N}_§]+|\S/gu;
const INTEGER = /^(0x[\da-f]+|\d+)([ul]*)$/i;
/** The part of the entries of one form that must agree on a word before it is copied. A number needs them all. */
const AGREEMENT = 0.7;
/** The most lines of other code that usually stand between entries which are complete in themselves. */
const LONGEST_GAP = 5;

export function deriveEntry(list: MemberList, sibling: string, name: string): Derived {
  const own = shapeOf(list, list.own, sibling);
  const others = list.entries.filter((entry) => entry !== list.own).map((entry) => shapeOf(list, entry, entry.name));
  const alike = others.filter((other) => skeletonOf(other) === skeletonOf(own));
  const code = list.source.code.slice(list.own.start, list.own.end);
  const hasLiteral = own.tokens.some(({ text }) => /^["'\d]/.test(text));
  // Nothing but punctuation follows the name, so there is no room for a value.
  const isBare =
    /^[^§]*§\w*[ !-/:-@[-`{-~]*$/.test(own.tokens.map(({ text }) => text).join(" ")) && !/\b\d|\n./.test(code.trim());
  const needed = Math.max(Math.min(2, others.length), others.length * (hasLiteral ? 0.15 : 0.05));
  if (openBrackets(code) !== 0 || (!isBare && (alike.length === 0 || alike.length < needed)))
    return { open: "The members' entries differ by more than their names." };

  const gaps = list.entries.slice(1).map(({ start }, index) => list.source.code.slice(list.entries[index]?.end, start));
  if (gaps.filter((gap) => (gap.match(/\S.*/g)?.length ?? 0) > LONGEST_GAP).length > gaps.length / 2)
    return { open: "Each member's entry is part of a longer passage." };

  const varying = own.tokens.flatMap((token, index) => {
    const agreeing = alike.filter(({ tokens }) => tokens[index]?.text === token.text).length;
    const isShared = /^\d/.test(token.text)
      ? agreeing === alike.length && agreeing >= others.length / 2
      : agreeing >= AGREEMENT * alike.length;
    return isShared ? [] : [{ token, index }];
  });
  const id = varying.length === 1 ? nextId([own, ...alike], varying[0]?.index ?? 0) : undefined;
  if (varying.length > 0 && !id) {
    const values = [...new Set(varying.map(({ token }) => token.text))];
    return {
      open: `It holds ${values.length > 1 ? "values" : "a value"} of ${sibling}'s own: ${values.slice(0, 5).join(", ")}.`,
    };
  }
  const spans = varying.map(({ token }) => token);
  const raw = list.source.text.slice(list.own.start, list.own.end);
  const numbered = replaceSpans(raw, spans, ({ start, end }) => formatLike(raw.slice(start, end), id?.value ?? 0));
  const keepsComments =
    others.filter(({ entry }) => commentsOf(list, entry, entry.name) === commentsOf(list, list.own, sibling)).length >=
    Math.max(1, others.length / 3);
  const bare = replaceSpans(code, spans, ({ start, end }) => formatLike(raw.slice(start, end), id?.value ?? 0));
  const text = keepsComments ? numbered : withoutCommentLines(bare, raw);
  return { text: respell(text.replace(/\r\n?/g, "\n"), sibling, name), id };
}

function shapeOf({ source }: MemberList, entry: Entry, name: string): Shape {
  const code = source.code.slice(entry.start, entry.end).replace(/[,\\\s]+$/, "");
  // Filled to the same length, so that offsets hold.
  const masked = replaceSpans(code, findName(code, name), ({ start, end }) => "§".repeat(end - start));
  const tokens = [...masked.matchAll(TOKEN)].map(({ index, 0: text }) => ({
    text: text.replace(/§+/g, "§"),
    start: index,
    end: index + text.length,
  }));
  return { entry, tokens };
}

/** The punctuation, and where the name stands. */
function skeletonOf({ tokens }: Shape): string {
  return tokens.map(({ text }) => (/^[\p{L}\p{N}_]+$/u.test(text) ? "w" : text)).join(" ");
}

function commentsOf({ source }: MemberList, { start, end }: Entry, name: string): string {
  const comments = source.text
    .slice(start, end)
    .replace(/\S/g, (found, at) => (source.code[start + at] === found ? "" : found));
  return replaceSpans(comments, findName(comments, name), () => "§").replace(/\s/g, "");
}

function withoutCommentLines(code: string, raw: string): string {
  const rawLines = raw.split(/\r\n?|\n/);
  const lines = code.split(/\r\n?|\n/).map((line) => line.trimEnd());
  return lines.filter((line, index) => line !== "" || rawLines[index]?.trim() === "").join("\n");
}

/** The number after the last one, if the entries count up in this position: one by one, or bit by bit. */
function nextId(shapes: readonly Shape[], position: number): { value: number; after: Entry } | undefined {
  const numbered = shapes.map(({ entry, tokens }) => ({
    entry,
    value: Number(INTEGER.exec(tokens[position]?.text ?? "")?.[1]),
  }));
  const own = numbered[0]?.value ?? Number.NaN;
  const ids = numbered.filter(({ value }) => Number.isSafeInteger(value)).sort((one, other) => one.value - other.value);
  if (Number.isNaN(own) || ids.length < 3 || groupBy(ids, ({ value }) => value).size < ids.length) return undefined;
  for (const next of [(value: number) => value + 1, (value: number) => value * 2]) {
    const steps = ids.filter(({ value }, index) => ids[index + 1]?.value === next(value)).length;
    if (steps < Math.max(2, 0.75 * (ids.length - 1))) continue;
    // Ids far above the others are reserved for something else.
    const last = ids.find(({ value }, index) => {
      const following = ids[index + 1];
      return (
        value >= own &&
        (!following || following.value > next(next(next(next(value)))) || END_MARKER.test(following.entry.name))
      );
    });
    return last && { value: next(last.value), after: last.entry };
  }
  return undefined;
}

/** Writes a number in the base and width of another, with its suffix. */
export function formatLike(model: string, value: number): string {
  const [, digits = "", suffix = ""] = INTEGER.exec(model) ?? [];
  if (!/^0x/i.test(digits)) return value + suffix;
  const hex = value.toString(16).padStart(digits.length - 2, "0");
  return digits.slice(0, 2) + (/[a-f]/.test(digits) ? hex : hex.toUpperCase()) + suffix;
}

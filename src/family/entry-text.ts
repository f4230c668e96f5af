import { openBrackets } from "./blocks.ts";
import { keepColumns } from "./columns.ts";
import { formatLike, isFree, type NextId, nextId } from "./ids.ts";
import type { Entry, MemberList } from "./lists.ts";
import { findName, replaceSpans, respell, type Span } from "./names.ts";

// Tells whether the sibling's entry follows from its name. The other entries are the witnesses: what differs among
// them is a value, and a value is never copied.

export type Derived = { readonly text: string; readonly id?: NextId } | { readonly open: string };

interface Token extends Span {
  readonly text: string;
}

interface Shape {
  readonly entry: Entry;
  /** Its words and punctuation, with `§` for its member's name. */
  readonly tokens: readonly Token[];
}

const TOKEN = /[\p{L}\p{N}_§]+|\S/gu;
const LINE_END = /\r\n?|\n/;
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
      ? agreeing === alike.length && agreeing >= Math.max(3, others.length / 2)
      : agreeing >= AGREEMENT * alike.length;
    return isShared ? [] : [{ token, index }];
  });
  const words = new Map(
    [own, ...alike].map(({ entry, tokens }) => [entry, tokens[varying[0]?.index ?? 0]?.text ?? ""]),
  );
  const id = varying.length === 1 ? nextId(words, list.own) : undefined;
  if (varying.length > 0 && !id) {
    const values = [...new Set(varying.map(({ token }) => token.text))];
    return {
      open: `It holds ${values.length > 1 ? "values" : "a value"} of ${sibling}'s own: ${values.slice(0, 5).join(", ")}.`,
    };
  }
  if (id && !isFree(list, id.value))
    return { open: `It needs an id, and the next one, ${id.value}, is taken or too large.` };
  const spans = varying.map(({ token }) => token);
  const raw = list.source.text.slice(list.own.start, list.own.end);
  const comments = commentsOf(list, list.own, sibling);
  const sharing = others.filter(({ entry }) => commentsOf(list, entry, entry.name) === comments);
  const model = sharing.length >= Math.max(1, others.length / 3) ? raw : code;
  const numbered = replaceSpans(model, spans, ({ start, end }) => formatLike(raw.slice(start, end), id?.value ?? 0));
  const rawLines = raw.split(LINE_END);
  const lines = keepColumns(model.split(LINE_END), respell(numbered, sibling, name).split(LINE_END));
  return { text: lines.filter((line, index) => line !== "" || rawLines[index]?.trim() === "").join("\n"), id };
}

function shapeOf({ source }: MemberList, entry: Entry, name: string): Shape {
  const code = source.code.slice(entry.start, entry.end).trimEnd().replace(/\\$/, "").trimEnd().replace(/,$/, "");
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

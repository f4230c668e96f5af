import { openBrackets } from "./blocks.ts";
import { keepColumns } from "./columns.ts";
import { formatLike, isFree, type NextId, nextId } from "./ids.ts";
import type { Entry, MemberList } from "./lists.ts";
import { findName, replaceSpans, respell, type Span } from "./names.ts";
import { blankStrings, STRINGS } from "./source.ts";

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
const AGREEMENT = 0.9;
/** The most lines of other code that usually stand between entries which are complete in themselves. */
const LONGEST_GAP = 5;
const PLACEHOLDER = /\{\d*(?:[:,][^{}]*)?\}|%[-+#\d.$]*[\dcdfgilsuxz]|\$\d|\?/;

export function deriveEntry(list: MemberList, sibling: string, name: string): Derived {
  const own = shapeOf(list, list.own, sibling);
  const others = list.entries.filter((entry) => entry !== list.own).map((entry) => shapeOf(list, entry, entry.name));
  const alike = others.filter((other) => skeletonOf(other) === skeletonOf(own));
  const code = list.source.code.slice(list.own.start, list.own.end);
  const bare = blankStrings(code);
  if (!hasUsualForm(own, code, alike.length, others.length))
    return { open: "The members' entries differ by more than their names." };
  if (isPartOfFormat(list)) return { open: "A format string and its arguments must be changed together." };
  if (isInPassages(list)) return { open: "Each member's entry is part of a longer passage." };
  const breaksIdentifier = ({ start }: Span): boolean =>
    /[+#]/.test(name) || (/^\d/.test(name) && !/\w/.test(bare.charAt(start - 1)));
  if (findName(bare, sibling).some(breaksIdentifier)) return { open: `${name} is no valid identifier.` };

  const varying = own.tokens.filter(({ text }, index) => {
    const agreeing = alike.filter(({ tokens }) => tokens[index]?.text === text).length;
    return /^\d/.test(text)
      ? agreeing < Math.max(3, alike.length, others.length / 2)
      : agreeing < AGREEMENT * alike.length;
  });
  const [token] = varying;
  if (!token) return { text: renamedEntry(list, sibling, name) };

  const column = own.tokens.indexOf(token);
  const words = new Map([own, ...alike].map(({ entry, tokens }) => [entry, tokens[column]?.text ?? ""]));
  // A number inside a string is text: a placeholder, a version or a shortcut key.
  const id = varying.length === 1 && bare.charAt(token.start) !== " " ? nextId(words, list.own) : undefined;
  const values = [...new Set(varying.map(({ text }) => text))];
  const what = values.length > 1 ? "values" : "a value";
  if (!id) return { open: `It holds ${what} of ${sibling}'s own: ${values.slice(0, 5).join(", ")}.` };
  if (!isFree(list, id.value)) return { open: `It needs an id, and the next one, ${id.value}, is taken or too large.` };
  return { text: renamedEntry(list, sibling, name, { ...token, text: formatLike(token.text, id.value) }), id };
}

/** Whether the sibling's entry is whole, and most others have its form. Among several forms, its own is a choice. */
function hasUsualForm({ tokens }: Shape, code: string, alike: number, others: number): boolean {
  // Nothing but punctuation follows the name, so there is no room for a value.
  const isBare =
    /^[^§]*§\w*[ !-/:-@[-`{-~]*$/.test(tokens.map(({ text }) => text).join(" ")) && !/\b\d|\n./.test(code.trim());
  // The draft asks for a file of the name that it lists, so the two agree in any form.
  const isPath = /^[\w./\\-]+\.\w+$/.test(code.trim());
  const needed = Math.max(1, Math.min(2, others), isPath ? 0 : others / 2);
  return openBrackets(code) === 0 && (isBare || alike >= needed);
}

function isInPassages({ source, entries }: MemberList): boolean {
  const gaps = entries.slice(1).map(({ start }, index) => source.code.slice(entries[index]?.end, start));
  return gaps.filter((gap) => (gap.match(/\S.*/g)?.length ?? 0) > LONGEST_GAP).length > gaps.length / 2;
}

/** The sibling's entry under the new name, with `id` put in its place. It keeps only comments that others have too. */
function renamedEntry(list: MemberList, sibling: string, name: string, id?: Token): string {
  const { source, own, entries } = list;
  const raw = source.text.slice(own.start, own.end);
  const comments = commentsOf(list, own, sibling);
  const sharing = entries.filter((entry) => entry !== own && commentsOf(list, entry, entry.name) === comments);
  const model = sharing.length >= Math.max(1, (entries.length - 1) / 3) ? raw : source.code.slice(own.start, own.end);
  const numbered = id ? replaceSpans(model, [id], () => id.text) : model;
  const rawLines = raw.split(LINE_END);
  const lines = keepColumns(model.split(LINE_END), respell(numbered, sibling, name).split(LINE_END));
  return lines.filter((line, index) => line !== "" || rawLines[index]?.trim() === "").join("\n");
}

/** Whether the entries are the pieces of a format string, or the arguments that fill one. */
function isPartOfFormat({ source, own, entries }: MemberList): boolean {
  const code = source.code.slice(own.start, own.end);
  if (/^[\s+\\]*$/.test(blankStrings(code)) && PLACEHOLDER.test(code)) return true;
  const start = entries[0]?.start ?? 0;
  const before = source.code.slice(Math.max(0, start - 1000), start);
  const format = [...before.matchAll(STRINGS)].findLast(([string]) => PLACEHOLDER.test(string));
  const between = blankStrings(format ? before.slice(format.index) : ";");
  const isArgument = /^[\s+]*(?:,|\.format\(|% ?\()[^;]*$/.test(between) && openBrackets(between) >= 0;
  return format !== undefined && (isArgument || /^\s*\.arg\(/.test(code));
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

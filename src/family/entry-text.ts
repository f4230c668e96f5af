import { openBrackets } from "./blocks.ts";
import { keepColumns } from "./columns.ts";
import { formatLike, isFree, type NextId, nextId, parseInteger } from "./ids.ts";
import { type Entry, isMarker, type MemberList } from "./lists.ts";
import { findName, replaceSpans, respell, type Span } from "./names.ts";
import { STRING } from "./source.ts";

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
const STRINGS = new RegExp(STRING, "g");
const PLACEHOLDER = /\{\d*(?:[:,][^{}]*)?\}|%[-+#\d.$]*[\dcdfgilsuxz]|\$\d|\?/;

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

  if (isPartOfFormat(list)) return { open: "A format string and its arguments must be changed together." };
  const bare = withoutStrings(code);
  if (
    /^\d|[+#]/.test(name) &&
    findName(bare, sibling).some(({ start }) => /[+#]/.test(name) || !/\w/.test(bare.charAt(start - 1)))
  )
    return { open: `${name} needs another spelling to be an identifier.` };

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
  // A number inside a string is text: a placeholder, a version or a shortcut key.
  const mayBeId = varying.length === 1 && varying.every(({ token }) => bare.charAt(token.start) !== " ");
  const id = mayBeId ? nextId(words, list.own) : undefined;
  if (varying.length > 0 && !id) {
    const values = [...new Set(varying.map(({ token }) => token.text))];
    return {
      open: `It holds ${values.length > 1 ? "values" : "a value"} of ${sibling}'s own: ${values.slice(0, 5).join(", ")}.`,
    };
  }
  const isInOddEntry = others.some(
    (other) =>
      !alike.includes(other) &&
      !isMarker(other.entry.name) &&
      other.tokens.some(({ text }) => parseInteger(text) === id?.value),
  );
  if (id && (isInOddEntry || !isFree(list, id.value)))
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

/** Whether the entries are the pieces of a format string, or the arguments that fill one. */
function isPartOfFormat({ source, own, entries }: MemberList): boolean {
  const code = source.code.slice(own.start, own.end);
  if (/^[\s+\\]*$/.test(withoutStrings(code)) && PLACEHOLDER.test(code)) return true;
  const start = entries[0]?.start ?? 0;
  const before = source.code.slice(Math.max(0, start - 1000), start);
  const format = [...before.matchAll(STRINGS)].findLast(([string]) => PLACEHOLDER.test(string));
  const between = withoutStrings(format ? before.slice(format.index) : ";");
  const isArgument = /^[\s+]*(?:,|\.format\(|% ?\()[^;]*$/.test(between) && openBrackets(between) >= 0;
  return format !== undefined && (isArgument || /^\s*\.arg\(/.test(code));
}

function withoutStrings(code: string): string {
  return code.replace(STRINGS, (string) => " ".repeat(string.length));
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

import type { Splice } from "../domain/workspace.ts";
import { blockEnd, parentOf } from "./blocks.ts";
import { constantAt, formatLike, parseInteger } from "./ids.ts";
import { type Entry, isMarker, type MemberList } from "./lists.ts";
import { findName, nameWords, respell } from "./names.ts";
import { lineAt } from "./source.ts";

/** A constant that says where a list ends or how long it is. It has no `splice` if it may be about something else. */
export interface Marker {
  readonly line: number;
  readonly note: string;
  readonly splice?: Splice;
}

const ARRAY_SIZE = /(?<=\w\s*\[|;\s*|,\s)\d+(?=[\]>])/;
/** How many lines from a list a bare `count` or `MAX` can be, and still be about it. */
const NEAR = 5;

/** Finds the end markers and counts that must follow when an entry is put after `anchor`, with the id `id` if any. */
export function markersOf(list: MemberList, anchor: Entry, sibling: string, name: string, id?: number): Marker[] {
  const { source, entries, own } = list;
  const [first, last] = [entries[0] ?? own, entries.at(-1) ?? own];
  const opener = list.separator === undefined ? parentOf(source, first.line) : first.line;
  const subject = `${source.path} ${lineAt(source, opener).code} ${list.form}`.toLowerCase();
  const lengths = lengthsOf(list, opener);
  const ownWord =
    source.code
      .slice(own.start, own.end)
      .match(/\w+/g)
      ?.find((word) => findName(word, sibling).length > 0) ?? "";

  return source.lines.flatMap(({ start, end }, line): Marker[] => {
    const replace = (at: number, old: string, text: string, note: string): Marker[] => [
      { line, note, splice: { path: source.path, start: at, end: at + old.length, text } },
    ];
    const size = line === opener ? ARRAY_SIZE.exec(source.code.slice(start, end)) : null;
    if (size && lengths.includes(Number(size[0])))
      return replace(start + size.index, size[0], `${Number(size[0]) + 1}`, "The array's size.");
    const constant = constantAt(source, line);
    if (!constant || !isMarker(constant.name)) return [];
    if (constant.value === ownWord.replace(own.name, () => anchor.name))
      return replace(constant.start, constant.value, respell(ownWord, sibling, name), "The end marker.");

    const number = parseInteger(constant.value);
    if (!(id === undefined ? lengths : [id - 1, id]).includes(number)) return [];
    const words = nameWords(constant.name).filter((word) => word.length > 2 && !isMarker(word));
    const isNear = line >= first.line - NEAR && line <= last.line + NEAR;
    const isNamed = words.some((word) => subject.includes(word.toLowerCase().replace(/s$/, "")));
    if (isNamed || (isNear && words.length === 0) || (number === id && /next/i.test(constant.name)))
      return replace(constant.start, constant.value, formatLike(constant.value, number + 1), "The count.");
    return isNear ? [{ line, note: "If this counts the list beside it, add one." }] : [];
  });
}

/** The number of its entries, and that of all items in its block, since some may have another form. */
function lengthsOf({ source, entries, own, separator }: MemberList, opener: number): number[] {
  if (opener < 0 || separator !== undefined) return [entries.length];
  const { depth } = lineAt(source, own.line);
  const block = source.lines.slice(opener + 1, blockEnd(source, opener));
  return [
    entries.length,
    Math.max(entries.length, block.filter((line) => line.depth === depth && /^[^}\])]/.test(line.code)).length),
  ];
}

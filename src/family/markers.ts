import type { Splice } from "../domain/workspace.ts";
import { parentOf } from "./blocks.ts";
import { formatLike } from "./entry-text.ts";
import { END_MARKER, type Entry, type MemberList } from "./lists.ts";
import { findName, respell } from "./names.ts";
import { lineAt, seekLine } from "./source.ts";

/** A constant that says where a list ends or how long it is, with its new value. */
export interface Marker {
  readonly line: number;
  readonly splice: Splice;
  readonly note: string;
}

const CONSTANT = /(\w+)(\s*=\s*|[ \t]+)([\w:.( +]*?)(\w+)\)?[,;]?\s*$/;
/** How many lines from a list a bare `count` or `MAX` can be, and still be about it. */
const NEAR = 5;

/** Finds the end markers and counts that must follow when an entry is put after `anchor`, with the id `id` if any. */
export function markersOf(list: MemberList, anchor: Entry, sibling: string, name: string, id?: number): Marker[] {
  const { source, entries, own } = list;
  const [first, last] = [entries[0] ?? own, entries.at(-1) ?? own];
  const opener = list.separator === undefined ? parentOf(source, first.line) : first.line;
  const context = `${source.path} ${lineAt(source, opener).code} ${list.form}`;
  const { depth } = lineAt(source, own.line);
  const block =
    opener < 0 || list.separator !== undefined
      ? []
      : source.lines.slice(
          opener + 1,
          seekLine(source, last.line, 1, (line) => (line.depth ?? Infinity) < (depth ?? 0)),
        );
  // Entries of another form count too.
  const lengths = [
    entries.length,
    block.filter((line) => line.depth === depth && /^[^}\])]/.test(line.code)).length || entries.length,
  ];
  const ownCode = source.code.slice(own.start, own.end);
  const ownWord = [...ownCode.matchAll(/\w+/g)].find(([word]) => findName(word, sibling).length > 0)?.[0] ?? "";
  const anchorWord = ownWord.replace(own.name, () => anchor.name);

  return source.lines.flatMap(({ start, end, code }, line): Marker[] => {
    const marker = (at: number, old: string, text: string, note: string): Marker[] => [
      { line, note, splice: { path: source.path, start: start + at, end: start + at + old.length, text } },
    ];
    const size = line === opener ? /(?<=\w\s*\[|;\s*|,\s)\d+(?=[\]>])/.exec(source.code.slice(start, end)) : null;
    if (size && lengths.includes(Number(size[0])))
      return marker(size.index, size[0], `${Number(size[0]) + 1}`, "The size of the array.");
    const found = code.length < 200 && END_MARKER.test(code) ? CONSTANT.exec(source.code.slice(start, end)) : null;
    const [, constant = "", sign = "", base = "", value = ""] = found ?? [];
    if (!found || !END_MARKER.test(constant) || !(sign.includes("=") || code.startsWith("#"))) return [];
    const at = found.index + constant.length + sign.length + base.length;
    if (value === anchorWord) return marker(at, value, respell(ownWord, sibling, name), "The end marker.");
    const words = constant.split(/_|(?=[A-Z][a-z])/).filter((word) => word.length > 2 && !END_MARKER.test(word));
    const isAbout =
      (line >= first.line - NEAR && line <= last.line + NEAR) ||
      words.some((word) => context.toLowerCase().includes(word.toLowerCase().replace(/s$/, "")));
    const number = Number(value.replace(/[ul]+$/i, ""));
    const counts = id === undefined ? lengths.includes(number) : number === id || number === id - 1;
    return isAbout && counts ? marker(at, value, formatLike(value, number + 1), "The count.") : [];
  });
}

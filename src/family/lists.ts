import { mostCommon } from "../base/collections.ts";
import { escapeRegExp } from "../base/escape-regexp.ts";
import { blockEnd, blockStart, labelsAround, parentOf, sharesBody } from "./blocks.ts";
import { findName, memberKey, nameFinder, nameWords, type Span } from "./names.ts";
import { isBlank, lineAt, lineIndexAt, type Source, STRING, seekLine } from "./source.ts";

// A list is the entries around a name that begin as its own entry does, with another name in its place.

/** One member's part of a list: whole lines, or one item of a line. */
export interface Entry extends Span {
  /** The member's name as it is spelled here. */
  readonly name: string;
  readonly key: string;
  /** The first line that names it. */
  readonly line: number;
}

export interface MemberList {
  readonly source: Source;
  /** How its entries begin, as in `case IDM_LANG_…:`. */
  readonly form: string;
  readonly own: Entry;
  /** The entries among which a new one belongs, in the file's order, with `own`. */
  readonly entries: readonly Entry[];
  /** The keys in the whole list, which may be divided into more groups than that of `entries`. */
  readonly members: ReadonlySet<string>;
  /** Matches the start of an entry on a trimmed line, with the name as its first group. */
  readonly pattern: RegExp;
  /** What stands between two entries, if several share a line. */
  readonly separator?: string;
  /** Set if it is divided by first letter. `entries` then holds all groups. */
  readonly isLettered?: boolean;
  /** Set if `entries` are `case` labels with one body, and most other labels have another. */
  readonly isChoice?: boolean;
}

/** A line that begins an entry. `top` is that line, or the one that opens the record in which it stands. */
interface Head {
  readonly name: string;
  readonly key: string;
  readonly line: number;
  readonly top: number;
}

const MARKER_WORD = /^(?:last|max|end|count|num|total|next)$/i;
const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{N}_+#-]*?`;
const LEAD_TOKEN = new RegExp(String.raw`(${STRING})|(\b\d[\w.]*)|\w+|\S`, "gu");
/** Indentation is often uneven, so a small step outwards ends a group only on a line like this. */
const BRACKET = /^(?:[}\])]|END$|BEGIN$)|[{[(]$/;
const STOP_WORD = /^(?:the|and|for|of|to|is|in|with)$/;
const DEEPEST_RECORD = 4;
const LONGEST_LINE = 2000;
/** Each list costs a pass over its file, and a file that names a member more often than this is about that member. */
const MOST_LISTS = 300;
/** The most lines between two groups of one list. */
const GROUP_GAP = 12;

/** Whether a name is one for the end of a list or for its length, such as `kLastType` or `NUM_CODECS`. */
export function isMarker(name: string): boolean {
  return nameWords(name).some((word) => MARKER_WORD.test(word));
}

/** Finds each place where a file's code names a member, with the list that it stands in. Many a list holds it alone. */
export function listsNaming(source: Source, name: string, onLines?: ReadonlySet<number>): MemberList[] {
  const lists: MemberList[] = [];
  let covered = 0;
  for (const span of findName(source.code, name)) {
    const line = lineIndexAt(source, span.start);
    if (onLines && !onLines.has(line)) continue;
    if (span.start < covered || lineAt(source, line).code.length > LONGEST_LINE) continue;
    // The cells of a table's row look like a list too, so the longer reading wins.
    const [inline, lines] = [inlineList(source, span), lineList(source, span, line, name)];
    const list = inline && inline.members.size > lines.members.size ? inline : lines;
    if (lists.push(list) === MOST_LISTS) break;
    // A block that stands in no list may hold one.
    covered = list.members.size > 2 ? list.own.end : lineAt(source, line).end;
  }
  return lists;
}

function lineList(source: Source, span: Span, line: number, sibling: string): MemberList {
  const { start, end } = lineAt(source, line);
  const [lead, rest] = [source.code.slice(start, span.start).trimStart(), source.code.slice(span.end, end).trimEnd()];
  const { pattern, form } = headPattern(lead, rest);
  const name = source.code.slice(span.start, span.end);
  const ownHead = { name, key: memberKey(name), line, top: line };
  const groups = recordGroups(source, headsOf(source, pattern, ownHead), line);
  const joined = joinGroups(groups, groupAt(groups, line));
  const isLettered =
    joined.length > 4 &&
    joined.filter(hasOneInitial).length >= 0.8 * joined.length &&
    joined.flat().length > joined.length + 2;
  const heads = isLettered ? joined.flat() : groupAt(groups, line);
  const entryOf = (head: Head): Entry => entryAt(source, head, head.line === line ? sibling : head.name, pattern);
  const own = entryOf(heads.find((head) => head.line === line) ?? ownHead);
  // A label that falls through belongs with those that share its body, and a case with a body never between them.
  const [first, last] = labelsAround(source, line);
  const alike = heads.filter((head) =>
    first < last ? head.line >= first && head.line <= last : !sharesBody(source, head.line),
  );
  const entries: Entry[] = [];
  for (const head of alike) {
    const entry = head.line === line ? own : entryOf(head);
    const isApart = entry.start >= (entries.at(-1)?.end ?? 0) && (entry.end <= own.start || entry.start >= own.end);
    if (entry === own || isApart) entries.push(entry);
  }
  const isChoice = first < last && alike.length < heads.length / 2;
  return {
    source,
    form,
    pattern,
    own,
    entries,
    members: new Set(joined.flat().map(({ key }) => key)),
    isLettered,
    isChoice,
  };
}

/** Makes the pattern for lines that begin as this one does. A number or string before the name may be any. */
function headPattern(lead: string, rest: string): { pattern: RegExp; form: string } {
  const tokens = [...lead.matchAll(LEAD_TOKEN)].map(([token, string, number]) =>
    string ? `(?:${STRING})` : number ? String.raw`\d[\w.]*` : escapeRegExp(token),
  );
  const [, suffix = "", after = ""] = /^(\w*)(.*)$/s.exec(rest) ?? [];
  const next = /^\s*[,\\\s]*$/.test(after) ? "" : after.trimStart().charAt(0);
  const tail =
    next === "" ? String.raw`[,\\\s]*$` : /\w/.test(next) ? String.raw`\s+\w` : String.raw`\s*${escapeRegExp(next)}`;
  const hole = /^["']/.test(rest) || /^#+ $/.test(lead) ? String.raw`[\p{L}\p{N}][^"']*?` : NAME;
  const gap = /\s$/.test(lead) ? String.raw`\s+` : "";
  const pattern = new RegExp(`^${tokens.join(String.raw`\s*`)}${gap}(${hole})${suffix}${tail}`, "u");
  return { pattern, form: `${lead.replace(/\s+/g, " ")}…${suffix}${/\w/.test(next) ? "" : next}` };
}

/** The lines that match, but for those that lie inside another's block or hold the block of `own`. */
function headsOf(source: Source, pattern: RegExp, own: Head): Head[] {
  const heads: Head[] = [];
  for (let line = 0; line < source.lines.length; line++) {
    const { code } = lineAt(source, line);
    const name = line === own.line ? own.name : code.length <= LONGEST_LINE && pattern.exec(code)?.[1];
    if (!name) continue;
    const end = blockEnd(source, line);
    if (line < own.line && end >= own.line) continue;
    heads.push({ name, key: memberKey(name), line, top: line });
    line = end;
  }
  return heads;
}

/** Groups heads. Where each stands alone in a record, as a `name` does in JSON, the records are the entries. */
function recordGroups(source: Source, heads: readonly Head[], line: number): Head[][] {
  const plain = groupsOf(source, heads);
  let records = heads;
  for (let level = 0; level < DEEPEST_RECORD && groupAt(plain, line).length === 1; level++) {
    const lifted = records.map((head) => ({ ...head, top: parentOf(source, head.top) }));
    const opener = lineAt(source, lifted.find((head) => head.line === line)?.top ?? -1).code;
    records = lifted.filter(({ top }) => opener !== "" && lineAt(source, top).code === opener);
    const groups = groupsOf(source, records);
    const tops = groupAt(groups, line).map(({ top }) => top);
    if (tops.length > 2 && new Set(tops).size === tops.length) return groups;
  }
  return plain;
}

/** Divides heads where the block that holds them ends, or where the same names begin again. */
function groupsOf(source: Source, heads: readonly Head[]): Head[][] {
  const depthOf = ({ top }: Head): number => {
    const guarded = /^#\s*if/.test(lineAt(source, top).code) ? source.lines.slice(top, blockEnd(source, top)) : [];
    return lineAt(source, top).depth ?? guarded.find(({ depth }) => depth !== undefined)?.depth ?? 0;
  };
  const groups: Head[][] = [];
  let seen = new Set<string>();
  for (const [index, next] of heads.entries()) {
    const before = heads[index - 1] ?? next;
    const depths = [depthOf(before), depthOf(next)];
    const [depth, deepest] = [Math.min(...depths), Math.max(...depths)];
    const between = source.lines.slice(blockEnd(source, before.top) + 1, next.top);
    const ends = between.some((line) => (line.depth ?? deepest) < (BRACKET.test(line.code) ? deepest : depth));
    const repeats = heads.slice(index, index + 3).every(({ key }) => seen.has(key) && key !== before.key);
    if (index === 0 || ends || (repeats && between.length > 0)) {
      groups.push([]);
      seen = new Set();
    }
    groups.at(-1)?.push(next);
    seen.add(next.key);
  }
  return groups;
}

function groupAt(groups: readonly Head[][], line: number): Head[] {
  return groups.find((group) => group.some((head) => head.line === line)) ?? [];
}

/** The neighbouring groups that hold other members than `own` does, and so continue its list. */
function joinGroups(groups: readonly Head[][], own: Head[]): Head[][] {
  const joined = [own];
  const keys = new Set(own.map(({ key }) => key));
  for (const step of [-1, 1]) {
    for (let index = groups.indexOf(own) + step; ; index += step) {
      const [group, inner] = [groups[index] ?? [], groups[index - step] ?? []];
      const [first, second] = step > 0 ? [inner, group] : [group, inner];
      const gap = (second[0]?.top ?? Infinity) - (first.at(-1)?.top ?? -Infinity);
      if (gap > 2 * GROUP_GAP || group.filter(({ key }) => keys.has(key)).length > group.length / 4) break;
      for (const { key } of group) keys.add(key);
      joined.splice(step > 0 ? joined.length : 0, 0, group);
    }
  }
  return joined;
}

function hasOneInitial(group: readonly Head[]): boolean {
  const initial = mostCommon(group.map(({ key }) => key[0]));
  return group.filter(({ key }) => key[0] === initial).length >= 0.7 * group.length;
}

/** An entry is its first block, and the blocks directly after it that name the same member. */
function entryAt(source: Source, head: Head, name: string, pattern: RegExp): Entry {
  const find = nameFinder(name);
  let last = blockEnd(source, head.top);
  while (!isBlank(source, last + 1)) {
    const next = seekLine(source, last, 1, ({ code }) => code !== "");
    const { code, depth } = lineAt(source, next);
    const other = pattern.exec(code)?.[1];
    const [span] = find(code);
    const isOwn =
      span && (other === undefined || memberKey(other) === head.key) && !isMarker(code.slice(0, span.start));
    if (!isOwn || next > last + 1 || (depth ?? Infinity) < (lineAt(source, head.top).depth ?? 0)) break;
    last = blockEnd(source, next);
  }
  return { ...head, start: lineAt(source, blockStart(source, head.top)).start, end: lineAt(source, last).end };
}

/** Finds a list with several items to a line, such as `L_C, L_CPP, L_JAVA`. */
function inlineList(source: Source, span: Span): MemberList | undefined {
  const { code } = source;
  const prefix = /["']?\w*$/.exec(code.slice(Math.max(0, span.start - 80), span.start))?.[0] ?? "";
  const suffix = /^\w*["']?/.exec(code.slice(span.end, span.end + 80))?.[0] ?? "";
  const item = String.raw`${prefix}([\p{L}\p{N}_][\p{L}\p{N}_+-]*)${suffix}`;
  const entryOf = (name: string, start: number): Entry => {
    const end = start + prefix.length + name.length + suffix.length;
    return { name, key: memberKey(name), line: lineIndexAt(source, start), start, end };
  };
  const own = entryOf(code.slice(span.start, span.end), span.start - prefix.length);
  for (const between of [String.raw`\s*(?:,|\|\|?)[\s\\]*`, "[ ]+"]) {
    const forward = new RegExp(`(${between})${item}(?![\\w(.=])`, "uy");
    const backward = new RegExp(`(?<=(?<![\\w.>])${item}(${between}))`, "uy");
    const [before, after]: [Entry[], Entry[]] = [[], []];
    for (let at = own.start; ; at = before.at(-1)?.start ?? 0) {
      backward.lastIndex = at;
      const [, name, gap = ""] = backward.exec(code) ?? [];
      if (!name) break;
      before.push(entryOf(name, at - gap.length - suffix.length - name.length - prefix.length));
    }
    forward.lastIndex = own.end;
    for (let found = forward.exec(code); found; found = forward.exec(code))
      after.push(entryOf(found[2] ?? "", found.index + (found[1]?.length ?? 0)));
    const entries = [...before.reverse(), own, ...after];
    const gaps = entries.slice(1).map((entry, index) => code.slice(entries[index]?.end, entry.start));
    const inLine = gaps.filter((gap) => !/[\r\n]/.test(gap));
    const separator = mostCommon(inLine);
    const isProse = separator?.trim() === "" && (entries.length < 8 || entries.some(({ key }) => STOP_WORD.test(key)));
    if (isProse || entries.length < 2 || inLine.length < gaps.length / 3) continue;
    const members = new Set(entries.map(({ key }) => key));
    return {
      source,
      form: `${prefix}…${suffix}${separator?.trim()}`,
      pattern: new RegExp(String.raw`(?<!\w)${item}`, "u"),
      own,
      entries,
      members,
      separator,
    };
  }
  return undefined;
}

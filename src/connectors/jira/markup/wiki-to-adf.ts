import { type AdfNode, assertMarkupPartCount, groupConsecutive } from "./adf.ts";
import { isInvisibleColour, stripInvisibleCharacters } from "./hidden-text.ts";
import { parseWikiInline, splitWikiCells } from "./wiki-inline.ts";

/** A line, with the later lines that continue it. `marker` is a heading's level or a list item's bullets. */
interface Entry {
  readonly kind: "blank" | "rule" | "heading" | "quote" | "item" | "row" | "text";
  readonly marker: string;
  readonly lines: string[];
}

type ReadText = (text: string) => AdfNode[];

const SIGN = /[-*_+^~|{[!&\\\n]|https?:/g;
const CONTAINER = /(?<![\\{])\{(quote|panel|expand|info|note|tip|warning)(?::([^{}\n]*))?\}/;
const LINE_STARTS: readonly [Entry["kind"], RegExp][] = [
  ["blank", /^$/],
  ["rule", /^-{4,}$/],
  ["heading", /^h([1-6])\.\s*/],
  ["quote", /^bq\.\s+/],
  ["item", /^([*#]{1,10}|-)\s+/],
  ["row", /^(?=\|)/],
];

/** Parses Jira's wiki markup into an ADF tree. */
export function wikiToAdf(source: string): AdfNode {
  const { text, codeBlocks } = extractMacros(stripInvisibleCharacters(source));
  assertMarkupPartCount(codeBlocks.length + (text.match(SIGN)?.length ?? 0));
  const readText: ReadText = (words) =>
    words.split(CODE_MARKER).flatMap((part, index) => {
      if (index % 2 === 1) return codeBlocks[Number(part)] ?? [];
      return { type: "paragraph", content: parseWikiInline(part) };
    });
  return { type: "doc", content: containers(text, readText) };
}

/**
 * Parses quotes, panels and similar containers. The same tag opens and closes a container, so one cannot hold another
 * of its kind.
 */
function containers(text: string, readText: ReadText): AdfNode[] {
  const root: AdfNode[] = [];
  const open: { name: string; content: AdfNode[] }[] = [];
  const parts = text.split(CONTAINER);
  for (let index = 0; index < parts.length; index += 3) {
    const [before = "", name, parameters = ""] = parts.slice(index, index + 3);
    const siblings = open.at(-1)?.content ?? root;
    for (const node of blocksOf(before, readText)) siblings.push(node);
    const depth = open.findIndex((container) => container.name === name);
    if (depth >= 0) open.length = depth;
    else if (name) {
      const content: AdfNode[] = [];
      const title = /(?:^|\|)title=([^|]*)/.exec(parameters)?.[1] ?? (parameters.includes("=") ? "" : parameters);
      siblings.push({ type: name === "quote" ? "blockquote" : "panel", attrs: { title }, content });
      open.push({ name, content });
    }
  }
  return root;
}

function blocksOf(text: string, readText: ReadText): AdfNode[] {
  return groupConsecutive(entriesOf(text), (entry) => entry.kind).flatMap((entries) => {
    if (entries[0].kind === "item") return lists(entries, 0, readText);
    if (entries[0].kind === "row") return { type: "table", content: entries.map((row) => tableRow(row, readText)) };
    return entries.flatMap(({ kind, marker, lines }) => {
      const content = kind === "blank" ? [] : readText(lines.join("\n"));
      if (kind === "rule") return { type: "rule" };
      if (kind === "quote") return { type: "blockquote", content };
      if (kind !== "heading") return content;
      return content.map((node, index) => (index > 0 ? node : { ...node, type: "heading", attrs: { level: marker } }));
    });
  });
}

function entriesOf(text: string): Entry[] {
  const entries: Entry[] = [];
  const lines = text.split("\n").map((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    const entry = entryOf(line);
    const last = entries.at(-1);
    if (last && continues(last, entry, lines[index + 1] ?? "")) last.lines.push(line);
    else entries.push(entry);
  }
  return entries;
}

function entryOf(line: string): Entry {
  // A colour may open before a row or a heading.
  const start = line.replace(/^\0+/, "");
  for (const [kind, pattern] of LINE_STARTS) {
    const found = pattern.exec(start);
    if (found) return { kind, marker: found[1] ?? "", lines: [start.slice(found[0].length)] };
  }
  return { kind: "text", marker: "", lines: [line] };
}

function continues(last: Entry, entry: Entry, nextLine: string): boolean {
  if (last.kind !== "row") return entry.kind === "text" && (last.kind === "text" || last.kind === "item");
  if (/\|\0*$/.test(last.lines.at(-1) ?? "")) return false;
  // Cloud writes two paragraphs in one cell with a blank line between them.
  if (entry.kind === "blank") return nextLine.endsWith("|") && !nextLine.startsWith("|");
  return entry.kind === "text" || entry.kind === "item";
}

function tableRow(row: Entry, readText: ReadText): AdfNode {
  const cells = splitWikiCells(row.lines.join("\n"));
  return { type: "tableRow", content: cells.map((cell) => ({ type: "tableCell", content: readText(cell) })) };
}

function lists(entries: readonly Entry[], depth: number, readText: ReadText): AdfNode[] {
  return groupConsecutive(entries, (entry) => entry.marker[depth] === "#").map((list) => {
    const items: { own: string; nested: Entry[] }[] = [];
    for (const entry of list) {
      if (entry.marker.length === depth + 1) items.push({ own: entry.lines.join("\n"), nested: [] });
      else if (items.length === 0) items.push({ own: "", nested: [entry] });
      else items.at(-1)?.nested.push(entry);
    }
    return {
      type: list[0].marker[depth] === "#" ? "orderedList" : "bulletList",
      content: items.map(({ own, nested }) => ({
        type: "listItem",
        content: [...readText(own), ...lists(nested, depth + 1, readText)],
      })),
    };
  });
}

/** Stands where markup was taken out, so that the bars around a cell do not meet. It is dropped with the invisible. */
const GAP = "\0";
/** Stands on both sides of a code block's number. The source holds no control characters of its own. */
const CODE_MARKER = "\u0001";

const MACRO_OPENING = /<!--|(?<![\\{])\{(code|noformat|color|anchor|panel)(?::([^{}\n]*))?\}/g;

/**
 * Extracts the macros that span lines and are not parsed as markup: code blocks are replaced by placeholders, and
 * hidden text is dropped.
 */
function extractMacros(source: string): { text: string; codeBlocks: AdfNode[] } {
  const codeBlocks: AdfNode[] = [];
  const neverClosed = new Set<string>();
  let text = "";
  let position = 0;
  /** The colour of the open panel. Nothing else in wiki markup has a background, not even a table's cell. */
  let background: string | undefined;

  for (const { 0: tag, 1: name, 2: parameters = "", index } of source.matchAll(MACRO_OPENING)) {
    if (index < position) continue;
    text += source.slice(position, index);
    position = index + tag.length;
    if (name === "panel") {
      background = background === undefined ? (/(?:^|\|)bgColor=([^|]*)/.exec(parameters)?.[1] ?? "") : undefined;
      text += tag;
      continue;
    }
    if (name === "anchor" || (name === "color" && !isInvisibleColour(parameters.replace(/^color=/, ""), background))) {
      text += GAP;
      continue;
    }
    const closing = name ? `{${name}}` : "-->";
    const end = neverClosed.has(closing) ? -1 : source.indexOf(closing, position);
    if (end < 0) {
      neverClosed.add(closing);
      text += tag;
      continue;
    }
    if (name === "code" || name === "noformat") {
      text += CODE_MARKER + codeBlocks.length + CODE_MARKER;
      codeBlocks.push(codeBlock(source.slice(position, end), parameters));
    } else text += GAP;
    position = end + closing.length;
  }
  return { text: text + source.slice(position), codeBlocks };
}

function codeBlock(body: string, parameters: string): AdfNode {
  const language = /(?:^|\||language=)([\w+#]+)(?:\||$)/.exec(parameters)?.[1];
  return { type: "codeBlock", attrs: { language }, content: [{ type: "text", text: body.replace(/^ *\n/, "") }] };
}

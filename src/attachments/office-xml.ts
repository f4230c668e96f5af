import { PermanentError } from "../base/errors.ts";
import type { Translate } from "../domain/language.ts";
import type { LineBlock } from "./block.ts";
import { normalizeCharacters } from "./characters.ts";
import { enforceCharacterLimit } from "./limits.ts";
import { unzip } from "./unzip.ts";

/*
 * Unzips xlsx and docx files and normalizes their XML. The workbook library has no size limits, and does not report
 * merged cells, hidden sheets or struck-out text. So we inspect the XML first, after normalizing it so that regular
 * expressions find what a parser would.
 */

const ENTITIES: Readonly<Record<string, string>> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
const MOST_DEPTH = 50;
const MOST_ELEMENTS = 1_000_000;

const NAME = String.raw`[^\s<>/="'!?]+`;
const MARKUP = new RegExp(
  String.raw`<(?:!--.*?-->|\?.*?\?>|!\[CDATA\[(.*?)\]\]>|(/?)(${NAME})((?:\s+${NAME}\s*=\s*(?:"[^"<]*"|'[^'<]*')){0,100})\s*(/?)>)?`,
  "gs",
);
const ATTRIBUTE = new RegExp(String.raw`(?<!\s)\s+(${NAME})\s*=\s*(?:"([^"]*)"|'([^']*)')`, "g");

/**
 * Normalizes each XML file: drops comments and namespace prefixes, and writes tags as `<c r="A1">`, `</c>` or `<c/>`.
 * Throws if the XML is malformed, too deep or too large.
 */
export function normalizeOfficeXml(parts: ReadonlyMap<string, string>, t: Translate): Map<string, string> {
  let elements = 0;
  function plain(xml: string): string {
    let [result, done, depth] = ["", 0, 0];
    for (const match of xml.matchAll(MARKUP)) {
      const [markup, data = "", closes, name, attributes = "", isEmpty] = match;
      if (markup === "<") throw malformed(xml.startsWith("<!DOCTYPE", match.index), t);
      if (name !== undefined && !isEmpty) depth += closes ? -1 : 1;
      if (depth < 0) throw malformed(false, t);
      if (!closes) elements++;
      enforceXmlLimits(depth, elements, t);
      const spelt =
        name === undefined
          ? data.replaceAll("&", "&amp;").replaceAll("<", "&lt;")
          : `<${closes}${unprefixed(name)}${attributes.replace(ATTRIBUTE, plainAttribute)}${isEmpty}>`;
      if (spelt === markup) continue;
      result += xml.slice(done, match.index) + spelt;
      done = match.index + markup.length;
    }
    return result + xml.slice(done);
  }
  return new Map([...parts].map(([path, xml]) => [path, plain(xml)]));
}

/** Returns the opening tags with this name that have attributes. The XML must be normalized. */
export function findXmlTags(xml: string, name: string): string[] {
  return xml.match(new RegExp(`<${name} [^<>]*>`, "g")) ?? [];
}

/** Returns an attribute's value, or "". If the tag repeats the attribute the last one wins, as it does in a parser. */
export function xmlAttribute(tag: string, name: string): string {
  const start = tag.lastIndexOf(` ${name}="`);
  return start < 0 ? "" : (tag.slice(start).split('"', 2)[1] ?? "");
}

/** Rewrites each element with this name that has content. Such elements must not nest. */
export function rewriteXmlElements(xml: string, name: string, edit: (element: string) => string): string {
  const close = `</${name}>`;
  return xml
    .split(new RegExp(`(?=<${name}[ >])`))
    .map((piece, at) => {
      const end = at === 0 ? -1 : piece.indexOf(close);
      return end < 0 ? piece : edit(piece.slice(0, end + close.length)) + piece.slice(end + close.length);
    })
    .join("");
}

/** Returns the XML of each element with this name. Such elements must not nest. */
export function xmlElements(xml: string, name: string): string[] {
  return xml
    .split(new RegExp(`<${name}(?=[ >])`))
    .slice(1)
    .map((piece) => piece.split(`</${name}>`, 1)[0] ?? "");
}

export function unescapeXml(text: string): string {
  return text.replace(/&(#?)(\w+);/g, (entity, isCode: string, name: string) =>
    isCode ? String.fromCodePoint(Number(`0${name}`)) : (ENTITIES[name] ?? entity),
  );
}

/** Returns the text of each comment, and of each of a workbook's text boxes. */
export function marginNotesIn(parts: ReadonlyMap<string, string>, t: Translate): LineBlock[] {
  const notes = [...parts]
    .filter(([path]) => /^(?:xl|word)\/(?:comments|drawings\/drawing)[^.]*\.xml$/.test(path))
    .flatMap(([, xml]) => [...xmlElements(xml, "comment"), ...xmlElements(xml, "txBody")])
    .map((note) => Array.from(note.matchAll(/<t(?: [^<>]*)?>([^<]*)|<\/p>/g), ([, text = " "]) => text).join(""))
    .map((note) => normalizeCharacters(unescapeXml(note)).replace(/\s+/g, " ").trim());
  enforceCharacterLimit(notes.join("").length, t);
  return notes.filter(Boolean).map((text) => ({ kind: "line", text, doubt: "note" }));
}

function plainAttribute(_: string, name: string, doubleQuoted: string | undefined, singleQuoted = ""): string {
  if (name.startsWith("xmlns")) return "";
  const value = (doubleQuoted ?? singleQuoted).replace(/[">=]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return ` ${unprefixed(name)}="${value}"`;
}

function unprefixed(name: string): string {
  return name.slice(name.lastIndexOf(":") + 1);
}

function malformed(hasDoctype: boolean, t: Translate): Error {
  if (!hasDoctype) return new Error("its XML is malformed");
  return new PermanentError(
    t({
      en: "its XML has a DOCTYPE, which could define entities and which no office program writes",
      ko: "XML에 오피스 프로그램이 쓰지 않는 DOCTYPE 선언이 있습니다",
    }),
  );
}

function enforceXmlLimits(depth: number, elements: number, t: Translate): void {
  if (depth > MOST_DEPTH)
    throw new PermanentError(
      t({ en: `its XML is nested more than ${MOST_DEPTH} deep`, ko: `XML 중첩이 ${MOST_DEPTH}단계가 넘습니다` }),
    );
  if (elements > MOST_ELEMENTS)
    throw new PermanentError(
      t({ en: `its XML has more than ${MOST_ELEMENTS} elements`, ko: `XML 요소가 ${MOST_ELEMENTS}개가 넘습니다` }),
    );
}

/** Unzips a workbook or a Word document and returns its XML files by path. */
export function unzipOfficeParts(bytes: Uint8Array, t: Translate): Map<string, string> {
  const parts = unzip(bytes, /\.(?:xml|rels)$/, t);
  return new Map([...parts].map(([path, content]) => [path, new TextDecoder().decode(content)]));
}

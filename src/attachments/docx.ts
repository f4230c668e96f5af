import { PermanentError } from "../base/errors.ts";
import type { Translate } from "../domain/language.ts";
import type { DocumentBlock } from "./block.ts";
import { normalizeCharacters } from "./characters.ts";
import { enforceCellLimit, enforceCharacterLimit } from "./limits.ts";
import {
  findXmlTags,
  marginNotesIn,
  normalizeOfficeXml,
  rewriteXmlElements,
  unescapeXml,
  unzipOfficeParts,
  xmlAttribute,
  xmlElements,
} from "./office-xml.ts";

const WITHDRAWN = /<(?:d?strike|vanish)(?: val="(?:1|true|on)")?\/>/;
const TEXT = /<t(?: [^<>]*)?>([^<]*)|<(?:br|tab|sym|noBreakHyphen)(?: [^<>]*)?\/>/g;
/** Characters of the Symbol font, which older documents use for these signs. */
const SYMBOLS: Readonly<Record<string, string>> = { F0A3: "≤", F0B3: "≥", F03C: "<", F03E: ">", F0B4: "×", F0B0: "°" };

/**
 * Parses a Word document into its paragraphs and tables, followed by its footnotes and comments. Deleted, struck-out and hidden text
 * is left out.
 */
export function parseDocx(bytes: Uint8Array, t: Translate): DocumentBlock[] {
  const parts = normalizeOfficeXml(unzipOfficeParts(bytes, t), t);
  const body = parts.get("word/document.xml");
  if (body === undefined)
    throw new PermanentError(
      t({ en: "it is not a docx document, or it has a password", ko: "docx 파일이 아니거나 암호가 걸려 있습니다" }),
    );
  const xml = rewriteXmlElements(body + (parts.get("word/footnotes.xml") ?? ""), "moveFrom", () => "");
  let [cells, characters] = [0, 0];
  const count = (text: string, times: number): void => {
    cells += times;
    characters += text.length * times;
    enforceCellLimit(cells, t);
    enforceCharacterLimit(characters, t);
  };
  const blocks = xml.split(/(?=<tbl[ >])|(?<=<\/tbl>)/).flatMap((piece): DocumentBlock[] => {
    const isTable = /^<tbl[ >]/.test(piece);
    if (isTable !== piece.endsWith("</tbl>"))
      throw new PermanentError(t({ en: "it has a table inside a table", ko: "표 안에 표가 들어 있습니다" }));
    if (isTable) return [{ kind: "table", rows: rowsOf(piece, count) }];
    return xmlElements(piece, "p").flatMap((paragraph) => {
      const text = textOf(paragraph);
      count(text, 1);
      return linesOf(text, paragraph);
    });
  });
  return [...blocks, ...marginNotesIn(parts, t)];
}

function linesOf(text: string, paragraph: string): DocumentBlock[] {
  const [, level] = /^(?:heading)?([1-6])$/i.exec(propertyOf(paragraph, "pStyle")) ?? [];
  const bullet = paragraph.includes("<numPr>") ? Number(propertyOf(paragraph, "ilvl")) + 1 : undefined;
  return text
    .split("\n")
    .map((line) => line.replace(/\s+/g, " ").trim())
    .filter(Boolean)
    .map((line) => ({ kind: "line", text: line, heading: level ? Number(level) : undefined, bullet }));
}

/**
 * Reads a table's rows, repeating a merged cell in each cell that it covers. `count` is called before the cells are
 * allocated, so that it can enforce the size limits.
 */
function rowsOf(table: string, count: (text: string, times: number) => void): string[][] {
  const rows: string[][] = [];
  for (const xml of xmlElements(table, "tr")) {
    const row: string[] = [];
    const add = (text: string, times: number): void => {
      count(text, times);
      for (let done = 0; done < times; done++) row.push(text);
    };
    add("", Math.max(0, Number(propertyOf(xml, "gridBefore")) || 0));
    for (const cell of xmlElements(xml, "tc")) {
      const continues = /<vMerge(?: val="continue")?\/>/.test(cell);
      // Two numbers on two lines stay visibly two.
      const text = xmlElements(cell, "p")
        .map(textOf)
        .join("\n")
        .replace(/(?<=\d) ?\n ?(?=\d)/g, " | ");
      add(continues ? (rows.at(-1)?.[row.length] ?? "") : text, Math.max(1, Number(propertyOf(cell, "gridSpan")) || 1));
    }
    rows.push(row);
  }
  return rows;
}

/**
 * Returns a paragraph's text, with `^` before a superscript. Word splits text into runs anywhere, so only the first of
 * several superscript runs gets one.
 */
function textOf(paragraph: string): string {
  let wasRaised = false;
  const runs = xmlElements(paragraph, "r").map((run) => {
    const text = WITHDRAWN.test(run) ? "" : [...run.matchAll(TEXT)].map(charactersOf).join("");
    if (text === "") return "";
    const isRaised = propertyOf(run, "vertAlign") === "superscript";
    const mark = isRaised && !wasRaised ? "^" : "";
    wasRaised = isRaised;
    return mark + text;
  });
  return normalizeCharacters(
    runs.join("").replace(/[\uf000-\uf0ff]/g, (sign) => symbol(sign.charCodeAt(0).toString(16))),
  );
}

function charactersOf([tag, text]: RegExpExecArray): string {
  if (text !== undefined) return unescapeXml(text);
  if (tag.startsWith("<sym")) return symbol(xmlAttribute(tag, "char"));
  return tag.startsWith("<br") ? "\n" : tag.startsWith("<tab") ? " " : "-";
}

/** Translates a character of the Symbol font. An unknown one becomes `?` and is not dropped, since it may be a sign. */
function symbol(code: string): string {
  return SYMBOLS[code.toUpperCase()] ?? "?";
}

function propertyOf(xml: string, name: string): string {
  return xmlAttribute(findXmlTags(xml, name)[0] ?? "", "val");
}

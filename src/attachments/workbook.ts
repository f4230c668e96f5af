import { zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { PermanentError } from "../base/errors.ts";
import type { Translate } from "../domain/language.ts";
import { type AttachmentContents, type CellDoubt, cellKey, type DocumentBlock } from "./block.ts";
import { normalizeCharacters } from "./characters.ts";
import { enforceCellLimit, enforceCharacterLimit, tableWidth } from "./limits.ts";
import {
  findXmlTags,
  marginNotesIn,
  normalizeOfficeXml,
  rewriteXmlElements,
  unzipOfficeParts,
  xmlAttribute,
  xmlElements,
} from "./office-xml.ts";

type Parts = ReadonlyMap<string, string>;
type Area = readonly [top: number, left: number, bottom: number, right: number];

/** What the library does not report of a sheet. */
interface SheetLayout {
  readonly hidden: boolean;
  readonly merged: readonly Area[];
  readonly xml: string;
}

/** Marks of a workbook whose formulas were not worked out when it was saved. */
const UNCALCULATED =
  /<(?:calcPr|sheetCalcPr) [^<>]*(?:calcMode="manual"|fullCalcOnLoad="(?:1|true)"|calcCompleted="(?:0|false)")/;
const MOST_SHEETS = 1000;
/** Excel's own limit is 255 characters, and some are written as entities. */
const LONGEST_FORMAT = 1000;

/**
 * Parses an xlsx workbook into a heading and a table for each visible sheet, followed by its notes. A formula counts as
 * its stored result.
 */
export async function parseWorkbook(bytes: Uint8Array, t: Translate): Promise<AttachmentContents> {
  const parts = normalizeOfficeXml(unzipOfficeParts(bytes, t), t);
  if (!parts.has("xl/workbook.xml"))
    throw new PermanentError(
      t({ en: "it is not an xlsx workbook, or it has a password", ko: "xlsx 파일이 아니거나 암호가 걸려 있습니다" }),
    );
  const layouts = layoutsOf(parts, t);
  const sheets = await readWorkbook(repackWorkbook(parts, t));
  const isUncalculated = [...parts.values()].some((xml) => UNCALCULATED.test(xml));
  let [cells, characters] = [0, 0];
  // A sheet that is only a chart has no data.
  const blocks = sheets.flatMap(({ sheet, data = [] }, at): DocumentBlock[] => {
    const { hidden, merged = [], xml = "" } = layouts[at] ?? {};
    if (hidden) return [];
    const [height, width] = [data.length, tableWidth(data)];
    cells += merged.reduce((sum, area) => sum + sizeWithin(area, height, width), height * width);
    enforceCellLimit(cells, t);
    for (const area of merged) if (sizeWithin(area, height, width) > 0) repeatOver(area, data);
    // One stored text may stand in any number of cells.
    characters += data.flat().reduce((sum: number, value) => sum + (typeof value === "string" ? value.length : 0), 0);
    enforceCharacterLimit(characters, t);
    const title = /^(?:sheet|table|tabelle|feuil|лист|시트) ?\d*$/i.test(sheet) ? "" : normalizeCharacters(sheet);
    const rows = data.map((row) => row.map(formatCellValue));
    return [
      { kind: "line", text: title, heading: 1 },
      { kind: "table", rows, doubts: doubtfulCells(xml, rows, isUncalculated) },
    ];
  });
  const omitted = sheets
    .filter((_, at) => layouts[at]?.hidden)
    .map(({ sheet }) => t({ en: `the hidden sheet ${sheet}`, ko: `숨겨진 시트 ${sheet}` }));
  return { blocks: [...blocks, ...marginNotesIn(parts, t)], omitted };
}

/** Finds the cells that nobody sees, and the results of formulas that may be out of date. */
function doubtfulCells(xml: string, rows: readonly string[][], isUncalculated: boolean): Record<string, CellDoubt> {
  const doubts: Record<string, CellDoubt> = {};
  for (const cell of isUncalculated ? xmlElements(xml, "c") : [])
    if (/<f[ >/]/.test(cell)) doubts[cellKey(...positionOf(xmlAttribute(cell.split(">", 1)[0] ?? "", "r")))] = "stale";
  const hidden = (name: string): string[] =>
    findXmlTags(xml, name).filter((tag) => / (?:hidden="(?:1|true)"|(?:ht|width)="0(?:\.0+)?")/.test(tag));
  const hiddenRows = new Set(hidden("row").map((tag) => Number(xmlAttribute(tag, "r")) - 1));
  const hiddenColumns = new Array<boolean>(tableWidth(rows));
  for (const tag of hidden("col").slice(0, hiddenColumns.length))
    hiddenColumns.fill(true, Number(xmlAttribute(tag, "min")) - 1, Number(xmlAttribute(tag, "max")));
  for (const [row, texts] of rows.entries()) {
    for (const [column, text] of texts.entries())
      if (text !== "" && (hiddenRows.has(row) || hiddenColumns[column])) doubts[cellKey(row, column)] = "hidden";
  }
  return doubts;
}

function layoutsOf(parts: Parts, t: Translate): SheetLayout[] {
  const sheets = findXmlTags(parts.get("xl/workbook.xml") ?? "", "sheet");
  if (sheets.length > MOST_SHEETS)
    throw new PermanentError(
      t({ en: `it has more than ${MOST_SHEETS} sheets`, ko: `시트가 ${MOST_SHEETS}개가 넘습니다` }),
    );
  const relations = findXmlTags(parts.get("xl/_rels/workbook.xml.rels") ?? "", "Relationship");
  const targets = new Map(relations.map((tag) => [xmlAttribute(tag, "Id"), xmlAttribute(tag, "Target")]));
  const paths = sheets.map((tag) => `xl/${targets.get(xmlAttribute(tag, "id"))?.replace(/^\/?xl\//, "")}`);
  if (new Set(paths).size < paths.length) throw new Error("two sheets are stored in one place");
  return sheets.map((tag, at) => {
    const xml = parts.get(paths[at] ?? "") ?? "";
    const merged = findXmlTags(xml, "mergeCell").map((merge) => areaOf(xmlAttribute(merge, "ref")));
    return { hidden: /hidden/i.test(xmlAttribute(tag, "state")), merged, xml };
  });
}

/**
 * Zips the cleaned XML again for the library, after checking the size limits. The library allocates every cell up to
 * the last, so it must not see the original.
 */
function repackWorkbook(parts: Parts, t: Translate): ArrayBuffer {
  const struck = struckStyles(parts.get("xl/styles.xml") ?? "");
  let cells = 0;
  const files = [...parts].map(([path, whole]) => {
    const xml = withoutEmptyCells(withErrorsShown(withMarksApplied(whole, struck)));
    cells += cellsSpannedBy(xml);
    enforceCellLimit(cells, t);
    if (findXmlTags(xml, "numFmt").some((tag) => tag.length > LONGEST_FORMAT))
      throw new Error("a number format is too long");
    return [path, Buffer.from(xml)];
  });
  return new Uint8Array(zipSync(Object.fromEntries(files), { level: 0 })).buffer;
}

/**
 * Turns errors such as `#REF!`, and formulas with no stored result, into text. The library returns them as blanks, which
 * in a table may mean "as above" or "no such band".
 */
function withErrorsShown(xml: string): string {
  return rewriteXmlElements(xml, "c", (cell) => {
    const [tag = ""] = /^<c[^<>]*/.exec(cell) ?? [];
    const asText = `${tag.replace(/ t="\w*"/, "")} t="str"`;
    if (xmlAttribute(tag, "t") === "e") return asText + cell.slice(tag.length);
    // A formula may well give an empty text.
    const hasResult = /<v>[^<]|<is>/.test(cell) || (xmlAttribute(tag, "t") === "str" && cell.includes("<v"));
    return hasResult || !/<f[ >/]/.test(cell) ? cell : `${asText}><v>#UNCALCULATED</v></c>`;
  });
}

/** Drops empty cells and rows, because formatting alone may reach to the last row and column of a sheet. */
function withoutEmptyCells(xml: string): string {
  const ifFilled = (element: string): string => (/<(?:v|is)[ >]/.test(element) ? element : "");
  return rewriteXmlElements(
    rewriteXmlElements(xml.replace(/<(?:c|row)(?: [^<>]*)?\/>/g, ""), "c", ifFilled),
    "row",
    ifFilled,
  );
}

function cellsSpannedBy(xml: string): number {
  // A row need not give its number, and then follows the one before it.
  let [height, width] = [xml.split("</row>").length - 1, 1];
  for (const tag of [...findXmlTags(xml, "row"), ...findXmlTags(xml, "c")]) {
    const [row, column] = positionOf(xmlAttribute(tag, "r"));
    [height, width] = [Math.max(height, row + 1), Math.max(width, column + 1)];
  }
  return height * width;
}

function areaOf(reference: string): Area {
  const [first = "", last = first] = reference.split(":");
  return [...positionOf(first), ...positionOf(last)];
}

/** Parses an address such as `B3` into a row and a column, counted from 0. A part that the address leaves out is -1. */
function positionOf(address: string): [row: number, column: number] {
  const [whole, letters = "", digits] = /^\$?([A-Z]{0,3})\$?(\d{0,10})$/.exec(address) ?? [];
  if (whole === undefined) throw new Error(`${address} is not a cell's address`);
  return [Number(digits) - 1, [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1];
}

function sizeWithin([top, left, bottom, right]: Area, height: number, width: number): number {
  return Math.max(0, Math.min(bottom + 1, height) - top) * Math.max(0, Math.min(right + 1, width) - left);
}

function repeatOver([top, left, bottom, right]: Area, rows: unknown[][]): void {
  const value = rows[top]?.[left];
  for (const row of rows.slice(top, bottom + 1)) row.fill(value, left, right + 1);
}

function formatCellValue(value: unknown): string {
  // Excel makes a date of a typed `10-16`. In words, it is asked about and never taken for a number or a range.
  if (value instanceof Date) return `the date ${value.toISOString().slice(0, 10)}`;
  if (typeof value !== "number") return normalizeCharacters(String(value ?? ""));
  const text = String(Number(value.toPrecision(15)));
  // A stored number is not ambiguous, so its point must not pass for a thousands separator.
  return /^[1-9]\d{0,2}\.\d{3}$/.test(text) ? `${text}0` : text;
}

/*
 * The workbook library ignores formatting, but two formats change the meaning: struck-out text is withdrawn, and
 * superscript digits are an exponent. Both are applied to the XML before the library sees it.
 */

const STRUCK = /<strike(?: val="(?:1|true)")?\/?>/;

/** Returns the indexes of the cell styles whose font is struck out. */
function struckStyles(styles: string): Set<string> {
  const isStruck = members(styles, "fonts", "font").map((font) => STRUCK.test(font));
  const fonts = members(styles, "cellXfs", "xf").map((style) => Number(xmlAttribute(style, "fontId")));
  return new Set(fonts.flatMap((font, at) => (isStruck[font] ? [String(at)] : [])));
}

/** Removes struck-out text and puts `^` before superscripts, in the XML of a sheet or of the shared strings. */
function withMarksApplied(xml: string, struck: ReadonlySet<string>): string {
  const isStruckCell = (cell: string): boolean => struck.has(xmlAttribute(findXmlTags(cell, "c")[0] ?? "", "s"));
  const cells = struck.size === 0 ? xml : rewriteXmlElements(xml, "c", (cell) => (isStruckCell(cell) ? "" : cell));
  return rewriteXmlElements(cells, "r", (run) => {
    if (STRUCK.test(run)) return "<r><t></t></r>";
    return run.includes('"superscript"') ? run.replace(/<t\b[^<>]*>/, "$&^") : run;
  });
}

function members(xml: string, list: string, name: string): string[] {
  const inside = xml.slice(xml.indexOf(`<${list}`), xml.indexOf(`</${list}>`));
  return inside.split(new RegExp(`<${name}\\b`)).slice(1);
}

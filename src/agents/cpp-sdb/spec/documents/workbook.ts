import { Unzip, UnzipInflate, zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { Refusal } from "../../../../domain/errors.ts";
import type { Words } from "../../../../domain/language.ts";
import { plainCharacters } from "../notation/characters.ts";
import { type Block, type Contents, MOST_CELLS } from "./block.ts";
import { struckStyles, withMarksApplied } from "./workbook-marks.ts";

type Parts = Record<string, Uint8Array>;
type Area = readonly [top: number, left: number, bottom: number, right: number];

const MOST_UNZIPPED_BYTES = 20 * 2 ** 20;
/** Deflate expands about a thousandfold at most, so one step cannot overshoot the limit by much. */
const STEP_BYTES = 8 * 1024;

/** Each visible sheet as a heading and a table. A formula counts as its stored result. */
export async function workbookContents(bytes: Uint8Array, t: Words): Promise<Contents> {
  const parts = unzipped(bytes, t);
  if (!parts["xl/workbook.xml"])
    throw new Refusal(
      t({ en: "it is not an xlsx workbook, or it has a password", ko: "xlsx 파일이 아니거나 암호가 걸려 있습니다" }),
    );
  const layouts = layoutsOf(parts, t);
  // The library gets only the bytes that passed the limits.
  const sheets = await readWorkbook(new Uint8Array(zipSync(marked(parts), { level: 0 })).buffer);
  const blocks = sheets.flatMap(({ sheet, data }, at): Block[] => {
    if (layouts[at]?.hidden) return [];
    const rows = data.map((row) => row.map(shown));
    for (const area of layouts[at]?.merged ?? []) repeatOver(area, rows);
    const title = /^(?:sheet|table|tabelle|feuil|лист|시트) ?\d*$/i.test(sheet) ? "" : plainCharacters(sheet);
    return [
      { kind: "line", text: title, heading: 1 },
      { kind: "table", rows },
    ];
  });
  return { blocks, hiddenSheets: sheets.filter((_, at) => layouts[at]?.hidden).map(({ sheet }) => sheet) };
}

/** Counts the bytes as they come out, because a zip's stated sizes can lie. */
function unzipped(bytes: Uint8Array, t: Words): Parts {
  const chunks = new Map<string, Uint8Array[]>();
  let total = 0;
  const unzip = new Unzip((file) => {
    if (!/\.(?:xml|rels)$/.test(file.name)) return;
    chunks.set(file.name, []);
    file.ondata = (error, chunk) => {
      if (error) throw error;
      total += chunk.length;
      if (total > MOST_UNZIPPED_BYTES)
        throw new Refusal(
          t({
            en: `it unzips to more than ${MOST_UNZIPPED_BYTES / 2 ** 20} MB`,
            ko: `압축을 풀면 ${MOST_UNZIPPED_BYTES / 2 ** 20} MB가 넘습니다`,
          }),
        );
      chunks.get(file.name)?.push(chunk);
    };
    file.start();
  });
  unzip.register(UnzipInflate);
  for (let at = 0; at < bytes.length; at += STEP_BYTES) {
    unzip.push(bytes.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= bytes.length);
  }
  return Object.fromEntries([...chunks].map(([name, pieces]) => [name, Buffer.concat(pieces)]));
}

function marked(parts: Parts): Parts {
  const struck = struckStyles(new TextDecoder().decode(parts["xl/styles.xml"]));
  return Object.fromEntries(
    Object.entries(parts).map(([path, bytes]) => [
      path,
      /worksheets|sharedStrings/.test(path)
        ? Buffer.from(withMarksApplied(new TextDecoder().decode(bytes), struck))
        : bytes,
    ]),
  );
}

/** What the library does not tell, in the order of the sheets. */
function layoutsOf(parts: Parts, t: Words): { hidden: boolean; merged: Area[] }[] {
  const xml = (path: string): string => new TextDecoder().decode(parts[path]);
  const targets = new Map(
    tags(xml("xl/_rels/workbook.xml.rels"), "Relationship").map((tag) => [
      attribute(tag, "Id"),
      attribute(tag, "Target"),
    ]),
  );
  let cells = 0;
  return tags(xml("xl/workbook.xml"), "sheet").map((tag) => {
    const sheet = xml(`xl/${targets.get(attribute(tag, "\\w+:id"))?.replace(/^\/?xl\//, "")}`);
    const merged = tags(sheet, "mergeCell").map((merge) => areaOf(attribute(merge, "ref")));
    const used = tags(sheet, "c").flatMap((cell) => (cell.endsWith("/>") ? [] : [areaOf(attribute(cell, "r"))]));
    const height = used.reduce((most, [row]) => Math.max(most, row + 1), 0);
    const width = used.reduce((most, [, column]) => Math.max(most, column + 1), 0);
    cells += height * width;
    for (const [top, left, bottom, right] of merged) {
      cells += Math.max(0, Math.min(bottom + 1, height) - top) * Math.max(0, Math.min(right + 1, width) - left);
    }
    if (cells > MOST_CELLS)
      throw new Refusal(
        t({ en: `its sheets span more than ${MOST_CELLS} cells`, ko: `셀이 ${MOST_CELLS}개가 넘습니다` }),
      );
    return { hidden: /hidden/i.test(attribute(tag, "state")), merged };
  });
}

function tags(xml: string, name: string): string[] {
  return xml.match(new RegExp(`<(?:\\w+:)?${name}\\s[^<>]*>`, "g")) ?? [];
}

function attribute(tag: string, name: string): string {
  return new RegExp(`\\s${name}=["']([^"']*)`).exec(tag)?.[1] ?? "";
}

function areaOf(reference: string): Area {
  const [first = [0, 0], last = first] = reference.split(":").map((address): [number, number] => {
    const letters = [...address.replace(/[^A-Z]/g, "")];
    const column = letters.reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
    return [Number(address.replace(/\D/g, "")) - 1, column - 1];
  });
  return [...first, ...last];
}

function repeatOver([top, left, bottom, right]: Area, rows: string[][]): void {
  const text = rows[top]?.[left] ?? "";
  for (const row of rows.slice(top, bottom + 1)) row.fill(text, left, right + 1);
}

function shown(value: unknown): string {
  // Excel makes a date of a typed `10-16`. In words, it is asked about and never taken for a number or a range.
  if (value instanceof Date) return `the date ${value.toISOString().slice(0, 10)}`;
  if (typeof value !== "number") return plainCharacters(String(value ?? ""));
  const text = String(Number(value.toPrecision(15)));
  // A stored number is not ambiguous, so its point must not pass for a thousands separator.
  return /^[1-9]\d{0,2}\.\d{3}$/.test(text) ? `${text}0` : text;
}

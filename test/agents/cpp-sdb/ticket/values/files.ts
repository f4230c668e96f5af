import { strToU8, zipSync } from "fflate";

/** A string that starts with `<` is a cell's own XML, from its attributes on. */
export type SheetCell = string | number | null;

export interface Sheet {
  name: string;
  rows: SheetCell[][];
  merged?: string[];
  hidden?: boolean;
  /** Attributes of rows, by their number. */
  rowAttributes?: Record<number, string>;
  /** The XML that describes its columns. */
  columns?: string;
}

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** Style 1 is a date and style 2 is struck out. */
export function workbook(sheets: Sheet[], more: Record<string, string> = {}) {
  const entries = sheets.map(
    ({ name, hidden }, at) =>
      `<sheet name="${name}" sheetId="${at + 1}" ${hidden ? 'state="hidden"' : ""} r:id="s${at}"/>`,
  );
  const relations = [
    ...sheets.map(
      (_, at) => `<Relationship Id="s${at}" Type="${RELATIONS}/worksheet" Target="worksheets/sheet${at + 1}.xml"/>`,
    ),
    `<Relationship Id="styles" Type="${RELATIONS}/styles" Target="styles.xml"/>`,
  ];
  const parts = {
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets>${entries.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${relations.join("")}</Relationships>`,
    "xl/styles.xml": `<styleSheet ${MAIN}><fonts><font/><font><strike/></font></fonts><cellXfs><xf numFmtId="0" fontId="0"/><xf numFmtId="14" fontId="0"/><xf numFmtId="0" fontId="1"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(sheets.map((sheet, at) => [`xl/worksheets/sheet${at + 1}.xml`, sheetXml(sheet)])),
    ...more,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

function sheetXml({ rows, merged = [], rowAttributes = {}, columns = "" }: Sheet) {
  const cell = (value: SheetCell, address: string) => {
    if (value === null || value === "") return "";
    if (typeof value === "number") return `<c r="${address}"><v>${value}</v></c>`;
    if (value.startsWith("<c ")) return value.replace("<c ", `<c r="${address}" `);
    return `<c r="${address}" t="inlineStr"><is><t>${value.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</t></is></c>`;
  };
  const data = rows.map((row, at) => {
    const cells = row.map((value, column) => cell(value, `${String.fromCharCode(65 + column)}${at + 1}`));
    return `<row r="${at + 1}" ${rowAttributes[at + 1] ?? ""}>${cells.join("")}</row>`;
  });
  const merges = merged.map((area) => `<mergeCell ref="${area}"/>`).join("");
  return `<worksheet ${MAIN}>${columns}<sheetData>${data.join("")}</sheetData><mergeCells>${merges}</mergeCells></worksheet>`;
}

/** A Word document. A string is a paragraph, and a cell that starts with `<` is the XML inside it. */
export function docx(...blocks: (string | string[][])[]) {
  const paragraph = (text: string) => `<w:p><w:r><w:t>${text.replaceAll("<", "&lt;")}</w:t></w:r></w:p>`;
  const cell = (text: string) => `<w:tc>${text.startsWith("<w:") ? text : paragraph(text)}</w:tc>`;
  const table = (rows: string[][]) =>
    `<w:tbl>${rows.map((row) => `<w:tr>${row.map(cell).join("")}</w:tr>`).join("")}</w:tbl>`;
  const body = blocks.map((block) => (typeof block === "string" ? paragraph(block) : table(block))).join("");
  return zipSync({ "word/document.xml": strToU8(`<w:document xmlns:w="w"><w:body>${body}</w:body></w:document>`) });
}

/** Text at positions, in the order of drawing and 10 points high. A fourth member sets it in a typewriter font. */
export function drawn(pieces: [left: number, baseline: number, text: string, isMonospace?: true][]) {
  return pieces
    .map(([x, y, text, mono]) => `BT /${mono ? "M" : "F"} 10 Tf ${x} ${y} Td (${text.replace(/[()]/g, "\\$&")}) Tj ET`)
    .join("\n");
}

/** One page with a row of cells on each line. What follows a `^` is set small and raised, and a `\n` wraps a cell. */
export function pdf(rows: string[][]) {
  const show = (text: string) => `(${text.replace(/[()\\]/g, "\\$&")}) Tj`;
  const height = 4 + 12 * Math.max(1, ...rows.flat().map((cell) => cell.split("\n").length));
  const content = rows
    .flatMap((row, line) =>
      row.map((cell, column) => {
        const [text = "", raised] = cell.split("^");
        const exponent = raised ? `/F 6 Tf 4 Ts ${show(raised)} 0 Ts` : "";
        return `BT /F 10 Tf ${40 + 110 * column} ${800 - height * line} Td ${text.split("\n").map(show).join(" 0 -12 Td ")} ${exponent} ET`;
      }),
    )
    .join("\n");
  return pdfOf(content);
}

/** Every page draws `content`. `filter` is what that is compressed with, and `forms` are drawn as `/X0 Do` and so on. */
export function pdfOf(
  content: string | Buffer,
  { pages = 1, filter = "", forms = [] as string[], annotations = "" } = {},
) {
  const stream = (entries: string, data: string | Buffer) =>
    `<<${entries}/Length ${data.length}>>\nstream\n${data.toString("latin1")}\nendstream`;
  const named = forms.map((_, at) => `/X${at} ${5 + pages + at} 0 R`).join("");
  const resources = `/Resources<</Font<</F 4 0 R/M<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>/XObject<<${named}>>>>`;
  const kids = Array.from({ length: pages }, (_, at) => `${5 + at} 0 R`);
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Kids[${kids.join(" ")}]/Count ${pages}>>`,
    stream(filter && `/Filter${filter}`, content),
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...kids.map(
      () => `<</Type/Page/Parent 2 0 R/MediaBox[0 0 842 842]/Contents 3 0 R/Annots[${annotations}]${resources}>>`,
    ),
    ...forms.map((form) => stream(`/Subtype/Form/BBox[0 0 842 842]${resources}`, form)),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`, "latin1");
}

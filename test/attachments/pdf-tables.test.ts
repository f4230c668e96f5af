import { getDocumentProxy } from "unpdf";
import { expect, test } from "vitest";
import { layOutPdfPages } from "../../src/attachments/pdf-layout.ts";
import { readPdfPage } from "../../src/attachments/pdf-page.ts";
import "../../src/attachments/pdf-polyfill.ts";
import { drawn, pdfOf } from "../agents/cpp-sdb/ticket/values/files.ts";

// Columns are 60 points wide and rows 14 high. A letter is 6 wide, and a cell's padding is 1, as in a spreadsheet.
const x = (column: number) => 100 + 60 * column;
const y = (row: number) => 700 - 14 * row;
const text = (left: number, row: number, words: string) => drawn([[left, y(row) - 10, words, true]]);

/** Rows of cells between bars. Numbers are aligned right and words left, unless `>` or `<` leads them. */
function cells(...rows: string[]) {
  const cell = (written: string, column: number, row: number) => {
    const words = written.replace(/^[<>]/, "");
    const isRight = /^>|^\d+$/.test(written);
    return words && text(isRight ? x(column + 1) - 1 - 6 * words.length : x(column) + 1, row, words);
  };
  return rows.flatMap((line, row) => line.split("|").map((written, column) => cell(written, column, row))).join("\n");
}

const down = (column: number, from: number, to: number) => `${x(column)} ${y(from)} m ${x(column)} ${y(to)} l S`;
const across = (row: number, from: number, to: number) => `${x(from)} ${y(row)} m ${x(to)} ${y(row)} l S`;
const upTo = (last: number) => Array.from({ length: last + 1 }, (_, at) => at);
const sides = (columns: number, rows: number) => upTo(columns).map((column) => down(column, 0, rows));
const rules = (columns: number, rows: number) => upTo(rows).map((row) => across(row, 0, columns));
const grid = (columns: number, rows: number) => [...sides(columns, rows), ...rules(columns, rows)];

async function read(...contents: string[][]) {
  const pages = [];
  for (const content of contents) {
    const bytes = pdfOf([text(100, -4, "Sheet 1"), ...content].join("\n"));
    const document = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    const page = await document.getPage(1);
    pages.push(await readPdfPage(page, await page.getTextContent()));
    await document.destroy();
  }
  return layOutPdfPages(pages, "keep-code")
    .blocks.flatMap((block) => (block.kind === "table" ? block.rows.map((row) => row.join("|")) : ["in doubt"]))
    .slice(1);
}

const SPARSE = ["Grade|Fy1|Fy2|Fy3|Fu", "S235|235|||360", "S355|355|345||470"];
const FILLED = [...SPARSE, "S460|460|440|430|540"];
const TOUCHING = ["Grade|Fy|t|Fu|Remark", "S235|235|t <= 16|360|plate"];

test.each([
  ["a grid", SPARSE, grid(5, 3)],
  ["lines between the columns only", SPARSE, sides(5, 3)],
  ["a grid that is open at its sides", SPARSE, [...sides(5, 3).slice(1, -1), ...rules(5, 3)]],
  ["a grid in a page's frame", SPARSE, [...grid(5, 3), "20 20 800 800 re S"]],
  ["no borders and one full row", FILLED, []],
  ["only a frame", FILLED, [`${x(0)} ${y(4)} 300 56 re S`]],
  ["rules under the heading and at the end", FILLED, [...sides(5, 4), ...[0, 1, 4].map((row) => across(row, 0, 5))]],
  ["a line after the first column only", FILLED, [...[0, 1, 5].map((at) => down(at, 0, 4)), ...rules(5, 4)]],
  ["touching cells and a grid", TOUCHING, grid(5, 2)],
  ["touching cells and no borders", TOUCHING, []],
])("with %s, each number stays under its heading", async (_, rows, borders) => {
  expect(await read([cells(...rows), ...borders])).toEqual(rows);
});

test.each([
  ["a grid", grid(3, 2)],
  ["no borders", []],
])("two numbers that touch are not read as one, with %s", async (_, borders) => {
  expect(await read([cells("Grade|Fy|Fu", "S235|235|<360"), ...borders])).toEqual(["Grade|Fy|Fu", "S235|235|360"]);
});

test.each([
  ["numbers between two headings", [cells(...SPARSE)]],
  ["the same with rules between the rows", [cells(...SPARSE), ...rules(5, 3)]],
  ["a number across two columns", [cells("Grade|Fy1|Fy2", "S235|235|<225", "S355"), text(x(2) - 9, 2, "355")]],
])("a table with %s is in doubt", async (_, content) => {
  expect(await read(content)).toEqual(["in doubt"]);
});

test("borders say which rows and columns a merged cell covers, and which lines are one cell", async () => {
  const content = [
    cells("Steel|Fy||Fu", "grade|thin|thick", "|235|225", "S235|215||360"),
    ...[0, 1, 3, 4].map((column) => down(column, 0, 4)),
    ...[0, 2, 4].map((row) => across(row, 0, 4)),
    ...[down(2, 1, 3), across(1, 1, 3), across(3, 1, 3)],
  ];
  expect(await read(content)).toEqual([
    "Steel grade|Fy|Fy|Fu",
    "Steel grade|thin|thick|Fu",
    "S235|235|225|360",
    "S235|215|215|360",
  ]);
});

test("without borders, a name at the bottom of its merged cell counts from the row that it is drawn in", async () => {
  const content = [cells("Grade|t|Fy", "A|thin|355"), cells("", "", "", "B"), cells("", "", "|thin|355", "|thick|345")];
  expect(await read(content)).toEqual(["Grade|t|Fy", "A|thin|355", "B|thin|355", "B|thick|345"]);
});

test.each([
  ["a grid", grid(5, 4), grid(5, 1)],
  ["no borders", [], []],
])("rows on the next page keep their columns, with %s", async (_, first, second) => {
  const rest = "S275||265||410";
  expect(await read([cells(...FILLED), ...first], [cells(rest), ...second])).toEqual([...FILLED, rest]);
});

test("rows below a subheading keep their columns", async () => {
  const rows = [...FILLED, "", "Plates", "", "S275||265||410"];
  expect(await read([cells(...rows)])).toEqual(rows.filter(Boolean));
});

test.each([
  ["a grid", grid(3, 3)],
  ["no borders", []],
])("a merged name that the page's end cuts off stays with its row, with %s", async (_, borders) => {
  const content = [cells("Grade|t|Fy", "A|thin|355"), text(x(0) + 1, 4, "B"), cells("", "", "|thin|355"), ...borders];
  expect(await read(content)).toEqual(["Grade|t|Fy", "A|thin|355", "B|thin|355"]);
});

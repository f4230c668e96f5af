import { getDocumentProxy } from "unpdf";
import { expect, test } from "vitest";
import { parsePdf } from "../../src/attachments/pdf.ts";
import { readPdfDrawing } from "../../src/attachments/pdf-drawing.ts";
import "../../src/attachments/pdf-polyfill.ts";
import { markStruckText, withoutStruckText } from "../../src/attachments/pdf-strikes.ts";
import { translatorIn } from "../../src/domain/language.ts";
import { drawn, pdfOf } from "../agents/cpp-sdb/ticket/values/files.ts";

// In Courier at 10 points each letter is 6 wide, so 240 stands from 118 to 136.
const TEXT = drawn([[100, 700, "Fy 240 245", true]]);
const line = (from: number, to: number, y = 703, endY = y) => `0.5 w ${from} ${y} m ${to} ${endY} l S`;
const mark = (subtype: string, from: number, to: number) =>
  `<</Subtype/${subtype}/C[1 0 0]/Rect[${from} 697 ${to} 709]/QuadPoints[${from} 709 ${to} 709 ${from} 697 ${to} 697]>>`;
const scripted = (rise: number) => `BT /M 10 Tf 100 700 Td (10) Tj /M 6 Tf ${rise} Ts (5) Tj ET`;

async function textOf(content: string, options: Parameters<typeof pdfOf>[1] = {}) {
  const document = await getDocumentProxy(new Uint8Array(pdfOf(content, options)), { verbosity: 0 });
  const page = await document.getPage(1);
  const items = (await page.getTextContent()).items.flatMap((item) => ("str" in item && item.str.trim() ? [item] : []));
  const marked = markStruckText(await page.getAnnotations({ intent: "any" }), await readPdfDrawing(page), items);
  await document.destroy();
  return withoutStruckText(marked.map(({ str }) => str).join(" "));
}

test.each([
  ["a stroked line", `${TEXT} ${line(118, 136)}`, "Fy 245"],
  ["a thin box, drawn first", `118 702.6 18 0.6 re f ${TEXT}`, "Fy 245"],
  ["a line in pieces", `${TEXT} ${line(118, 126)} ${line(126, 136)}`, "Fy 245"],
  ["a line in scaled space", `${TEXT} q 0.1 0 0 -0.1 0 800 cm 6 w 1180 970 m 1360 970 l S Q`, "Fy 245"],
  ["a line on a turned page", `0 1 -1 0 800 0 cm ${TEXT} ${line(118, 136)}`, "Fy 245"],
  ["a line that slopes", `${TEXT} ${line(116, 138, 701, 706)}`, "Fy 245"],
  ["a rule through the whole row", `${TEXT} ${line(50, 400)}`, ""],
  ["a line through whole digits", `${TEXT} ${line(124, 130)}`, "Fy 20 245"],
  ["a line that ends within a digit", `${TEXT} ${line(118, 127)}`, "Fy 245"],
  [
    "a line through spaced letters",
    `BT /M 10 Tf 1 Tc 100 700 Td [(Fy) -100 ( 240 245)] TJ ET ${line(122, 142)}`,
    "Fy 245",
  ],
  ["a line below an exponent", `${scripted(4)} ${line(100, 115.6)}`, ""],
  ["a line at a subscript's own height", `${scripted(-3)} ${line(100, 112)} ${line(112, 115.6, 698.8)}`, ""],
])("%s strikes text out", async (_, content, left) => {
  expect(await textOf(content)).toBe(left);
});

test.each([
  ["an underline", `${TEXT} ${line(118, 136, 699)}`],
  ["a form's line at the baseline", `${TEXT} ${line(118, 200, 700)}`],
  ["the rules of a tight table", `${TEXT} 0.5 w 99 698 62 9.5 re S ${line(139, 139, 690, 720)}`],
  ["a cell's background", `0.9 g 99 698 80 10 re f 0 g ${TEXT}`],
  ["a grid line under a merged cell", `${line(50, 400)} 1 g 99 690 80 26 re f 0 g ${TEXT}`],
  ["a line beside the text", `${TEXT} ${line(161, 300)}`],
  ["a clipping path", `${TEXT} 118 702.6 18 0.6 re W n`],
])("%s strikes nothing out", async (_, content) => {
  expect(await textOf(content)).toBe("Fy 240 245");
});

test.each([
  ["an underline that passes through a subscript", `${scripted(-3)} ${line(100, 115.6, 698.8)}`],
  ["an exponent's own underline", `${scripted(4)} ${line(100, 112, 699)} ${line(112, 115.6, 703.3)}`],
])("%s does not strike it out", async (_, content) => {
  expect(await textOf(content)).toBe("10 5");
});

test("a line in a form strikes text out", async () => {
  expect(await textOf(`${TEXT} 1 0 0 1 0 3 cm /X0 Do`, { forms: [line(118, 136, 700)] })).toBe("Fy 245");
});

test.each([
  ["StrikeOut", mark("StrikeOut", 118, 136), "Fy 245"],
  ["StrikeOut that misses a digit", mark("StrikeOut", 118, 130), "Fy 245"],
  ["StrikeOut with no boxes", "<</Subtype/StrikeOut/Rect[118 697 136 709]>>", "Fy 245"],
  ["Ink", "<</Subtype/Ink/C[1 0 0]/Rect[110 690 140 710]/InkList[[117 702 125 704 137 703]]>>", "Fy 245"],
  ["Underline", mark("Underline", 118, 136), "Fy 240 245"],
  ["Highlight", mark("Highlight", 118, 136), "Fy 240 245"],
])("the annotation %s", async (_, annotations, left) => {
  expect(await textOf(TEXT, { annotations })).toBe(left);
});

test("a struck-out cell stays, empty, in its column, and a cell that is printed twice is read once", async () => {
  const rows = [
    ["Grade", "Fy", "Fu"],
    ["S1", "240", "400"],
    ["S2", "270 275", "410"],
  ];
  const cells = rows.flatMap((row, at) =>
    row.map((text, column): [number, number, string, true] => [100 + 90 * column, 700 - 20 * at, text, true]),
  );
  const content = `${drawn([...cells, [280.2, 660, "410", true]])} ${line(190, 208, 683)} ${line(190, 208, 663)}`;
  expect((await parsePdf(pdfOf(content), translatorIn("en"), "skip-code")).blocks).toEqual([
    {
      kind: "table",
      doubts: {},
      rows: [
        ["Grade", "Fy", "Fu"],
        ["S1", "", "400"],
        ["S2", "275", "410"],
      ],
    },
  ]);
});

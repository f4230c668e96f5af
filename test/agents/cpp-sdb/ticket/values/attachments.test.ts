import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { readSpecification } from "../../../../../src/agents/cpp-sdb/ticket/values/read-specification.ts";
import { TransientError } from "../../../../../src/base/errors.ts";
import { encode } from "../../../../../src/workspace/encoding/codec.ts";
import { docx, drawn, pdf, pdfOf, type Sheet, type SheetCell, workbook } from "./files.ts";
import { accepted, asked, CLEAN, COMMON, day, HEAD, STRENGTHS, steel, ticketOf } from "./tickets.ts";

const FIELDS = [
  ["Standard", "EN 1"],
  ["DB list", "S235", "S355"],
  ["Data unit", "Length = mm, Force = N"],
  ["Default grade", "S355"],
];
const PROPERTIES = [
  ["DB", "Es", "nu", "alpha", "W"],
  ["S235", 210000, 0.3, 1.2e-5, 7.7e-5],
  ["S355", "210000", "0.3", "1.2E-05", 7.7e-5],
];
const BANDS = [
  ["Grade", "Thickness", "Fy", "Fu"],
  ["S235", "t <= 16", 235, 360],
  ["", "16 < t <= 40", 225, 360],
  ["S355", "t <= 16", 355, 470],
];
const ALL = [["Steel material DB"], [], ...FIELDS, [], ["Common properties"], ...PROPERTIES, [], ...BANDS];
const separated = (rows: SheetCell[][], separator: string) =>
  rows
    .map((row) => row.map((cell) => (String(cell).includes(separator) ? `"${cell}"` : cell)).join(separator))
    .join("\r\n");
const withCell = (from: SheetCell, to: SheetCell) => ALL.map((row) => row.map((cell) => (cell === from ? to : cell)));
const sheet = (rows: SheetCell[][]) => workbook([{ name: "Sheet1", rows }]);

test.each([
  ["commas.csv", `\ufeff${separated(ALL, ",")}`],
  ["semicolons.CSV", separated(ALL, ";").replace(/(\d)\.(\d)/g, "$1,$2")],
  ["hinted.csv", `sep=|\n${separated(ALL, "|")}`],
  ["tabs.tsv", separated(ALL, "\t")],
  [
    "one-table.csv",
    "Standard,Grade,Default,E (GPa),nu,alpha,W (kN/m3),t (mm),Fy (MPa),Fu (MPa)\nEN 1,S235,,210,0.3,1.2e-5,77,0-16,235,360\n,,,,,,,16-40,225,360\nEN 1,S355,yes,210,0.3,1.2e-5,77,0-16,355,470",
  ],
  ["one-sheet.xlsx", sheet(ALL)],
  ["indented.xlsx", sheet(ALL.map((row) => [null, ...row]))],
  ["formula.xlsx", sheet(withCell(225, '<c t="n"><f>C15-10</f><v>224.99999999999997</v></c>'))],
  ["side-by-side.xlsx", sheet([...FIELDS, [], ...BANDS.map((row, at) => [...row, null, ...(PROPERTIES[at] ?? [])])])],
  [
    "struck-out.xlsx",
    sheet([
      ...ALL,
      [
        '<c s="2" t="inlineStr"><is><t>S355</t></is></c>',
        '<c s="2" t="inlineStr"><is><t>16~40</t></is></c>',
        '<c s="2"><v>345</v></c>',
        '<c s="2"><v>470</v></c>',
      ],
    ]),
  ],
  [
    "raised.xlsx",
    sheet(
      withCell(
        "210000",
        '<c t="inlineStr"><is><r><t>2.1×10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>5</t></r></is></c>',
      ),
    ),
  ],
  [
    "sheets.xlsx",
    workbook([
      { name: "Info", rows: [["Request", null, null], ...FIELDS, ...PROPERTIES], merged: ["A1:C1"] },
      {
        name: "S235",
        rows: [
          [null, "Fy1 / Fu1", "Fy2 / Fu2"],
          ["Scope for t", "~16", "16~40"],
          ["Fy", 235, 225],
          ["Fu", 360],
        ],
        merged: ["B4:C4"],
      },
      {
        name: "Old",
        rows: [
          ["Grade", "t", "Fy"],
          ["S355", "~16", 345],
        ],
        hidden: true,
      },
      {
        name: "S355",
        rows: [
          ["t", "Fy", "Fu"],
          ["~16", 355, 470],
        ],
      },
    ]),
  ],
  [
    "house.xlsx",
    sheet([
      ...FIELDS,
      ...PROPERTIES,
      ["S235"],
      [null, "Fy1 / Fu1", "Fy2 / Fu2"],
      ["Scope for t", "~16", "16~40"],
      ["Fy", 235, 225],
      ["Fu", 360, 360],
      ["S355"],
      ["Scope for t", "~16"],
      ["Fy", 355],
      ["Fu", 470],
    ]),
  ],
  [
    "korean.csv",
    encode(
      separated(ALL, ",").replace("Grade,Thickness,Fy,Fu", "강종,두께,항복강도,인장강도").replaceAll("<=", "≤"),
      "cp949",
    ),
  ],
  [
    "western.csv",
    encode(separated(ALL, ";").replace(";Fy;", ";Fy (N/mm²);").replace(";alpha;", ";alpha (1/°C);"), "windows-1252"),
  ],
  [
    "unicode.txt",
    encode(
      `\ufeff${separated(
        ALL.map((row) => [...row, ""]),
        "\t",
      ).replace("\tFy", '\t"Yield\nstrength"')}`,
      "utf-16le",
    ),
  ],
  [
    "plain.docx",
    docx(...HEAD.trim().split("\n"), ...[PROPERTIES, BANDS].map((rows) => rows.map((row) => row.map(String)))),
  ],
  [
    "merged-and-revised.docx",
    docx(...HEAD.trim().split("\n"), "For all grades: Es = 210000, nu = 0.3, alpha = 1.2e-5, W = 7.7e-5", [
      ["Grade", "t", "Fy", "Fu"],
      ["S235", '<w:p><w:r><w:sym w:char="F0A3"/><w:t>1</w:t></w:r><w:r><w:t>6</w:t></w:r></w:p>', "235", "360"],
      [
        "<w:tcPr><w:vMerge/></w:tcPr><w:p/>",
        "16~40",
        "<w:p><w:del><w:r><w:delText>215</w:delText></w:r></w:del><w:r><w:rPr><w:strike/></w:rPr><w:t>205</w:t></w:r><w:ins><w:r><w:t>225</w:t></w:r></w:ins></w:p>",
        "<w:tcPr><w:vMerge/></w:tcPr><w:p/>",
      ],
      ["S355", "~16", "355", "470"],
    ]),
  ],
  ["printed.pdf", pdf(withCell(210000, "2.1x10^5").map((row) => row.map(String)))],
])("%s gives what the description would", async (name, content) => {
  const { specification, alerts } = await accepted("See the attachment.", { files: [{ name, content }] });
  const hidden = name === "sheets.xlsx" ? [expect.stringContaining("the hidden sheet Old")] : [];
  expect([specification, alerts]).toEqual([(await accepted(CLEAN)).specification, hidden]);
});

test.each([
  ["date.xlsx", sheet(withCell("16 < t <= 40", '<c s="1"><v>46311</v></c>')), /S235.*the date 2026-10-16/],
  ["uncalculated.xlsx", sheet(withCell(225, '<c t="n"><f>C15-10</f></c>')), /S235.*Fy.*UNCALCULATED/],
  ["error.xlsx", sheet(withCell(225, '<c t="e"><v>#REF!</v></c>')), /S235.*Fy.*#REF!/],
  ["unquoted.csv", separated(ALL, ",").replace("0.3", "0,3"), /not understood/],
  ["scan.pdf", pdf([]), /scan.pdf.*no text/],
  ["broken.pdf", "%PDF-1.4", /broken.pdf.*damaged/],
  ["locked.xlsx", "\xd0\xcf\x11\xe0", /locked.xlsx.*password/],
  ["binary.csv", Buffer.from([0, 1, 2, 3, 0]), /binary.csv.*not text/],
  ["nested.docx", docx([["<w:tbl><w:tr><w:tc><w:p/></w:tc></w:tr></w:tbl>"]]), /nested.docx.*inside a table/],
  ["wide.docx", docx([['<w:tcPr><w:gridSpan w:val="999999999"/></w:tcPr>']]), /wide.docx.*more than 200000 cells/],
  ["old.xls", "", /old.xls.*only xlsx/],
])("%s is asked about", async (name, content, question) => {
  expect(await asked("", { files: [{ name, content }] })).toMatch(question);
});

type Pieces = Parameters<typeof drawn>[0];
const line = (y: number, ...texts: string[]): Pieces =>
  texts.flatMap((text, at): Pieces => (text ? [[40 + 100 * at, y, text]] : []));
const STRENGTH_ROWS = BANDS.flatMap((row, at) => line(400 - 20 * at, ...row.map(String)));

test("a PDF that a browser printed is read: wrapped numbers, headings and lists, beside a listing", async () => {
  const properties = (y: number, name: string): Pieces => [
    ...line(y, name, "2.10E+0"),
    [140, y - 17, "5"],
    ...line(y, "", "", "0.3", "1.2E-05", "7.7E-05"),
  ];
  const content = drawn([
    ...line(800, "Standard : EN 1"),
    ...line(780, "DB list : S235 /"),
    ...line(763, "S355"),
    ...line(740, "Data unit : Length = mm, Force = N"),
    ...line(720, "Default grade : S355"),
    ...line(680, "DB", "Es"),
    [140, 663, "modulus"],
    ...line(680, "", "", "nu", "alpha"),
    [340, 663, "thermal coeffi"],
    [340, 646, "cient"],
    [440, 680, "W"],
    ...properties(620, "S235"),
    ...properties(577, "S355"),
    ...STRENGTH_ROWS,
    [40, 200, "131", true],
    [80, 200, "rows.add(Row(S235, 410.0, 275.0));", true],
  ]);
  const { specification, alerts, notes } = await accepted("", { files: [{ name: "a.pdf", content: pdfOf(content) }] });
  expect([specification, alerts]).toEqual([(await accepted(CLEAN)).specification, []]);
  expect(notes).toEqual([expect.stringContaining("source code")]);
});

test.each<[string, Pieces]>([
  [
    "down rows",
    [
      ...line(400, "Grade", "Thickness", "Fy", "Fu"),
      ...line(370, "S235"),
      ...line(380, "", "up to 16", "235"),
      ...line(370, "", "", "", "360"),
      ...line(360, "", "over 16 to 40", "225"),
      ...line(340, "S355", "up to 16", "355", "470"),
    ],
  ],
  [
    "across columns",
    [
      ...line(400, "Grade"),
      [205, 400, "Fy"],
      [340, 400, "Fu"],
      ...line(380, "", "up to 16", "16 to 40", "up to 40"),
      ...line(360, "S235", "235.0000", "225.0000", "360"),
      ...line(340, "S355", "355.0000", "-", "470"),
    ],
  ],
])("a PDF's cells that are merged %s are read", async (_, pieces) => {
  const files = [{ name: "a.pdf", content: pdfOf(drawn(pieces)) }];
  expect((await accepted(HEAD + COMMON, { files })).strengths).toBe(STRENGTHS);
});

test("a PDF's number that could be under either of two headings is asked about, with the cause", async () => {
  const content = pdfOf(
    drawn([
      ...line(400, "Grade", "Fy t<=16", "Fy 16~40", "Fu"),
      ...line(380, "S355"),
      [220, 380, "355"],
      [420, 380, "470"],
    ]),
  );
  expect(await asked(CLEAN, { files: [{ name: "a.pdf", content }] })).toMatch(
    /S355 355 470.*a.pdf.*neither borders nor alignment show which heading/,
  );
});

/** The workbook with each of its XML files rewritten. */
function respelt(bytes: Uint8Array, edit: (xml: string, path: string) => string) {
  const parts = Object.entries(unzipSync(bytes)).map(([path, xml]) => [path, strToU8(edit(strFromU8(xml), path))]);
  return zipSync(Object.fromEntries(parts));
}

test.each<[string, (xml: string, path: string) => string]>([
  ["with namespace prefixes", (xml) => xml.replace(/<(\/?)(?=[a-z])/g, "<$1x:").replace("xmlns=", "xmlns:x=")],
  ["with single quotes and spaces", (xml) => xml.replace(/="([^"]*)"/g, " = '$1'")],
  ["with comments", (xml) => xml.replace("<fonts>", "<!-- <fonts></fonts> --><fonts>")],
  [
    "with formatting to the last cell",
    (xml) => xml.replace("</sheetData>", '<row r="1048576"><c r="XFD1048576" s="1"></c></row>$&'),
  ],
  [
    "with a chart for a sheet",
    (xml) =>
      xml
        .replace("<sheets>", '$&<sheet name="Chart" sheetId="9" r:id="chart"/>')
        .replace("<Relationships>", '$&<Relationship Id="chart" Type="chartsheet" Target="chartsheets/sheet1.xml"/>'),
  ],
])("a workbook %s is read, and its struck-out row is not", async (_, edit) => {
  const struck = ["S355", "16~40", 345, 470].map((text) => `<c s="2" t="inlineStr"><is><t>${text}</t></is></c>`);
  const content = respelt(sheet([...ALL, struck]), edit);
  expect((await accepted("", { files: [{ name: "a.xlsx", content }] })).strengths).toBe(STRENGTHS);
});

test("a file that cannot be read is named, and does not stop the work", async () => {
  const files = [
    { name: "photo.png", content: "" },
    { name: "hours.csv", content: "Week,Hours\n1,40" },
  ];
  expect(await accepted(CLEAN, { files })).toMatchObject({
    strengths: STRENGTHS,
    alerts: [expect.stringContaining("photo.png")],
    notes: expect.arrayContaining([expect.stringMatching(/No values.*hours.csv/)]),
  });
});

const MATRIX = [
  ["Grade", "Fy t<=16", "Fy 16~40", "Fu"],
  ["S235", 235, 225, 360],
  ["S355", 355, null, 470],
];
const manual = (bytes: Uint8Array) =>
  respelt(bytes, (xml) => xml.replace("</sheets>", '$&<calcPr calcMode="manual"/>'));
const hiding = (extras: Partial<Sheet>, rows: SheetCell[][] = BANDS) => workbook([{ name: "Sheet1", rows, ...extras }]);
const hiddenColumn = (at: number) => ({ columns: `<cols><col min="${at}" max="${at}" hidden="1"/></cols>` });
const noted = (text: string) =>
  workbook([{ name: "Sheet1", rows: BANDS }], {
    "xl/comments1.xml": `<comments><commentList><comment ref="C3"><text><t>${text}</t></text><commentPr><anchor><col>3</col></anchor></commentPr></comment></commentList></comments>`,
  });
const commented = (text: string) =>
  zipSync({
    ...unzipSync(docx(BANDS.map((row) => row.map(String)))),
    "word/comments.xml": strToU8(
      `<w:comments xmlns:w="w"><w:comment w:id="0"><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:comment></w:comments>`,
    ),
  });
const withFormula = BANDS.map((row) => row.map((cell) => (cell === 225 ? "<c ><f>C2-10</f><v>225</v></c>" : cell)));
const picture = (placing: string) => `q ${placing} cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q`;

test.each([
  ["a hidden row", "a.xlsx", hiding({ rowAttributes: { 3: 'hidden="1"' } }), /225.*is hidden/],
  ["a hidden column", "a.xlsx", hiding(hiddenColumn(4)), /360.*is hidden.*The same goes for.*470/s],
  ["a formula that may be stale", "a.xlsx", manual(sheet(withFormula)), /225.*has a formula/],
  ["a note on a cell", "a.xlsx", noted("Wrong, should be 215"), /215.*a note in the margin/],
  ["a comment in Word", "a.docx", commented("Wrong, should be 215"), /215.*a note in the margin/],
  [
    "a sticky note",
    "a.pdf",
    pdfOf(drawn(STRENGTH_ROWS), { annotations: "<</Subtype/Text/Rect[9 9 29 29]/Contents(Wrong, should be 215)>>" }),
    /215.*a note in the margin/,
  ],
  [
    "an empty cell and no borders",
    "a.pdf",
    pdf(MATRIX.map((row) => row.map((cell) => `${cell ?? ""}`))),
    /S355.*merged/,
  ],
  [
    "a picture over a number",
    "a.pdf",
    pdfOf(`${drawn(STRENGTH_ROWS)} ${picture("30 0 0 12 235 358")}`),
    /225.*picture/,
  ],
])("a file with %s is asked about, and then shown at the top", async (_, name, content, cause) => {
  const files = [{ name, content }];
  expect(await asked(HEAD + COMMON, { files })).toMatch(cause);
  const { strengths, alerts } = await accepted(HEAD + COMMON, { files, comments: ["No change"] });
  expect([strengths, alerts.join("\n")]).toEqual([STRENGTHS, expect.stringMatching(cause)]);
});

test.each([
  [
    "a hidden column of other numbers",
    hiding(
      hiddenColumn(5),
      BANDS.map((row, at) => [...row, at ? 22 : "Elongation"]),
    ),
  ],
  ["manual calculation and no formula", manual(sheet(BANDS))],
  ["a note with no number", noted("Checked by Kim")],
  [
    "a formula that gives an empty text",
    sheet(MATRIX.map((row) => row.map((cell) => cell ?? '<c t="str"><f>""</f><v/></c>'))),
  ],
])("a workbook with %s needs no word", async (_, content) => {
  const files = [{ name: "a.xlsx", content }];
  expect(await accepted(HEAD + COMMON, { files })).toMatchObject({ strengths: STRENGTHS, alerts: [] });
});

test.each([
  [
    "a.xlsx",
    sheet(MATRIX.map((row) => row.map((cell) => cell ?? "<c ><f>B3-10</f><v></v></c>"))),
    /S355.*UNCALCULATED/,
  ],
  ["recognized.pdf", pdfOf(`3 Tr ${drawn(STRENGTH_ROWS)}`), /recognized.pdf.*is a scan/],
  ["struck.pdf", pdfOf(`${drawn(STRENGTH_ROWS)} ${picture("20 0 0 0.5 238 363")}`), /S235.*Fy.*missing/],
])("%s does not pass for what it seems to hold", async (name, content, question) => {
  expect(await asked(HEAD + COMMON, { files: [{ name, content }] })).toMatch(question);
});

test("a PDF's scanned page gives no value and is named, and its other page is read", async () => {
  const scan = `3 Tr ${drawn(STRENGTH_ROWS).replace("225", "226")}`;
  const both = pdfOf(drawn(STRENGTH_ROWS), { pages: 2, forms: [scan] }).toString("latin1");
  // The second page draws the form, which is the seventh object.
  const content = Buffer.from(both.replace(/(6 0 obj\n.*)Contents 3/, "$1Contents 7"), "latin1");
  expect(await accepted(HEAD + COMMON, { files: [{ name: "a.pdf", content }] })).toMatchObject({
    strengths: STRENGTHS,
    alerts: [expect.stringMatching(/a.pdf.*page 2, scanned/)],
  });
});

test("a workbook that cannot be read is asked about, unless values came after it", async () => {
  const files = (at: string) => [
    { name: "a.csv", content: separated(BANDS, ","), at: day(2) },
    { name: "b.xls", content: "", at },
  ];
  expect(await asked(HEAD + COMMON, { files: files(day(3)) })).toMatch(/b.xls.*Attach it as xlsx/);
  expect((await accepted(HEAD + COMMON, { files: files(day(1)) })).alerts).toEqual([expect.stringContaining("b.xls")]);
});

test("pictures do not push a workbook out of the newest attachments", async () => {
  const photos = Array.from({ length: 20 }, (_, at) => ({ name: `${at}.png`, content: "", at: day(2) }));
  const files = [{ name: "a.csv", content: separated(BANDS, ","), at: day(1) }, ...photos];
  expect((await accepted(HEAD + COMMON, { files })).strengths).toBe(STRENGTHS);
});

test("a newer file wins, and files of one upload must agree", async () => {
  const file = (name: string, value: string, at: string) => ({
    name,
    content: separated(BANDS, ",").replace("225", value),
    at,
  });
  const revised = await accepted(HEAD + COMMON, {
    files: [file("b.csv", "215", day(5)), file("a.csv", "225", day(1))],
  });
  expect(revised.strengths).toBe(STRENGTHS.replace("225", "215"));
  expect(revised.notes).toEqual([expect.stringMatching(/b.csv.*overrides.*a.csv/)]);
  expect(await asked(HEAD + COMMON, { files: [file("a.csv", "225", day(1)), file("b.csv", "215", day(1))] })).toMatch(
    /both/,
  );
});

test("a file that overrides the description says so at the top, because they may have been written together", async () => {
  const files = [{ name: "a.csv", content: separated(BANDS, ",").replace("225", "215"), at: day(1) }];
  expect((await accepted(CLEAN, { files })).alerts).toEqual([expect.stringContaining("overrides")]);
});

test("a tracker outage is retried, not reported as a bad file", async () => {
  const ticket = ticketOf(CLEAN, { files: [{ name: "a.csv", content: "" }] });
  const download = () => Promise.reject(new TransientError("down"));
  await expect(readSpecification(steel, { ticket, download })).rejects.toThrow(TransientError);
});

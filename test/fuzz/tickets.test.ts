import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAmount } from "../../src/agents/cpp-sdb/ticket/notation/numbers.ts";
import { createRangeParser } from "../../src/agents/cpp-sdb/ticket/notation/ranges.ts";
import { parseUnit } from "../../src/agents/cpp-sdb/ticket/notation/units.ts";
import { parseTicketMarkdown } from "../../src/attachments/markdown.ts";
import { PermanentError } from "../../src/base/errors.ts";
import { readTicketFile } from "../../src/cli/local/ticket-file.ts";
import { workbook } from "../agents/cpp-sdb/ticket/values/files.ts";
import { accepted, CLEAN, COMMON, HEAD, read } from "../agents/cpp-sdb/ticket/values/tickets.ts";
import { scratch } from "../support/scratch.ts";
import { mutationsOf, runs, textOf } from "./mutations.ts";

const example = (name: string) => readFileSync(new URL(`../../examples/tickets/${name}.md`, import.meta.url), "utf8");
const SENTENCES = `${HEAD}For all grades: Es = 210 GPa, nu = 0.3, alpha = 1.2e-5, W = 77 kN/m³

S235: t ≤ 16: Fy = 235, Fu = 360
S235: 16 < t ≤ 40: Fy = 225, Fu = 360
S355: up to 63 mm: Fy = 355 MPa, Fu = 470 MPa`;
const ALIGNED = `${HEAD}${COMMON}Grade  Thickness  Fy   Fu
S235   ~16        235  360
S235   16~40      225  360
S355   ~63        355  470`;
const TICKETS = [CLEAN, SENTENCES, ALIGNED, example("steel"), example("steel-korean")];

const PIECES = [
  ..."0125.,'/-+~<>≤≥=:;|*_`^×½²()[]\\#\" \t\n",
  ...["  ", "\n\n", "**", "~~", "<br>", "e", "E-", "000", "10^", "t", "Fy", "Fu", "S235", "not", "to", "same", "all"],
  ...[" mm", " cm", " in", " MPa", " GPa", " ksi", "이하"],
];

/** Every number that a person could see in the text. Written apart from the product's own patterns, and more generous. */
function numbersIn(markdown: string) {
  const spelt = markdown.replaceAll("²", "^2").replaceAll("\\", "");
  const shown = [spelt, spelt.replace(/[`*_]/g, ""), spelt.replace(/[`_]|\*\*/g, "")]
    .join("\n")
    .replace(/[ \t]+/g, " ");
  const found: number[] = [];
  for (const [, digits = "", exponent] of shown.matchAll(
    /(\.?\d(?:[.,']?\d)*)(?=\.? ?(?:e ?|[x×*] ?10 ?\^? ?\(?)([+-]?\d+)|)/gi,
  )) {
    const plain = digits.replaceAll("'", "");
    const spellings = [plain.replaceAll(",", ""), plain.replaceAll(".", "").replace(",", "."), ...plain.split(",")];
    for (const number of spellings) found.push(Number(number), Number(`${number}e${exponent}`));
  }
  for (const [grouped] of shown.matchAll(/\d+(?: \d{3})+(?:[.,]\d+)?/g))
    found.push(Number(grouped.replaceAll(" ", "").replace(",", ".")));
  for (const [, whole = 0, above = 1, below = 2] of shown.matchAll(/(?:(\d+)[ -]?)?(?:(\d+)\/(\d+)|½)/g))
    found.push(Number(whole) + Number(above) / Number(below));
  for (const [, above, below] of shown.matchAll(/(\d+)\/(\d+)/g)) found.push(Number(above) / Number(below));
  return found;
}

const [KGF, LBF] = [9.80665, 4.4482216152605];
const WRITTEN_UNITS: [RegExp, number][] = [
  [/GPa/i, 1e3],
  [/ksi/i, (1e3 * LBF) / 25.4 ** 2],
  [/kN\/m/i, 1e-6],
  [/cm/i, 10],
  [/\bin\b|"/i, 25.4],
  [/\bm\b/i, 1e3],
];
/** The steel recipe's customary units, which count only if the pull request says that a value was read in one. */
const CUSTOMARY = [
  ...[1e3, 10, 1e-3, 1e-5, 1e-6, 1e-9, 1.8, 1.8e-6],
  ...[1, 10, 1e-2, 1e-3, 1e-6, 1e-9].map((scale) => scale * KGF),
  ...[LBF / 25.4 ** 2, (1e3 * LBF) / 25.4 ** 2, LBF / 25.4 ** 3, LBF / 304.8 ** 3],
];

async function expectOnlyItsOwnNumbers(text: string, reading: ReturnType<typeof read>) {
  const result = await reading;
  if (result.status === "questions") return;
  const isConverted = result.alerts.some((alert) => /was read as|단위로 읽었습니다/.test(alert));
  const written = WRITTEN_UNITS.flatMap(([unit, factor]) => (unit.test(text) ? [factor] : []));
  const allowed = numbersIn(text).flatMap((number) =>
    [1, ...written, ...(isConverted ? CUSTOMARY : [])].map((factor) => number * factor),
  );
  const entered = result.specification.items.flatMap(({ values, bands }) => [
    ...Object.values(values),
    ...bands.flatMap(({ upTo, values }) => [...(upTo === null ? [] : [upTo]), ...Object.values(values)]),
  ]);
  expect(entered.filter((value) => !allowed.some((number) => Math.abs(number / value - 1) < 1e-9))).toEqual([]);
}

test("a mutated ticket gives a question, or only numbers that stand in it", async () => {
  const property = fc.asyncProperty(mutationsOf(TICKETS, PIECES), (text) => expectOnlyItsOwnNumbers(text, read(text)));
  await fc.assert(property, runs(200));
});

test("a mutated correction gives a question, or only numbers that stand in it", async () => {
  const corrections = ["S235 Fy for 16 < t ≤ 40 is 215, not 225", "For all grades: Es = 205 000", "S355: Fy = 345"];
  const property = fc.asyncProperty(mutationsOf(corrections, PIECES), (comment) =>
    expectOnlyItsOwnNumbers(`${CLEAN}\n${comment}`, read(CLEAN, { comments: [comment] })),
  );
  await fc.assert(property, runs(50));
});

test("a mutated CSV file gives a question, or only numbers that stand in it", async () => {
  const table = "Grade,t (mm),Fy,Fu\nS235,0-16,235,360\n,16-40,225,360\nS355,0-63,355,470\n";
  const property = fc.asyncProperty(mutationsOf([table, table.replaceAll(",", ";")], PIECES), (content) =>
    expectOnlyItsOwnNumbers(HEAD + COMMON + content, read(HEAD + COMMON, { files: [{ name: "a.csv", content }] })),
  );
  await fc.assert(property, runs(50));
});

test("a workbook with damaged XML gives a question, or only numbers that stand in it", async () => {
  const xml =
    '<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>Es</t></is></c><c r="B1"><v>205000</v></c></row></sheetData><mergeCell ref="B1:C1"/></worksheet>';
  const pieces = [..."<>/\"'=&:19AZ ", "<!--", "-->", "<![CDATA[", "]]>", "<r>", "</c>", "<row>", ' s="2"', "x:"];
  const property = fc.asyncProperty(mutationsOf([xml], pieces), (sheet) => {
    const content = workbook([{ name: "A", rows: [] }], { "xl/worksheets/sheet1.xml": sheet });
    const files = [{ name: "a.xlsx", content, at: "2026-01-01" }];
    return expectOnlyItsOwnNumbers(`${CLEAN}\n${sheet}`, read(CLEAN, { files }));
  });
  await fc.assert(property, runs(50));
});

test("a number, a range or a unit is refused or is a real one", () => {
  const ranges = createRangeParser(["t"]);
  const property = fc.property(textOf([...PIECES, "/mm", "°C", "^-9", "999"], 7), (text) => {
    const { lower, upper } = ranges.whole(text) ?? {};
    for (const amount of [parseAmount(text), lower?.amount, upper?.amount]) {
      for (const { value } of amount?.readings ?? []) expect(value).not.toBeNaN();
    }
    expect(parseUnit(text)?.factor ?? 1).not.toBeNaN();
  });
  fc.assert(property, runs(2000));
});

test("Markdown loses no digit that is not struck out or in a list's number", () => {
  const pieces = [..."|*_`\\#>-:=,;<&[]( \t\n", "  ", "**", "<br>", "a", "777"];
  const property = fc.property(textOf(pieces, 30), (text) => {
    expect(
      JSON.stringify(parseTicketMarkdown(text).map((block) => ("rows" in block ? block.rows : block.text))).split("7")
        .length,
    ).toBe(text.split("7").length);
  });
  fc.assert(property, runs(1000));
});

test("a mutated ticket file is read or refused", async () => {
  const json = JSON.stringify({
    issue: {
      key: "MAT-1",
      fields: {
        summary: "Add steel",
        description: { type: "doc", content: [{ type: "paragraph", content: [{ type: "text", text: "Fy" }] }] },
        attachment: [{ filename: "a.csv", content: "file:///a.csv", created: "2026-01-01" }],
        comment: { comments: [{ body: "||a||", created: 1 }] },
      },
    },
  });
  const pieces = [...'{}[]()":,\\/%#<>\0\n', "null", "[]", "{}", "1e999", "../", "file://", "\\u0000", "%00", ".csv"];
  const path = join(scratch(), "ticket");
  const samples = [json, "# MAT-1: Add steel\nSee the attached b.xlsx and [a](a.csv)."];
  const property = fc.asyncProperty(mutationsOf(samples, pieces), async (text) => {
    writeFileSync(path, text);
    const outcome = await readTicketFile(path, []).catch((error) => error);
    if (outcome instanceof Error && !(outcome instanceof PermanentError)) throw outcome;
    if (!(outcome instanceof PermanentError)) expect(outcome.ticket.key).toMatch(/-\d+$/);
  });
  await fc.assert(property, runs(200));
});

// Each would take from minutes to hours if its cost were quadratic.
test.each([" ", "1", "1,", "*", "_a ", "~~", "`", "[", "](", "<s>", "<!--", "> ", "\\", '"', "\u0323\u0301", "¹"])(
  "a long run of %j after a ticket changes nothing",
  async (piece) => {
    const reading = await read(`${CLEAN}\nx${piece.repeat(400_000 / piece.length)}x`);
    expect(reading).toMatchObject({ specification: (await accepted(CLEAN)).specification });
  },
);

import { beforeAll, expect, it } from "vitest";
import type { Changed } from "../../../src/domain/expert.ts";
import {
  type Asked,
  changed,
  DB,
  draftsByGuide,
  exampleTicket,
  guidesWith,
  insertion,
  replaceLast,
  scriptedModel,
  smallLegacyRepo,
  steelTemplates,
  textAfter,
  work,
} from "./bench.ts";

const STEEL = exampleTicket("steel");
let dir: string;
let byTemplate: Changed;
let draftFor: (asked: Asked) => string;

beforeAll(async () => {
  dir = await smallLegacyRepo();
  byTemplate = changed(await work(dir, STEEL));
  draftFor = await draftsByGuide(dir, byTemplate);
});

const withoutTemplates = (...files: string[]) => guidesWith(Object.fromEntries(files.map((file) => [file, null])));

it("makes the same change from the guides alone", async () => {
  const { model, calls } = scriptedModel((asked) => [insertion(asked, draftFor(asked))]);
  const outcome = changed(await work(dir, STEEL, { model, guides: withoutTemplates(...steelTemplates()) }));
  expect(outcome.change).toEqual(byTemplate.change);
  expect(outcome.report.match(/\| model \|/g)).toHaveLength(13);
  expect(calls.flatMap((call) => call.complaints)).toEqual([]);
  expect(calls.reduce((sum, call) => sum + call.size, 0)).toBeLessThan(25_000);
});

it("names the sites that need a model when there is none", async () => {
  const outcome = await work(dir, STEEL, { guides: withoutTemplates("fy-call.liquid", "macro.liquid") });
  expect(outcome).toMatchObject({ status: "failed", report: expect.stringMatching(/`macro`.*\n.*`fy-call`/) });
});

it.each<[string, (asked: Asked) => object, string]>([
  [
    "swaps two values",
    (asked) => insertion(asked, draftFor(asked).replace("240.0, 228.0", "228.0, 240.0")),
    "Fy of OR240 up to 20 mm should be 240",
  ],
  [
    "picks its own name",
    (asked) => insertion(asked, draftFor(asked).replace("_ORION_2026(", "_ORION(")),
    "does not name",
  ],
  [
    "slips in a factor",
    (asked) => insertion(asked, draftFor(asked).replace("= Matl.dFu", "= Matl.dFu * 0.95")),
    "has `0.95`",
  ],
  ["writes what CP949 lacks", (asked) => insertion(asked, draftFor(asked).replace("// Grade", "// ✓")), "✓"],
  ["goes elsewhere in the file", (asked) => insertion(asked, draftFor(asked), -1), "somewhere else"],
  ["goes to another file", (asked) => ({ ...insertion(asked, draftFor(asked)), path: "build.mjs" }), `Only ${DB}`],
])("sends back an answer that %s", async (_, wrong, complaint) => {
  const { model, calls } = scriptedModel((asked) => [
    asked.complaints.length ? insertion(asked, draftFor(asked)) : wrong(asked),
  ]);
  const outcome = changed(await work(dir, STEEL, { model, guides: withoutTemplates("list-function.liquid") }));
  expect(calls[0]?.complaints).toEqual([expect.stringContaining(complaint)]);
  expect(outcome.change).toEqual(byTemplate.change);
});

it("checks what it can in code of another form, and says what it cannot", async () => {
  const otherForm = (text: string) =>
    text.replaceAll("Steel.Elast = ", "Steel.SetModulus(").replace(/(SetModulus\([\d.]+)/g, "$1)");
  const { model, calls } = scriptedModel((asked) => {
    const text = otherForm(draftFor(asked));
    return [insertion(asked, asked.complaints.length ? text : text.replace("207000", "270000"))];
  });
  const outcome = changed(await work(dir, STEEL, { model, edits: { [DB]: otherForm } }));
  expect(calls[0]?.complaints[0]).toContain("Es of OR240 should be 207000, and is not found");
  expect(outcome.report).toContain("model (the template no longer fits)");
  expect(outcome.alerts).toEqual([expect.stringMatching(/^Check by eye.*: Es\./)]);
});

it("fails, naming the site, when the model never gets it right", async () => {
  const { model } = scriptedModel((asked) => [insertion(asked, draftFor(asked).replace("return 3", "return 4"))]);
  const outcome = await work(dir, STEEL, { model, guides: withoutTemplates("band-count.liquid") });
  expect(outcome).toMatchObject({ status: "failed", report: expect.stringContaining("`band-count`") });
});

it("lets the model add to a list outside the recipe, and only add", async () => {
  const path = "src/wg_ui/Menu.cpp";
  const names = ["ARDEN_1981", "BOREAL_1982", "CALDER_1983", "DELTA_1984", "HANUL_1985"].map(
    (key) => `\tMATLCODE_STL_${key}`,
  );
  const list = `const char* MENU[] = {\n${names.join(",\n")}\n};\n`;
  const old_content = "MATLCODE_STL_HANUL_1985";
  const { model, calls } = scriptedModel(({ complaints }) => [
    {
      path,
      action: "replace",
      old_content,
      new_content: `${complaints.length ? `${old_content}, ` : ""}MATLCODE_STL_ORION_2026`,
    },
  ]);
  const outcome = changed(await work(dir, STEEL, { model, edits: { [path]: () => list } }));
  expect(calls).toMatchObject([{ prompt: "extend-list", complaints: [expect.stringContaining("Only add")] }]);
  expect(await textAfter(dir, outcome, path)).toBe(replaceLast(list, "\n};", ", MATLCODE_STL_ORION_2026\n};"));
  expect(outcome.report).toContain("The model added it");
});

it.each([
  ["7, 55", { status: "failed", report: expect.stringMatching(/guessed a number.*Menu.cpp:2.*has `55`\./) }],
  ["7, 3", { status: "changed" }],
])("holds a list's new numbers %s against the ticket and the siblings", async (numbers, expected) => {
  const path = "src/wg_ui/Menu.cpp";
  const rows = ["ARDEN_1981", "BOREAL_1982", "CALDER_1983", "DELTA_1984", "HANUL_1985"].map(
    (key, at) => `{ MATLCODE_STL_${key}, 7, ${51 + at} },`,
  );
  const new_content = `{ MATLCODE_STL_ORION_2026, ${numbers} },`;
  const { model } = scriptedModel(() => [{ path, action: "insert", old_content: rows.at(-1), new_content }]);
  const edits = { [path]: () => `Row MENU[] = {\n${rows.join("\n")}\n};\n` };
  expect(await work(dir, STEEL, { model, edits })).toMatchObject(expected);
});

it("reports on a Korean ticket in Korean", async () => {
  const { report, memo } = changed(await work(dir, STEEL.replace(/.*/, "# 강재 규격 추가")));
  expect(report).toMatch(/^## 값\n.*20 이하.*## 수정 위치.*템플릿/s);
  expect(memo).toMatchObject({ language: "ko" });
});

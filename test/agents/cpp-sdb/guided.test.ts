import { beforeAll, describe, expect, it } from "vitest";
import { fitRecipe } from "../../../src/agents/cpp-sdb/fitting/fit-recipe.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { aea } from "../../support/cli.ts";
import { git } from "../../support/git.ts";
import {
  type Asked,
  changed,
  commitEdits,
  compiledRows,
  DB,
  DESIGN,
  exampleTicket,
  GUIDES,
  LIB,
  merge,
  redone,
  replaceLast,
  scriptedModel,
  smallLegacyRepo,
  textAfter,
  verified,
  work,
} from "./bench.ts";
import { KILONEWTONS, LIST_TEMPLATE } from "./styles.ts";

const STEEL = exampleTicket("steel");
const RENAMED = { [LIB]: (text: string) => text.replace("GetDefaultStlMatl", "DefaultSteel") };
const DEFAULTS = {
  name: "default-grade",
  file: LIB,
  siblings: "statements",
  pattern: "{family}",
  isListElement: false,
};
const FOUND = { sites: [{ ...DEFAULTS, scope: [{ kind: "function", name: "DefaultSteel" }] }], names: [] };
const template = (text: string) => ({ template: text, reason: null });

let [dir, metric] = ["", ""];
beforeAll(async () => {
  [dir, metric] = await Promise.all([smallLegacyRepo(), smallLegacyRepo(KILONEWTONS)]);
});

it("calls no model where every site can be derived", async () => {
  const { model, calls } = scriptedModel(() => ({}));
  expect(changed(await work(dir, STEEL, { model })).report).not.toContain("aea recipe fit");
  expect(calls).toEqual([]);
});

describe("a site that cannot be derived", () => {
  it("is written by a model that sees no value of the ticket, and redone without a model", async () => {
    const repo = await smallLegacyRepo(KILONEWTONS);
    const { model, calls } = scriptedModel(() => template(LIST_TEMPLATE));
    const outcome = changed(await work(repo, STEEL, { model }));
    expect(calls).toMatchObject([{ prompt: "write-site", complaints: [] }]);
    expect(calls[0]?.text).not.toMatch(/ORION|OR240|207000|\b(?:385|455|560|228)(?:\.0)?\b(?!\|)/);
    expect(outcome.report).toMatch(/`list-function`.*a model's template[\s\S]*aea recipe fit --repo DIR steel/);

    const again = changed(await redone(repo, outcome));
    expect(again.change).toEqual(outcome.change);
    await merge(repo, again);
    expect(compiledRows(repo, [11.9, 12, 46]).find(({ grade }) => grade === "OR310-2")).toMatchObject({
      E: 207000,
      Fu: 455,
      Fy: [310, 298, 284],
    });
  });

  it.each([
    ["takes the wrong value", "item.Fu | double", "item.bands.first.Fy | double", "Fu of Trial1T should be"],
    ["copies a value", "{{ item.nu }}", "0.29", "nu of Trial1T should be 0.306, and is 0.29"],
    ["pads with zeros", "band.Fy | double", "item.bands[slot].Fy | default: 0", "in slot 3"],
    ["slips in a factor", "= Matl.dFu", "= Matl.dFu * 0.95", "Fu of Trial1T should be"],
    ["adds a number", "\treturn TRUE", "\tSetVersion(7);\n\treturn TRUE", "has `7`"],
    ["keeps the siblings' units", "INDEX_MM", "INDEX_M", "Unit of length should be MM"],
    ["forgets a call", "\t\tConvertUnit(SrcUnit, UnitIndex, Steel);", "", "Every sibling calls `ConvertUnit`"],
    ["picks its own name", "{{ listFunction }}", "GetSteelList_New", "does not name"],
    ["refers to nothing", "item.Es", "item.Ez", "undefined variable"],
  ])("goes back to a model that %s", async (_, old, fresh, complaint) => {
    const { model, calls } = scriptedModel(({ complaints }) =>
      template(complaints.length ? LIST_TEMPLATE : LIST_TEMPLATE.replace(old, fresh)),
    );
    expect(changed(await work(metric, STEEL, { model })).open).toBeUndefined();
    expect(calls[0]?.complaints).toEqual([expect.stringContaining(complaint)]);
  });

  it.each<[object, string]>([
    [template(LIST_TEMPLATE.replace("{{ item.nu }}", "0.3")), "no usable answer"],
    [{ template: null, reason: "Each sibling has a safety factor of its own." }, "safety factor"],
  ])("stays open if the model gives %#", async (answer, reason) => {
    const { open } = changed(
      await work(
        metric,
        STEEL,
        scriptedModel(() => answer),
      ),
    );
    expect(open).toEqual([expect.stringMatching(new RegExp(`^\`list-function\`.*${reason}`))]);
  });

  it("is reported if it calls a helper that could change its values", async () => {
    const { model } = scriptedModel(() =>
      template(LIST_TEMPLATE.replace("\t\tConvertUnit(", "\t\tReduce(Steel);\n$&")),
    );
    const { alerts } = changed(await work(metric, STEEL, { model }));
    expect(alerts).toEqual([expect.stringMatching(/^`list-function` calls `Reduce`/)]);
  });

  it("must have a sibling's shape if it cannot be run, and is then flagged for the reviewer", async () => {
    const unrunnable = (text: string) => text.replaceAll("Steel.MatlName = Matl.csName", "Steel.SetName(Matl.csName)");
    const constants =
      "Steel.Elast = {{ items.first.Es | double }}; Steel.Poisson = {{ items.first.nu }}; Steel.Thermal = {{ items.first.alpha }}; Steel.Density = {{ items.first.W }};";
    const shaped = LIST_TEMPLATE.replace(/\{% for item in items -%\}\n\t\tif .*\n\{% endfor -%\}/, constants);
    const { model, calls } = scriptedModel(({ complaints }) =>
      template(unrunnable(complaints.length ? shaped : LIST_TEMPLATE)),
    );
    const repo = await smallLegacyRepo("tables");
    const outcome = changed(await work(repo, STEEL, { model, edits: { [DB]: unrunnable } }));
    expect(calls[0]?.complaints).toEqual([expect.stringContaining("must give that sibling's code")]);
    expect(outcome.alerts).toEqual([expect.stringMatching(/^Check by eye.*Es, nu/)]);
    const swapped = (text: string) => replaceLast(replaceLast(text, "560.0", "385.00"), "385.0,", "560.0,");
    expect((await verified(repo, outcome, { [DB]: swapped })).deviations).toMatchObject([
      { isUnchecked: true, inCode: expect.stringContaining("560.0 stands where AEA wrote 385.0") },
    ]);
  });
});

it("lets a model find a site that the recipe's pattern misses, and checks it there from then on", async () => {
  const { model, calls } = scriptedModel(({ complaints }) =>
    complaints.length ? FOUND : { sites: [{ ...DEFAULTS, scope: [], pattern: "^#include" }], names: [] },
  );
  const outcome = changed(await work(dir, STEEL, { model, edits: RENAMED }));
  expect(calls).toMatchObject([{ prompt: "find-sites", complaints: [expect.stringContaining("names no member")] }]);
  expect(calls[0]?.text).toMatch(/::DefaultSteel\(.*MATLCODE_STL_NORDVIK_1983/s);
  expect(calls[0]?.text).not.toContain(DESIGN);
  const { deviations } = await verified(dir, outcome, { [LIB]: (text) => text.replace('"OR310-2"', '"OR420"') });
  expect(deviations).toMatchObject([{ subject: "Default grade", inCode: "OR420" }]);
});

describe("fitting a recipe", () => {
  it("stores what the model found, so that the next ticket needs no model", async () => {
    const { model, calls } = scriptedModel(({ prompt }: Asked) =>
      prompt === "find-sites" ? FOUND : template(LIST_TEMPLATE),
    );
    const commit = await commitEdits(metric, RENAMED);
    const { files, sites } = await withLocalRepository(metric, (repository) =>
      fitRecipe("steel", repository.snapshot(commit), GUIDES, model),
    );
    expect(calls.map(({ prompt }) => prompt)).toEqual(["find-sites", "write-site"]);
    expect(sites.filter(({ by, moved }) => by !== "siblings" || moved).map(({ name }) => name)).toEqual([
      "list-function",
      "default-grade",
    ]);
    expect([...files.keys()].filter((file) => file.endsWith(".liquid"))).toEqual(["list-function.liquid"]);

    const stored = [...files].map(([file, text]) => [
      `.aea/guides/steel/${file}`,
      () => Buffer.from(text).toString("latin1"),
    ]);
    const outcome = changed(
      await work(metric, exampleTicket("steel-korean"), { edits: { ...RENAMED, ...Object.fromEntries(stored) } }),
    );
    expect(outcome.open).toBeUndefined();
    expect(await textAfter(metric, outcome, DB)).toContain("HN345)) { Steel.Elast = 209000.0;");
  });

  it("says from the command line which sites stay open with no model, and exits 1", async () => {
    const repo = await smallLegacyRepo(KILONEWTONS);
    const { exitCode, stdout } = await aea(["recipe", "fit", "--repo", repo, "steel"]);
    expect([exitCode, stdout]).toEqual([
      1,
      expect.stringMatching(/1 of its 13 sites open[\s\S]*`list-function` is open: .*unit of length/),
    ]);
    expect(git(repo, "status", "--porcelain")).toBe("?? .aea/");
  });
});

describe("a list outside the recipe", () => {
  const path = "src/wg_ui/Menu.cpp";
  const keys = ["ARDEN_1981", "BOREAL_1982", "CALDER_1983", "DELTA_1984", "HANUL_1985"];

  it("lets the model add to it, but change nothing else", async () => {
    const list = `const char* MENU[] = {\n${keys.map((key) => `\tMATLCODE_STL_${key}`).join(",\n")}\n};\n`;
    const old_content = "MATLCODE_STL_HANUL_1985";
    const { model, calls } = scriptedModel(({ complaints }) => ({
      modifications: [
        {
          path,
          action: "replace",
          old_content,
          new_content: `${complaints.length ? `${old_content}, ` : ""}{{ macro }}`,
        },
      ],
    }));
    const outcome = changed(await work(dir, STEEL, { model, edits: { [path]: () => list } }));
    expect(calls).toMatchObject([{ prompt: "extend-list", complaints: [expect.stringContaining("Only add")] }]);
    expect(await textAfter(dir, outcome, path)).toBe(replaceLast(list, "\n};", ", MATLCODE_STL_ORION_2026\n};"));
    expect(outcome.report).toContain("The model added it");
  });

  it.each([
    ["7, {{ mostBands }}", "ORION_2026, 7, 3 },"],
    ["7, 55", undefined],
    ["{{ mostBands }}, 7", undefined],
  ])("gets the numbers %s only if each is a reference or the same in all entries", async (numbers, expected) => {
    const rows = keys.map((key, at) => `{ MATLCODE_STL_${key}, 7, ${51 + at} },`);
    const { model } = scriptedModel(() => ({
      modifications: [
        { path, action: "insert", old_content: rows.at(-1), new_content: `{ {{ macro }}, ${numbers} },` },
      ],
    }));
    const outcome = changed(
      await work(dir, STEEL, { model, edits: { [path]: () => `Row MENU[] = {\n${rows.join("\n")}\n};\n` } }),
    );
    expect(/ORION.*/.exec(await textAfter(dir, outcome, path))?.[0]).toBe(expected);
    expect(outcome.report).toContain(expected ? "The model added it" : "The model could not add it");
  });
});

it("reports on a Korean ticket in Korean", async () => {
  const { report, memo } = changed(await work(dir, STEEL.replace(/.*/, "# 강재 규격 추가")));
  expect(report).toMatch(/^## 값\n.*20 이하.*## 수정 위치.*작성 근거/s);
  expect(memo).toMatchObject({ language: "ko" });
});

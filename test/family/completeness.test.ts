import { describe, expect, it } from "vitest";
import { findOmissions } from "../../src/family/completeness.ts";
import { findNewNames } from "../../src/family/new-names.ts";
import type { History } from "../../src/family/witnesses.ts";
import { diffTexts } from "../../src/workspace/diff/file-comparison.ts";
import { createSnapshot } from "../../src/workspace/text/snapshot.ts";
import { judged } from "../gate/judged.ts";

type Texts = Record<string, string>;

const OLD = ["Brass", "Copper", "Gold", "Lead", "Nickel", "Silver"];
const NEW = [...OLD, "Zinc"];
const NO_HISTORY: History = { edits: async () => [], paths: async () => new Map() };

const enumOf = (names: string[]) =>
  `enum Coating {\n${names.map((name) => `  C_${name.toUpperCase()},\n`).join("")}};\n`;
const switchOf = (names: string[], title = "f") =>
  `int ${title}(int c) {\n  switch (c) {\n${names.map((name) => `    case C_${name.toUpperCase()}: return price${name}();\n`).join("")}  }\n}\n`;
const jsonOf = (names: string[]) => `${JSON.stringify(names.map((name) => name.toLowerCase()))}\n`;
const classOf = (names: string[], title: string) =>
  `class ${title} {\n${names.map((name) => `  void set${name}(int);\n`).join("")}};\n`;

async function omissions(before: Texts, change: Texts, history = NO_HISTORY) {
  const after = { ...before, ...change };
  const edited = Object.entries(change).map(([path, text]) => ({ path, ...diffTexts(before[path] ?? "", text) }));
  let searches = 0;
  const files = createSnapshot(
    {
      list: async () => Object.keys(after),
      bytes: async (path) => (path in after ? Buffer.from(after[path] ?? "") : undefined),
    },
    "stored",
  );
  const list = () => {
    searches++;
    return files.list();
  };
  const found = await findOmissions(edited, { ...files, list }, history);
  return { places: found.map(({ list }) => `${list.source.path}:${(list.entries[0]?.line ?? 0) + 1}`), searches };
}

it.each([
  ["a shared prefix", enumOf(OLD), enumOf(NEW), "ZINC"],
  [
    "a shared suffix",
    "TinParser, GoldParser, LeadParser\n",
    "TinParser, HotZincParser, GoldParser, LeadParser\n",
    "HotZinc",
  ],
  ["quotes", jsonOf(OLD), jsonOf(NEW), "zinc"],
])("finds a new name without %s", (_, before, after, name) => {
  expect(findNewNames(diffTexts(before, after))).toMatchObject([{ name }]);
});

describe("a member that is added to an enum", () => {
  const added = (others: Texts, change: Texts = {}, history?: History) =>
    omissions({ "a.h": enumOf(OLD), ...others }, { "a.h": enumOf(NEW), ...change }, history);

  it.each([
    ["a switch", { "b.c": switchOf(OLD) }, {}, ["b.c:3"]],
    ["a list in another language and spelling", { "b.json": jsonOf(OLD) }, {}, ["b.json:1"]],
    ["a list that lacks one other", { "b.c": switchOf(OLD.slice(1)) }, {}, ["b.c:3"]],
    [
      "the second switch of a file",
      { "b.c": switchOf(OLD) + switchOf(OLD, "g") },
      { "b.c": switchOf(NEW) + switchOf(OLD, "g") },
      ["b.c:14"],
    ],
    ["no list that has it", { "b.c": switchOf(OLD) }, { "b.c": switchOf(NEW) }, []],
    ["no translation", { "lang/vls.json": jsonOf(OLD), "locale/zh-CN.h": switchOf(OLD) }, {}, []],
    ["no list of half the members", { "b.c": switchOf(OLD.slice(3)) }, {}, []],
    [
      "no changelog or generated file",
      { "CHANGES.md": jsonOf(OLD), "b.c": `// Do not edit.\n${switchOf(OLD)}` },
      {},
      [],
    ],
    [
      "no list that many files have",
      Object.fromEntries([..."bcde"].map((name) => [`${name}.c`, switchOf(OLD)])),
      {},
      [],
    ],
  ])("is missed in %s", async (_, others, change, places) => {
    expect((await added(others, change)).places).toEqual(places);
  });

  it("is looked for in the nearest files of a very large tree", async () => {
    const far = Object.fromEntries(Array.from({ length: 10_000 }, (_, index) => [`far/${index}`, ""]));
    const before = { ...far, "far/b.c": switchOf(OLD), "near/a.h": enumOf(OLD), "near/b.c": switchOf(OLD) };
    expect((await omissions(before, { "near/a.h": enumOf(NEW) })).places).toEqual(["near/b.c:3"]);
  });

  it("is not missed in a list that the earlier members' commits left alone", async () => {
    const history: History = {
      edits: async () => ["SILVER", "NICKEL"].map((id) => ({ id, added: `C_${id},`, removed: "" })),
      paths: async (ids) => new Map(ids.map((id) => [id, ["a.h", "b.c"]])),
    };
    expect((await added({ "b.c": switchOf(OLD), "site.json": jsonOf(OLD) }, {}, history)).places).toEqual(["b.c:3"]);
  });
});

it.each([
  ["method in another class", classOf],
  ["setting in another file", (names: string[]) => names.map((name) => `${name}: 1\n`).join("")],
  ["argument in another call", (names: string[], title: string) => `${title}(${names.join(", ")});\n`],
])("does not miss a new %s", async (_, textOf) => {
  const before = { a: textOf(OLD, "A") + textOf(OLD, "C").replace(/.*: 1\n/g, ""), b: textOf(OLD, "B") };
  expect((await omissions(before, { a: before.a.replace(textOf(OLD, "A"), textOf(NEW, "A")) })).places).toEqual([]);
});

it.each([
  ["changes a value", switchOf(OLD).replace("priceGold()", "2 * priceGold()")],
  ["renames a member", switchOf(OLD.with(2, "Zinc"))],
  ["sorts a list", switchOf(OLD.toReversed())],
  ["adds a whole list", `${switchOf(OLD)}${enumOf(["One", "Two", "Three", "Four", "Five", "Six"])}`],
])("does not search the tree for a change that %s", async (_, text) => {
  expect(await omissions({ "a.h": enumOf(OLD), "b.c": switchOf(OLD) }, { "b.c": text })).toEqual({
    places: [],
    searches: 0,
  });
});

it("is an alert of the gate, which passes", async () => {
  const before = { "a.h": enumOf(OLD), "b.c": switchOf(OLD), "test/b.c": switchOf(OLD) };
  expect(await judged(before, { "a.h": enumOf(NEW) })).toMatchObject({
    passed: true,
    alerts: ["ZINC may be missing from the list at b.c:3, which has all 6 others of its kind, such as COPPER."],
  });
});

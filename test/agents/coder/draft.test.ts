import { beforeAll, describe, expect, test } from "vitest";
import { withDraftsCompleted } from "../../../src/agents/coder/complete-drafts.ts";
import { createCoderExpert } from "../../../src/agents/coder/expert.ts";
import { namedMembers } from "../../../src/agents/coder/named-members.ts";
import { coderSettingsSchema } from "../../../src/agents/coder/settings.ts";
import { verifyDraft } from "../../../src/agents/coder/without-model.ts";
import { createCppSdbExpert } from "../../../src/agents/cpp-sdb/expert.ts";
import { GUIDES_DIR } from "../../../src/config/package-files.ts";
import type { Expert } from "../../../src/domain/expert.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { commitFiles, git } from "../../support/git.ts";
import { commitEdits, DESIGN, exampleTicket, smallLegacyRepo, ticketOf } from "../cpp-sdb/bench.ts";
import {
  as,
  call,
  create,
  edit,
  expectAppendOnly,
  finish,
  NO_SANDBOX,
  plan,
  type Step,
  stop,
  ticket,
  together,
  work,
} from "./bench.ts";

const QUICK = { workshop: { commands: NO_SANDBOX } };

describe("one more of a kind", () => {
  const FORMATS = ["csv", "ini", "json", "xml", "yaml"];
  const parserOf = (name: string) => `export function parse(text) {\n  return ["${name}", text];\n}\n`;
  const files = {
    ...Object.fromEntries(FORMATS.map((name) => [`formats/${name}.js`, parserOf(name)])),
    "index.js": FORMATS.map((name) => `export * as ${name} from "./formats/${name}.js";\n`).join(""),
    "names.js": `export const NAMES = [\n${FORMATS.map((name) => `  "${name}",\n`).join("")}];\n`,
  };
  const draft = call("draft", { name: "toml", sibling: "yaml" });
  const planned = plan({ files: [{ path: "formats/toml.js", action: "create" }] });
  const rest = together(create("formats/toml.js", parserOf("toml")), finish());
  const ALL = ["A\tformats/toml.js", "M\tindex.js", "M\tnames.js"];

  test("the model drafts it from a sibling, hears of the open sites, and writes them", async () => {
    const wrong = call("draft", { name: "toml", sibling: "protobuf" });
    const { heard, changes, text } = await work([wrong, draft, draft, planned, rest], { ...QUICK, files });
    expect(heard[0]).toContain("No code names protobuf");
    expect(heard[1]).toMatch(/formats\/toml.js.*formats\/yaml.js/);
    expect(heard[2]).toBe(heard[1]);
    expect(changes).toEqual(ALL);
    expect(text("names.js").match(/toml/g)).toHaveLength(1);
  });

  test("the draft counts towards approval, and is still there after it", async () => {
    const setting = { ...QUICK, settings: { approval: { paths: ["names.js"] } } };
    const asked = await work([draft, planned], { ...setting, files });
    const { report, memo } = as("needs-approval", asked.outcome);
    expect(report).toContain("It builds on changes to `index.js`, `names.js`.");
    const done = await work([rest], { ...setting, dir: asked.dir, plan: { memo, approved: true } });
    expectAppendOnly([...asked.requests, ...done.requests]);
    expect(done.changes).toEqual(ALL);
  });

  test("with no model it is a partial change, until a person has written what is open", async () => {
    const named = ticket({ summary: "Add support for the TOML format", description: "I would like it like YAML." });
    const { outcome, dir, changes } = await work([], { ...QUICK, files, model: undefined, ticket: named });
    const { open, memo } = as("changed", outcome);
    expect(changes).toEqual(ALL.slice(1));
    expect(open).toEqual([expect.stringContaining("formats/toml.js")]);
    const openIn = (commit: string) =>
      withLocalRepository(dir, async (repository) => (await verifyDraft(memo, repository.snapshot(commit))).open);
    expect(await openIn(commitFiles(dir, { "README.md": "TOML\n" }))).toEqual(open);
    expect(await openIn(commitFiles(dir, { "formats/toml.js": "export {};\n" }))).toEqual([]);
  });

  test.each([
    ["Add support for the TOML language", "Do it the same way as YAML. Thanks.", ["TOML", "YAML"]],
    ["Add Haier AC176 protocol, similar to the existing Haier AC one", "", ["Haier AC176", "Haier AC"]],
    ["Add a new codec: `zstd`", "Sibling: gzip", ["zstd", "gzip"]],
    ["Support Node.js like Deno", "", ["Node.js", "Deno"]],
    ["YAML처럼 TOML 언어 지원 추가", "", ["TOML", "YAML"]],
    ["TOML 추가", "기존 YAML과 같은 방식으로 해 주세요.", ["TOML", "YAML"]],
    ["Add support for the TOML language", "Our users ask for it.", []],
    ["The parser crashes on files like YAML", "", []],
  ])("%s, %j names %j", (summary, description, names) => {
    expect(Object.values(namedMembers(ticket({ summary, description }))[0] ?? {})).toEqual(names);
  });
});

describe("a recipe's partial draft", () => {
  const shared = (coder: Expert) => withDraftsCompleted(createCppSdbExpert({ guides: GUIDES_DIR }), coder);
  const setting = {
    ...QUICK,
    expert: shared,
    ticket: ticketOf(exampleTicket("steel")),
    settings: { approval: { maxFiles: 1 } },
  };
  const afterRecipe = (coder: Step[]) => ({ coder, "write-site": [{ template: null, reason: "They are macros." }] });
  let dir: string;
  beforeAll(async () => {
    dir = await smallLegacyRepo();
    // No band count can be copied from these.
    const counted = (text: string) => text.replace(/(strStlMatlCode == \w+\) return) (\d+);/g, "$1 BANDS_$2;");
    git(dir, "update-ref", "HEAD", await commitEdits(dir, { [DESIGN]: counted }));
  });

  test("is completed by the coder, whose values the recipe reads back, and is then not made again", async () => {
    const last = "NORDVIK_1983) return BANDS_";
    const written = "ORION_2026) return 2;";
    const { outcome, material, heard, changes } = await work(
      afterRecipe([
        together(
          plan({ files: [{ path: DESIGN, action: "edit" }] }),
          edit(DESIGN, last, `${written}\n\tif (strStlMatlCode == MATLCODE_STL_${last}`),
          finish(),
        ),
        together(edit(DESIGN, written, written.replace("2;", "3;")), finish()),
        finish(),
      ]),
      { ...setting, dir },
    );
    const made = as("changed", outcome);
    expect(material).toMatch(/\+.*MATLCODE_STL_ORION_2026.*Open sites.*`band-count`/s);
    expect(heard[0]).toContain("is 2, and the ticket has 3.");
    expect(changes.length).toBeGreaterThan(1);
    expect(made).toMatchObject({ open: [], numbersTraced: false });
    expect(made.fallback).toMatchObject({ open: [expect.stringContaining("band-count")], numbersTraced: true });
    expect(made.report).toContain("The model could run no command");
    const { offers } = shared(createCoderExpert(coderSettingsSchema.parse({})));
    expect([offers?.("verify", made), offers?.("redo", made)]).toEqual([true, false]);
  });

  test("goes to a person if the model gives up", async () => {
    const { open, report } = as("changed", (await work(afterRecipe([stop("stuck")]), { ...setting, dir })).outcome);
    expect(open).toEqual([expect.stringContaining("band-count")]);
    expect(report).toMatch(/left these sites open\n\nThe model gave up: Why\.$/);
  });
});

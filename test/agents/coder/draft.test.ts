import { describe, expect, test } from "vitest";
import { withDraftsCompleted } from "../../../src/agents/coder/complete-drafts.ts";
import { namedMembers } from "../../../src/agents/coder/named-members.ts";
import { verifyDraft } from "../../../src/agents/coder/without-model.ts";
import type { Expert } from "../../../src/domain/expert.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { commitFiles } from "../../support/git.ts";
import {
  as,
  call,
  create,
  edit,
  expectAppendOnly,
  finish,
  NO_SANDBOX,
  plan,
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
  const files = { "a.cfg": "iron=7\n", "b.cfg": "iron=7\n" };
  const OPEN = "`b.cfg`: zinc is 245.";
  const recipe: Expert = {
    name: "recipe",
    description: "Writes the first of two files.",
    async work({ workspace }) {
      await workspace.splice([{ path: "a.cfg", start: 0, end: 0, text: "zinc=245\n" }]);
      const change = await workspace.change();
      return { status: "changed", change, title: "Add zinc", alerts: [], report: "Drafted.", open: [OPEN], memo: {} };
    },
    async verify(_memo, { revised }) {
      const inCode = /zinc=(\d+)/.exec((await revised.read("b.cfg"))?.text ?? "")?.[1];
      const deviations =
        inCode && inCode !== "245" ? [{ subject: "zinc", inTicket: "245", inCode, path: "b.cfg", line: 1 }] : [];
      return { problems: [], deviations, open: inCode ? [] : [OPEN] };
    },
  };
  const shared = (coder: Expert) => withDraftsCompleted(recipe, coder);
  const setting = { ...QUICK, files, expert: shared, settings: { approval: { maxFiles: 1 } } };

  test("is completed by the coder, whose values the recipe reads back, and is then not made again", async () => {
    const { outcome, material, heard, text } = await work(
      [
        together(
          plan({ files: [{ path: "b.cfg", action: "edit" }] }),
          edit("b.cfg", "iron", "zinc=254\niron"),
          finish(),
        ),
        together(edit("b.cfg", "254", "245"), finish()),
      ],
      setting,
    );
    const made = as("changed", outcome);
    expect(material).toMatch(/\+zinc=245.*Open sites.*`b.cfg`: zinc is 245/s);
    expect(heard[0]).toContain("zinc is 254, and the ticket has 245.");
    expect([text("a.cfg"), text("b.cfg")]).toEqual(Array(2).fill("zinc=245\niron=7"));
    expect(made).toMatchObject({ title: "Add zinc", open: [] });
    expect(["verify", "redo"].map((service) => shared(recipe).offers?.(service, made))).toEqual([true, false]);
  });

  test.each([
    ["the model gives up", [stop("stuck")], {}, "The model gave up: Why."],
    ["there is no model", [], { model: undefined }, "Drafted."],
  ])("goes to a person if %s", async (_, script, more, words) => {
    const { outcome, changes } = await work(script, { ...setting, ...more });
    expect(outcome).toMatchObject({ status: "changed", open: [OPEN], report: expect.stringContaining(words) });
    expect(changes).toEqual(["M\ta.cfg"]);
  });
});

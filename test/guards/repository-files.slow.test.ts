import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { generateLegacyRepo } from "../../examples/legacy/generate.ts";
import { withLocalRepository } from "../../src/workspace/git/local.ts";
import { aea } from "../support/cli.ts";
import { commitFiles, type Files, git, writeFiles } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";

const HEAP_MB = 200;
const TICKET = fileURLToPath(new URL("../../examples/tickets/steel.md", import.meta.url));
const STEEL = fileURLToPath(new URL("../../guides/steel", import.meta.url));
const RECIPE = readFileSync(join(STEEL, "recipe.yaml"), "utf8");
const legacy = scratch();
beforeAll(async () => {
  await generateLegacyRepo(legacy, { scale: 0.2, checks: false });
  cpSync(STEEL, join(legacy, ".aea/guides/steel"), { recursive: true });
  commitFiles(legacy, {});
});

/** Runs a command, under a cap on its heap, on a repository that has its own steel recipe and these files. */
async function cappedOn(files: Files, ...command: string[]) {
  const repo = scratch();
  cpSync(legacy, repo, { recursive: true });
  // Not `git add`, which would itself match the globs of .gitattributes for hours.
  const edits = Object.entries(files).map(([path, text]) => ({
    path,
    content: { mode: "100644", blob: Buffer.from(text) },
  }));
  const tree = await withLocalRepository(repo, (repository) => repository.editTree("HEAD", edits));
  git(repo, "update-ref", "HEAD", git(repo, "commit-tree", "-p", "HEAD", "-m", "Change", tree));
  writeFiles(repo, files);
  const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}`, XDG_CACHE_HOME: scratch() };
  return aea([...command, "--repo", repo], { env });
}

async function failureWith(files: Files) {
  const { stdout, stderr } = await cappedOn(files, "run", "--ticket", TICKET, "--no-checks", "--json");
  expect(stdout, stderr).toContain('"status": "failed"');
  return JSON.parse(stdout).report.replaceAll("\\", "");
}

/** A broken recipe claims no ticket, so it is `aea recipe check` that tells. */
async function checkWith(files: Files) {
  const { stdout, stderr } = await cappedOn(files, "recipe", "check");
  expect(stdout, stderr).toContain("does not fit");
  return stdout;
}

const times = (count: number, text: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => text(at)).join("");
const inSteel = (file: string, text: string) => ({ [`.aea/guides/steel/${file}`]: text });
const OVERSIZED = `# ${"x".repeat(300_000)}\n`;
const NESTED = "[".repeat(100_000);
const ALIAS_BOMB = `a0: &a0 [x, x]\n${times(40, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]\n`)}`;

describe.concurrent("a recipe", () => {
  test.each([
    ["too large", inSteel("macro.md", OVERSIZED), "files over 256 KB"],
    ["nested", inSteel("values.yaml", NESTED), "more than 32 levels"],
    ["an alias bomb", inSteel("recipe.yaml", ALIAS_BOMB), "alias"],
    ["with a long word", inSteel("recipe.yaml", RECIPE.replace("[steel", `[${"x".repeat(99_000)}`)), "200 characters"],
    [
      "with too many names",
      inSteel("recipe.yaml", RECIPE.replace("names:\n", `names:\n${times(9000, (at) => `  n${at}: x\n`)}`)),
      "at most 200 entries",
    ],
    [
      "among too many",
      Object.fromEntries(
        Array.from({ length: 12 }, (_, at) => [`.aea/guides/r${at}/recipe.yaml`, OVERSIZED.slice(0, 250_000)]),
      ),
      "more than 2 MB",
    ],
  ])("%s", async (_, files, limit) => expect(await checkWith(files)).toContain(limit));

  test("with a pattern that backtracks for ever, at each of its sites, waits for only one", async () => {
    const site = (at: number) => `  - { name: s${at}, file: resource.h, siblings: { lines: '^(.*)*(.*)*!$' } }\n`;
    const guides = Array.from({ length: 180 }, (_, at) => inSteel(`s${at}.md`, ""));
    const files = Object.assign(inSteel("recipe.yaml", RECIPE + times(180, site)), ...guides);
    expect(await failureWith(files)).toMatch(/pattern `.*` takes more than 2 seconds/);
  });
});

describe.concurrent("a template", () => {
  const loops = (depth: number, over: string, body: string) =>
    `{% assign n = (1..1000) %}${`{% for i in ${over} %}`.repeat(depth)}${body}${"{% endfor %}".repeat(depth)}`;
  test.each([
    ["that loops for ever", loops(5, "n", ""), "takes more than 2 seconds"],
    ["that writes without end", loops(5, "n", "x".repeat(100_000)), "more than 2000000 characters"],
    ["that doubles a text", `{% assign s = "x" %}${loops(1, "n", "{% assign s = s | append: s %}")}`, "memory"],
    ["that is nested", "{% if a %}{% comment %}{% endif %}{% endcomment %}".repeat(4000), "more than 20 deep"],
    [
      "that code could fit in countless ways",
      `{% if false %}${loops(18, "n", "{% if a %}#{% endif %}{% if a %}{{ a }}{% endif %} ".repeat(3000))}{% endif %}`,
      "too many ways",
    ],
  ])("%s", async (_, template, limit) => expect(await failureWith(inSteel("macro.liquid", template))).toContain(limit));
});

describe.concurrent("a file of settings", () => {
  const SLOW_GLOB = `${"*a".repeat(20)}*b`;
  const victim = { [`src/wg_db/${"a".repeat(200)}.h`]: "MATLCODE_STL_X\n" };
  test.each([
    [".aea.yaml that is too large", { ".aea.yaml": OVERSIZED }, "files over 256 KB"],
    [".aea.yaml that is nested", { ".aea.yaml": NESTED }, "more than 32 levels"],
    [".aea.yaml that is an alias bomb", { ".aea.yaml": ALIAS_BOMB }, "alias"],
    [".editorconfig that is too large", { ".editorconfig": OVERSIZED }, "files over 256 KB"],
    [".editorconfig that is nested", { ".editorconfig": `[${"{".repeat(100_000)}]\n` }, "more than 1000 characters"],
    [".editorconfig with a range", { ".editorconfig": "[{1..999999}]\n".repeat(9000) }, "10000 alternatives"],
    [".editorconfig with choices", { ".editorconfig": `[${"{a,b}**".repeat(99)}]\n`.repeat(99) }, "10000 alternatives"],
    [".editorconfig that backtracks", { ...victim, ".editorconfig": `[${SLOW_GLOB}]\n` }, "more than 2 seconds"],
    [".gitattributes that backtracks", { ...victim, "src/.gitattributes": `${SLOW_GLOB} x\n` }, "more than 2 seconds"],
  ])("%s", async (_, files, limit) => expect(await failureWith(files)).toContain(limit));
});

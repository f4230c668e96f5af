import { expect, test } from "vitest";
import { renderFolderListing } from "../../../src/agents/toolkit/folder-listing.ts";
import { escapeModelText } from "../../../src/agents/toolkit/model-text.ts";
import { readingTools } from "../../../src/agents/toolkit/reading-tools.ts";
import { writingTools } from "../../../src/agents/toolkit/writing-tools.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { createSnapshot } from "../../../src/workspace/text/snapshot.ts";
import { initRepo } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";

const FILES = new Map([
  ["src/long.txt", "line\n".repeat(400)],
  ["src/wide.txt", `${"x".repeat(900)}\n`.repeat(30)],
  ["src/faces.txt", `a${"😀".repeat(600)}\n`],
  ["test/z.txt", "a LINE\n"],
]);
const files = createSnapshot(
  {
    list: async () => [...FILES.keys()],
    bytes: async (path) => (FILES.has(path) ? Buffer.from(FILES.get(path) ?? "") : undefined),
  },
  "stored",
);
const use = async (name: string, input: object) =>
  readingTools(files)
    .find((tool) => tool.name === name)
    ?.run(input);

test.each([
  ["read", { path: "src/long.txt" }, /300\| line\n\[Read on from line 301\. The file has 400 lines\.\]$/],
  ["read", { path: "src/wide.txt" }, /^(\d+\| x+\n){13}\[Read on from line 14\./],
  ["read", { path: "./src/long.txt", from: 400, to: 900 }, /^400\| line$/],
  ["read", { path: "test/z.txt", from: 5 }, /^The file has 1 lines/],
  ["search", { text: "line" }, /and 388 more lines\ntest\/z.txt:1: a LINE$/],
  ["search", { text: "line", under: "./test" }, /^test\/z.txt:1: a LINE$/],
  ["search", { text: "^a [A-Z]+$", regex: true }, /^test\/z.txt:1: a LINE$/],
  ["search", { text: "(x+)+y", regex: true }, /^Nothing found/],
  ["search", { text: "a😀" }, /😀$/],
  ["read", { path: "src/faces.txt" }, /😀 \[202 more characters\]$/],
  ["files", { named: "WIDE" }, /^src\/wide.txt$/],
])("%s %j", async (name, input, expected) => {
  expect(await use(name, input)).toMatch(expected);
});

test.each(["(a", "(a)\\1"])("the pattern %s is refused with advice", async (text) => {
  await expect(use("search", { text, regex: true })).rejects.toThrow(/Invalid regular expression.*no lookaround/);
});

test("files are moved and edited throughout, but not past the guard", async () => {
  const dir = initRepo(scratch(), { "src/a.c": "f(x);\r\ng();\r\nf(x);\r\ng();\r\n", "locked/b.c": "" });
  await withLocalRepository(dir, (repository) =>
    repository.withWorkspace("HEAD", async (workspace) => {
      const tools = writingTools(workspace, async (path) => (path === "locked/b.c" ? "It is locked." : undefined));
      const call = (name: string, input: object) => tools.find((tool) => tool.name === name)?.run(input);
      await call("move", { from: "src/", to: "lib" });
      const edit = { path: "lib/a.c", old_content: "f(x);\ng", new_content: "h($&);\ng", all: true };
      expect(await call("edit", edit)).toBe("Replaced 2 matches in lib/a.c.");
      expect((await workspace.read("lib/a.c"))?.text).toBe("h($&);\r\ng();\r\n".repeat(2));
      await expect(call("edit", edit)).rejects.toThrow("does not contain");
      await expect(call("move", { from: "locked", to: "free" })).rejects.toThrow("It is locked.");
      expect(await workspace.list()).toEqual(["lib/a.c", "locked/b.c"]);
    }),
  );
});

test("a file in another folder is suggested", async () => {
  await expect(use("read", { path: "z.txt" })).rejects.toThrow("There is no file z.txt. There is test/z.txt.");
});

test("a listing goes as deep as fits", () => {
  const paths = ["README", "src/a/1", "src/a/2", "src/b/1"];
  expect(renderFolderListing(paths, 3)).toBe("README\nsrc/a/ (2)\nsrc/b/ (1)");
  expect(renderFolderListing(paths, 4)).toBe(paths.join("\n"));
});

test.each([
  ["Calls `a_b*` and\n`c`.", "Calls `a_b*` and `c`."],
  ["# ![x](y) <img>", "\\# !\\[x\\](y) \\<img>"],
  ["a ` b", "a \\` b"],
])("escapes all markup but code spans in a model's %j", (text, expected) => {
  expect(escapeModelText(text)).toBe(expected);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aea } from "../../support/cli.ts";
import { git, initRepo, writeFiles } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";
import { cp949, insert, KOREAN, replace } from "../text/fixtures.ts";

async function edit(repo: string, json: string) {
  const dir = scratch();
  writeFiles(dir, { "edits.json": json });
  return aea(["edit", "--repo", repo, join(dir, "edits.json")]);
}

test("one new line is a one-line diff under working-tree-encoding and eol", async () => {
  const attributes = "*.cpp text eol=crlf working-tree-encoding=CP949\n";
  const repo = initRepo(scratch(), { ".gitattributes": attributes, "a.cpp": cp949(`${KOREAN}int x;\r\n`) });
  const ran = await edit(repo, `\uFEFF${JSON.stringify({ modifications: [insert("int x;", "// 길이")] })}`);
  expect([ran.exitCode, ran.stdout]).toEqual([0, "Edited a.cpp."]);
  expect(readFileSync(join(repo, "a.cpp"))).toEqual(cp949(`${KOREAN}int x;\r\n// 길이\r\n`));
  expect(git(repo, "diff", "--numstat")).toBe("1\t0\ta.cpp");
});

test.each([
  [JSON.stringify({ modifications: [replace("int y;", "")] }), /1 \| int x;\nNo file was changed/],
  ['{"modifications": [{"path": "a.cpp", "action": "move"}]}', /modifications\[0\]\.action/],
  ["{", /edits\.json could not be read as JSON/],
])("%s is refused", async (json, message) => {
  const ran = await edit(initRepo(scratch(), { "a.cpp": "int x;\n" }), json);
  expect([ran.exitCode, ran.stderr]).toEqual([1, expect.stringMatching(message)]);
});

import { beforeAll, expect, test } from "vitest";
import { describeRelated, indexTools } from "../../src/agents/toolkit/index-tools.ts";
import { withLocalRepository } from "../../src/workspace/git/local.ts";
import { commitFiles, initRepo } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";
import { searchFor } from "./indexed.ts";

const withIndex = searchFor();
const repo = scratch();
const beam = (version: number) => `int BeamSpan() { return ${version}; }\nint Init() { return 0; }\n`;
const filler = (version: number) =>
  Object.fromEntries(Array.from({ length: 21 }, (_, at) => [`other/${at}.cpp`, `// ${version}\n`]));

beforeAll(() => {
  initRepo(repo, {
    ...filler(0),
    "src/beam.cpp": beam(0),
    "include/beam.h": "int BeamSpan();\n",
    "src/report.cpp": "void Print() { BeamSpan(); }\n",
    "src/dialog.cpp": "void ShowZeppelin() { BeamSpan(); }\n",
    "src/slab.cpp": "int Init() { return 1; }\n",
    "src/main.cpp": "int main() { Init(); }\n",
  });
  commitFiles(repo, { "src/beam.cpp": beam(1), "ui/보.rc": "1", "CHANGELOG.md": "1", "once.cpp": "// 1" });
  commitFiles(repo, { "src/beam.cpp": beam(2), "ui/보.rc": "2", "CHANGELOG.md": "2" });
  commitFiles(repo, { "src/beam.cpp": beam(3), ...filler(3) });
});

test("a file's header, callers and companions are named; namesakes, sweeping commits and chance are not", async () => {
  const shown = await withIndex(repo, async (index) =>
    indexTools(async () => index)
      .find(({ name }) => name === "related")
      ?.run({ path: "src/beam.cpp" }),
  );
  expect(shown).toBe("header: include/beam.h; changes with: ui/보.rc; used by: src/dialog.cpp, src/report.cpp");
});

test("no file is named twice, or beside another if it is listed itself", async () => {
  const paths = ["src/beam.cpp", "src/report.cpp", "gone.cpp"];
  expect(await withIndex(repo, (index) => describeRelated(index, paths, { under: "src" }))).toEqual([
    "used by: src/dialog.cpp",
    "",
    "",
  ]);
});

test("where room is short, the related file that matches the ticket is named", async () => {
  const options = { query: { title: "Print", text: "" }, limit: 2 };
  expect(await withIndex(repo, (index) => describeRelated(index, ["src/beam.cpp"], options))).toEqual([
    "header: include/beam.h; used by: src/report.cpp",
  ]);
});

test("only as many commits are read as are asked for", async () => {
  const changes = await withLocalRepository(repo, (repository) => repository.recentChanges("HEAD~1", 2));
  expect(changes).toEqual([
    ["CHANGELOG.md", "src/beam.cpp", "ui/보.rc"],
    ["CHANGELOG.md", "once.cpp", "src/beam.cpp", "ui/보.rc"],
  ]);
});

import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { aea } from "../support/cli.ts";
import { commitFiles, git, gitBytes, initRepo } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";

const STEELS = ["Ks", "Jis", "Astm", "Din", "Gb"];

function sources(names: string[]) {
  const lines = (line: (name: string) => string) => `// 강재 규격\r\n${names.map(line).join("\r\n")}\r\n`;
  return {
    "Codes.h": iconv.encode(
      lines((name) => `\tCODE_${name.toUpperCase()},`),
      "cp949",
    ),
    "App.rc": iconv.encode(
      lines((name) => `MENUITEM "${name}", ID_${name.toUpperCase()}`),
      "utf16le",
      { addBOM: true },
    ),
  };
}

test("aea add commits a byte-exact draft to a new branch, and is partial while a value is open", async () => {
  const repo = initRepo(scratch(), sources(STEELS.slice(0, 3)));
  for (const count of [4, 5]) {
    const names = STEELS.slice(0, count);
    const strengths = names.map((name, index) => `int fy${name} = ${235 + 20 * index};\n`).join("");
    commitFiles(repo, { ...sources(names), "Strength.cpp": strengths });
  }
  // A list that a release fills is no site.
  commitFiles(repo, { "index.txt": STEELS.map((name) => `${name} KEYWORD\n`).join("") });

  const { stdout, exitCode } = await aea(["add", "--repo", repo, "Sans", "--like", "Jis", "--json"]);
  expect([exitCode, JSON.parse(stdout)]).toEqual([
    0,
    {
      status: "partial",
      branch: "aea/add-sans",
      report: expect.stringContaining("int fyJis = 255;"),
      sites: [
        { path: "App.rc", line: 7, state: "written" },
        { path: "Codes.h", line: 7, state: "written" },
        { path: "Strength.cpp", line: 6, state: "open" },
      ],
    },
  ]);
  for (const [path, bytes] of Object.entries(sources([...STEELS, "Sans"])))
    expect(gitBytes(repo, "show", `aea/add-sans:${path}`)).toEqual(bytes);
  expect(git(repo, "status", "--short", "--branch")).toBe("## main");

  const refused = await aea(["add", "--repo", repo, "Sans", "--like", "Eurocode", "--json"]);
  expect([refused.exitCode, JSON.parse(refused.stdout)]).toMatchObject([1, { status: "failed", branch: null }]);
});

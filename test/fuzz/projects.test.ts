import fc from "fast-check";
import { stringify } from "smol-toml";
import { expect, it } from "vitest";
import { findNewFailures } from "../../src/gate/checks/new-failures.ts";
import { normalizeCommandOutput } from "../../src/jobs/changes/normalize-output.ts";
import { findProjectChecks } from "../../src/sandbox/project/detect.ts";
import { findMissingProgram } from "../../src/sandbox/project/toolchain.ts";
import { pumpedTextOf, runs, textOf } from "./pumped.ts";

async function detectIn(files: Record<string, string>, platform: NodeJS.Platform = "linux") {
  const bytes = async (path: string) => (path in files ? Buffer.from(files[path]) : undefined);
  return (await findProjectChecks({ list: async () => Object.keys(files), bytes }, { platform })).projects[0];
}

const MANIFESTS = [
  ...["package.json", "pyproject.toml", "requirements.txt", "setup.py", "tests/test_a.py", "it's here/a_test.py"],
  ...["Makefile", "CMakeLists.txt", "Cargo.toml", "a/Cargo.toml", "pom.xml", "go.mod", "build.gradle", "yarn.lock"],
];
const PIECES = [
  ...[
    "test",
    "lint",
    " ",
    "\t",
    "\n",
    "\r\n",
    ":",
    ":=",
    "=",
    "name",
    '"',
    "'",
    "[",
    "]",
    "{",
    "}",
    '{"a":',
    "-e",
    ".",
  ],
  ...["[project]\n", '{"dependencies":', "set(", "include (", "enable_testing", "def test", "ruff", "!if", "\\"],
];
const key = fc.constantFrom(
  ...["project", "name", "dependencies", "optional-dependencies", "dependency-groups", "include-group", "test", "dev"],
  ...["tool", "poetry", "group", "scripts", "workspaces", "packageManager", "constructor", "__proto__"],
);
const { table } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 5 },
    key,
    textOf(PIECES),
    fc.integer(),
    fc.array(tie("value"), { maxLength: 3 }),
    tie("table"),
  ),
  table: fc.dictionary(key, tie("value"), { maxKeys: 4 }),
}));

it("detects a project, or none, whatever its manifests hold", async () => {
  const content = fc.oneof(
    textOf(PIECES),
    pumpedTextOf(PIECES, 250_000),
    table.map((value) => JSON.stringify(value)),
    table.map((value) => stringify(value)),
  );
  const files = fc.dictionary(fc.constantFrom(...MANIFESTS), content, { minKeys: 1, maxKeys: 2 });
  await fc.assert(
    fc.asyncProperty(files, fc.constantFrom("linux", "win32"), async (given, platform) => {
      const commands = Object.values((await detectIn(given, platform))?.commands ?? {});
      expect(commands.filter((command) => command !== undefined && !command.trim())).toEqual([]);
    }),
    runs(100),
  );
});

it("treats a dependency group that is named like a property of every object as empty", async () => {
  const groups = '[dependency-groups]\ntest = ["pytest", {include-group = "constructor"}]\n';
  expect((await detectIn({ "pyproject.toml": groups }))?.commands.install).toContain("install -q pytest");
});

it("reads a package.json whose dependencies nest without end", async () => {
  const manifest = `{"scripts": {"test": "x"}, "dependencies": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  expect((await detectIn({ "package.json": manifest }))?.commands.test).toBe("npm run test");
});

it("reads a Makefile with one long line of targets", { timeout: 10_000 }, async () => {
  const makefile = `${"test lint check tests ".repeat(11_000)}\ncheck:\n`;
  expect((await detectIn({ Makefile: makefile }))?.commands).toEqual({ build: "make -k", test: "make -k check" });
});

const OUTPUT = [
  ...[
    "sh: ",
    "make[1]: ",
    "1",
    "0x",
    ".",
    ": ",
    "not found",
    "error",
    "FAIL",
    "ok",
    "✓",
    " failed",
    " in ",
    "ms",
    " s",
  ],
  ...[
    " ",
    "\t",
    "\n",
    "\r",
    "\u001b[",
    "\u001b]",
    ";",
    "m",
    "(",
    ")",
    "=",
    "/tmp/",
    "a",
    "'",
    "Passed",
    "[  FAILED  ] ",
  ],
];

it("reads any output of a command, and finds no new failure in the same output", () => {
  fc.assert(
    fc.property(fc.oneof({ weight: 9, arbitrary: textOf(OUTPUT) }, pumpedTextOf(OUTPUT, 200_000)), (output) => {
      expect(output).toContain(findMissingProgram(output) ?? "");
      expect(normalizeCommandOutput(output)).not.toContain("\0");
      expect(findNewFailures(output, output)).toEqual([]);
    }),
    runs(100),
  );
});

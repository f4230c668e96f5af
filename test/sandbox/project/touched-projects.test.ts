import { expect, test } from "vitest";
import { findProjectChecks } from "../../../src/sandbox/project/detect.ts";
import { fixCommands } from "../../../src/sandbox/project/fix-commands.ts";
import { describeProject, listSteps } from "../../../src/sandbox/project/steps.ts";
import type { Files } from "../../support/git.ts";
import { inMemory } from "../../workspace/text/fixtures.ts";

const node = (more: object = {}) => JSON.stringify({ scripts: { test: "jest" }, ...more });
const PYTHON = '[project]\nname = "a"\ndependencies = ["pytest"]\n';
const BOTH = { "package.json": node(), "pyproject.toml": PYTHON };
const SPLIT = { "api/pyproject.toml": PYTHON, "api/tests/test_a.py": "", "web/package.json": node() };
const CHAIN = {
  "lib/go.mod": "",
  "app/go.mod": "replace lib => ../lib\n",
  "tool/go.mod": "replace app => ../app/\n",
  "other/go.mod": "replace lib2 => ../lib2\n",
};
const checksFor = (files: Files, changed?: string[]) => findProjectChecks(inMemory(files), { changed });

test.each<[string, Files, string | undefined, string[]]>([
  ["code goes to its language", BOTH, "a/b.py", ["Python"]],
  ["a lock file too", BOTH, "package-lock.json", ["Node (npm)"]],
  ["other files go to all", BOTH, "a/page.html", ["Node (npm)", "Python"]],
  ["a project below the top", SPLIT, "api/a.py", ["Python in api"]],
  ["a file in no project", SPLIT, "README.md", []],
  ["no change yet", SPLIT, undefined, ["Python in api", "Node (npm) in web"]],
  ["another language below", { "go.mod": "", "ui/package.json": node() }, "ui/a.ts", ["Node (npm) in ui"]],
  ["a module of its own", { "go.mod": "", "x/go.mod": "" }, "x/a.go", ["Go", "Go in x"]],
  ["a Maven module", { "pom.xml": "<module>x</module>", "x/pom.xml": "" }, "x/A.java", ["Java (Maven)"]],
  ["a workspace", { "package.json": node({ workspaces: ["x"] }), "x/package.json": node() }, "x/a.js", ["Node (npm)"]],
  ["a CMake folder", { "CMakeLists.txt": "", "x/CMakeLists.txt": "" }, "x/a.c", ["CMake"]],
  ["a fixture", { "go.mod": "", "test/fixtures/x/package.json": node() }, "test/fixtures/x/a.js", ["Go"]],
  ["rival tools", { "pom.xml": "", "build.gradle": "" }, "A.java", ["Java (Maven)"]],
  ["a Makefile that calls Go", { "go.mod": "", Makefile: "test:\n\tgo test\n" }, "README.md", ["Go"]],
  ["a Makefile that compiles", { "package.json": node(), Makefile: "a: a.o\n" }, "a.c", ["Node (npm)", "Make"]],
  ["a helper's tests", { Makefile: "a: a.o\n", "a.c": "", "test_gen.py": "" }, "a.c", ["Make"]],
  ["the helper itself", { Makefile: "a: a.o\n", "a.c": "", "test_gen.py": "" }, "gen.py", ["Python", "Make"]],
  ["those that depend on it", CHAIN, "lib/a.go", ["Go in lib", "Go in app", "Go in tool"]],
  ["not those that it depends on", CHAIN, "tool/a.go", ["Go in tool"]],
  ["sources in no project", { "app/Makefile": "a: ../common/b.c\n" }, "common/b.c", ["Make in app"]],
  ["not an example inside it", { "go.mod": "", "ex/a/go.mod": "replace x => ../../" }, "a.go", ["Go"]],
])("%s", async (_, files, path, expected) => {
  const { projects } = await checksFor(files, path ? [path] : undefined);
  expect(projects.map(describeProject)).toEqual(expected);
});

test("sources outside the projects that run are named", async () => {
  const files = { "App.sln": "", "tools/pyproject.toml": PYTHON };
  expect((await checksFor(files, ["a.cpp", "a.txt", "tools/b.py"])).unbuilt).toEqual(["a.cpp"]);
});

test("each project's steps run in its folder, after the set-up", async () => {
  const files = { "it's/go.mod": "", ".aea.yaml": "setup: [make data]" };
  const steps = listSteps(await checksFor(files, ["it's/a.go"]));
  expect(steps.map(({ step }) => step)).toEqual(["install", "setup", "build", "lint", "test"]);
  expect(steps.at(-1)).toMatchObject({
    name: "test: Go in it's",
    command: "cd './it'\\''s' && go test ./...",
    needs: expect.arrayContaining(["setup", "build: Go in it's"]),
  });
});

test("pre-commit's hooks come from packages at the pinned version, and the others are named", async () => {
  const config = `repos:
  - repo: https://forge.example/astral-sh/ruff-pre-commit
    rev: ${"a".repeat(40)}  # frozen: v0.15.9
    hooks: [{id: ruff-check, args: [--fix]}]
  - {repo: https://forge.example/a/constructor, rev: v1.0, hooks: [{id: odd}]}
  - {repo: local, hooks: [{id: own, language: system, entry: own}, {id: boxed, language: docker}]}
`;
  const [hooks] = (await checksFor({ ".pre-commit-config.yaml": config }, ["a.py"])).projects;
  expect(hooks?.commands.install).toMatch(/"ruff==0\.15\.9".*"args":\["--fix"\].*"entry":"own"/);
  expect(hooks?.note).toBe("These hooks were not run: odd, boxed.");
});

test.each<[Files, string[]]>([
  [{ "go.mod": "" }, ["gofmt -w ./-a.go 'b c.go'"]],
  [{ "web/package.json": node({ devDependencies: { prettier: "3" } }) }, []],
  [
    { "web/package.json": node({ devDependencies: { prettier: "3" } }), "web/.prettierrc": "" },
    ["cd ./web && prettier --write --ignore-unknown a.ts"],
  ],
  [{ "requirements.txt": "ruff\n" }, ["ruff check --fix-only --force-exclude d.py"]],
])("fixes only the changed files, with the tools that the project uses (%#)", async (files, expected) => {
  const paths = ["-a.go", "b c.go", "d.py", "web/a.ts", "web/package-lock.json"];
  const { projects } = await checksFor(files, paths);
  expect(fixCommands(paths, projects, undefined).map(({ command }) => command)).toEqual(expected);
});

test.each([
  ["services: [mysql]", "services.0 must be postgresql, or a mapping"],
  ["env: {A B: c}", "is no name for a variable"],
  ["setup: make", "setup must be a list"],
])("%s is refused", async (settings, message) => {
  await expect(checksFor({ ".aea.yaml": settings })).rejects.toThrow(message);
});

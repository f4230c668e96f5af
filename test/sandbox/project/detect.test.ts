import { expect, test } from "vitest";
import { findProjectChecks } from "../../../src/sandbox/project/detect.ts";
import { findMissingProgram } from "../../../src/sandbox/project/toolchain.ts";
import type { Files } from "../../support/git.ts";
import { inMemory } from "../../workspace/text/fixtures.ts";

/** The first project's kind and commands. */
async function on(files: Files, platform: NodeJS.Platform = "linux") {
  const { source, kind, projects } = await findProjectChecks(inMemory(files), { platform });
  return { source, kind: projects[0]?.kind ?? kind, ...projects[0]?.commands };
}
const dependenciesOf = async (files: Files) => (await findProjectChecks(inMemory(files))).projects[0]?.dependencies;
const having = (text: string) => expect.stringContaining(text);
const npm = (manifest: object = {}) => ({ "package.json": JSON.stringify({ scripts: { test: "jest" }, ...manifest }) });
const PYPROJECT = `[project]
name = "my-app"
dependencies = ["six>=1; os_name == 'posix'"]
optional-dependencies = { test = ["pytest", "My_App[extra]"], docs = ["sphinx"] }
[dependency-groups]
dev = [{ include-group = "lint" }]
lint = ["ruff", { include-group = "dev" }]
`;

test.each<[Files, object]>([
  [
    { ...npm(), "package-lock.json": "" },
    { kind: "Node (npm)", install: having("npm ci"), test: "npm run test", build: undefined },
  ],
  [
    { "package.json": '\uFEFF{"scripts": {"lint": "x", "test": "echo no test specified"}}' },
    { lint: "npm run lint", test: undefined },
  ],
  [
    { ...npm(), "pnpm-lock.yaml": "" },
    { install: "pnpm install", test: "pnpm run test" },
  ],
  [{ ...npm(), "yarn.lock": "" }, { install: "yarn install --frozen-lockfile" }],
  [npm({ packageManager: "yarn@4.1.0" }), { install: "yarn install" }],
  [
    { "pyproject.toml": PYPROJECT },
    { install: having("-e '.[test]' ruff pytest"), lint: having("ruff check"), test: having("pytest") },
  ],
  [
    { "requirements.txt": "", "tests/test_a.py": "def test_a(): pass" },
    { install: having("-r requirements.txt pytest") },
  ],
  [
    { "tests/test_a.py": "import unittest" },
    { install: "python3 -m venv .venv", test: having("unittest discover -s tests") },
  ],
  [{ "it's/test_a.py": "" }, { test: having("-s 'it'\\''s'") }],
  [{ "manage.py": "", "shop/tests.py": "" }, { test: having("manage test") }],
  [{ "pom.xml": "" }, { kind: "Java (Maven)", test: "mvn -B -o --fail-at-end test" }],
  [{ "pom.xml": "", mvnw: "", ".mvn/wrapper/maven-wrapper.properties": "" }, { test: having("./mvnw") }],
  [{ "build.gradle.kts": "" }, { kind: "Java (Gradle)", test: having("--offline --continue test") }],
  [
    { "go.mod": "", "vendor/modules.txt": "" },
    { kind: "Go", install: undefined, test: "go test ./..." },
  ],
  [{ "Cargo.toml": "" }, { kind: "Rust", install: "cargo fetch" }],
  [{ "CMakeLists.txt": "include(CTest)" }, { kind: "CMake", install: undefined, test: having("ctest") }],
  [
    { "CMakeLists.txt": "", "cmake/deps.cmake": "FetchContent_Declare(a)" },
    { install: having("cmake -S"), test: undefined },
  ],
  [
    { Makefile: "test := 1\r\nall check: a\r\n" },
    { kind: "Make", build: "make -k", test: "make -k check", lint: undefined },
  ],
  [{ "Cargo.toml": "", "Cargo.lock": "" }, { install: "cargo fetch --locked" }],
  [
    { "pyproject.toml": PYPROJECT, "uv.lock": "" },
    { install: expect.stringMatching(/sync --locked .*--extra test --group dev/) },
  ],
  [
    { "pyproject.toml": PYPROJECT, "poetry.lock": "" },
    { install: having("install --no-root --extras test --with dev") },
  ],
  [
    { "package.json": '{"workspaces": ["a"]}', "a/package.json": npm()["package.json"] },
    { test: having("--workspaces") },
  ],
  [{ Makefile: "", "a.cpp": "", "tools/test_gen.py": "" }, { kind: "Make" }],
])("detects a project's commands (%#)", async (files, checks) => {
  expect(await on(files)).toMatchObject({ source: "detected", ...checks });
});

test.each<[Files, object]>([
  [
    { ...npm(), ".aea.yaml": "checks: {build: make}" },
    { source: "settings", kind: ".aea.yaml", build: "make" },
  ],
  [{ ...npm(), ".aea.yaml": "checks: {}" }, { source: "settings" }],
  [{ "README.md": "" }, { source: "none" }],
  [{ "package.json": "{", "pyproject.toml": "[" }, { source: "none" }],
  [
    { "App.SLN": "", Makefile: "!IF 1\r\n", "CMakeLists.txt": "set(CMAKE_MFC_FLAG 2)" },
    { source: "none", kind: "Visual Studio" },
  ],
])("does not guess commands (%#)", async (files, checks) => {
  expect(await on(files)).toEqual(checks);
});

test("commands on Windows are for cmd.exe", async () => {
  expect((await on({ "pyproject.toml": PYPROJECT }, "win32")).install).toBe(
    'python -m venv .venv && .venv\\Scripts\\python -m pip install -q -e ".[test]" ruff pytest',
  );
});

test("a package's dependencies are fetched without the package", async () => {
  expect((await dependenciesOf({ "pyproject.toml": PYPROJECT }))?.fetch).toMatch(
    /-q 'six>=1; os_name == '\\''posix'\\''' pytest ruff pytest$/,
  );
});

test.each<[Files, boolean]>([
  [npm(), true],
  [npm({ scripts: { test: "x", prepare: "tsc" } }), false],
  [npm({ workspaces: ["a"] }), false],
  [npm({ dependencies: { a: "file:a" } }), false],
  [{ "requirements.txt": "pytest" }, true],
  [{ "requirements.txt": "pytest\n-e ./lib" }, false],
])("a cached install is complete only if it needs no sources (%#)", async (files, complete) => {
  expect((await dependenciesOf(files))?.complete).toBe(complete);
});

test.each([
  ["/bin/sh: 1: mvn: not found\n", "mvn"],
  ["bash: line 3: go: command not found", "go"],
  ["make[1]: g++: No such file or directory", "g++"],
  ["'cargo' is not recognized as an internal or external command,\r\n", "cargo"],
  ["/bin/sh: 1: ./configure: not found", undefined],
  ["make: rules.mk: No such file or directory", undefined],
  ["FAIL user: not found", undefined],
])("finds the missing program in %j", (output, program) => {
  expect(findMissingProgram(output)).toBe(program);
});

import { posix } from "node:path";
import { shellQuote } from "../../../base/shell-quote.ts";
import { type DetectedProject, type Fixer, foldersWith, type ProjectFiles } from "./detector.ts";
import { readPyproject } from "./pyproject.ts";
import { pythonInstall, venvPython } from "./python-install.ts";

const REQUIREMENTS =
  /^(?:requirements(?:[-_.](?:dev|tests?))?|(?:dev|tests?)[-_]requirements|requirements\/(?:base|dev|tests?)|tests?\/requirements)\.txt$/;
const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests)\.py$/;
const SETTINGS = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini"];
const FORMAT_SETTINGS = ["ruff.toml", ".ruff.toml", "Makefile"];
const SAMPLED_TESTS = 20;

export async function detectPython(projectFiles: ProjectFiles): Promise<DetectedProject | undefined> {
  const { has, text, windows } = projectFiles;
  const lists = projectFiles.paths.filter((path) => REQUIREMENTS.test(path));
  const pyproject = await readPyproject(await text("pyproject.toml"));
  const isPackage = pyproject.isPackage || has("setup.py");
  const tests = isPackage ? projectFiles.paths.filter((path) => TEST_FILE.test(path)) : findOwnTests(projectFiles);
  const isDeclared = lists.length > 0 || has("pyproject.toml") || has("setup.py");
  if (!isDeclared && tests.length === 0) return undefined;

  const listed = (await Promise.all(lists.map(text))).join("\n");
  const settings = (await Promise.all(SETTINGS.map(text))).join("\n");
  const pytest = await usesPytest(projectFiles, tests, `${listed}\n${settings}`);
  const declared = [listed, ...pyproject.requirements, ...pyproject.tools].join("\n");
  const linter = /^(ruff|flake8)(?![\w-])/m.exec(declared)?.[1];
  const python = venvPython(windows);
  const runner = pytest ? "pytest --continue-on-collection-errors" : unittestArguments(projectFiles, tests);
  // Such a package asks git for its version, and a build tree has no tags.
  const versioned = /setuptools.scm|hatch-vcs/.test(settings);
  const needs = { pyproject, isPackage, lists, listed, pytest, versioned };
  const { install, dependencies } = pythonInstall(projectFiles, needs);
  return {
    kind: "Python",
    commands: {
      install,
      lint: linter && `${python} -m ${linter === "ruff" ? "ruff check" : "flake8 --extend-exclude .venv"}`,
      test: runner && `${python} -m ${runner}`,
    },
    versions: `${windows ? "python" : "python3"} -VV`,
    dependencies,
    programs: [windows ? ".venv/Scripts" : ".venv/bin"],
    fixers: detectFixers(declared, [settings, ...(await Promise.all(FORMAT_SETTINGS.map(text)))].join("\n")),
    hasMembers: settings.includes("[tool.uv.workspace]"),
    standalone: has("uv.lock") || has("poetry.lock"),
    incidental: !isDeclared,
  };
}

/** The test files that are not those of a project further down. */
function findOwnTests(projectFiles: ProjectFiles): string[] {
  const below = ["pyproject.toml", "setup.py", "requirements.txt"]
    .flatMap((name) => foldersWith(name, projectFiles))
    .filter((folder) => !/^(?:tests?\/)?$/.test(folder));
  return projectFiles.paths.filter((path) => TEST_FILE.test(path) && !below.some((folder) => path.startsWith(folder)));
}

/** Many projects lint with Ruff and do not format with it, so that takes a sign of its own. */
function detectFixers(declared: string, settings: string): Fixer[] {
  const has = (name: string): boolean => new RegExp(`^${name}(?![\\w-])`, "m").test(declared);
  const commands = [
    has("ruff") && "ruff check --fix-only --force-exclude",
    has("isort") && "isort --filter-files",
    has("black") && "black",
    has("ruff") && !has("black") && /ruff[. ]format|^\[format\]/m.test(settings) && "ruff format --force-exclude",
  ];
  return commands.flatMap((command) => (command ? [{ command, files: /\.pyi?$/ }] : []));
}

async function usesPytest(projectFiles: ProjectFiles, tests: readonly string[], settings: string): Promise<boolean> {
  if (
    settings.includes("pytest") ||
    projectFiles.paths.some((path) => /(?:^|\/)(?:conftest\.py|pytest\.ini)$/.test(path))
  )
    return true;
  const samples = await Promise.all(tests.slice(0, SAMPLED_TESTS).map(projectFiles.text));
  return samples.some((text) => /^(?:import pytest|from pytest|(?:async )?def test)/m.test(text));
}

/**
 * The arguments that run the tests without pytest. Discovery enters only packages, and before Python 3.12 it passes
 * when it has found nothing, so it is told where to start.
 */
function unittestArguments(projectFiles: ProjectFiles, tests: readonly string[]): string | undefined {
  const [first] = tests.toSorted((one, other) => one.split("/").length - other.split("/").length);
  if (first === undefined) return undefined;
  if (projectFiles.has("manage.py")) return "manage test";
  const folder = posix.dirname(first);
  const reached = folder === "." || projectFiles.has(`${first.split("/")[0]}/__init__.py`);
  const start = reached ? "" : ` -s ${shellQuote(folder, projectFiles.windows)}`;
  return `unittest discover${start}${first.endsWith("_test.py") ? ' -p "*_test.py"' : ""}`;
}

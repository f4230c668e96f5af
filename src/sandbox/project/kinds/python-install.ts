import { shellQuote } from "../../../base/shell-quote.ts";
import { type DependencyFetch, installTool, type ProjectFiles } from "./detector.ts";
import type { Pyproject } from "./pyproject.ts";

/** What a Python project's environment must hold. */
export interface PythonNeeds {
  readonly pyproject: Pyproject;
  readonly isPackage: boolean;
  /** The paths of its requirements files, and their text. */
  readonly lists: readonly string[];
  readonly listed: string;
  readonly pytest: boolean;
  /** Whether it takes its version from git's tags. */
  readonly versioned: boolean;
}

interface Commands {
  readonly install: string;
  /** The install less the project itself, which needs none of its sources. */
  readonly fetch: string;
  readonly complete: boolean;
}

const MANIFESTS =
  /(?:^|\/)(?:[^/]*(?:requirements|constraints)[^/]*|requirements\/[^/]+)\.txt$|(?:^|\/)pyproject\.toml$|^(?:setup\.cfg|(?:uv|poetry)\.(?:lock|toml))$/;
const LOCAL_REQUIREMENT = /^[ \t]*(?:-e|--editable|\.|file:)/m;
const PRETEND_VERSION = "SETUPTOOLS_SCM_PRETEND_VERSION=9999 ";

export function venvPython(windows: boolean): string {
  return windows ? ".venv\\Scripts\\python" : ".venv/bin/python";
}

/** How to make `.venv`: by the project's lock file, which must be up to date, or else with pip. */
export function pythonInstall(
  projectFiles: ProjectFiles,
  needs: PythonNeeds,
): { install: string; dependencies: DependencyFetch } {
  const { has, windows } = projectFiles;
  const locks = (name: string): boolean => !windows && has(name) && has("pyproject.toml");
  const { install, ...fetch } = locks("uv.lock")
    ? withUv(needs)
    : locks("poetry.lock")
      ? withPoetry(needs)
      : withPip(needs, windows);
  return { install, dependencies: { ...fetch, manifests: MANIFESTS, outputs: [".venv"] } };
}

function withUv({ pyproject, pytest, versioned }: PythonNeeds): Commands {
  const options = [
    "--all-packages --no-python-downloads --link-mode copy",
    // Any version that the project supports will do, and the one in `.python-version` is seldom installed.
    ...(pyproject.python ? [`--python ${shellQuote(pyproject.python)}`] : []),
    ...pyproject.extras.map((name) => `--extra ${name}`),
    ...pyproject.groups.map((name) => `--group ${name}`),
  ].join(" ");
  const uv = '"$AEA_TOOLS/bin/uv" -q';
  const sync = (flags: string): string =>
    `${installTool("uv")} && ${versioned ? PRETEND_VERSION : ""}${uv} sync ${flags} ${options}` +
    (pytest ? ` && ${uv} pip install --python .venv pytest` : "");
  return { install: sync("--locked"), fetch: sync("--frozen --no-install-workspace"), complete: false };
}

function withPoetry({ pyproject, pytest }: PythonNeeds): Commands {
  const options = [
    ...pyproject.extras.map((name) => ` --extras ${name}`),
    ...[...new Set([...pyproject.groups, ...pyproject.poetryGroups])].map((name) => ` --with ${name}`),
  ].join("");
  // Poetry installs into the environment that is active.
  const poetry = 'VIRTUAL_ENV="$PWD/.venv" PATH="$PWD/.venv/bin:$PATH" "$AEA_TOOLS/bin/poetry" --no-interaction';
  const sync = (flags: string): string =>
    `${installTool("poetry")} && { [ -d .venv ] || python3 -m venv .venv; } && ${poetry} install${flags}${options}` +
    (pytest ? " && .venv/bin/python -m pip install -q pytest" : "");
  // Many applications are no package that Poetry could install, and pass `--no-root`.
  return {
    install: `${sync(" --no-root")} && { ${poetry} install --only-root || true; }`,
    fetch: sync(" --no-root"),
    complete: false,
  };
}

function withPip({ pyproject, isPackage, lists, listed, pytest, versioned }: PythonNeeds, windows: boolean): Commands {
  function inEnvironment(wanted: readonly string[], variables = ""): string {
    const words = wanted.map((word) => shellQuote(word, windows)).join(" ");
    const pip = `${variables}${venvPython(windows)} -m pip install -q ${words}`;
    return `${windows ? "python" : "python3"} -m venv .venv${wanted.length > 0 ? ` && ${pip}` : ""}`;
  }
  const others = [...lists.flatMap((path) => ["-r", path]), ...pyproject.tools, ...(pytest ? ["pytest"] : [])];
  const { extras } = pyproject;
  const itself = isPackage ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."] : [];
  return {
    install: inEnvironment([...itself, ...others], versioned && !windows ? PRETEND_VERSION : ""),
    fetch: inEnvironment([...pyproject.requirements, ...others]),
    complete: !isPackage && !LOCAL_REQUIREMENT.test(listed),
  };
}

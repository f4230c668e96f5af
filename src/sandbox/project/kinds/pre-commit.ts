import { z } from "zod";
import { shellQuote } from "../../../base/shell-quote.ts";
import { type DetectedProject, installTool, type ProjectFiles } from "./detector.ts";

const CONFIG = ".pre-commit-config.yaml";
const OWN_CONFIG = '--config "$AEA_TOOLS/pre-commit.json"';

type Hook = Record<string, unknown>;

const PYTHON = { types_or: ["python", "pyi"] };
const RUFF_CHECK = {
  entry: "ruff check --force-exclude",
  types_or: ["python", "pyi", "jupyter"],
  require_serial: true,
};
const BLACK = { name: "black", hooks: { black: { entry: "black", ...PYTHON, require_serial: true } } };
const checkOf = (type: string): Hook => ({ entry: `check-${type}`, types: [type] });

/**
 * Hooks' repositories whose program is a package of the same version, by the last part of their URL. Such a hook is run
 * from that package, since an install reaches the registries but no forge.
 */
const PACKAGES: Readonly<Record<string, { name: string; node?: true; hooks: Readonly<Record<string, Hook>> }>> = {
  "ruff-pre-commit": {
    name: "ruff",
    hooks: {
      ruff: RUFF_CHECK,
      "ruff-check": RUFF_CHECK,
      "ruff-format": { ...RUFF_CHECK, entry: "ruff format --force-exclude" },
    },
  },
  black: BLACK,
  "black-pre-commit-mirror": BLACK,
  isort: { name: "isort", hooks: { isort: { entry: "isort", ...PYTHON, args: ["--filter-files"] } } },
  flake8: { name: "flake8", hooks: { flake8: { entry: "flake8", types: ["python"], require_serial: true } } },
  pyupgrade: { name: "pyupgrade", hooks: { pyupgrade: { entry: "pyupgrade", types: ["python"] } } },
  codespell: { name: "codespell", hooks: { codespell: { entry: "codespell", types: ["text"] } } },
  "mirrors-mypy": {
    name: "mypy",
    hooks: {
      mypy: {
        entry: "mypy",
        ...PYTHON,
        args: ["--ignore-missing-imports", "--scripts-are-modules"],
        require_serial: true,
      },
    },
  },
  "mirrors-clang-format": {
    name: "clang-format",
    hooks: {
      "clang-format": { entry: "clang-format -i", types_or: ["c++", "c", "c#", "cuda"], args: ["-style=file"] },
    },
  },
  "mirrors-prettier": {
    name: "prettier",
    node: true,
    hooks: { prettier: { entry: "prettier --write --ignore-unknown", types: ["text"] } },
  },
  "pre-commit-hooks": {
    name: "pre-commit-hooks",
    hooks: {
      "trailing-whitespace": { entry: "trailing-whitespace-fixer", types: ["text"] },
      "end-of-file-fixer": { entry: "end-of-file-fixer", types: ["text"] },
      "debug-statements": { entry: "debug-statement-hook", types: ["python"] },
      "check-ast": { entry: "check-ast", types: ["python"] },
      ...Object.fromEntries(["json", "toml", "xml", "yaml"].map((type) => [`check-${type}`, checkOf(type)])),
    },
  },
};

/** The languages of a repository's own hooks that need no toolchain to be downloaded. */
const LOCAL_LANGUAGES = ["system", "script", "unsupported", "unsupported_script", "python", "node", "pygrep", "fail"];

const hookSchema = z.looseObject({ id: z.string(), additional_dependencies: z.array(z.string()).default([]) });
const repoSchema = z.object({ repo: z.string(), rev: z.coerce.string().default(""), hooks: z.array(hookSchema) });
const configSchema = z.object({
  repos: z.array(repoSchema),
  files: z.string().optional(),
  exclude: z.string().optional(),
  default_stages: z.array(z.string()).optional(),
});

/** Detects lint that runs through pre-commit. It covers the whole repository, beside its projects. */
export async function detectPreCommit({ has, text, windows }: ProjectFiles): Promise<DetectedProject | undefined> {
  if (windows || !has(CONFIG)) return undefined;
  const written = await text(CONFIG);
  const config = await parseConfig(written);
  const all = (config?.repos ?? []).flatMap((repo) =>
    repo.hooks.map((hook) => ({ id: hook.id, local: asLocalHook(hook, repo, written) })),
  );
  const hooks = all.flatMap(({ local }) => local ?? []);
  if (hooks.length === 0) return undefined;

  const own = shellQuote(JSON.stringify({ ...config, repos: [{ repo: "local", hooks }] }));
  const install = [
    installTool("pre-commit"),
    `printf %s ${own} >"$AEA_TOOLS/pre-commit.json"`,
    "git init -q",
    `"$AEA_TOOLS/bin/pre-commit" install-hooks ${OWN_CONFIG}`,
  ].join(" && ");
  const run = `"$AEA_TOOLS/bin/pre-commit" run ${OWN_CONFIG}`;
  const skipped = all.filter(({ local }) => !local).map(({ id }) => id);
  return {
    kind: "pre-commit",
    lintOnly: true,
    commands: { install, lint: `${run} --all-files --show-diff-on-failure` },
    versions: "python3 -VV && git --version",
    dependencies: { fetch: install, manifests: /^$/, outputs: [], complete: true },
    fixers: [{ command: `${run} --files`, files: /^/ }],
    note: skipped.length > 0 ? `These hooks were not run: ${skipped.join(", ")}.` : undefined,
  };
}

/** Undefined for a config that pre-commit itself would refuse. */
async function parseConfig(text: string): Promise<z.infer<typeof configSchema> | undefined> {
  const { parseYaml } = await import("../../../base/yaml.ts");
  try {
    return configSchema.parse(parseYaml(text));
  } catch {
    return undefined;
  }
}

function asLocalHook(
  hook: z.infer<typeof hookSchema>,
  { repo, rev }: z.infer<typeof repoSchema>,
  config: string,
): Hook | undefined {
  // The version of Python that the hook asks for is seldom the one that is installed.
  const { language_version: _, ...settings } = hook;
  if (repo === "local") return LOCAL_LANGUAGES.includes(String(hook.language)) ? settings : undefined;
  const name = (repo.split("/").findLast(Boolean) ?? "").replace(/\.git$/, "");
  const known = Object.hasOwn(PACKAGES, name) ? PACKAGES[name] : undefined;
  const version = versionOf(rev, config);
  if (!known || !version || !Object.hasOwn(known.hooks, hook.id)) return undefined;
  return {
    name: hook.id,
    language: known.node ? "node" : "python",
    ...known.hooks[hook.id],
    ...settings,
    additional_dependencies: [
      ...(hook.additional_dependencies.some((one) => /^[\w-]+/.exec(one)?.[0] === known.name)
        ? []
        : [`${known.name}${known.node ? "@" : "=="}${version}`]),
      ...hook.additional_dependencies,
    ],
  };
}

/** The version that a `rev` names. `pre-commit autoupdate --freeze` writes a commit, and the tag in a comment. */
function versionOf(rev: string, config: string): string | undefined {
  const frozen = /^[\da-f]{40}$/.test(rev) ? new RegExp(`${rev}["']? +# frozen: (\\S+)`).exec(config)?.[1] : undefined;
  return /^v?(\d+\.\d[\w.-]*)$/.exec(frozen ?? rev)?.[1];
}

import { z } from "zod";
import type { DetectedProject, Fixer, ProjectFiles } from "./detector.ts";

const MANIFESTS =
  /(?:^|\/)package\.json$|^(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|yarn\.lock|\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.cjs)$|^(?:patches|\.yarn\/(?:releases|plugins|patches|cache))\//;
const LOCK_FILES = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"];
/** Code, styles and documents, but no lock file. */
const FORMATTED = /(?<!-lock|-shrinkwrap)\.(?:[cm]?[jt]s|[jt]sx|vue|svelte|jsonc?|s?css|less|html|mdx?|ya?ml)$/;
const MAX_MEMBERS = 200;
const OUTPUTS = ["node_modules", ".yarn", ".pnp.cjs", ".pnp.loader.mjs"];
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];
const LOCAL_DEPENDENCY = /^(?:(?:file|link|portal|workspace):|\.\.?\/)/;

const versions = z.record(z.string(), z.string().catch("")).catch({});
const packageSchema = z.object({
  scripts: z.record(z.string(), z.unknown()).catch({}),
  packageManager: z.string().catch(""),
  workspaces: z.unknown().optional(),
  dependencies: versions,
  devDependencies: versions,
  optionalDependencies: versions,
});
type Package = z.infer<typeof packageSchema>;

interface Manager {
  readonly program: string;
  readonly install: string;
  readonly withoutScripts: string;
}

export async function detectNode(projectFiles: ProjectFiles): Promise<DetectedProject | undefined> {
  if (!projectFiles.has("package.json")) return undefined;
  const manifest = parsePackageJson(await projectFiles.text("package.json"));
  const { program, install, withoutScripts } = detectPackageManager(manifest, projectFiles);
  const hasMembers = manifest.workspaces !== undefined || projectFiles.has("pnpm-workspace.yaml");
  const members = hasMembers ? await readMembers(projectFiles) : [];
  function script(name: string): string | undefined {
    if (hasScript(manifest, name)) return `${program} run ${name}`;
    if (program === "yarn" || !members.some((member) => hasScript(member, name))) return undefined;
    return `${program} run ${program === "npm" ? "--workspaces" : "--recursive"} --if-present ${name}`;
  }
  const complete = !installNeedsSources(manifest, projectFiles);
  return {
    kind: `Node (${program})`,
    commands: { install, build: script("build"), lint: script("lint"), test: script("test") },
    versions: `node --version && ${program} --version`,
    programs: ["node_modules/.bin"],
    fixers: detectFixers(manifest, projectFiles),
    hasMembers,
    standalone: LOCK_FILES.some(projectFiles.has),
    dependencies: {
      fetch: complete ? install : `${install} ${withoutScripts}`,
      manifests: MANIFESTS,
      outputs: complete ? OUTPUTS : [],
      complete,
    },
  };
}

function hasScript({ scripts }: Package, name: string): boolean {
  const line = scripts[name];
  // `npm init` writes a test script that only fails.
  return typeof line === "string" && !line.includes("no test specified");
}

function readMembers(projectFiles: ProjectFiles): Promise<Package[]> {
  const paths = projectFiles.paths.filter((path) => path.endsWith("/package.json")).slice(0, MAX_MEMBERS);
  return Promise.all(paths.map(async (path) => parsePackageJson(await projectFiles.text(path))));
}

/** The formatters that the project both installs and uses. Linters come first, since their fixes need formatting. */
function detectFixers({ scripts, dependencies, devDependencies }: Package, { paths }: ProjectFiles): Fixer[] {
  const lines = Object.values(scripts).filter((line) => typeof line === "string");
  const uses = (name: string, program: string): boolean =>
    (name in devDependencies || name in dependencies) &&
    (lines.some((line) => line.includes(program)) || paths.some((path) => path.replace(/^\./, "").startsWith(program)));
  return [
    uses("eslint", "eslint") && { command: "eslint --fix", files: /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte)$/ },
    uses("@biomejs/biome", "biome") && { command: "biome check --write --no-errors-on-unmatched", files: FORMATTED },
    uses("prettier", "prettier") && { command: "prettier --write --ignore-unknown", files: FORMATTED },
  ].filter((fixer) => fixer !== false);
}

/**
 * Parses package.json. A broken one counts as empty, since the package manager explains the fault better than we can.
 */
function parsePackageJson(text: string): Package {
  try {
    return packageSchema.parse(JSON.parse(text));
  } catch {
    return packageSchema.parse({});
  }
}

function detectPackageManager({ packageManager }: Package, { has }: ProjectFiles): Manager {
  const npmLock = has("package-lock.json") || has("npm-shrinkwrap.json");
  const byLock = has("pnpm-lock.yaml") ? "pnpm" : has("yarn.lock") && !npmLock ? "yarn" : "npm";
  const program = /^(npm|pnpm|yarn)@/.exec(packageManager)?.[1] ?? byLock;
  const withoutScripts = "--ignore-scripts";
  if (program === "npm") {
    const verb = npmLock ? "ci --prefer-offline" : "install --no-package-lock";
    return { program, install: `npm ${verb} --no-audit --no-fund`, withoutScripts };
  }
  // Under CI=true, pnpm and Yarn 2 refuse to change a lock file.
  if (program === "pnpm") return { program, install: "pnpm install", withoutScripts };
  if (has(".yarnrc.yml") || /^yarn@(?!1\.)/.test(packageManager))
    return { program, install: "yarn install", withoutScripts: "--mode=skip-build" };
  return { program, install: "yarn install --frozen-lockfile", withoutScripts };
}

function installNeedsSources(manifest: Package, { has }: ProjectFiles): boolean {
  const { scripts, workspaces, dependencies, devDependencies, optionalDependencies } = manifest;
  return (
    INSTALL_SCRIPTS.some((name) => name in scripts) ||
    workspaces !== undefined ||
    has("pnpm-workspace.yaml") ||
    has("binding.gyp") ||
    [dependencies, devDependencies, optionalDependencies]
      .flatMap(Object.values)
      .some((version) => LOCAL_DEPENDENCY.test(version))
  );
}

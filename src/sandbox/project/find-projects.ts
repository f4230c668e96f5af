import { posix } from "node:path";
import { type DetectedProject, filesBelow, type ProjectDetector, type ProjectFiles } from "./kinds/detector.ts";
import { detectGo } from "./kinds/go.ts";
import { detectGradle, detectMaven } from "./kinds/java.ts";
import { detectCMake, detectMake } from "./kinds/native.ts";
import { detectNode } from "./kinds/node.ts";
import { detectPython } from "./kinds/python.ts";
import { detectRust } from "./kinds/rust.ts";

interface Language {
  /** Rivals: a folder is built by one of them. */
  readonly detectors: readonly ProjectDetector[];
  /** The names of the files that make a folder below the top a project. */
  readonly manifests: readonly string[];
  /** Its code and lock files. */
  readonly sources: RegExp;
}

export interface FoundProject extends DetectedProject {
  readonly folder: string;
  readonly language: Language;
}

const NATIVE_SOURCE = /\.(?:c|cc|cpp|cxx|cs)$/i;
const NATIVE: Language = {
  detectors: [detectCMake, detectMake],
  manifests: ["CMakeLists.txt", "GNUmakefile", "makefile", "Makefile"],
  sources: /\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx|cmake)$/i,
};
const PYTHON: Language = {
  detectors: [detectPython],
  manifests: ["pyproject.toml", "setup.py", "requirements.txt"],
  sources: /\.py[ix]?$|(?:^|\/)(?:uv|poetry)\.lock$/,
};
const LANGUAGES: readonly Language[] = [
  {
    detectors: [detectMaven, detectGradle],
    manifests: ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
    sources: /\.(?:java|kts?|scala|groovy|gradle)$/,
  },
  { detectors: [detectGo], manifests: ["go.mod"], sources: /\.go$|(?:^|\/)go\.sum$/ },
  { detectors: [detectRust], manifests: ["Cargo.toml"], sources: /\.rs$|(?:^|\/)Cargo\.lock$/ },
  {
    detectors: [detectNode],
    manifests: ["package.json"],
    sources: /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte)$|(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|yarn\.lock)$/,
  },
  PYTHON,
  NATIVE,
];

/** Other languages' projects compile these into their extensions. */
const EXTENSION_SOURCE = /\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx|rs)$/i;

/** Folders whose manifests belong to test data or to other people's code. */
const NO_PROJECT =
  /(?:^|\/)(?:\.[^/]+|node_modules|vendor|third[-_]?party|testdata|_*fixtures?_*|templates?)\/|(?:^|\/)_*tests?_*\/./i;

export function isSourceFile(path: string): boolean {
  return NATIVE_SOURCE.test(path) || LANGUAGES.some(({ sources }) => sources.test(path));
}

/**
 * Detects the projects in every folder on the way to these paths, outermost first. A module or a workspace's member is
 * no project of its own, since the project above builds it.
 */
export async function findProjectsAround(top: ProjectFiles, paths: readonly string[]): Promise<FoundProject[]> {
  const found: FoundProject[] = [];
  for (const folder of [...new Set(paths.flatMap(foldersAbove))].sort()) {
    if (NO_PROJECT.test(folder)) continue;
    const isMember = ({ language, standalone }: FoundProject): boolean =>
      !standalone && found.some((one) => one.language === language && one.hasMembers && folder.startsWith(one.folder));
    found.push(...(await detectProjectsIn(top, folder)).filter((project) => !isMember(project)));
  }
  return found;
}

/** Detects the projects of one folder: at most one for each language. */
export async function detectProjectsIn(top: ProjectFiles, folder: string): Promise<FoundProject[]> {
  const languages = LANGUAGES.filter(
    ({ manifests }) => folder === "" || manifests.some((name) => top.has(folder + name)),
  );
  if (languages.length === 0) return [];
  const files = filesBelow(top, folder);
  const found: FoundProject[] = [];
  for (const language of languages) {
    const best = bestProject(await Promise.all(language.detectors.map((detect) => detect(files))));
    if (best) found.push({ ...best, folder, language });
  }
  // The tests of a helper script would make a C++ change count as built.
  const isHelper = ({ language, incidental }: FoundProject): boolean =>
    language === PYTHON && incidental === true && files.paths.some((path) => NATIVE_SOURCE.test(path));
  const main = folder === "" ? bestProject(found.filter((project) => !isHelper(project))) : undefined;
  return found.flatMap((project) => {
    if (project === main) return [{ ...project, incidental: false }];
    // A Makefile that compiles nothing only calls the other tools.
    return project.incidental && project.language === NATIVE ? [] : [project];
  });
}

/** The first project that has tests, or else a build, or else lint. */
export function bestProject<P extends DetectedProject>(projects: readonly (P | undefined)[]): P | undefined {
  return (
    projects.find((one) => one?.commands.test) ??
    projects.find((one) => one?.commands.build) ??
    projects.find((one) => one?.commands.lint)
  );
}

/**
 * Chooses the projects that a change touches. A file touches every project in the folders above it, unless it is code
 * in the language of one that has tests: then it touches only the projects of that language.
 */
export function projectsTouchedBy(paths: readonly string[], projects: readonly FoundProject[]): FoundProject[] {
  const touched = new Set<FoundProject>();
  for (const path of paths) {
    const above = projects.filter(({ folder }) => path.startsWith(folder));
    const owners = above.filter(({ language }) => language.sources.test(path));
    const isOwned = !EXTENSION_SOURCE.test(path) && owners.some((one) => one.commands.test && !one.incidental);
    for (const project of above) if (owners.includes(project) || !(isOwned || project.incidental)) touched.add(project);
  }
  return projects.filter((project) => touched.has(project));
}

/**
 * Finds the manifests that depend on these files, directly or through each other. Whatever its tool, a manifest names a
 * project or a folder of sources beside it by a relative path, such as `../lib`.
 */
export async function findDependentManifests(top: ProjectFiles, paths: readonly string[]): Promise<string[]> {
  const names = new Set(LANGUAGES.flatMap(({ manifests }) => manifests));
  const usersOf = new Map<string, string[]>();
  for (const manifest of top.paths) {
    if (!manifest.includes("/") || !names.has(posix.basename(manifest)) || NO_PROJECT.test(manifest)) continue;
    for (const [relative] of (await top.text(manifest)).matchAll(/\.\.\/[\w./-]+/g)) {
      const target = posix.join(manifest, "..", relative, "/");
      // An example or a fuzzer depends on the project around it, and is not among that project's checks.
      if (!manifest.startsWith(target)) usersOf.set(target, [...(usersOf.get(target) ?? []), manifest]);
    }
  }
  const reached = new Set(paths);
  for (const path of reached)
    for (const manifest of foldersAbove(`${path}/`).flatMap((place) => usersOf.get(place) ?? [])) reached.add(manifest);
  return [...reached].slice(new Set(paths).size);
}

export function withoutProjectsInside(projects: readonly FoundProject[]): FoundProject[] {
  return projects.filter(
    ({ folder }) => !projects.some((one) => one.folder !== folder && folder.startsWith(one.folder)),
  );
}

function foldersAbove(path: string): string[] {
  return ["", ...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))];
}

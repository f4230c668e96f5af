import type { RawFiles } from "../../domain/workspace.ts";
import { REPO_SETTINGS_FILE, type RepoSettings, readRepoSettings } from "../../workspace/repo-config/settings.ts";
import {
  bestProject,
  type FoundProject,
  findDependentManifests,
  findProjectsAround,
  isSourceFile,
  projectsTouchedBy,
  withoutProjectsInside,
} from "./find-projects.ts";
import { type DetectedProject, type ProjectFiles, readProjectFiles } from "./kinds/detector.ts";
import { detectPreCommit } from "./kinds/pre-commit.ts";
import { findLockFileHosts } from "./lock-file-hosts.ts";
import { describeProject } from "./steps.ts";

/** What one tool builds and tests, and where. */
export interface Project extends DetectedProject {
  /** Empty for the top of the repository. Any other ends in a slash. */
  readonly folder: string;
  /** The change adds it, so the base has nothing to compare with. */
  readonly isNew?: boolean;
}

/** How to install, build, lint and test a repository, and where that came from. */
export interface ProjectChecks extends Partial<Pick<RepoSettings, "setup" | "services" | "env" | "format">> {
  readonly source: "settings" | "detected" | "none";
  readonly projects: readonly Project[];
  /** With the source `none`, a kind that cannot be built here. */
  readonly kind?: string;
  /** The changed source files that none of the projects builds. */
  readonly unbuilt?: readonly string[];
  /** The projects that the change affects, and that are past the limit. */
  readonly leftOut?: readonly string[];
  /** Where the lock files fetch from, which an install may therefore reach. */
  readonly hosts?: readonly string[];
}

export interface DetectionOptions {
  /** The paths of a change, for the projects that it touches. Without them, the outermost projects are found. */
  readonly changed?: readonly string[];
  /** The files after the change, for the projects that it adds. */
  readonly revised?: RawFiles;
  readonly platform?: NodeJS.Platform;
}

/** A change across more projects than this is left to CI, in part. */
const MAX_PROJECTS = 8;
const VISUAL_STUDIO = /\.(?:slnx?|vcx?proj|ds[pw])$/i;

/**
 * Finds how to install, build, lint and test a repository, from its settings or by detection. Give it the base branch's
 * files, so that a change can add to its checks and drop none.
 */
export async function findProjectChecks(files: RawFiles, options: DetectionOptions = {}): Promise<ProjectChecks> {
  const { checks: named, setup, services, env, format } = await readRepoSettings(files);
  if (named && Object.keys(named).length === 0) return { source: "settings", projects: [] };
  const { changed, revised, platform = process.platform } = options;
  const top = await readProjectFiles(files, platform);
  const checks: ProjectChecks = named
    ? { source: "settings", projects: [await projectOfSettings(named, top)] }
    : await detectChecks(top, changed, revised && (await readProjectFiles(revised, platform)));
  // With no project at the top, a command may still install one further down.
  return { ...checks, setup, services, env, format, hosts: await findLockFileHosts(files) };
}

export function hasCommands({ projects }: ProjectChecks): boolean {
  return projects.length > 0;
}

/**
 * The repository's own commands, with what detection knows of its toolchain. Its own install may also compile its
 * sources, so only the downloads are cached, and it always runs.
 */
async function projectOfSettings(commands: Project["commands"], top: ProjectFiles): Promise<Project> {
  const detected = bestProject(await findProjectsAround(top, [""]));
  const { install } = commands;
  const known = install ? detected?.dependencies : undefined;
  const isDetected = install === detected?.commands.install;
  return {
    kind: REPO_SETTINGS_FILE,
    folder: "",
    commands,
    versions: detected?.versions,
    programs: detected?.programs,
    dependencies: known && install && !isDetected ? { ...known, fetch: install, outputs: [], complete: false } : known,
  };
}

async function detectChecks(
  top: ProjectFiles,
  changed: readonly string[] = [],
  revised: ProjectFiles | undefined,
): Promise<ProjectChecks> {
  const found = await (changed.length > 0 ? findAffected(top, changed, revised) : findOutermost(top));
  const projects: Project[] = found.slice(0, MAX_PROJECTS);
  // Otherwise a change could pass old code off as built, by adding a project that does not build it.
  const holds = (project: Project, path: string): boolean =>
    projects.includes(project) && !(project.isNew && top.has(path));
  const isBuilt = (path: string): boolean => projectsTouchedBy([path], found).some((project) => holds(project, path));
  const unbuilt = changed.filter((path) => isSourceFile(path) && !isBuilt(path));
  const leftOut = found.slice(MAX_PROJECTS).map(describeProject);
  const hooks = await detectPreCommit(top);
  if (hooks) projects.push({ ...hooks, folder: "" });
  if (projects.length > 0) return { source: "detected", projects, unbuilt, leftOut };
  const isSolution = top.paths.some((path) => VISUAL_STUDIO.test(path));
  return { source: "none", projects, ...(isSolution && { kind: "Visual Studio" }) };
}

/** The projects that a change touches, then those that it adds, and then those that depend on what it changes. */
async function findAffected(
  top: ProjectFiles,
  changed: readonly string[],
  revised: ProjectFiles | undefined,
): Promise<FoundProject[]> {
  const dependents = await findDependentManifests(top, changed);
  const around = await findProjectsAround(top, [...changed, ...dependents]);
  const known = new Set(around.map(describeProject));
  const after = revised ? projectsTouchedBy(changed, await findProjectsAround(revised, changed)) : [];
  const added = after.filter((one) => !known.has(describeProject(one))).map((one) => ({ ...one, isNew: true }));
  return [...new Set([...projectsTouchedBy(changed, around), ...added, ...projectsTouchedBy(dependents, around)])];
}

/** The projects at the top or, if there are none, the few that the repository consists of. */
async function findOutermost(top: ProjectFiles): Promise<FoundProject[]> {
  const atTop = (await findProjectsAround(top, [""])).filter(({ incidental }) => !incidental);
  if (atTop.length > 0 || top.paths.some((path) => VISUAL_STUDIO.test(path))) return atTop;
  const shallow = top.paths.filter((path) => path.split("/").length <= 3);
  const below = withoutProjectsInside((await findProjectsAround(top, shallow)).filter(({ incidental }) => !incidental));
  return below.length <= MAX_PROJECTS ? below : [];
}

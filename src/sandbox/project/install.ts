import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { RawFiles } from "../../domain/workspace.ts";
import type { CommandRunner, RunResult } from "../runner.ts";
import { withTemporaryFolder } from "../temporary-folder.ts";
import { withVariables } from "./command-line.ts";
import { fetchDependencies, moveOutputs } from "./dependencies.ts";
import type { Project, ProjectChecks } from "./detect.ts";
import { detectProjectsIn } from "./find-projects.ts";
import { openFolderCache } from "./folder-cache.ts";
import { readProjectFiles } from "./kinds/detector.ts";
import { inFolder } from "./steps.ts";
import { identifyToolchain } from "./toolchain.ts";

/** The tree and the home that projects are installed into. */
export interface Installer {
  readonly runner: CommandRunner;
  readonly root: string;
  readonly home: string;
  readonly files: RawFiles;
  readonly checks: ProjectChecks;
  /** Runs a shell line in the tree, with the network. */
  run(line: string): Promise<RunResult>;
}

/**
 * Installs a project's dependencies, through the cache if it can. `missing` is a program that its detected commands
 * need and that is not installed.
 */
export async function installProject(
  project: Project,
  { runner, root, home, files, checks, run }: Installer,
): Promise<{ missing?: string; result?: RunResult }> {
  const { commands, dependencies, folder } = project;
  const lineOf = (command: string): string => withVariables(checks.env, inFolder(project, command));
  // Only a sandbox shows each tree at the same path, and installed packages are full of paths.
  const cacheDir = runner.isolated && commands.install ? runner.cache?.dir : undefined;
  const isDetected = checks.source === "detected";
  const toolchain = await identifyToolchain(runner, isDetected || cacheDir ? project.versions : undefined);
  if (isDetected && toolchain.missing) return { missing: toolchain.missing };
  if (!commands.install) return {};
  if (!cacheDir || !dependencies) return { result: await run(lineOf(commands.install)) };

  const { outputs, complete } = dependencies;
  const fetch = await withTemporaryFolder(async (scratch) => {
    const fetched = join(scratch, "fetched");
    const result = await fetchDependencies(fetched, {
      runner,
      cache: openFolderCache(join(cacheDir, "dependencies")),
      toolchain: toolchain.id,
      files,
      projectFolder: folder,
      dependencies: { ...dependencies, fetch: lineOf(dependencies.fetch) },
      hosts: checks.hosts,
    });
    await moveOutputs(join(fetched, "home"), home, () => true);
    if (result.ok && outputs.length > 0)
      await moveOutputs(join(fetched, "tree"), root, (name) => outputs.includes(name));
    return { ...result, output: stripVTControlCharacters(result.output) };
  });
  if (fetch.problem || (fetch.ok && complete)) return { result: fetch };
  const rest = await run(lineOf(commands.install));
  return { result: { ...rest, ms: fetch.ms + rest.ms } };
}

/**
 * Takes each detected install from the changed tree, since a change may edit the manifests, and drops the projects that
 * the change deletes whole. The base branch still chooses how the others are tested.
 */
export async function withOwnInstalls(checks: ProjectChecks, files: RawFiles): Promise<ProjectChecks> {
  if (checks.source !== "detected") return checks;
  const top = await readProjectFiles(files, process.platform);
  const left = checks.projects.filter(({ folder }) => top.paths.some((path) => path.startsWith(folder)));
  const projects = left.map(async (project): Promise<Project> => {
    if (project.lintOnly) return project;
    const own = (await detectProjectsIn(top, project.folder)).find(({ kind }) => kind === project.kind);
    if (!own?.commands.install) return { ...project, dependencies: undefined };
    return {
      ...project,
      commands: { ...project.commands, install: own.commands.install },
      dependencies: own.dependencies,
    };
  });
  return { ...checks, projects: await Promise.all(projects) };
}

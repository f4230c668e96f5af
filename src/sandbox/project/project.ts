import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { RawFiles } from "../../domain/workspace.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { SANDBOX_PATHS } from "../layout.ts";
import type { CommandRunner, RunOptions, RunResult } from "../runner.ts";
import { withTemporaryFolder } from "../temporary-folder.ts";
import { BUILD_OUTPUTS } from "./build-outputs.ts";
import { commandLine } from "./command-line.ts";
import { findProjectChecks, type Project, type ProjectChecks } from "./detect.ts";
import { fixCommands } from "./fix-commands.ts";
import { type Installer, installProject, withOwnInstalls } from "./install.ts";
import { whyServicesCannotRun } from "./services.ts";
import { type CheckRuns, describeProject, findFailedPrerequisite, listSteps, type Step } from "./steps.ts";

export interface ProjectTree {
  /** A scratch build tree: commands write to it. */
  readonly root: string;
  /** The files that are in `root`. */
  readonly files: RawFiles;
  /** The base branch's checks. By default, `findProjectChecks(files)`. */
  readonly checks?: ProjectChecks;
  /** Where the tree comes from. With it, `root` gets its submodules, and a throwaway `.git` whose `HEAD` is `head`. */
  readonly source?: { readonly repository: Repository; readonly head: string };
}

export type ProjectRunOptions = Partial<Pick<RunOptions, "visit" | "timeMs" | "signal" | "network" | "label">>;

export interface InstalledProject {
  readonly checks: ProjectChecks;
  /** The program that each project needs and that is not installed, by `describeProject`. Nothing of it is run. */
  readonly missingPrograms: Readonly<Record<string, string>>;
  /** Such a program, if no project can be run. */
  readonly missing: string | undefined;
  /** What the tree lacks, such as a submodule. A sentence each. */
  readonly gaps: readonly string[];
  /** The results of the installs and the set-up. */
  readonly prepared: CheckRuns;
  /** The first of those that failed, or else the last. Undefined if none ran. */
  readonly installed: RunResult | undefined;
  /**
   * Runs a command at the top of the tree, with a home that lasts as long as the project. It has no network, or with
   * `network` an install's. In the output, `.` stands for the tree's path.
   */
  run(command: string, options?: ProjectRunOptions): Promise<RunResult>;
  runStep(step: Step): Promise<RunResult>;
  /** Installs the further projects that these paths touch. Returns the first install that fails. */
  installFor(paths: readonly string[]): Promise<RunResult | undefined>;
  /** Runs the repository's formatters and lint fixes on these files, which must exist. */
  fix(paths: readonly string[]): Promise<{ command: string; result: RunResult }[]>;
}

/** Installs a tree's dependencies or restores them from the cache, for `use` to run commands on. */
export async function withInstalledProject<T>(
  runner: CommandRunner,
  tree: ProjectTree,
  use: (project: InstalledProject) => Promise<T>,
): Promise<T> {
  const { root, files, source } = tree;
  const checks = await withOwnInstalls(tree.checks ?? (await findProjectChecks(files)), files);
  const refusal = whyServicesCannotRun(checks.services, runner);
  await source?.repository.addGitFolder(root, source.head, BUILD_OUTPUTS);
  const gaps = (await source?.repository.addSubmodules(root, source.head)) ?? [];

  return withTemporaryFolder(async (scratch) => {
    const home = join(scratch, "home");
    await mkdir(home);
    const projects = [...checks.projects];
    const missingPrograms: Record<string, string> = {};

    async function runLine(line: string, options: ProjectRunOptions = {}): Promise<RunResult> {
      if (refusal) return { ok: false, output: "", ms: 0, problem: refusal };
      const { network = false } = options;
      const result = await runner.run(line, { ...options, network, hosts: checks.hosts, cwd: root, home });
      // Many tools colour their output wherever CI is set.
      const output = stripVTControlCharacters(result.output).replaceAll(root, ".").replaceAll(SANDBOX_PATHS.tree, ".");
      return { ...result, output };
    }

    const run: InstalledProject["run"] = (command, options) =>
      runLine(commandLine(command, projects, checks), { label: command, ...options });

    function runStep({ step, command, project }: Step): Promise<RunResult> {
      const own = project && !project.lintOnly ? [project] : projects;
      return runLine(commandLine(command, own, checks), { network: step === "setup", label: command });
    }

    const installer: Installer = { runner, root, home, files, checks, run: (line) => runLine(line, { network: true }) };
    async function install(project: Project): Promise<RunResult | undefined> {
      const { missing, result } = await installProject(project, installer);
      if (missing) missingPrograms[describeProject(project)] = missing;
      return result;
    }

    async function installFor(changed: readonly string[]): Promise<RunResult | undefined> {
      const touched = await findProjectChecks(source?.repository.snapshot(source.head) ?? files, { changed });
      const known = projects.map(describeProject);
      const added = touched.projects.filter((project) => !known.includes(describeProject(project)));
      projects.push(...added);
      const results: (RunResult | undefined)[] = [];
      for (const project of added) results.push(await install(project));
      return results.find((result) => result?.ok === false);
    }

    async function fix(paths: readonly string[]): ReturnType<InstalledProject["fix"]> {
      await installFor(paths);
      const usable = projects.filter((project) => !missingPrograms[describeProject(project)]);
      const results: { command: string; result: RunResult }[] = [];
      for (const { command, project } of fixCommands(paths, usable, checks.format)) {
        const own = project && !project.lintOnly ? [project] : projects;
        results.push({
          command,
          result: await runLine(commandLine(command, own, { ...checks, services: [] }), { label: command }),
        });
      }
      return results;
    }

    const steps = listSteps(checks);
    const prepared: Record<string, RunResult> = {};
    for (const project of checks.projects) {
      const result = await install(project);
      const step = steps.find((one) => one.step === "install" && one.project === project);
      if (step && result) prepared[step.name] = result;
    }
    const allMissing = checks.projects.every((project) => missingPrograms[describeProject(project)]);
    const missing = allMissing ? Object.values(missingPrograms)[0] : undefined;
    for (const step of missing ? [] : steps)
      if (step.step === "setup" && !findFailedPrerequisite(step, prepared)) prepared[step.name] = await runStep(step);

    const needed = steps.flatMap(({ name, project }) => (project?.lintOnly ? [] : (prepared[name] ?? [])));
    const installed = needed.find(({ ok }) => !ok) ?? needed.at(-1);
    return use({ checks, missingPrograms, missing, gaps, prepared, installed, run, runStep, installFor, fix });
  });
}

import { shellQuote } from "../../base/shell-quote.ts";
import type { RunResult } from "../runner.ts";
import type { Project, ProjectChecks } from "./detect.ts";
import type { CheckStep } from "./kinds/detector.ts";

/** One command of a repository's checks. */
export interface Step {
  /** `test`, or `test: Go in server` where that would not tell it from another. */
  readonly name: string;
  readonly step: CheckStep | "setup";
  /** A shell line that runs from the top of the tree. */
  readonly command: string;
  /** The names of the steps that must not have failed. */
  readonly needs: readonly string[];
  /** Undefined for the set-up, which belongs to the whole repository. */
  readonly project?: Project;
}

/** The result of each step, by its name. A step that did not run has no entry. */
export type CheckRuns = Readonly<Record<string, RunResult | undefined>>;

/** Lists the checks in the order in which they run: every install, the set-up, and then each project's other steps. */
export function listSteps({ projects, setup = [] }: ProjectChecks): Step[] {
  const isAlone = projects.filter(({ lintOnly }) => !lintOnly).length === 1;
  const nameOf = (step: CheckStep, project: Project): string =>
    isAlone && !project.lintOnly && project.folder === "" ? step : `${step}: ${describeProject(project)}`;
  function stepOf(step: CheckStep, project: Project, needs: readonly string[]): Step[] {
    const command = project.commands[step];
    return command ? [{ name: nameOf(step, project), step, command: inFolder(project, command), needs, project }] : [];
  }

  const installs = projects.flatMap((project) => stepOf("install", project, []));
  const setupNames = setup.map((_, index) => (setup.length > 1 ? `setup ${index + 1}` : "setup"));
  const installNames = installs.filter(({ project }) => !project?.lintOnly).map(({ name }) => name);
  return [
    ...installs,
    ...setup.map(
      (command, index): Step => ({
        name: setupNames[index] ?? "setup",
        step: "setup",
        command,
        needs: [...installNames, ...setupNames.slice(0, index)],
      }),
    ),
    ...projects.flatMap((project) => {
      const needs = [
        nameOf("install", project),
        ...(project.lintOnly ? [] : [...setupNames, ...(setup.length > 0 ? installNames : [])]),
      ];
      return [
        ...stepOf("build", project, needs),
        ...stepOf("lint", project, needs),
        ...stepOf("test", project, [...needs, nameOf("build", project)]),
      ];
    }),
  ];
}

/** Finds the failed step that keeps this one from running, as a failed build does the tests. */
export function findFailedPrerequisite({ needs }: Step, runs: CheckRuns): string | undefined {
  return needs.find((name) => runs[name]?.ok === false);
}

export function describeProject({ kind, folder }: Project): string {
  return folder === "" ? kind : `${kind} in ${folder.slice(0, -1)}`;
}

/** Makes a command of a project's into one that runs from the top of the tree. */
export function inFolder({ folder }: Project, command: string): string {
  return folder === ""
    ? command
    : `cd ${shellQuote(`./${folder.slice(0, -1)}`, process.platform === "win32")} && ${command}`;
}

import { truncateMiddle } from "../../base/truncate-middle.ts";
import type { ProjectChecks } from "../../sandbox/project/detect.ts";
import { type CheckResults, runChecksOnBase, runChecksOnTree } from "../../sandbox/project/run-checks.ts";
import { whyServicesCannotRun } from "../../sandbox/project/services.ts";
import {
  type CheckRuns,
  describeProject,
  findFailedPrerequisite,
  listSteps,
  type Step,
} from "../../sandbox/project/steps.ts";
import { findMissingProgram } from "../../sandbox/project/toolchain.ts";
import type { CommandRunner, RunResult } from "../../sandbox/runner.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { REPO_SETTINGS_FILE } from "../../workspace/repo-config/settings.ts";
import type { GateCheck, GateResult } from "../result.ts";
import { checkNotRun, listFirstItems } from "../result.ts";
import { redactFoundSecrets } from "../secret-search.ts";
import { findNewFailures } from "./new-failures.ts";
import { ranNoTest } from "./no-test-ran.ts";

interface Trees {
  readonly repository: Repository;
  readonly base: string;
  readonly tree: string;
  readonly secrets?: readonly string[];
}

export interface BuildOutcome {
  readonly checks: GateCheck[];
  readonly built: boolean;
}

const BUILD_AND_TESTS = "Build and tests";
const OUTPUT_CHARACTERS = 6000;
const COMMAND_CHARACTERS = 80;
const NO_TEST_RAN = "No test ran";
const FAILS_ON_BASE = "fails with and without this change, which can hide a new failure.";
const NAME_THEM = `Name one under "checks" in ${REPO_SETTINGS_FILE}.`;

export function buildNotRun(reason: string): BuildOutcome {
  return { checks: [checkNotRun(BUILD_AND_TESTS, reason)], built: false };
}

/** Whether the checks are turned off or have no sandbox, for which the gate raises no alert. */
export function areChecksOff({ checks, alerts }: GateResult): boolean {
  return checks.some(({ name }) => name === BUILD_AND_TESTS) && !alerts.some((text) => text.startsWith(NO_TEST_RAN));
}

/** Whether an alert is about the tests that the repository has, so that no better change would end it. */
export function isAboutExistingTests(alert: string): boolean {
  return alert.startsWith(NO_TEST_RAN) || alert.endsWith(FAILS_ON_BASE);
}

/** For checks that nobody turned off, and that could not run all the same. */
export function noTestRan(reason: string): BuildOutcome {
  return { checks: [{ ...checkNotRun(BUILD_AND_TESTS, reason), alerts: [`${NO_TEST_RAN}. ${reason}`] }], built: false };
}

/**
 * Runs the repository's install, build, lint and test commands on `tree`. If one fails they run on `base` too, to tell
 * whose fault that is.
 */
export async function checkBuildAndTests(
  checks: ProjectChecks,
  trees: Trees,
  runner: CommandRunner,
): Promise<BuildOutcome> {
  const { repository, base, tree, secrets } = trees;
  const refusal = whyServicesCannotRun(checks.services, runner);
  if (refusal) return noTestRan(refusal);
  const checking = { repository, runner, checks };
  const results = await runChecksOnTree(tree, checking);
  const passed = Object.values(results.runs).every((run) => run?.ok);
  const onBase = passed ? undefined : await runChecksOnBase(base, checking);
  return compareWithBase(results, onBase, secrets);
}

/** Makes a check of each step, which blames the change only for failures that the base does not have too. */
function compareWithBase(
  results: CheckResults,
  onBase: CheckResults | undefined,
  secrets: readonly string[] = [],
): BuildOutcome {
  const { checks, missing, missingPrograms, gaps } = results;
  const [first] = checks.projects;
  if (!first) return noTestRan("The change deletes the only project that it touches.");
  if (missing) return noTestRan(`This is a ${first.kind} project, and ${notInstalled(missing)}`);
  const runs = scrubbed(results.runs, secrets);
  const baseRuns = scrubbed(onBase?.runs ?? {}, secrets);
  const baseSteps = onBase ? listSteps(onBase.checks) : [];
  const rows = listSteps(checks).map((step) => {
    const program = step.project && missingPrograms[describeProject(step.project)];
    // A project that the change deletes leaves the others' steps with shorter names than on the base.
    const { name } = baseSteps.find((one) => isSameStep(one, step)) ?? step;
    const check = program ? checkNotRun(step.name, notInstalled(program)) : checkStep(step, runs, baseRuns[name]);
    return { step, check, run: runs[step.name] };
  });

  const { unbuilt = [], leftOut = [] } = checks;
  const ofProjects = rows.filter(({ step }) => !step.project?.lintOnly);
  const lacks = [
    ...gaps.map((gap) => checkNotRun("Submodules", gap)),
    ...(leftOut.length > 0
      ? [checkNotRun("Other projects", `There are too many to run: ${listFirstItems(leftOut)}.`)]
      : []),
    ...(unbuilt.length > 0
      ? [checkNotRun("Other sources", `No project that ran holds ${listFirstItems(unbuilt)}.`)]
      : []),
  ];
  const all = [...lacks, ...rows.map(({ check }) => check)];
  const inherited = ofProjects.filter(({ step, check }) => step.step === "test" && check.result === "fails-on-base");
  const alerts = [...findUntested(ofProjects), ...inherited.map(({ step }) => `"${step.name}" ${FAILS_ON_BASE}`)];
  return {
    checks: all.map((check, index) => (index === all.length - 1 && alerts.length > 0 ? { ...check, alerts } : check)),
    built:
      unbuilt.length + leftOut.length === 0 &&
      all.every(({ result }) => result !== "failed") &&
      ofProjects.every(({ run }) => run?.ok) &&
      ofProjects.some(
        ({ step, run }) => step.step === "build" || (step.step === "test" && !ranNoTest(run?.output ?? "")),
      ),
  };
}

function isSameStep(one: Step, other: Step): boolean {
  if (!one.project || !other.project) return one.name === other.name;
  return one.step === other.step && describeProject(one.project) === describeProject(other.project);
}

/** The alerts for test commands that ran no test, or for there being none. */
function findUntested(rows: readonly { step: Step; check: GateCheck; run: RunResult | undefined }[]): string[] {
  const tests = rows.filter(({ step }) => step.step === "test");
  if (tests.length === 0) return [`${NO_TEST_RAN}. No test command was found. ${NAME_THEM}`];
  return tests.flatMap(({ step, check, run }) => {
    const where = tests.length > 1 && step.project ? ` for ${describeProject(step.project)}` : "";
    if (!run || check.result === "not-run") return [`${NO_TEST_RAN}${where}. ${check.detail}`];
    return ranNoTest(run.output)
      ? [`${NO_TEST_RAN}${where}. "${shortened(step.command)}" found none that it could run.`]
      : [];
  });
}

function scrubbed(runs: CheckRuns, secrets: readonly string[]): CheckRuns {
  return Object.fromEntries(
    Object.entries(runs).map(([name, run]) => [
      name,
      run && { ...run, output: redactFoundSecrets(run.output, secrets) },
    ]),
  );
}

function notInstalled(program: string): string {
  return `${program} is not installed where AEA runs commands.`;
}

function checkStep(step: Step, runs: CheckRuns, onBase: RunResult | undefined): GateCheck {
  const { name, command, project } = step;
  const run = runs[name];
  if (!run) return checkNotRun(name, `It needs ${findFailedPrerequisite(step, runs)}, which did not pass.`);
  // A line that first installs AEA's own tools tells a reviewer nothing.
  const shown = command.includes("$AEA_TOOLS") ? "It" : `"${shortened(command)}"`;
  const note = step.step === "lint" ? project?.note : undefined;
  const sentences = (...parts: (string | undefined)[]): string => [...parts, note].filter(Boolean).join(" ");
  if (run.ok) return { name, result: "passed", detail: sentences(`${shown} took ${(run.ms / 1000).toFixed(1)} s.`) };
  const { result, comparison } = compare(step, run, onBase);
  const output = truncateMiddle(run.output, OUTPUT_CHARACTERS);
  const missing = result === "fails-on-base" ? findMissingProgram(run.output) : undefined;
  if (missing && missing === findMissingProgram(onBase?.output ?? ""))
    return { ...checkNotRun(name, notInstalled(missing)), output };
  return { name, result, detail: sentences(`${shown} failed.`, run.problem, comparison), output };
}

/** Truncates a command between words, so that no secret is cut in two and so missed. */
function shortened(command: string): string {
  const line = command.replace(/\s+/g, " ");
  const end = line.indexOf(" ", COMMAND_CHARACTERS);
  return end < 0 ? line : `${line.slice(0, end)} …`;
}

function compare(
  { step }: Step,
  run: RunResult,
  onBase: RunResult | undefined,
): { result: GateCheck["result"]; comparison: string } {
  if (!onBase)
    return { result: "failed", comparison: "The base does not get this far, so there is nothing to compare." };
  if (onBase.ok) return { result: "failed", comparison: "It passes on the base." };
  if (run.problem && !onBase.problem)
    return { result: "failed", comparison: "On the base it fails, but runs to its end." };
  // Two runs that were both stopped got as far as chance had it.
  const [first, ...others] = findNewFailures(onBase.output, run.output, run.problem ? undefined : step);
  if (!first) return { result: "fails-on-base", comparison: "It fails on the base too, and shows no new failure." };
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return { result: "failed", comparison: `It fails on the base too, but this is new: "${first}"${more}.` };
}

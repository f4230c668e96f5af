import type { Repository } from "../git/repository.ts";
import { clip } from "../sandbox/clip.ts";
import type { Runner, RunResult } from "../sandbox/runner.ts";
import type { RepoSettings } from "../settings.ts";
import { newFailures } from "./new-failures.ts";
import type { Check } from "./result.ts";
import { withoutSecrets } from "./secret-search.ts";
import { notRun } from "./verdict.ts";

type StepName = keyof NonNullable<RepoSettings["checks"]>;

export interface Step {
  readonly name: StepName;
  readonly command: string;
}

interface Trees {
  readonly repository: Repository;
  readonly base: string;
  readonly tree: string;
  readonly secrets?: readonly string[];
}

/** A step that did not run has no entry. */
type Runs = ReadonlyMap<StepName, RunResult>;

const OUTPUT_CHARACTERS = 6000;
const ORDER: readonly StepName[] = ["install", "build", "lint", "test"];
const NEEDS: Readonly<Record<StepName, readonly StepName[]>> = {
  install: [],
  build: ["install"],
  lint: ["install"],
  test: ["install", "build"],
};

export function stepsOf({ checks }: RepoSettings): Step[] {
  return ORDER.flatMap((name) => (checks?.[name] ? [{ name, command: checks[name] }] : []));
}

/** Runs the steps on `tree`, and on `base` only as far as is needed to tell whose fault a failure is. */
export async function runCommands(
  steps: readonly Step[],
  { repository, base, tree, secrets = [] }: Trees,
  runner: Runner,
): Promise<{ checks: Check[]; built: boolean }> {
  const runs = await repository.withBuildTree(tree, (root) => runSteps(steps, root, runner, secrets));
  const lastFailed = steps.findLastIndex(({ name }) => runs.get(name)?.ok === false);
  const again = steps.slice(0, lastFailed + 1).filter(({ name }) => name !== "lint" || !runs.get(name)?.ok);
  const baseRuns: Runs =
    again.length > 0
      ? await repository.withBuildTree(base, (root) => runSteps(again, root, runner, secrets))
      : new Map();
  return {
    checks: steps.map((step) => judge(step, runs, baseRuns)),
    built: lastFailed < 0 && (runs.has("build") || runs.has("test")),
  };
}

async function runSteps(
  steps: readonly Step[],
  root: string,
  runner: Runner,
  secrets: readonly string[],
): Promise<Runs> {
  const runs = new Map<StepName, RunResult>();
  for (const { name, command } of steps) {
    if (failedNeed(name, runs)) continue;
    const run = await runner.run(command, { cwd: root, network: name === "install" });
    // Each run has a folder of its own, which must not make two outputs differ.
    runs.set(name, { ...run, output: withoutSecrets(run.output, secrets).replaceAll(root, ".") });
  }
  return runs;
}

function failedNeed(name: StepName, runs: Runs): StepName | undefined {
  return NEEDS[name].find((need) => runs.get(need)?.ok === false);
}

function judge({ name, command }: Step, runs: Runs, baseRuns: Runs): Check {
  const run = runs.get(name);
  if (!run) return notRun(name, `It needs ${failedNeed(name, runs)}, which failed.`);
  const shown = `"${command.replace(/\s+/g, " ")}"`;
  if (run.ok) return { name, result: "passed", detail: `${shown} took ${(run.ms / 1000).toFixed(1)} s.` };
  const { result, comparison } = compare(run, baseRuns.get(name));
  const detail = [`${shown} failed.`, run.problem, comparison].filter(Boolean).join(" ");
  return { name, result, detail, output: clip(run.output, OUTPUT_CHARACTERS) };
}

function compare(run: RunResult, onBase: RunResult | undefined): { result: Check["result"]; comparison: string } {
  if (!onBase)
    return { result: "failed", comparison: "The base does not get this far, so there is nothing to compare." };
  if (onBase.ok) return { result: "failed", comparison: "It passes on the base." };
  if (run.problem && !onBase.problem)
    return { result: "failed", comparison: "On the base it fails, but runs to its end." };
  const [first, ...others] = newFailures(onBase.output, run.output);
  if (!first) return { result: "fails-on-base", comparison: "It fails on the base too, and shows no new failure." };
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return { result: "failed", comparison: `It fails on the base too, but this is new: "${first}"${more}.` };
}

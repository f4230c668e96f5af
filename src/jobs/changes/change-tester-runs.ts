import { PermanentError } from "../../base/errors.ts";
import { truncateMiddle } from "../../base/truncate-middle.ts";
import type { Baseline, ChangeValidation, CommandResult, FileDiff } from "../../domain/change-tester.ts";
import type { Change } from "../../domain/workspace.ts";
import { checkProtectedPaths } from "../../gate/checks/protected-paths.ts";
import { findWeakenedTests } from "../../gate/checks/weakened-tests.ts";
import { type GateInput, runGate } from "../../gate/gate.ts";
import { withPolicyDefaults } from "../../gate/policy.ts";
import { readableDiff } from "../../gate/readable-diff.ts";
import { redactFoundSecrets } from "../../gate/secret-search.ts";
import { findProjectChecks, hasCommands } from "../../sandbox/project/detect.ts";
import { withInstalledProject } from "../../sandbox/project/project.ts";
import { runChecksOnBase } from "../../sandbox/project/run-checks.ts";
import { listSteps } from "../../sandbox/project/steps.ts";
import type { RunResult } from "../../sandbox/runner.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { REPO_SETTINGS_FILE } from "../../workspace/repo-config/settings.ts";
import { normalizeCommandOutput } from "./normalize-output.ts";

interface TesterContext extends Pick<GateInput, "repository" | "base" | "commands"> {
  readonly secrets: readonly string[];
  readonly protectedPaths: readonly string[];
}

const LONGEST_OUTPUT = 10_000;

export async function explainProtectedPath(
  path: string,
  protectedPaths: readonly string[],
): Promise<string | undefined> {
  const { result, detail } = await checkProtectedPaths([{ path }], withPolicyDefaults({ protectedPaths }));
  return result === "failed" ? detail : undefined;
}

/** Runs the repository's own checks on the base, or says why they cannot be run. */
export async function runBaselineChecks({ repository, base, commands, secrets }: TesterContext): Promise<Baseline> {
  if ("skipped" in commands) return { skipped: commands.skipped };
  const checks = await findProjectChecks(repository.snapshot(base));
  if (!hasCommands(checks)) {
    return checks.source === "settings"
      ? { skipped: `The repository's ${REPO_SETTINGS_FILE} turns them off.` }
      : { checks: [] };
  }
  const { missing, runs } = await runChecksOnBase(base, { repository, runner: commands, checks });
  if (missing) return { skipped: `They need ${missing}, which is not installed where AEA runs commands.` };
  return {
    checks: listSteps(checks).map(({ name, command }) => {
      const ran = runs[name];
      // What a passing install prints depends on the state of the cache.
      const result = ran && (ran.ok ? { ok: true, output: "" } : resultOf(ran, secrets));
      return { name, command, result };
    }),
  };
}

/** Runs a command in a scratch copy of the repository with the change applied and its dependencies installed. */
export async function runCommandOnChange(
  context: TesterContext,
  change: Change,
  command: string,
): Promise<CommandResult> {
  const { repository, base, commands, secrets } = context;
  if ("skipped" in commands) throw new PermanentError(`No command may be run. ${commands.skipped}`);
  const tree = await repository.treeOf(change);
  const project = { files: repository.snapshot(tree), checks: await findProjectChecks(repository.snapshot(base)) };
  return repository.withBuildTree(tree, (root) =>
    withInstalledProject(commands, { ...project, root }, async ({ installed, run: runInProject }) => {
      const result = await runInProject(command);
      if (result.ok || installed?.ok !== false) return resultOf(result, secrets);
      const install = `Before it, the install had failed:\n${truncateMiddle(installed.output, LONGEST_OUTPUT / 4)}`;
      return resultOf({ ...result, output: `${result.output}\n${install}` }, secrets);
    }),
  );
}

/** Runs the gate on a change, and returns its faults and the tests that it weakens. */
export async function validateChange(
  { protectedPaths, ...context }: TesterContext,
  change: Change,
): Promise<ChangeValidation> {
  const tree = await context.repository.treeOf(change);
  const gate = await runGate({ ...context, tree, policy: { protectedPaths } });
  const faults = gate.checks
    .filter(({ result }) => result === "failed")
    .map(({ name, detail, output }) => ({
      name,
      detail: normalizeCommandOutput(detail),
      output: output && normalizeCommandOutput(output),
    }));
  return { faults, weakenedTests: await findWeakenedTests(context.repository, context.base, tree) };
}

export async function diffChange(repository: Repository, change: Change): Promise<FileDiff[]> {
  return readableDiff(repository, change.base, await repository.treeOf(change));
}

function resultOf({ ok, output, problem }: RunResult, secrets: readonly string[]): CommandResult {
  return {
    ok,
    output: truncateMiddle(normalizeCommandOutput(redactFoundSecrets(output, secrets)), LONGEST_OUTPUT),
    problem,
  };
}

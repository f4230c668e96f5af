import { digest } from "../base/digest.ts";
import { lazyAsync } from "../base/memoize.ts";
import { findProjectChecks, hasCommands } from "../sandbox/project/detect.ts";
import type { CommandRunner } from "../sandbox/runner.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { REPO_SETTINGS_FILE } from "../workspace/repo-config/settings.ts";
import { type BuildOutcome, buildNotRun, checkBuildAndTests, noTestRan } from "./checks/build-and-test.ts";
import { checkBytes } from "./checks/bytes.ts";
import { checkMarkers } from "./checks/markers.ts";
import { traceNewNumbers } from "./checks/numbers.ts";
import { checkProtectedPaths } from "./checks/protected-paths.ts";
import { noteRareHangul } from "./checks/rare-hangul.ts";
import { checkSecrets } from "./checks/secrets.ts";
import { checkFileCountAndSize, checkLineCount } from "./checks/size.ts";
import { checkSyntax } from "./checks/syntax.ts";
import { noteWeakenedTests } from "./checks/weakened-tests.ts";
import { diffFiles, openComparedSnapshots, pairMovedFiles } from "./difference.ts";
import { type GatePolicy, withPolicyDefaults } from "./policy.ts";
import type { GateCheck, GateResult } from "./result.ts";
import { checkNotRun } from "./result.ts";
import { redactFoundSecrets } from "./secret-search.ts";

export type { GatePolicy };

export interface GateInput {
  readonly repository: Repository;
  readonly base: string;
  readonly tree: string;
  /** The commit of the base branch whose `.aea.yaml` counts. By default, `base`. */
  readonly settingsFrom?: string;
  /** Where `base` is a pull request's head: the commit of the base branch that it started from. */
  readonly fork?: string;
  readonly policy?: Partial<GatePolicy>;
  /** How to run the repository's commands, or a sentence that says why none is run. */
  readonly commands: CommandRunner | { readonly skipped: string };
  /** The installation's own credentials. */
  readonly secrets?: readonly string[];
  /**
   * Gives what people wrote about the change, oldest first. New numbers are traced to it, and its passwords may not be
   * copied. Without it, neither is checked.
   */
  readonly numberSources?: () => Promise<readonly string[]>;
  /** Set where the change's author has named the lists that it left out, as a recipe does. They are then not searched for. */
  readonly listsChecked?: boolean;
  /** Gives the result that is recorded under `key`, or else calls `build`. Equal keys mean the same tree and commands. */
  readonly reuseBuild?: (key: string, build: () => Promise<BuildOutcome>) => Promise<BuildOutcome>;
}

/**
 * Runs every check on the change from `base` to `tree`, whatever wrote it: first those of the files, and then, if they
 * pass, the repository's build and tests.
 */
export async function runGate(input: GateInput): Promise<GateResult> {
  const ofFiles = await checkFiles(input);
  const { checks: ofCommands, built } = ofFiles.some(isFailed)
    ? buildNotRun("The change failed a check above.")
    : await checkCommands(input);
  const redact = (text: string): string => redactFoundSecrets(text, input.secrets ?? []);
  const all = [...ofFiles, ...ofCommands];
  return {
    passed: !all.some(isFailed),
    built,
    alerts: all.flatMap(({ alerts = [] }) => alerts.map(redact)),
    checks: all.map(({ alerts: _, ...check }) => ({ ...check, detail: redact(check.detail) })),
  };
}

async function checkFiles({ repository, base, tree, secrets = [], ...input }: GateInput): Promise<GateCheck[]> {
  const policy = withPolicyDefaults(input.policy);
  const changed = await repository.changedFiles(base, tree);
  const paths = await checkProtectedPaths(changed, policy);
  const paired = await pairMovedFiles(repository, base, tree, changed);
  const bulk = checkFileCountAndSize(paired, policy);
  if (isFailed(bulk)) return tooBig(paths, bulk);

  const sides = openComparedSnapshots(repository, base, tree);
  const files = await diffFiles(repository, paired, sides);
  // A whole file rewritten is over the limit, and the cause is in its bytes.
  const bytes = await checkBytes(files, sides, policy);
  const size = checkLineCount(files, policy);
  if (isFailed(size)) return tooBig(bytes, paths, size);

  const syntax = await checkSyntax(files, sides.after, secrets);
  const sources = input.numberSources && lazyAsync(input.numberSources);
  const leaks = await checkSecrets(files, sides, { own: secrets, sources, byPerson: policy.byPerson });
  const numbers = sources && (await traceNewNumbers(files, sides.before, sources, (input.fork ?? base) !== base));
  // Garbled text is full of rare syllables.
  const notes = [numbers, isFailed(bytes) ? undefined : noteRareHangul(files), noteWeakenedTests(files)];
  if (!input.listsChecked) {
    const { noteOmissions } = await import("./checks/completeness.ts");
    notes.push(await noteOmissions(files, sides.after, repository, base));
  }
  const checks = [bytes, syntax, paths, leaks, size, checkMarkers(files), ...notes];
  return checks.filter((check) => check !== undefined);
}

function tooBig(...done: GateCheck[]): GateCheck[] {
  return [...done, checkNotRun("Other checks of the files", "The change is too big.")];
}

async function checkCommands(input: GateInput): Promise<BuildOutcome> {
  const { repository, base, settingsFrom = base, commands, reuseBuild = (_key, build) => build() } = input;
  if ("skipped" in commands) return buildNotRun(commands.skipped);
  const changed = (await repository.changedFiles(base, input.tree)).map(({ path }) => path);
  const checks = await findProjectChecks(repository.snapshot(settingsFrom), {
    changed,
    revised: repository.snapshot(input.tree),
  });
  if (hasCommands(checks))
    return reuseBuild(digest([input.tree, checks]), () => checkBuildAndTests(checks, input, commands));
  if (checks.source === "settings") return buildNotRun(`The repository's ${REPO_SETTINGS_FILE} turns them off.`);
  if (checks.kind) return noTestRan(`This is a ${checks.kind} project, which cannot be built here.`);
  return noTestRan(
    `The repository names none, and none was detected for these files. Add "checks" to ${REPO_SETTINGS_FILE} to have them run.`,
  );
}

function isFailed({ result }: GateCheck): boolean {
  return result === "failed";
}

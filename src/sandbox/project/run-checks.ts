import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { digest } from "../../base/digest.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import type { CommandRunner } from "../runner.ts";
import { withTemporaryFolder } from "../temporary-folder.ts";
import { findProjectChecks, type ProjectChecks } from "./detect.ts";
import { type FolderCache, openFolderCache } from "./folder-cache.ts";
import { type InstalledProject, withInstalledProject } from "./project.ts";
import { type CheckRuns, describeProject, findFailedPrerequisite, listSteps } from "./steps.ts";
import { findMissingProgram, identifyToolchain } from "./toolchain.ts";

export interface CheckResults extends Pick<InstalledProject, "checks" | "missing" | "missingPrograms" | "gaps"> {
  readonly runs: CheckRuns;
}

export interface RunChecksOptions {
  readonly repository: Repository;
  readonly runner: CommandRunner;
  /** The base branch's checks. By default, those of the commit itself. */
  readonly checks?: ProjectChecks;
  /** Stands in for the first run, if one is needed, so that its build can be kept. */
  readonly firstRun?: () => Promise<CheckResults>;
}

const CACHE_LIMITS = { bytes: 200 * 2 ** 20, ageMs: 24 * 3600_000 };
const runsSchema = z.record(z.string(), z.object({ ok: z.boolean(), output: z.string(), ms: z.number() }));

/** Builds, lints and tests an installed project. A step is skipped if one that it depends on has failed. */
export async function runChecks(installed: InstalledProject): Promise<CheckResults> {
  const { checks, missing, missingPrograms, gaps, prepared, runStep } = installed;
  const runs = { ...prepared };
  for (const step of listSteps(checks)) {
    if (!step.project || step.step === "install" || missingPrograms[describeProject(step.project)]) continue;
    if (!findFailedPrerequisite(step, runs)) runs[step.name] = await runStep(step);
  }
  return { checks, missing, missingPrograms, gaps, runs };
}

/** Runs all checks in a fresh copy of a commit or a tree. */
export function runChecksOnTree(head: string, { repository, runner, checks }: RunChecksOptions): Promise<CheckResults> {
  const tree = { files: repository.snapshot(head), checks, source: { repository, head } };
  return repository.withBuildTree(head, (root) => withInstalledProject(runner, { ...tree, root }, runChecks));
}

/**
 * Runs the checks on the base commit. A failure there excuses the same failure of a change, so it must show twice, and
 * at least once in this call. If the runner has a cache, results are kept for a day for each commit, set of checks and
 * toolchain.
 */
export async function runChecksOnBase(base: string, options: RunChecksOptions): Promise<CheckResults> {
  const { repository, runner } = options;
  const all = options.checks ?? (await findProjectChecks(repository.snapshot(base)));
  const checks = { ...all, projects: all.projects.filter(({ isNew }) => !isNew) };
  const runAfresh = (): Promise<CheckResults> => runChecksOnTree(base, { ...options, checks });
  const { firstRun = runAfresh } = options;
  const commit = runner.cache && (await repository.resolve(base));
  if (!runner.cache || !commit) return confirmFailures(await firstRun(), runAfresh);

  const toolchains = await Promise.all(checks.projects.map(({ versions }) => identifyToolchain(runner, versions)));
  const commands = listSteps(checks).map(({ name, command }) => [name, command]);
  const key = digest([commit, commands, checks.services, checks.env, toolchains]);
  const cache = openFolderCache(join(runner.cache.dir, "results"), CACHE_LIMITS);
  const runs = await readCachedRuns(cache, key);
  if (runs) return confirmFailures({ checks, missing: undefined, missingPrograms: {}, gaps: [], runs }, firstRun);

  const results = await confirmFailures(await firstRun(), runAfresh);
  if (isCacheable(results)) await cacheRuns(cache, key, results.runs);
  return results;
}

/** Runs the checks once more if any has failed. A step passes if it does in either run. */
async function confirmFailures(first: CheckResults, runAgain: () => Promise<CheckResults>): Promise<CheckResults> {
  if (!isCacheable(first) || Object.values(first.runs).every((run) => run?.ok)) return first;
  const second = await runAgain();
  const passed = Object.entries(first.runs).filter(([, run]) => run?.ok);
  return { ...first, runs: { ...first.runs, ...second.runs, ...Object.fromEntries(passed) } };
}

/**
 * Whether results depend on the commit alone. A registry that was down, a busy machine or a missing program says
 * nothing of it.
 */
function isCacheable({ checks, missingPrograms, gaps, runs }: CheckResults): boolean {
  const isMachineFault = listSteps(checks).some(({ name, step }) => {
    const run = runs[name];
    return (
      run?.ok === false && (step === "install" || step === "setup" || run.problem || findMissingProgram(run.output))
    );
  });
  return !isMachineFault && gaps.length === 0 && Object.keys(missingPrograms).length === 0;
}

function readCachedRuns(cache: FolderCache, key: string): Promise<CheckRuns | undefined> {
  return withTemporaryFolder(async (scratch) => {
    const folder = join(scratch, "entry");
    if (!(await cache.restore(key, folder))) return undefined;
    return runsSchema.parse(JSON.parse(await readFile(join(folder, "runs.json"), "utf8")));
  }).catch(() => undefined);
}

function cacheRuns(cache: FolderCache, key: string, runs: CheckRuns): Promise<void> {
  return withTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "runs.json"), JSON.stringify(runs));
    await cache.save(key, folder);
  });
}

import { keepOpen, type OpenResource } from "../../base/keep-open.ts";
import { truncateMiddle } from "../../base/truncate-middle.ts";
import { listFirstItems } from "../../gate/result.ts";
import type { ProjectChecks } from "../../sandbox/project/detect.ts";
import { type InstalledProject, withInstalledProject } from "../../sandbox/project/project.ts";
import { type CheckResults, runChecks, runChecksOnBase } from "../../sandbox/project/run-checks.ts";
import type { CommandRunner, RunResult } from "../../sandbox/runner.ts";
import { withSpecialFilesRemoved } from "../../sandbox/special-files.ts";
import type { Checkout, Repository } from "../../workspace/git/repository.ts";
import { findBuildLeftovers, outermostNewPaths } from "./build-leftovers.ts";

const LONGEST_INSTALL_OUTPUT = 2500;

/** A shell line, or the project's formatter on some files. */
export type FolderAction =
  { readonly command: string; readonly install: boolean } | { readonly format: readonly string[] };

export interface FolderRun {
  /** Undefined if there was no formatter to run. */
  readonly result: Omit<RunResult, "ms"> | undefined;
  /** The sources after the action, with harmed bytes repaired. */
  readonly tree: string;
  readonly notes: readonly string[];
}

/**
 * The one sandboxed folder in which an attempt's commands run. It is checked out and installed on first use. Before each
 * command only the sources that differ are written, so builds stay warm. Make one call at a time.
 */
export interface WorkFolder {
  /** The results of the project's checks on the base. */
  checkBase(): Promise<CheckResults>;
  run(tree: string, action: FolderAction): Promise<FolderRun>;
  close(): Promise<void>;
}

export interface WorkFolderOptions {
  readonly repository: Repository;
  readonly base: string;
  readonly runner: CommandRunner;
  readonly checks: ProjectChecks;
}

interface OpenFolder {
  readonly project: InstalledProject;
  readonly checkout: Checkout;
}

export function createWorkFolder(options: WorkFolderOptions): WorkFolder {
  const { repository, base, runner, checks } = options;
  let opened: OpenResource<OpenFolder> | undefined;
  let warmed: { results: CheckResults; leftovers: ReadonlySet<string> } | undefined;
  let isUsed = false;

  async function open(): Promise<OpenFolder> {
    opened ??= await keepOpen<OpenFolder>((use) =>
      repository.withCheckout(base, (checkout) => {
        const tree = {
          root: checkout.root,
          files: repository.snapshot(base),
          checks,
          source: { repository, head: base },
        };
        return withInstalledProject(withSpecialFilesRemoved(runner), tree, (project) => use({ project, checkout }));
      }),
    );
    return opened.resource;
  }

  /** Runs the checks on the base, once. That fills the build's caches, and shows which files a build leaves behind. */
  async function warm(): Promise<NonNullable<typeof warmed>> {
    if (warmed) return warmed;
    const { project, checkout } = await open();
    await checkout.update(base);
    const results = await runChecks(project);
    const contents = { tracked: await repository.files(base), untracked: await checkout.untracked() };
    warmed = { results, leftovers: outermostNewPaths(contents) };
    return warmed;
  }

  async function runCommand(tree: string, command: string, install: boolean): Promise<FolderRun> {
    const { project, checkout } = await open();
    const warmedUp = await warm();
    await checkout.update(tree);
    const failedInstall = await project.installFor((await repository.changedFiles(base, tree)).map(({ path }) => path));
    // What an install or a formatter has left is not this command's work.
    const earlier = await checkout.untracked();
    const result = await project.run(command, { network: install });
    const contents = {
      root: checkout.root,
      tracked: await repository.files(tree),
      untracked: await checkout.untracked(),
    };
    const leftovers = await findBuildLeftovers(contents, new Set([...warmedUp.leftovers, ...earlier]));
    const collected = await checkout.collect((path) => leftovers.has(path));

    const places = outermostNewPaths({ ...contents, untracked: [...leftovers] });
    const known = new Set([...warmedUp.leftovers, ...outermostNewPaths({ ...contents, untracked: earlier })]);
    const news = [...places].filter((place) => !known.has(place));
    const notes = collected.repairs.map(({ message }) => message);
    if (failedInstall) notes.unshift(describeFailedInstall(failedInstall));
    if (news.length > 0) notes.push(`Left out of the change as build output: ${listFirstItems(news)}.`);
    return { result, tree: collected.tree, notes };
  }

  async function format(tree: string, paths: readonly string[]): Promise<FolderRun> {
    const { project, checkout } = await open();
    await checkout.update(tree);
    const runs = await project.fix(paths);
    // A formatter's new files are its caches.
    const collected = await checkout.collect(() => true);
    const result = {
      ok: runs.every(({ result }) => result.ok),
      output: runs.flatMap(({ result }) => (result.ok ? [] : [result.output])).join("\n"),
      problem: runs.find(({ result }) => result.problem)?.result.problem,
    };
    const notes = collected.repairs.map(({ message }) => message);
    return { result: runs.length > 0 ? result : undefined, tree: collected.tree, notes };
  }

  return {
    // The base's results are cached for other jobs, so they may not come from a folder in which a change has run.
    checkBase: () =>
      runChecksOnBase(base, { ...options, firstRun: isUsed ? undefined : async () => (await warm()).results }),
    async run(tree, action) {
      const { installed } = (await open()).project;
      const failure = !isUsed && installed?.ok === false && describeFailedInstall(installed);
      isUsed = true;
      const ran = await ("format" in action
        ? format(tree, action.format)
        : runCommand(tree, action.command, action.install));
      return failure ? { ...ran, notes: [failure, ...ran.notes] } : ran;
    },
    close: async () => opened?.close(),
  };
}

/** Runs a command in a folder of its own, which holds only a tree and its dependencies. */
export async function runInCleanCopy(options: WorkFolderOptions, head: string, command: string): Promise<RunResult> {
  const { repository, base, runner, checks } = options;
  const changed = (await repository.changedFiles(base, head)).map(({ path }) => path);
  const tree = { files: repository.snapshot(head), checks, source: { repository, head } };
  return repository.withBuildTree(head, (root) =>
    withInstalledProject(runner, { ...tree, root }, async ({ installed, installFor, run }) => {
      const install = (await installFor(changed)) ?? installed;
      const result = await run(command);
      return install?.ok === false ? { ...result, output: describeFailedInstall(install) + result.output } : result;
    }),
  );
}

function describeFailedInstall({ output }: RunResult): string {
  return `The install had failed:\n${truncateMiddle(output, LONGEST_INSTALL_OUTPUT)}\n`;
}

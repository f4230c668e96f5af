import { digest } from "../../base/digest.ts";
import { PermanentError } from "../../base/errors.ts";
import { lazyAsync } from "../../base/memoize.ts";
import type {
  ChangeTester,
  ChangeValidation,
  CommandEffect,
  CommandWorkspace,
  WriteGuard,
} from "../../domain/change-tester.ts";
import { changeValidationSchema } from "../../domain/change-tester.ts";
import type { Change, Workspace } from "../../domain/workspace.ts";
import { checkProtectedPaths } from "../../gate/checks/protected-paths.ts";
import { findWeakenedTests } from "../../gate/checks/weakened-tests.ts";
import type { GateInput } from "../../gate/gate.ts";
import { withPolicyDefaults } from "../../gate/policy.ts";
import { readableDiff } from "../../gate/readable-diff.ts";
import type { CommandRunner } from "../../sandbox/runner.ts";
import type { CodeSearch } from "../../search/search.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { checkTree } from "./check-and-commit.ts";
import { formatChangedFiles, listEffects, undoRefusedFiles } from "./command-effects.ts";
import { normalizeCommandOutput } from "./normalize-output.ts";
import type { RecordedCommands, RecordedRun } from "./recorded-commands.ts";
import type { StepRecorder } from "./step-recorder.ts";
import { objectionToNewFiles } from "./unnamed-files.ts";

export interface ChangeTesterOptions {
  readonly repository: Repository;
  readonly base: string;
  /** Where `base` is a pull request's head: the commit of the base branch that it started from, whose settings count. */
  readonly fork?: string;
  readonly commands: CommandRunner | { readonly skipped: string };
  readonly search: () => Promise<CodeSearch>;
  readonly secrets: readonly string[];
  readonly protectedPaths: readonly string[];
  readonly numberSources?: GateInput["numberSources"];
  /** Records each result, so that after a restart even a command whose output varies reads the same. */
  readonly once: StepRecorder;
}

/**
 * Gives `use` what an expert needs to try changes out: workspaces, commands and the gate. The folder in which commands
 * run is made only if one is run, and is removed when `use` ends.
 */
export async function withChangeTester<T>(
  options: ChangeTesterOptions,
  use: (tester: ChangeTester) => Promise<T>,
): Promise<T> {
  let opened: RecordedCommands | undefined;
  const commands = lazyAsync(async () => {
    const { openRecordedCommands } = await import("./recorded-commands.ts");
    opened = await openRecordedCommands(options);
    return opened;
  });
  try {
    return await use(createChangeTester(options, commands));
  } finally {
    await opened?.close();
  }
}

function createChangeTester(options: ChangeTesterOptions, commands: () => Promise<RecordedCommands>): ChangeTester {
  const { repository, base, fork = base, search, protectedPaths } = options;

  async function protection(path: string): Promise<string | undefined> {
    const { result, detail } = await checkProtectedPaths([{ path }], withPolicyDefaults({ protectedPaths }));
    return result === "failed" ? detail : undefined;
  }

  async function applyPatch(tree: string, patch: string): Promise<Change | undefined> {
    try {
      return await repository.changeBetween(base, await repository.treeOf({ base: tree, patch }));
    } catch (error) {
      if (error instanceof PermanentError) return undefined;
      throw error;
    }
  }

  function withCommands(workspace: Workspace): CommandWorkspace {
    /** Runs something on the workspace's files, and takes in what it changed. */
    async function applyRun(
      guard: WriteGuard | undefined,
      run: (tree: string) => Promise<RecordedRun>,
    ): Promise<Omit<CommandEffect, "ok" | "output"> & Pick<RecordedRun, "result">> {
      const before = await repository.treeOf(await workspace.change());
      const refusal: WriteGuard = async (path, text) => (await protection(path)) ?? guard?.(path, text);
      const { result, tree, notes } = await undoRefusedFiles(repository, before, await run(before), refusal);
      await workspace.reset(await repository.changeBetween(base, tree));
      return { result, notes, changed: await listEffects(repository, before, tree) };
    }

    return {
      ...workspace,
      async run(command, { install = false, guard } = {}) {
        const { result, ...effects } = await applyRun(guard, async (tree) =>
          (await commands()).run(tree, { command, install }),
        );
        return { ok: false, output: "", ...result, ...effects };
      },
      async format({ guard, force = false } = {}) {
        const { result, ...effects } = await applyRun(guard, async (tree) =>
          formatChangedFiles(repository, await commands(), { fork, tree, force }),
        );
        return result && { ...result, ...effects };
      },
    };
  }

  const tester: ChangeTester = {
    index: lazyAsync(async () => (await search()).at(repository, base)),
    withWorkspace: (start, use) =>
      repository.withWorkspace(base, async (workspace) => {
        if (start?.patch) await workspace.reset(start);
        return use(withCommands(workspace));
      }),
    carryOver: ({ patch }) => applyPatch(base, patch),
    async reapply({ from, to }, onto) {
      const { patch } = await repository.changeBetween(await repository.treeOf(from), await repository.treeOf(to));
      return applyPatch(await repository.treeOf(onto), patch);
    },
    objectionToNewFiles: async (start, change, account) =>
      objectionToNewFiles(
        repository,
        start ? await repository.treeOf(start) : base,
        await repository.treeOf(change),
        account,
      ),
    protection,
    baseline: lazyAsync(async () => (await commands()).baseline()),
    run: async (change, command) => (await commands()).runInCleanCopy(await repository.treeOf(change), command),
    validate: (change) =>
      options.once(`trial:${digest(change)}`, changeValidationSchema, () => validateChange(options, change)),
    diff: async (change) => readableDiff(repository, change.base, await repository.treeOf(change)),
    draft: async (start, names) => (await import("./draft-member.ts")).draftOnChange(tester, options, start, names),
  };
  return tester;
}

async function validateChange(options: ChangeTesterOptions, change: Change): Promise<ChangeValidation> {
  const { repository, base, protectedPaths } = options;
  const tree = await repository.treeOf(change);
  const { checks, alerts } = await checkTree({ ...options, tree, policy: { protectedPaths }, isPartial: false });
  const faults = checks
    .filter(({ result }) => result === "failed")
    .map(({ name, detail, output }) => ({
      name,
      detail: normalizeCommandOutput(detail),
      output: output && normalizeCommandOutput(output),
    }));
  return { faults, alerts: [...alerts], weakenedTests: await findWeakenedTests(repository, base, tree) };
}

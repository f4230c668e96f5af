import { z } from "zod";
import { cutLog } from "../../base/cut-log.ts";
import { digest } from "../../base/digest.ts";
import { PermanentError } from "../../base/errors.ts";
import { createMutex } from "../../base/mutex.ts";
import { type Baseline, baselineSchema, type CommandResult, commandResultSchema } from "../../domain/change-tester.ts";
import { redactFoundSecrets } from "../../gate/secret-search.ts";
import { findProjectChecks, hasCommands } from "../../sandbox/project/detect.ts";
import { listSteps } from "../../sandbox/project/steps.ts";
import { REPO_SETTINGS_FILE } from "../../workspace/repo-config/settings.ts";
import type { ChangeTesterOptions } from "./change-tester.ts";
import { normalizeCommandOutput } from "./normalize-output.ts";
import { createWorkFolder, type FolderAction, runInCleanCopy } from "./work-folder.ts";

const LONGEST_BASELINE_OUTPUT = 10_000;
const MAX_PATCH_MEGABYTES = 20;

const recordSchema = z.object({
  result: commandResultSchema.optional(),
  /** What the command did to the tree that it ran on. */
  patch: z.string(),
  notes: z.array(z.string()),
});

export interface RecordedRun {
  /** Undefined if there was no formatter to run. */
  readonly result: CommandResult | undefined;
  readonly tree: string;
  readonly notes: readonly string[];
}

/**
 * An attempt's commands, each recorded as a step with its output and its patch. After a crash they read the same, so the
 * model's recorded replies still fit and none is paid for twice.
 */
export interface RecordedCommands {
  /** Why no command may be run, if none may. */
  readonly skipped: string | undefined;
  baseline(): Promise<Baseline>;
  run(tree: string, action: FolderAction): Promise<RecordedRun>;
  runInCleanCopy(tree: string, command: string): Promise<CommandResult>;
  close(): Promise<void>;
}

export async function openRecordedCommands(options: ChangeTesterOptions): Promise<RecordedCommands> {
  const { repository, base, fork = base, commands: runner, secrets, once } = options;
  if ("skipped" in runner) return noCommands(runner.skipped);
  const checks = await findProjectChecks(repository.snapshot(fork));
  if (!hasCommands(checks) && checks.source === "settings")
    return noCommands(`The repository's ${REPO_SETTINGS_FILE} turns them off.`);

  const place = { repository, base, runner, checks };
  const folder = createWorkFolder(place);
  const inTurn = createMutex();
  /** A command's result depends on those before it, so each step's name is a digest of them all. */
  let history = base;
  /** The commands that were read from the record, and whose build outputs and packages the folder therefore lacks. */
  const toReplay: [tree: string, action: FolderAction][] = [];

  async function runLive(tree: string, action: FolderAction): Promise<z.infer<typeof recordSchema>> {
    for (const earlier of toReplay.splice(0)) await folder.run(...earlier);
    const ran = await folder.run(tree, action);
    const result = ran.result && resultOf(ran.result, secrets);
    const { patch } = await repository.changeBetween(tree, ran.tree);
    if (Buffer.byteLength(patch, "base64") <= MAX_PATCH_MEGABYTES * 2 ** 20)
      return { result, patch, notes: ran.notes.map((note) => redactFoundSecrets(note, secrets)) };
    return { result, patch: "", notes: [`What it changed was undone, because it is over ${MAX_PATCH_MEGABYTES} MB.`] };
  }

  async function run(tree: string, action: FolderAction): Promise<RecordedRun> {
    history = digest([history, tree, action]);
    let wasRecorded = true;
    const { result, patch, notes } = await once(`command:${history}`, recordSchema, () => {
      wasRecorded = false;
      return runLive(tree, action);
    });
    if (wasRecorded && "command" in action && !result?.problem) toReplay.push([tree, action]);
    return { result, notes, tree: await repository.treeOf({ base: tree, patch }) };
  }

  async function runBaseline(): Promise<Baseline> {
    if (!hasCommands(checks)) return { checks: [] };
    const { missing, runs } = await folder.checkBase();
    if (missing) return { skipped: `They need ${missing}, which is not installed where AEA runs commands.` };
    return {
      checks: listSteps(checks).flatMap(({ name, step, command }) => {
        const ran = runs[name];
        if (ran?.ok) return step === "install" ? [] : [{ name, command, result: { ok: true, output: "" } }];
        const result = ran && resultOf(ran, secrets);
        return [
          { name, command, result: result && { ...result, output: cutLog(result.output, LONGEST_BASELINE_OUTPUT) } },
        ];
      }),
    };
  }

  return {
    skipped: undefined,
    baseline: () => inTurn(() => once(`baseline:${base}`, baselineSchema, runBaseline)),
    run: (tree, action) => inTurn(() => run(tree, action)),
    runInCleanCopy: (tree, command) =>
      once(`clean-command:${digest([tree, command])}`, commandResultSchema, async () =>
        resultOf(await runInCleanCopy(place, tree, command), secrets),
      ),
    close: () => inTurn(folder.close),
  };
}

function noCommands(skipped: string): RecordedCommands {
  const refuse = (): Promise<never> => Promise.reject(new PermanentError(`No command can be run. ${skipped}`));
  return { skipped, baseline: async () => ({ skipped }), run: refuse, runInCleanCopy: refuse, close: async () => {} };
}

function resultOf({ ok, output, problem }: CommandResult, secrets: readonly string[]): CommandResult {
  return { ok, output: normalizeCommandOutput(redactFoundSecrets(output, secrets)), problem };
}

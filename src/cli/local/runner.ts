import { join } from "node:path";
import { truncateToLine } from "../../base/truncate.ts";
import { cacheFolder } from "../../config/folders.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import type { GateInput } from "../../gate/gate.ts";
import { readRepoSettings } from "../../workspace/repo-config/settings.ts";
import { printNotice } from "../terminal.ts";

const LONGEST_NOTICE = 160;

export type LocalCommands = GateInput["commands"];

/**
 * Chooses the runner for the repository's checks. Probing the sandbox takes time, so that is skipped if nothing would
 * run in it.
 */
export async function commandsFor(
  runner: (() => Promise<LocalCommands>) | undefined,
  files: Snapshot,
): Promise<LocalCommands> {
  if (!runner) return { skipped: "They were turned off with --no-checks." };
  const { checks, preview } = await readRepoSettings(files);
  const none = checks !== undefined && Object.keys(checks).length === 0 && !preview;
  return none ? { skipped: "The repository's .aea.yaml turns them off." } : runner();
}

/**
 * Creates the runner for the repository's checks, sandboxed if possible. With `needsSandbox`, for code that a model may
 * have written, nothing is run without one.
 */
export async function createLocalRunner(registries: readonly string[], needsSandbox: boolean): Promise<LocalCommands> {
  const options = { env: process.env, cacheDir: join(cacheFolder(process.env), "projects") };
  const { createBubblewrapRunner } = await import("../../sandbox/bubblewrap.ts");
  const { createPlainRunner } = await import("../../sandbox/plain.ts");
  const sandbox = await createBubblewrapRunner({ ...options, registries, hide: [] });
  if ("unavailable" in sandbox && needsSandbox) {
    printNotice(
      `Nothing will be built or tested. ${sandbox.unavailable} --unsandboxed runs the change's code with all of your rights.`,
    );
    return { skipped: "There is no sandbox to run them in, and --unsandboxed was not given." };
  }
  if ("unavailable" in sandbox) printNotice(`The repository's commands run with no sandbox. ${sandbox.unavailable}`);
  const runner = "unavailable" in sandbox ? createPlainRunner(options) : sandbox;
  const said = new Set<string>();
  return {
    ...runner,
    run(command, runOptions) {
      const label = truncateToLine(runOptions.label ?? command, LONGEST_NOTICE);
      if (!said.has(label)) printNotice(`Running ${label}`);
      said.add(label);
      return runner.run(command, runOptions);
    },
  };
}

import { join } from "node:path";
import { cacheFolder } from "../../config/folders.ts";
import { printNotice } from "../terminal.ts";
import type { LocalCommands } from "./job.ts";

/**
 * Creates the runner for the repository's checks, sandboxed if possible. Unless a model of AEA's wrote the change, the
 * commands are the user's own, so a missing sandbox is only a warning.
 */
export async function createLocalRunner(registries: readonly string[], needsSandbox: boolean): Promise<LocalCommands> {
  const options = { env: process.env, cacheDir: join(cacheFolder(process.env), "projects") };
  const { createBubblewrapRunner } = await import("../../sandbox/bubblewrap.ts");
  const { createPlainRunner } = await import("../../sandbox/plain.ts");
  const sandbox = await createBubblewrapRunner({ ...options, registries, hide: [] });
  if ("unavailable" in sandbox && needsSandbox) {
    printNotice(
      `Nothing will be built or tested. ${sandbox.unavailable} --unsandboxed runs the model's code all the same.`,
    );
    return { skipped: "There is no sandbox to run them in, and --unsandboxed was not given." };
  }
  if ("unavailable" in sandbox) printNotice(`The repository's commands run with no sandbox. ${sandbox.unavailable}`);
  const runner = "unavailable" in sandbox ? createPlainRunner(options) : sandbox;
  const said = new Set<string>();
  return {
    ...runner,
    run(command, runOptions) {
      if (!said.has(command)) printNotice(`Running ${command}`);
      said.add(command);
      return runner.run(command, runOptions);
    },
  };
}

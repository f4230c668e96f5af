import { resolve } from "node:path";
import type { Site } from "../../jobs/site.ts";
import type { Log } from "../../telemetry/log.ts";
import { bubblewrapRunner } from "../../workspace/sandbox/bubblewrap.ts";
import { plainRunner } from "../../workspace/sandbox/plain.ts";
import type { Settings } from "../settings/settings.ts";

/** Without a sandbox the service runs no repository command, unless the operator has said that it may. */
export async function commandRunner({ sandbox, variables, env, files }: Settings, log: Log): Promise<Site["commands"]> {
  if (sandbox.kind === "unsandboxed") {
    log.warn("Repositories' commands run with no sandbox, and can do whatever this account can.");
    return plainRunner({ env: variables });
  }
  const hide = [resolve(env.AEA_DATA_DIR), ...files];
  const runner = await bubblewrapRunner({ env: variables, hide, readable: sandbox.readable });
  if (!("unavailable" in runner)) return runner;
  log.warn(`No repository will be built or tested. ${runner.unavailable}`);
  return { skipped: "This installation has no sandbox to run them in." };
}

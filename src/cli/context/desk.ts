import { setTimeout as sleep } from "node:timers/promises";
import type { ContextDesk } from "../../domain/context-desk.ts";
import { Unavailable } from "../../domain/errors.ts";
import { type Scrub, scrubber } from "../../telemetry/scrub.ts";
import { runningService } from "../running.ts";
import { readEnvironment } from "../settings/environment.ts";
import { secretsIn } from "../settings/secrets.ts";
import { loadEnvFile, readSettings } from "../settings/settings.ts";
import { WrongCall } from "../wrong-call.ts";
import type { LocalDesk } from "./local-desk.ts";
import { remoteDesk } from "./remote-desk.ts";

export interface DeskOptions {
  /** Where the installation's `.env`, `aea.yaml` and data are. Editors and cron start commands elsewhere. */
  readonly dir?: string;
  readonly config?: string;
}

export interface DeskAccess {
  readonly scrub: Scrub;
  /** Unknown where only a service's address is. */
  readonly pollSeconds?: number;
  withDesk<T>(use: (desk: ContextDesk) => Promise<T>): Promise<T>;
}

/** Under the minute after which an MCP client gives up. */
const LONGEST_WAIT_MS = 50_000;
const PAUSE_MS = 250;

/**
 * The running service if there is one, and otherwise the store itself. That is decided anew for each use, and the store is
 * held only for that long: the embedded database takes one process at a time, and an editor keeps `aea mcp` alive for days.
 */
export async function deskAccess({ dir, config }: DeskOptions): Promise<DeskAccess> {
  // An editor starts this in any project's folder, whose `.env` must have no say in where the token goes.
  const named =
    process.env.AEA_URL && (await runningService({ env: readEnvironment(process.env), variables: process.env }));
  if (named) return { scrub: scrubber(secretsIn(process.env)), withDesk: (use) => use(remoteDesk(named)) };

  if (dir !== undefined) enter(dir);
  loadEnvFile();
  const settings = await readSettings(process.env, config);
  const scrub = scrubber(settings.secrets);
  let local: Promise<LocalDesk> | undefined;

  async function withDesk<T>(use: (desk: ContextDesk) => Promise<T>): Promise<T> {
    for (const deadline = Date.now() + LONGEST_WAIT_MS; Date.now() < deadline; await sleep(PAUSE_MS)) {
      const api = await runningService(settings);
      if (api) return use(remoteDesk(api));
      local ??= import("./local-desk.ts").then(({ localDesk }) => localDesk(settings, scrub));
      const done = await (await local)(use);
      if (done) return done.result;
    }
    throw new Unavailable(`Another AEA process is busy in ${settings.env.AEA_DATA_DIR}. Try again shortly.`);
  }
  return { scrub, pollSeconds: settings.context.pollSeconds, withDesk };
}

function enter(dir: string): void {
  try {
    process.chdir(dir);
  } catch {
    throw new WrongCall(`--dir: ${dir} is not a folder that can be entered.`);
  }
}

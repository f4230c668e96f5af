import { type ChildProcess, execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { allowListedVariables } from "./environment.ts";
import { waitForConnection } from "./network/egress.ts";
import { findProcessesWithVariable } from "./processes.ts";
import {
  type CommandRunner,
  DEFAULT_COMMAND_LIMITS,
  limitsFor,
  type RunnerOptions,
  type RunOptions,
  type RunResult,
  runnerCacheOf,
  type SandboxServer,
  withCommandValidation,
} from "./runner.ts";
import { superviseCommand } from "./supervise.ts";

/**
 * Runs the command beside a watcher on descriptor 3, whose other end only the bot holds. However the bot ends, by
 * Ctrl-C or by SIGKILL, the watcher sees the end of that pipe and kills the process group.
 */
const WATCHER = '(read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 2>&1 3<&-';

/**
 * Creates a runner with no isolation: a command can do whatever the user can, and has the network whether it asks or
 * not.
 */
export function createPlainRunner({ env, limits, cacheDir }: RunnerOptions): CommandRunner {
  async function run(command: string, given: RunOptions): Promise<RunResult> {
    const { cwd, home, network, visit } = given;
    const id = randomUUID();
    const server = visit && (await serverOnFreePort());
    const options = {
      cwd,
      env: {
        ...allowListedVariables(env, network),
        AEA_COMMAND_ID: id,
        AEA_TOOLS: home && join(home, "tools"),
        PORT: server?.port.toString(),
      },
    };
    const windows = process.platform === "win32";
    const child = windows
      ? spawn(command, { ...options, shell: true, windowsHide: true, stdio: ["ignore", "pipe", "pipe"] })
      : spawn("/bin/sh", ["-c", WATCHER, "sh", command], {
          ...options,
          detached: true,
          stdio: ["ignore", "pipe", "pipe", "pipe"],
        });
    return superviseCommand(child, {
      limits: limitsFor({ ...DEFAULT_COMMAND_LIMITS, ...limits }, given),
      signal: given.signal,
      stop: () => (windows ? stopTree(child) : stopGroup(child, `AEA_COMMAND_ID=${id}`)),
      until: server && ((signal) => visit(server, signal)),
    });
  }
  return {
    run: withCommandValidation(run),
    isolated: false,
    cache: runnerCacheOf(cacheDir, ["plain", allowListedVariables(env, true)]),
  };
}

async function serverOnFreePort(): Promise<SandboxServer> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return { port, connect: () => waitForConnection(connect(port, "localhost")) };
}

/** Kills a command's process group, and its daemons. A daemon leaves the group, but is found by its environment. */
async function stopGroup({ pid }: ChildProcess, variable: string): Promise<void> {
  if (pid === undefined) return;
  kill(-pid);
  for (const daemon of await findProcessesWithVariable(variable)) kill(daemon);
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

async function stopTree({ pid, exitCode }: ChildProcess): Promise<void> {
  // Windows gives the id of a process that has ended to the next one.
  if (pid === undefined || exitCode !== null) return;
  await new Promise((resolve) => execFile("taskkill", ["/pid", String(pid), "/t", "/f"], resolve));
}

import { type ChildProcess, spawn } from "node:child_process";
import { readFile, realpath } from "node:fs/promises";
import { Writable } from "node:stream";
import { allowListedVariables, omitVariables, PROXY_VARIABLE_NAMES } from "./environment.ts";
import { pathsNeededToBuild, privateFolders, programOnPath, withDefaultHomes } from "./host-paths.ts";
import { passwdFor, SANDBOX_PATHS, SANDBOX_USER } from "./layout.ts";
import { containerMemory, memoryBudget, withConcurrencyLimit } from "./memory-budget.ts";
import { bubblewrapMounts, type SandboxView } from "./mounts.ts";
import type { EgressPolicy } from "./network/egress.ts";
import { type SocketRelay, withSocketRelay } from "./network/socket-relay.ts";
import { probeRunner } from "./probe.ts";
import { processTreeMemory } from "./processes.ts";
import {
  type CommandLimits,
  type CommandRunner,
  DEFAULT_COMMAND_LIMITS,
  limitsFor,
  type RunnerOptions,
  type RunOptions,
  type RunResult,
  runnerCacheOf,
  withCommandValidation,
} from "./runner.ts";
import { superviseCommand } from "./supervise.ts";

export interface BubblewrapOptions extends RunnerOptions, EgressPolicy {
  /** Files and folders that no command sees, even inside a readable folder: the bot's data and settings. */
  readonly hide: readonly string[];
  /** What commands may read besides the system and the toolchains on `PATH`. */
  readonly readable?: readonly string[];
  /** The memory that the bot and all its commands have between them. The default is their container's limit. */
  readonly containerBytes?: number;
}

const USER_ID = 1000;
const APPARMOR_RESTRICTION = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/** Variables that name writable folders of the bot's user. Without them, tools use the private home. */
const OUTSIDE_FOLDERS = ["GOPATH", "CARGO_HOME", "TEMP", "TMP"];

/** The folders whose files are held in memory. The home is one only if the caller gives none. */
const IN_MEMORY = ["/tmp", "/dev/shm", SANDBOX_PATHS.home];

/** Where programs under /usr keep their settings, registry tokens among them. */
const SETTINGS_IN_SYSTEM = ["/usr/etc", "/usr/local/etc"];

// Left to itself, bubblewrap keeps root's capabilities, and lets a command win them back in a namespace of its own.
const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"],
  ...["--uid", `${USER_ID}`, "--gid", `${USER_ID}`, "--die-with-parent", "--new-session"],
];

/** If the machine runs out of memory before the limit is noticed, the kernel ends the command and not the bot. */
const FIRST_TO_GO = '{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null; exec /bin/sh -c "$1" 2>&1';

/**
 * Creates a runner that sandboxes each command with bubblewrap. It tries a command first, since bubblewrap is often
 * installed where the kernel or the container will not let it work.
 */
export async function createBubblewrapRunner(
  options: BubblewrapOptions,
): Promise<CommandRunner | { unavailable: string }> {
  if (process.platform !== "linux") return { unavailable: "The sandbox needs Linux." };
  const program = programOnPath("bwrap", options.env);
  if (program === undefined) return { unavailable: "bwrap is not on PATH. Install bubblewrap 0.8 or later." };

  const reason = await probeRunner(runnerWith(program, { ...options, limits: DEFAULT_COMMAND_LIMITS }));
  if (reason === undefined) return runnerWith(program, options);
  return { unavailable: `bubblewrap does not work here (${reason}). ${await adviceForHost()}` };
}

/** `restriction` is the file of Ubuntu's switch, which containers see too. */
export async function adviceForHost(restriction = APPARMOR_RESTRICTION): Promise<string> {
  return (await readFile(restriction, "utf8").catch(() => "")).trim() === "1"
    ? "This host allows user namespaces only under an AppArmor profile: load deploy/apparmor/aea (docs/reference/deployment.md)."
    : "It must be 0.8 or later, with user namespaces allowed.";
}

function runnerWith(program: string, options: BubblewrapOptions): CommandRunner {
  const wanted = { ...DEFAULT_COMMAND_LIMITS, ...options.limits };
  const { memoryBytes, atOnce } = memoryBudget(wanted.memoryBytes, options.containerBytes ?? containerMemory());
  const limits = { ...wanted, memoryBytes };
  const outside = withDefaultHomes(omitVariables([...PROXY_VARIABLE_NAMES, ...OUTSIDE_FOLDERS], options.env));

  async function start(command: string, given: RunOptions, relay: SocketRelay | undefined): Promise<RunResult> {
    const node = await realpath(process.execPath);
    const view = viewOf(await realpath(given.cwd), { ...options, env: outside }, relay ? [node] : []);
    const args = [
      ...ISOLATION,
      ...fileSystem(view, given.home, relay, limits),
      ...["--", "/bin/sh", "-c", (relay?.startScript('"$2"') ?? "") + FIRST_TO_GO, "sh", command, node],
    ];
    // Not --clearenv: bubblewrap's own process is visible inside, with the environment that it was started with.
    const env = { ...allowListedVariables(outside, given.network), ...SANDBOX_USER, ...relay?.variables };
    const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe", "pipe"] });
    const passwd = child.stdio?.[3];
    if (passwd instanceof Writable) passwd.on("error", () => {}).end(passwdFor(USER_ID, USER_ID));
    return superviseCommand(child, {
      limits: limitsFor(limits, given),
      signal: given.signal,
      // The kernel ends every process in the sandbox with the first one.
      stop: async () => void child.kill("SIGKILL"),
      inspect: () => memoryProblem(child, limits),
      until: relay?.until,
    });
  }
  const run: CommandRunner["run"] = (command, given) =>
    withSocketRelay(given, options, (relay) => start(command, given, relay));
  return {
    run: withCommandValidation(withConcurrencyLimit(run, atOnce)),
    isolated: true,
    cache: runnerCacheOf(options.cacheDir, ["bubblewrap", allowListedVariables(outside, true), options.readable]),
  };
}

function viewOf(workTree: string, options: BubblewrapOptions, programs: readonly string[]): SandboxView {
  const { env, hide, readable = [], cacheDir } = options;
  return {
    workTree,
    readable: [...pathsNeededToBuild(env), ...readable, ...programs],
    hidden: cacheDir ? [...hide, cacheDir] : hide,
    covered: [...privateFolders(env), ...SETTINGS_IN_SYSTEM],
  };
}

function fileSystem(
  view: SandboxView,
  home: string | undefined,
  relay: SocketRelay | undefined,
  limits: CommandLimits,
): string[] {
  const inMemory = ["--size", String(limits.memoryBytes), "--tmpfs"];
  return [
    ...["--proc", "/proc", "--dev", "/dev", ...inMemory, "/dev/shm", ...inMemory, "/tmp"],
    ...[...(home ? ["--bind", home] : inMemory), SANDBOX_PATHS.home],
    ...(relay ? ["--ro-bind", relay.folder, SANDBOX_PATHS.doors] : []),
    ...bubblewrapMounts(view),
    ...[
      "--ro-bind-data",
      "3",
      "/etc/passwd",
      "--remount-ro",
      "/dev",
      "--remount-ro",
      "/",
      "--chdir",
      SANDBOX_PATHS.tree,
    ],
  ];
}

/**
 * Reports a command that is over its memory limit. Memory is polled, because a limit on address space breaks Java, Node
 * and sanitizers, and a cgroup is seldom ours to make.
 */
async function memoryProblem({ pid }: ChildProcess, { memoryBytes }: CommandLimits): Promise<string | undefined> {
  if (pid === undefined || (await processTreeMemory(pid, IN_MEMORY, memoryBytes)) <= memoryBytes) return undefined;
  return `It was stopped at the memory limit of ${Math.round(memoryBytes / 2 ** 20)} MB.`;
}

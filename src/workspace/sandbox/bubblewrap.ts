import { type ChildProcess, spawn } from "node:child_process";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Writable } from "node:stream";
import { type Environment, harmless } from "./environment.ts";
import { mountsFor } from "./mounts.ts";
import { memoryBelow } from "./processes.ts";
import { DEFAULT_LIMITS, type Limits, type Runner, type RunOptions, type RunResult } from "./runner.ts";
import { supervise } from "./supervise.ts";
import { neededToBuild, privateFolders, realPaths, searchPath, withDefaultHomes } from "./toolchains.ts";

export interface BubblewrapOptions {
  readonly env: Environment;
  readonly limits?: Partial<Limits>;
  /** Files and folders that no command sees, even inside a readable folder: the bot's data and settings. */
  readonly hide: readonly string[];
  /** What commands may read besides the system and the toolchains on `PATH`. */
  readonly readable?: readonly string[];
}

const HOME = "/tmp/home";
const USER_ID = "1000";

/** Java and others take the home folder from here and not from `HOME`. */
const PASSWD = `sandbox:x:${USER_ID}:${USER_ID}::${HOME}:/bin/sh\n`;
const OWN_VARIABLES = { HOME, TMPDIR: "/tmp", USER: "sandbox", LOGNAME: "sandbox" };

/** Variables that name writable folders of the bot's user. Without them, tools use the private home. */
const OUTSIDE_FOLDERS = { GOPATH: undefined, CARGO_HOME: undefined, TEMP: undefined, TMP: undefined };

/** Where programs under /usr keep their settings, registry tokens among them. */
const SETTINGS_IN_SYSTEM = ["/usr/etc", "/usr/local/etc"];

// Left to itself, bubblewrap keeps root's capabilities, and lets a command win them back in a namespace of its own.
const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"],
  ...["--uid", USER_ID, "--gid", USER_ID, "--die-with-parent", "--new-session"],
];

/** If the machine runs out of memory before the limit is noticed, the kernel ends the command and not the bot. */
const FIRST_TO_GO = '{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null; exec /bin/sh -c "$1" 2>&1';

/** Tries a command first: bubblewrap is often installed where the kernel or the container will not let it work. */
export async function bubblewrapRunner(options: BubblewrapOptions): Promise<Runner | { unavailable: string }> {
  if (process.platform !== "linux") return { unavailable: "The sandbox needs Linux." };
  const [program] = realPaths(searchPath(options.env).map((folder) => join(folder, "bwrap")));
  if (program === undefined) return { unavailable: "bwrap is not on PATH. Install bubblewrap 0.8 or later." };

  const trial = await tryOut(runnerWith(program, { ...options, limits: DEFAULT_LIMITS }));
  if (trial.ok) return runnerWith(program, options);
  const reason = trial.problem ?? trial.output.trim();
  return {
    unavailable: `bubblewrap does not work here (${reason}). It must be 0.8 or later, with user namespaces allowed.`,
  };
}

async function tryOut(runner: Runner): Promise<RunResult> {
  const cwd = await mkdtemp(join(tmpdir(), "aea-"));
  try {
    return await runner.run(": >written", { cwd, network: false });
  } finally {
    await rm(cwd, { recursive: true });
  }
}

function runnerWith(program: string, options: BubblewrapOptions): Runner {
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const outside = withDefaultHomes(options.env);

  async function run(command: string, { cwd, network }: RunOptions): Promise<RunResult> {
    const args = [
      ...ISOLATION,
      ...(network ? ["--share-net"] : []),
      ...fileSystem(await realpath(cwd), { ...options, env: outside }, limits),
      ...["--", "/bin/sh", "-c", FIRST_TO_GO, "sh", command],
    ];
    // Not --clearenv: bubblewrap's own process is visible inside, with the environment that it was started with.
    const env = { ...harmless(outside, network), ...OUTSIDE_FOLDERS, ...OWN_VARIABLES };
    const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe", "pipe"] });
    const passwd = child.stdio?.[3];
    if (passwd instanceof Writable) passwd.on("error", () => {}).end(PASSWD);
    return supervise(child, {
      limits,
      // The kernel ends every process in the sandbox with the first one.
      stop: async () => void child.kill("SIGKILL"),
      inspect: () => memoryProblem(child, limits),
    });
  }
  return { run, isolated: true };
}

function fileSystem(workTree: string, { env, hide, readable = [] }: BubblewrapOptions, limits: Limits): string[] {
  const inMemory = ["--size", String(limits.memoryBytes), "--tmpfs"];
  return [
    ...["--proc", "/proc", "--dev", "/dev", ...inMemory, "/dev/shm", ...inMemory, "/tmp", "--dir", HOME],
    ...mountsFor({
      workTree,
      readable: [...neededToBuild(env), ...readable],
      hidden: hide,
      covered: [...privateFolders(env), ...SETTINGS_IN_SYSTEM],
    }),
    ...["--ro-bind-data", "3", "/etc/passwd", "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", workTree],
  ];
}

/** Measured, because a limit on address space breaks Java, Node and sanitizers, and a cgroup is seldom ours to make. */
async function memoryProblem({ pid }: ChildProcess, { memoryBytes }: Limits): Promise<string | undefined> {
  if (pid === undefined || (await memoryBelow(pid)) <= memoryBytes) return undefined;
  return `It was stopped at the memory limit of ${Math.round(memoryBytes / 2 ** 20)} MB.`;
}

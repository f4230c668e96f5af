import type { Duplex } from "node:stream";
import { digest } from "../base/digest.ts";
import type { CommandEnvironment } from "./environment.ts";
import type { ProxyRouter } from "./network/proxy.ts";

/** Runs a repository's own commands: its install, build, lint and tests. */
export interface CommandRunner {
  /** `command` is a shell line, and `cwd` the top of the work tree. A command that fails is a result, not an error. */
  run(command: string, options: RunOptions): Promise<RunResult>;
  /** False if commands can reach whatever the bot's own user can. */
  readonly isolated: boolean;
  /** Where installs and results are cached, and a digest of the runner's set-up for their cache keys. */
  readonly cache?: { readonly dir: string; readonly identity: string };
}

export interface RunnerOptions {
  readonly env: CommandEnvironment;
  readonly limits?: Partial<CommandLimits>;
  /** A folder for installed dependencies and for the results of base commits. Without it, nothing is kept. */
  readonly cacheDir?: string;
}

export interface RunOptions {
  readonly cwd: string;
  readonly network: boolean;
  /** Public hosts that the network leads to, besides the registries. */
  readonly hosts?: readonly string[];
  /** Gives a sandbox without `network` a proxy, in `HTTP_PROXY`, that leads only where this does. */
  readonly router?: ProxyRouter;
  /** The command as people know it, without the lines that set it up. */
  readonly label?: string;
  /** Shortens the time limit. */
  readonly timeMs?: number;
  /** Aborting it ends the command. */
  readonly signal?: AbortSignal;
  /** A folder to be the sandbox's home, so that it outlasts the command. Without a sandbox the user's own is used. */
  readonly home?: string;
  /**
   * Makes the command a server, which gets `PORT` and is stopped when the visit ends. If the command ends first,
   * `signal` is aborted and the visit is not waited for. A visit that rejects is the result's `problem`.
   */
  readonly visit?: (server: SandboxServer, signal: AbortSignal) => Promise<void>;
}

export interface SandboxServer {
  readonly port: number;
  /** Until the server listens, this fails or gives a connection that is closed at once. */
  connect(): Promise<Duplex>;
}

export interface RunResult {
  readonly ok: boolean;
  /** Standard output and standard error together, truncated to the limit. */
  readonly output: string;
  readonly ms: number;
  /** Why the command did not run to its own end, as a sentence: a time-out, the memory limit or the like. */
  readonly problem?: string;
}

export interface CommandLimits {
  readonly timeMs: number;
  readonly outputCharacters: number;
  /** For all of a command's processes together. Only the sandbox holds a command to it. */
  readonly memoryBytes: number;
}

export const DEFAULT_COMMAND_LIMITS: CommandLimits = {
  timeMs: 15 * 60_000,
  outputCharacters: 200_000,
  memoryBytes: 4 * 2 ** 30,
};

export function limitsFor(limits: CommandLimits, { timeMs = limits.timeMs }: RunOptions): CommandLimits {
  return { ...limits, timeMs: Math.min(timeMs, limits.timeMs) };
}

/** Linux takes 128 KB for one argument. */
const MAX_COMMAND_BYTES = 100_000;

/**
 * Makes a runner return a failed result for a command that no system could start: one that is too long or has a NUL. A
 * model or a manifest can give such a command.
 */
export function withCommandValidation(run: CommandRunner["run"]): CommandRunner["run"] {
  const problem = `It could not be started: a command may have ${MAX_COMMAND_BYTES} bytes at most, and no NUL.`;
  return async (command, options) =>
    command.includes("\0") || Buffer.byteLength(command) > MAX_COMMAND_BYTES
      ? { ok: false, output: "", ms: 0, problem }
      : run(command, options);
}

export function runnerCacheOf(dir: string | undefined, setUp: unknown): CommandRunner["cache"] {
  return dir === undefined ? undefined : { dir, identity: digest(setUp) };
}

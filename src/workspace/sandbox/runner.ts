/** Runs a repository's own commands: its install, build, lint and tests. */
export interface Runner {
  /** `command` is a shell line, and `cwd` the top of the work tree. A command that fails is a result, not an error. */
  run(command: string, options: RunOptions): Promise<RunResult>;
  /** False if commands can reach whatever the bot's own user can. */
  readonly isolated: boolean;
}

export interface RunOptions {
  readonly cwd: string;
  readonly network: boolean;
}

export interface RunResult {
  readonly ok: boolean;
  /** Standard output and standard error together, clipped to the limit. */
  readonly output: string;
  readonly ms: number;
  /** Why the command did not run to its own end, as a sentence: a time-out, the memory limit or the like. */
  readonly problem?: string;
}

export interface Limits {
  readonly timeMs: number;
  readonly outputCharacters: number;
  /** For all of a command's processes together. Only the sandbox holds a command to it. */
  readonly memoryBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  timeMs: 15 * 60_000,
  outputCharacters: 200_000,
  memoryBytes: 4 * 2 ** 30,
};

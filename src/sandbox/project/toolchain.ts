import { digest } from "../../base/digest.ts";
import type { CommandRunner } from "../runner.ts";
import { withTemporaryFolder } from "../temporary-folder.ts";

export interface Toolchain {
  /** Differs whenever the tools, or the runner around them, do. */
  readonly id: string;
  /** A program that it needs and that is not installed. */
  readonly missing: string | undefined;
}

/** "Command not found", in the words of dash, bash, BusyBox, make, env and cmd.exe. */
const NOT_FOUND = [
  /^(?:\S*sh|pyenv): (?:(?:line )?\d+: )?(?:exec: )?([\w+.-]+): (?:command )?not found\r?$/m,
  /^\S*(?:make(?:\[\d+\])?|env): [‘']?([\w+-]+)[’']?: (?:No such file or directory|Command not found)\r?$/m,
  /^'([\w+.-]+)' is not recognized as an internal or external command/m,
];

export function findMissingProgram(output: string): string | undefined {
  return NOT_FOUND.map((pattern) => pattern.exec(output)?.[1]).find((name) => name !== undefined);
}

/**
 * Identifies the installed tools by the versions that `command` prints. They are asked in an empty folder, where no repository can affect
 * the answer.
 */
export async function identifyToolchain(runner: CommandRunner, command: string | undefined): Promise<Toolchain> {
  const versions = command
    ? await withTemporaryFolder((cwd) => runner.run(command, { cwd, network: false }))
    : undefined;
  return {
    id: digest([runner.cache?.identity, process.platform, process.arch, versions?.output]),
    missing: versions?.ok === false ? findMissingProgram(versions.output) : undefined,
  };
}

import { execa, type Options } from "execa";
import { quantile } from "../table.ts";

export interface Cost {
  /** Seconds. */
  readonly wall: number;
  /** Seconds, of all threads and child processes. */
  readonly cpu: number;
}

const REPEATS = 5;

/** Node cannot tell what its children used. A shell's `times` can, on its last line. */
export async function timed(
  command: readonly string[],
  options: Pick<Options, "cwd" | "env" | "extendEnv">,
): Promise<Cost & { stdout: string; stderr: string }> {
  const { stdout, stderr, durationMs } = await execa("sh", ["-c", '"$@" && times >&2', "sh", ...command], options);
  const used = [...stderr.slice(stderr.lastIndexOf("\n")).matchAll(/(\d+)m(\d+)[.,](\d+)s/g)];
  const cpu = used.reduce(
    (sum, [, minutes, whole, part]) => sum + 60 * Number(minutes) + Number(`${whole}.${part}`),
    0,
  );
  return { wall: durationMs / 1000, cpu, stdout, stderr };
}

/** The two take turns, so that a busy spell of the machine falls on both. */
export async function inTurns<One, Other>(
  one: () => Promise<One>,
  other: () => Promise<Other>,
): Promise<[One[], Other[]]> {
  const results: [One[], Other[]] = [[], []];
  for (let round = 0; round < REPEATS; round++) {
    results[0].push(await one());
    results[1].push(await other());
  }
  return results;
}

export function median<Key extends string>(runs: readonly Record<Key, number>[], key: Key): number {
  return quantile(
    runs.map((run) => run[key]),
    0.5,
  );
}

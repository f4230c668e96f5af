import type { CiRun } from "../../domain/forge.ts";

export type CiMethods = "ciRuns" | "ciLog" | "rerun";

export const STATUS_STATES: Readonly<Record<string, CiRun["state"]>> = {
  pending: "pending",
  success: "passed",
  failure: "failed",
  error: "failed",
};

export function newestOfEach<T extends { id: number }>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const oldestFirst = items.toSorted((one, other) => one.id - other.id);
  return [...new Map(oldestFirst.map((item) => [keyOf(item), item])).values()];
}

const WORST_FIRST: readonly CiRun["state"][] = ["failed", "pending", "cancelled", "passed"];

/** One job often runs twice on a commit, for the push and for the pull request. A pass must not hide a failure. */
export function worstOfEachName(runs: readonly CiRun[]): CiRun[] {
  const worstLast = runs.toSorted((one, other) => WORST_FIRST.indexOf(other.state) - WORST_FIRST.indexOf(one.state));
  return [...new Map(worstLast.map((run) => [run.name, run])).values()];
}

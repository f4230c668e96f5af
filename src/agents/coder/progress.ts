import type { FileDiff, GateFault } from "../../domain/change-tester.ts";
import type { Transcript } from "../../domain/model.ts";
import type { Change, Snapshot } from "../../domain/workspace.ts";
import { readTextIfAny } from "../toolkit/reading-tools.ts";
import type { ApprovalReason, Footprint } from "./approval.ts";
import type { ChangeAccount } from "./finish.ts";
import type { CoderPlan } from "./plan.ts";
import type { Reproduction } from "./reproduce.ts";
import type { Stop } from "./stop.ts";
import { isTestFile, mayHoldTest } from "./test-files.ts";

/** How far the conversation has come. The tools for its steps move it on, and it decides what may be written. */
export interface Progress {
  /** What the work builds on: the open pull request's change, or a draft. */
  start: Change | undefined;
  /** Set once a plan is accepted or approved. */
  planned?: Planned;
  reproduction?: Reproduction;
  /** How often the bug's test was unlocked. */
  unlocks: number;
  /** The fix that was set aside when the test was last unlocked: the change without it, and with it. */
  setAside?: { readonly from: Change; readonly to: Change };
  /** What the checks found each time that `finish` failed. */
  failures: readonly (readonly GateFault[])[];
  /** A change that passed with warnings, which the model may still mend. */
  warned?: { readonly change: Change; readonly ending: Ending };
  ending?: Ending;
}

export interface Planned {
  readonly plan: CoderPlan;
  /** Includes what the work builds on. */
  readonly footprint: Footprint;
}

/** Why the conversation ended. `refused` is our reason, such as a cap. */
export type Ending =
  | { readonly kind: "needs-approval"; readonly planned: Planned; readonly reasons: readonly ApprovalReason[] }
  | {
      readonly kind: "passed";
      readonly planned: Planned;
      readonly account: ChangeAccount;
      readonly weakenedTests: readonly string[];
    }
  | { readonly kind: "failing" }
  | { readonly kind: "refused"; readonly why: string }
  | ({ readonly kind: "stopped" } & Stop);

/** A conversation that has ended, with the change that it left. */
export interface Candidate extends Readonly<Progress> {
  readonly ending: Ending;
  readonly change: Change;
  readonly files: readonly FileDiff[];
  readonly transcript?: Transcript;
}

export type PassedCandidate = Candidate & { readonly ending: Extract<Ending, { kind: "passed" }> };

export function hasPassed(candidate: Candidate): candidate is PassedCandidate {
  return candidate.ending.kind === "passed";
}

export type Phase = "plan" | "test" | "change";

export function phaseOf({ planned, reproduction }: Progress, canRun: boolean): Phase {
  if (!planned) return "plan";
  return planned.plan.kind === "bug" && canRun && !reproduction ? "test" : "change";
}

/** Says why a file may not be written at this point of the work, or returns undefined if it may. */
export async function objectionToWriting(
  path: string,
  base: Snapshot,
  progress: Progress,
  canRun: boolean,
): Promise<string | undefined> {
  const phase = phaseOf(progress, canRun);
  if (phase === "plan") return `${path} cannot change before your plan is accepted.`;
  if (phase === "test") {
    const isAllowed = mayHoldTest(path, (await readTextIfAny(base, path)) ?? "");
    return isAllowed ? undefined : `${path} is not a test file. Call reproduce first.`;
  }
  const isLocked = isTestFile(path) && progress.reproduction?.proof?.files.some((file) => file.path === path);
  return isLocked
    ? `${path} holds the test that shows the bug, so the fix may not alter it. See unlock_test.`
    : undefined;
}

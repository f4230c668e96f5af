import type { FileDiff } from "../../domain/change-tester.ts";
import type { Triage } from "../../domain/expert.ts";
import type { Change } from "../../domain/workspace.ts";
import { globMatcher, parentFolders } from "../../workspace/repo-config/glob.ts";
import type { CoderAssignment } from "./assignment.ts";
import type { CoderPlan } from "./plan.ts";
import type { ApprovalRules } from "./settings.ts";
import { isTestFile } from "./test-files.ts";

type Risk = Triage["risk"];

const RATINGS: readonly ApprovalRules["risk"][] = ["low", "medium", "high", "never"];
/** An estimate is rough: a change may be twice its size, or this many lines more. */
const SLACK_LINES = 50;

/** The files and the number of lines that a plan or a change touches. */
export interface Footprint {
  readonly paths: readonly string[];
  readonly lines: number;
}

/** Why a plan or a change needs approval. */
export type ApprovalReason =
  | { readonly rule: "risk"; readonly risk: Risk }
  | { readonly rule: "path"; readonly glob: string; readonly paths: readonly string[] }
  | { readonly rule: "files" | "lines" | "larger"; readonly count: number; readonly limit: number }
  | { readonly rule: "unplanned"; readonly paths: readonly string[] };

export function footprintOf(files: readonly FileDiff[]): Footprint {
  return {
    paths: files.map(({ path }) => path),
    lines: files.reduce((sum, { added, removed }) => sum + added + removed, 0),
  };
}

/** Measures a change for approval. Another expert's draft needs none, so only what goes beyond it counts. */
export async function footprintBeyondDraft(
  { task: { draft }, tester }: CoderAssignment,
  change: Change | undefined,
): Promise<Footprint> {
  const drafted = draft ? await tester.diff(draft.change) : [];
  const files = change ? await tester.diff(change) : [];
  const own = files.filter(({ diff }) => !drafted.some((file) => file.diff === diff));
  return { paths: footprintOf(own).paths, lines: Math.max(0, footprintOf(files).lines - footprintOf(drafted).lines) };
}

/** Adds a plan's footprint to `start`, which is what the pull request holds already. */
export function plannedFootprint(plan: CoderPlan, start: Footprint): Footprint {
  return {
    paths: [...new Set([...start.paths, ...plan.files.map(({ path }) => path)])],
    lines: start.lines + plan.lines,
  };
}

/** Lists the reasons why a plan needs approval before any code is written. */
export async function reasonsToApprovePlan(
  rules: ApprovalRules,
  ratings: readonly Risk[],
  planned: Footprint,
): Promise<ApprovalReason[]> {
  const risk = ratings.reduce((one, other) => (RATINGS.indexOf(other) > RATINGS.indexOf(one) ? other : one));
  const isRisky = RATINGS.indexOf(risk) >= RATINGS.indexOf(rules.risk);
  return [...(isRisky ? [{ rule: "risk", risk } as const] : []), ...(await brokenRules(rules, planned))];
}

/**
 * Lists the reasons why a finished change needs approval: it breaks a rule that its plan kept or, if the plan was
 * approved, goes beyond that plan. Tests may always be added.
 */
export async function reasonsToApproveChange(
  rules: ApprovalRules,
  { planned, actual, approved }: { planned: Footprint; actual: Footprint; approved: boolean },
): Promise<ApprovalReason[]> {
  const nameOf = (reason: ApprovalReason): string => (reason.rule === "path" ? `path ${reason.glob}` : reason.rule);
  const known = (await brokenRules(rules, planned)).map(nameOf);
  const reasons = (await brokenRules(rules, actual)).filter((reason) => !known.includes(nameOf(reason)));
  if (!approved) return reasons;

  const unplanned = actual.paths.filter((path) => !planned.paths.includes(path) && !isTestFile(path));
  if (unplanned.length > 0) reasons.push({ rule: "unplanned", paths: unplanned });
  if (actual.lines > planned.lines + Math.max(planned.lines, SLACK_LINES)) {
    reasons.push({ rule: "larger", count: actual.lines, limit: planned.lines });
  }
  return reasons;
}

async function brokenRules(
  { paths: globs, maxFiles, maxLines }: ApprovalRules,
  { paths, lines }: Footprint,
): Promise<ApprovalReason[]> {
  const reasons: ApprovalReason[] = [];
  for (const glob of globs) {
    const matches = await globMatcher(glob.replace(/\/$/, ""), { nocase: true });
    const folders = (path: string): string[] => parentFolders(path).map((folder) => folder.slice(0, -1));
    const found = paths.filter((path) => [path, ...folders(path)].some(matches));
    if (found.length > 0) reasons.push({ rule: "path", glob, paths: found });
  }
  if (paths.length > maxFiles) reasons.push({ rule: "files", count: paths.length, limit: maxFiles });
  if (lines > maxLines) reasons.push({ rule: "lines", count: lines, limit: maxLines });
  return reasons;
}

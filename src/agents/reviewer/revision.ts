import { PermanentError } from "../../base/errors.ts";
import { fencedCode, type Markdown } from "../../base/markdown/markdown.ts";
import type { CommandWorkspace } from "../../domain/change-tester.ts";
import type { Tool } from "../../domain/model.ts";
import type { Change, Modification } from "../../domain/workspace.ts";
import { readRecordedChange } from "../../jobs/changes/ask-expert.ts";
import type { JobBranch } from "../../jobs/changes/branch.ts";
import { withChangeTester } from "../../jobs/changes/change-tester.ts";
import { commitAndPush } from "../../jobs/changes/commit-and-push.ts";
import { testerOptionsFor } from "../../jobs/changes/job-tester.ts";
import { objectionToNewFiles } from "../../jobs/changes/unnamed-files.ts";
import { type TreeFindings, type TreeToValidate, validateTree } from "../../jobs/changes/validate-tree.ts";
import { type JobReview, type RevisionRound, requireJobField, roundsUsed } from "../../jobs/job.ts";
import { giveUpJob } from "../../jobs/lifecycle/job-errors.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { incrementCounter } from "../../telemetry/metrics.ts";
import { workspaceTools } from "../toolkit/workspace-tools.ts";

export const MAX_REVISION_TURNS = 40;

/** A tree that has passed the gate and may be pushed. */
export interface Revision {
  readonly tree: string;
  readonly findings: TreeFindings;
}

export interface RevisionToTry extends Pick<TreeToValidate, "askedBy" | "comments"> {
  readonly change: Change;
  readonly modifications?: readonly Modification[];
  /** What the model tells people of the revision, which must name the files that its tools have added. */
  readonly account?: readonly string[];
}

export type RevisionAttempt = Revision | { readonly why: Markdown };

/** Starts a round of revision. Returns false, and hands the job to a person, once `review.maxRounds` is reached. */
export async function beginRound(leased: LeasedJob, cause: "review" | "ci"): Promise<boolean> {
  const { maxRounds } = leased.services.policy.review;
  if (roundsUsed(leased.job) >= maxRounds) {
    await giveUpJob(leased, `The limit of ${maxRounds} rounds of revision is reached.`);
    return false;
  }
  await leased.update({ state: "revising" });
  incrementCounter("aea_rounds", { cause });
  return true;
}

/**
 * Opens a workspace on `start`, which is the head or a commit on top of it. It comes with the coder's tools, and like the
 * coder's it gets a sandboxed folder once a command is run.
 */
export function withRevisionWorkspace<T>(
  { services, job }: LeasedJob,
  { mirror, fork }: JobBranch,
  start: string,
  use: (workspace: CommandWorkspace, tools: readonly Tool[]) => Promise<T>,
): Promise<T> {
  return withChangeTester({ ...testerOptionsFor(services, job, mirror, start), fork }, (tester) =>
    tester.withWorkspace(undefined, (workspace) => use(workspace, workspaceTools({ tester, workspace }))),
  );
}

/** Validates a workspace's files with `modifications` applied to them. The workspace itself is left as it was. */
export async function tryRevision(
  leased: LeasedJob,
  branch: JobBranch,
  { change, modifications = [], account, ...asked }: RevisionToTry,
): Promise<RevisionAttempt> {
  const { mirror, head, fork } = branch;
  const objection = account && (await objectionToNewFiles(mirror, change.base, await mirror.treeOf(change), account));
  if (objection) return { why: objection };
  let tree: string;
  try {
    tree = await mirror.withWorkspace(change.base, async (workspace) => {
      if (change.patch !== "") await workspace.reset(change);
      if (modifications.length > 0) await workspace.apply(modifications);
      return mirror.treeOf(await workspace.change());
    });
  } catch (error) {
    if (error instanceof PermanentError) return { why: fencedCode(error.message) };
    throw error;
  }
  if ((await mirror.changedFiles(head, tree)).length === 0) return { why: "It leaves every file as it is." };
  const made = await readRecordedChange(leased, requireJobField(leased.job, "work").made);
  const validation = await validateTree(leased, branch, { ...asked, tree, made, from: head, fork });
  return validation.passed ? { tree, findings: validation.findings } : validation;
}

/** Tells the model that its revision was refused, and what is left of it. */
export function describeRefusal(why: Markdown): string {
  return `Nothing was pushed. What you did with tools is still there, and none of the modifications was kept.\n\n${why}`;
}

/** Pushes a revision as one more round. `review` holds the replies that go with it. */
export async function pushRound(
  leased: LeasedJob,
  { mirror, head }: JobBranch,
  { tree, findings }: Revision,
  round: Omit<RevisionRound, "commit"> & { title: string; review: JobReview; merges?: string },
): Promise<void> {
  const { title, review, merges, ...record } = round;
  const work = requireJobField(leased.job, "work");
  const rounds = [...review.rounds, { ...record, commit: work.commits.length }];
  const parents = merges ? ([head, merges] as const) : ([head] as const);
  await commitAndPush(
    leased,
    mirror,
    { tree, parents, title, cause: record.cause },
    { work: { ...work, ...findings }, review: { ...review, rounds } },
  );
  await leased.update({ concerns: { ...leased.job.concerns, ci: undefined } });
}

import { RetryLater } from "../../bus/retry-later.ts";
import { incrementCounter } from "../../telemetry/metrics.ts";
import { inSpan } from "../../telemetry/trace.ts";
import type { Mirror } from "../../workspace/git/repository.ts";
import { requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { formatChangeTrailer } from "../reconcile/commit-trailer.ts";
import { type PendingPush, recordCompletedPush, recordPendingPush } from "../reconcile/pending-push.ts";
import { reconcileJob, reconcilePull } from "../reconcile/reconcile.ts";
import { findStrayCommits } from "../reconcile/stray-commits.ts";
import { commitTree } from "./check-and-commit.ts";
import { forgeScrubber } from "./ticket-passwords.ts";

export interface TreeToPush {
  readonly tree: string;
  readonly parents: readonly [string, ...string[]];
  readonly title: string;
  readonly cause: string;
}

/**
 * Commits and pushes a tree that the gate has passed. What follows from the commit is stored before the push and takes
 * effect after it, so a crash at any point leaves neither a second commit nor a forgotten one.
 */
export async function commitAndPush(
  leased: LeasedJob,
  mirror: Mirror,
  revision: TreeToPush,
  landing: PendingPush,
): Promise<void> {
  const { job, services } = leased;
  const { tree, parents, title, cause } = revision;
  const trailer = formatChangeTrailer(job, landing.work);
  const commit = await commitTree(mirror, services.policy.git, {
    tree,
    parents,
    key: job.ticket,
    title,
    scrub: forgeScrubber(leased),
    trailer,
  });
  const files = (await mirror.changedFiles(parents[0], tree)).length;

  // The model and the gate take minutes.
  const { baseHead } = await reconcileJob(leased);
  const isOvertaken = leased.job.base !== job.base || leased.job.work?.commits.length !== job.work?.commits.length;
  if (isOvertaken || findStrayCommits(leased.job, await mirror.log(baseHead, commit)).length > 0) {
    throw new RetryLater("The base or the branch is no longer what the commit was made for.", 0);
  }
  await recordPendingPush(leased, landing, commit);
  const result = await inSpan("push", {}, () =>
    leased.write(() => mirror.push(commit, requireJobField(job, "branch"))),
  );
  if (result === "moved") throw new RetryLater("Someone pushed first, so the work starts again from their commit.", 0);
  await services.store.records.addChange({ job: job.id, commit, cause, files });
  await recordCompletedPush(leased, landing, commit);
  incrementCounter("aea_commits", { cause });
  incrementCounter("aea_files_changed", {}, files);
  // A merge may have come between the last check and the push.
  await reconcilePull(leased);
}

import type { PullRequest } from "../../domain/forge.ts";
import { isPartial, requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { configuredRepoOf } from "../services.ts";
import { recordCompletedPush } from "./pending-push.ts";

/** Whether AEA may have opened the pull request. Another bot's account may be the one that it had with an earlier token. */
export function mayBeOwnPull({ author }: PullRequest): boolean {
  return author.kind !== "person";
}

/**
 * Records the pull request of a job that has pushed, if it was opened before a crash or after a backup. The branch had
 * none when the job took it, so one that is there now is the job's, unless it is a person's and the push is in doubt.
 */
export async function recoverPull(leased: LeasedJob): Promise<void> {
  const { services, job } = leased;
  if (job.pull) return;
  const found = await configuredRepoOf(services, job).forge.findPull(requireJobField(job, "branch"));
  if (!found || !(job.work || mayBeOwnPull(found))) return;
  if (!job.work && job.landing?.commit) await recordCompletedPush(leased, job.landing, job.landing.commit);
  await recordPull(leased, found);
}

export function recordPull(leased: LeasedJob, { number, url, draft }: PullRequest): Promise<void> {
  const partial = isPartial(leased.job) || undefined;
  return leased.update({ pull: { number, url }, shown: { ...leased.job.shown, draft, partial } });
}

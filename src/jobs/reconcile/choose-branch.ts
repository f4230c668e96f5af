import { PermanentError } from "../../base/errors.ts";
import type { Outcome } from "../../domain/expert.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { jobBranchName } from "../changes/naming.ts";
import type { Job } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { endWithPull } from "../lifecycle/pull-end.ts";
import { configuredRepoOf } from "../services.ts";
import { adoptBranch } from "./adopt-branch.ts";
import { findPredecessor } from "./predecessor.ts";
import { mayBeOwnPull, recoverPull } from "./recover-pull.ts";

const MOST_BRANCHES = 50;

/**
 * Gives a job that has pushed nothing its branch: the first of `aea/KEY`, `aea/KEY-2`, … that has neither commits nor a
 * pull request. But the forge may know more than a database that was restored from a backup. Then the job adopts the
 * pull request that is there, and ends if that has ended.
 */
export async function chooseBranch(leased: LeasedJob, outcome: Outcome): Promise<void> {
  const { services, job } = leased;
  if (job.work || job.landing) return recoverPull(leased);
  const earlier = await findPullOfFormerKey(leased);
  if (earlier && (await adoptBranch(leased, earlier, outcome))) return;
  const configured = configuredRepoOf(services, job);
  const mirror = await configured.mirror();
  let ended: PullRequest | undefined;
  for (let number = 1; number <= MOST_BRANCHES; number++) {
    const branch = jobBranchName(services.policy.git.branchPrefix, job.ticket, number);
    const [pull, [head]] = await Promise.all([configured.forge.findPull(branch), mirror.fetch([branch])]);
    const isForgotten = pull && (await isForgottenPull(leased, pull));
    if (pull?.state === "open") {
      if (isForgotten && (await adoptBranch(leased, pull, outcome))) return;
      if (outcome.status !== "changed") return;
      throw new PermanentError(`${pull.url} is open from ${branch}, and is not this job's. Merge or close it first.`);
    }
    if (pull) ended = isForgotten && !isReplacementWanted(job, pull) ? pull : undefined;
    if (pull || head) continue;
    if (!ended) return outcome.status === "changed" ? leased.update({ branch }) : undefined;
    await adoptBranch(leased, ended, outcome);
    await leased.update({ branch: ended.branch, base: ended.base, pull: { number: ended.number, url: ended.url } });
    return endWithPull(leased, ended);
  }
  throw new PermanentError(`${job.ticket} has had ${MOST_BRANCHES} branches, which is the limit.`);
}

/**
 * Whether people want a new pull request in place of this one, which has ended. Any retry says so of a closed one. Of a
 * merged one only a retry that began the job does: a later one merely lets a stopped job go on.
 */
function isReplacementWanted({ branch, retry, actions }: Job, pull: PullRequest): boolean {
  if (branch === pull.branch) return false;
  if (pull.state === "merged") return actions[0]?.action === "retry";
  return retry.count > 0 || actions.some(({ action }) => action === "retry");
}

/** Returns the open pull request that a forgotten job opened before its ticket moved to another project. */
async function findPullOfFormerKey(leased: LeasedJob): Promise<PullRequest | undefined> {
  const { services, job } = leased;
  const { forge } = configuredRepoOf(services, job);
  const { formerKeys = [] } = await services.store.records.ticket(job.ticket);
  for (const key of formerKeys.filter((former) => former !== job.ticket)) {
    const pull = await forge.findPull(jobBranchName(services.policy.git.branchPrefix, key, 1));
    if (pull?.state === "open" && (await isForgottenPull(leased, pull))) return pull;
  }
  return undefined;
}

/** Whether the pull request may be AEA's, and no other job knows of it. */
async function isForgottenPull({ services, job }: LeasedJob, pull: PullRequest): Promise<boolean> {
  // An ended job is stored under the name that its repository had then.
  if ((await findPredecessor(services, job))?.branch === pull.branch) return false;
  const owner = await services.store.jobs.byPull(configuredRepoOf(services, job).name, pull.number);
  return mayBeOwnPull(pull) && (!owner || owner.id === job.id);
}

import { PermanentError } from "../../base/errors.ts";
import { RetryLater } from "../../bus/retry-later.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { containsCommit } from "../../workspace/git/contains-commit.ts";
import type { Mirror } from "../../workspace/git/repository.ts";
import { requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { recoverPushedCommits } from "../reconcile/pending-push.ts";
import { findStrayCommits, handOverStrays } from "../reconcile/stray-commits.ts";
import { configuredRepoOf } from "../services.ts";

/** The job's branch and its base, as the forge has them now. */
export interface JobBranch {
  readonly mirror: Mirror;
  /** Before the first push, the base's head. */
  readonly head: string;
  readonly baseHead: string;
  /** The newest commit of the base that the branch holds. */
  readonly fork: string;
}

/**
 * Fetches the job's branch and its base, which is that of the open pull request if there is one. Throws a
 * `PermanentError` if a merge would bring the base anything but this ticket's change and people's own commits.
 */
export async function fetchBranch(leased: LeasedJob, pull: PullRequest | undefined): Promise<JobBranch> {
  const { job } = leased;
  const mirror = await configuredRepoOf(leased.services, job).mirror();
  const heads = await fetchHeads(leased, mirror, pull);
  const { base, baseHead, pushed } = heads;
  if (job.work && !pushed) throw new PermanentError(`The branch ${job.branch} is no longer in ${job.repo}.`);
  if (base !== job.base) await recordNewBase(leased, mirror, heads);
  const head = pushed ?? baseHead;

  const ahead = await mirror.log(baseHead, head);
  await recoverPushedCommits(leased, ahead);
  if (pushed && !leased.job.work) throw new PermanentError(`Someone else has made a branch named ${job.branch}.`);
  const strays = findStrayCommits(leased.job, ahead);
  if (strays.length > 0) {
    if (pull) await handOverStrays(leased, strays);
    throw new PermanentError(`${job.branch} holds commits that ${base} no longer has.`);
  }
  const fork = await mirror.mergeBase(head, baseHead);
  if (!fork) throw new PermanentError(`${job.branch} and ${base} no longer share any history.`);
  if (pushed && fork !== leased.job.fork) await leased.update({ fork });
  return { mirror, head, baseHead, fork };
}

interface Heads {
  readonly base: string;
  readonly baseHead: string;
  /** The head of the job's branch, if the forge has that. */
  readonly pushed: string | undefined;
}

/** Fetches the branch and its base, under the base's new name if it was renamed. */
async function fetchHeads({ services, job }: LeasedJob, mirror: Mirror, pull: PullRequest | undefined): Promise<Heads> {
  const { forge } = configuredRepoOf(services, job);
  const base = pull?.base ?? requireJobField(job, "base");
  const [baseHead, pushed] = await mirror.fetch([base, requireJobField(job, "branch")]);
  if (baseHead) return { base, baseHead, pushed };

  // A forge moves pull requests to a renamed branch. Before there is one, the default branch counts if it has our start.
  if (pull) {
    if ((await forge.pull(pull.number)).base !== base) throw new RetryLater(`${base} was renamed.`, 0);
  } else {
    const usual = await forge.defaultBranch();
    const [head] = await mirror.fetch([usual]);
    if (head && (await containsCommit(mirror, head, requireJobField(job, "run").base)))
      return { base: usual, baseHead: head, pushed };
  }
  throw new PermanentError(`The base branch ${base} is no longer in ${job.repo}.`);
}

/** Moves the job to another base. Its branch may have taken more from the earlier one since it was last read. */
async function recordNewBase(leased: LeasedJob, mirror: Mirror, { base, baseHead, pushed }: Heads): Promise<void> {
  const { services, job } = leased;
  const { forge } = configuredRepoOf(services, job);
  const earlier = requireJobField(job, "base");
  // If that name is gone, it was renamed.
  const earlierHead = (await mirror.fetch([earlier]))[0] ?? (await mirror.fetch([await forge.defaultBranch()]))[0];
  const taken = pushed && earlierHead && (await mirror.mergeBase(pushed, earlierHead));
  const fork = taken && !(await containsCommit(mirror, baseHead, taken)) ? taken : job.fork;
  await leased.update({ base, fork, earlierBases: [...(job.earlierBases ?? []), earlier] });
}

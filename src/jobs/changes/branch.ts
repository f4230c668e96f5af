import { PermanentError } from "../../base/errors.ts";
import { RetryLater } from "../../bus/retry-later.ts";
import type { PullRequest } from "../../domain/forge.ts";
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
  const { forge, mirror: open } = configuredRepoOf(leased.services, job);
  const mirror = await open();
  let base = pull?.base ?? requireJobField(job, "base");
  let [baseHead, pushed] = await mirror.fetch([base, requireJobField(job, "branch")]);
  // A forge moves pull requests to a renamed branch. Before there is one, the default branch counts if it has our start.
  if (!baseHead && !pull) {
    const usual = await forge.defaultBranch();
    const [head] = await mirror.fetch([usual]);
    if (head && (await containsCommit(mirror, head, requireJobField(job, "run").base)))
      [base, baseHead] = [usual, head];
  }
  if (!baseHead && pull && (await forge.pull(pull.number)).base !== base)
    throw new RetryLater(`${base} was renamed.`, 0);
  if (!baseHead) throw new PermanentError(`The base branch ${base} is no longer in ${job.repo}.`);
  if (job.work && !pushed) throw new PermanentError(`The branch ${job.branch} is no longer in ${job.repo}.`);
  if (base !== job.base) {
    const earlier = requireJobField(job, "base");
    // The branch may have taken more from its earlier base since we last looked. If that name is gone, it was renamed.
    const earlierHead = (await mirror.fetch([earlier]))[0] ?? (await mirror.fetch([await forge.defaultBranch()]))[0];
    const taken = pushed && earlierHead && (await mirror.mergeBase(pushed, earlierHead));
    const fork = taken && !(await containsCommit(mirror, baseHead, taken)) ? taken : job.fork;
    await leased.update({ base, fork, earlierBases: [...(job.earlierBases ?? []), earlier] });
  }
  const head = pushed ?? baseHead;

  const ahead = await mirror.log(baseHead, head);
  await recoverPushedCommits(leased, ahead);
  if (pushed && !leased.job.work) throw new PermanentError(`Someone else has made a branch named ${job.branch}.`);
  const strays = findStrayCommits(leased.job, ahead);
  if (strays.length > 0) {
    // The two heads were not read at one instant, so the branch may hold what the base has only just gained.
    if ((await mirror.fetch([base]))[0] !== baseHead) throw new RetryLater(`${base} has moved.`, 0);
    if (pull) await handOverStrays(leased, strays);
    throw new PermanentError(`${job.branch} holds commits that ${base} no longer has.`);
  }
  const fork = await mirror.mergeBase(head, baseHead);
  if (!fork) throw new PermanentError(`${job.branch} and ${base} no longer share any history.`);
  if (pushed && fork !== leased.job.fork) await leased.update({ fork });
  return { mirror, head, baseHead, fork };
}

/** Whether `commit` is `head` or in its history. */
export async function containsCommit(mirror: Mirror, head: string, commit: string): Promise<boolean> {
  return (
    head === commit ||
    ((await mirror.resolve(commit)) !== undefined && (await mirror.mergeBase(head, commit)) === commit)
  );
}

import type { PullRequest } from "../../domain/forge.ts";
import type { LoggedCommit } from "../../workspace/git/repository.ts";
import { isPartial, type Job, requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { configuredRepoOf } from "../services.ts";
import { isJobCommit, parseChangeTrailer } from "./commit-trailer.ts";

/** What the job's `work` and `review` become once a commit that is being pushed is on the branch. */
export type PendingPush = NonNullable<Job["landing"]>;

const MOST_REPLACED = 5;

/** Stores what is to follow from a commit, before it is pushed. */
export function recordPendingPush(leased: LeasedJob, next: PendingPush, commit: string): Promise<void> {
  const { landing, replacedLandings = [] } = leased.job;
  return leased.update({
    landing: { ...next, commit },
    replacedLandings: landing && [...replacedLandings, landing].slice(-MOST_REPLACED),
  });
}

/** Records those of the branch's commits that are ours and that the job does not know, after a crash or a restore. */
export async function recoverPushedCommits(leased: LeasedJob, onBranch: readonly LoggedCommit[]): Promise<void> {
  for (const commit of onBranch.filter((each) => isJobCommit(leased.job, each))) {
    const { work, replacedLandings } = leased.job;
    const landing = replacedLandings?.find((each) => each.commit === commit.id) ?? leased.job.landing;
    const place = parseChangeTrailer(commit)?.place;
    if (landing && place === landing.work.commits.length + 1) await recordCompletedPush(leased, landing, commit.id);
    else if (work && place === work.commits.length + 1) {
      await leased.update({ work: { ...work, commits: [...work.commits, commit.id] } });
    }
  }
}

/** Puts into effect what was stored to follow from a commit, now that it is on the branch. */
export function recordCompletedPush(leased: LeasedJob, { work, review }: PendingPush, commit: string): Promise<void> {
  return leased.update({
    landing: undefined,
    replacedLandings: undefined,
    review,
    work: { ...work, head: commit, commits: [...work.commits, commit] },
  });
}

/**
 * Records the pull request of a job that has pushed, if it was opened before a crash or after a backup. The branch had
 * none when the job took it, so one that is there now is ours.
 */
export async function recoverPull(leased: LeasedJob): Promise<void> {
  const { services, job } = leased;
  const found = job.pull
    ? undefined
    : await configuredRepoOf(services, job).forge.findPull(requireJobField(job, "branch"));
  if (!found || found.author.kind === "person") return;
  if (!job.work && job.landing?.commit) await recordCompletedPush(leased, job.landing, job.landing.commit);
  await recordPull(leased, found);
}

export function recordPull(leased: LeasedJob, { number, url, draft }: PullRequest): Promise<void> {
  const partial = isPartial(leased.job) || undefined;
  return leased.update({ pull: { number, url }, shown: { ...leased.job.shown, draft, partial } });
}

import type { LoggedCommit } from "../../workspace/git/repository.ts";
import type { Job } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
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

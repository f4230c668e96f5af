import type { PullRequest } from "../../domain/forge.ts";
import type { Job } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { configuredRepoOf, type Services } from "../services.ts";
import { recallStrayNotice } from "./forgotten-strays.ts";

/** Returns the attempt that the job carries on from, if there is one. */
export async function findPredecessor({ store }: Services, { predecessor }: Job): Promise<Job | undefined> {
  return predecessor && store.jobs.byId(predecessor.job);
}

/**
 * Returns what an ended job hands down to the attempt that replaces it: the edits on a branch with stray commits, or
 * what it was handed itself and never got into a pull request.
 */
export async function handDown(
  leased: LeasedJob,
  pull: PullRequest | undefined,
): Promise<Pick<Job, "predecessor" | "repo">> {
  if (pull?.state === "closed")
    await recallStrayNotice(leased, await configuredRepoOf(leased.services, leased.job).forge.threads(pull.number));
  const { job } = leased;
  if (pull && job.shown.blocked) return { predecessor: { job: job.id, base: pull.base, strays: true }, repo: job.repo };
  return job.predecessor && !job.pull && job.state !== "answered"
    ? { predecessor: job.predecessor, repo: job.repo }
    : {};
}

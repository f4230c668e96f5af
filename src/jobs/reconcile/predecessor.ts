import { outcomeSchema } from "../../domain/expert.ts";
import type { PullRequest } from "../../domain/forge.ts";
import type { Job } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { configuredRepoOf, type Services } from "../services.ts";
import { FOLLOW_UP_STEP, isCarried } from "./carried-change.ts";
import { recallStrayNotice } from "./forgotten-strays.ts";

/** Returns the attempt that the job carries on from, if there is one. */
export async function findPredecessor({ store }: Services, { predecessor }: Job): Promise<Job | undefined> {
  return predecessor && store.jobs.byId(predecessor.job);
}

/**
 * Returns what an ended job hands down to the attempt that replaces it: the edits on a branch with stray commits, the
 * revision of a follow-up that was closed, or what it was handed itself and never got into a pull request.
 */
export async function handDown(
  leased: LeasedJob,
  pull: PullRequest | undefined,
): Promise<Pick<Job, "predecessor" | "repo">> {
  if (pull?.state === "closed")
    await recallStrayNotice(leased, await configuredRepoOf(leased.services, leased.job).forge.threads(pull.number));
  const { job } = leased;
  const { id, repo, predecessor, shown } = job;
  if (!job.pull) return predecessor && job.state !== "answered" ? { predecessor, repo } : {};
  const missed = pull?.state === "closed" && (await passOnRevision(leased)) ? predecessor?.missed : undefined;
  if (!pull || !(missed || shown.blocked)) return {};
  return { predecessor: { job: id, base: pull.base, strays: shown.blocked, missed }, repo };
}

/** Leaves a follow-up's revision for the next attempt, and returns whether its branch still had one. */
async function passOnRevision({ services: { store }, job }: LeasedJob): Promise<boolean> {
  if (!job.predecessor?.missed || !job.work) return false;
  const made = await store.steps.read(job.id, job.work.made, outcomeSchema);
  if (made.status !== "changed" || !isCarried(made)) return false;
  await store.steps.once(job.id, FOLLOW_UP_STEP, outcomeSchema, async () => made);
  return true;
}

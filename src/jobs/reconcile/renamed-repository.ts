import { pullChanged } from "../../bus/topics.ts";
import type { PullRequest } from "../../domain/forge.ts";
import type { Job } from "../job.ts";
import { type LeasedJob, sendBackToClassifier } from "../lifecycle/leased-job.ts";
import { type ConfiguredRepo, findConfiguredRepo, type Services } from "../services.ts";
import { mayBeOwnPull } from "./recover-pull.ts";

/**
 * Notifies the reviewer of each open pull request whose repository has left the settings, since no webhook will name it
 * again.
 */
export async function recheckUnlistedRepositories({ store, bus, repositories }: Services): Promise<void> {
  for (const { repo, pull } of await store.jobs.withOpenPullOutside(repositories.map(({ name }) => name))) {
    if (repo && pull) await bus.publish(pullChanged, { repo, number: pull.number, alarm: true });
  }
}

/** If the job's repository has left the settings, moves the job to the listed one that has its pull request. */
export async function followRenamedRepository(leased: LeasedJob): Promise<void> {
  const { services, job } = leased;
  if (findConfiguredRepo(services.repositories, job.repo ?? "") || !job.work) return;
  const { project } = await services.store.records.ticket(job.ticket);
  for (const configured of services.repositories.filter(({ projects }) => projects.includes(project))) {
    const pull = await findJobPullIn(configured, job);
    if (!pull || (await services.store.jobs.byPull(configured.name, pull.number))) continue;
    const shown = { ...job.shown, linked: false };
    return leased.update({ repo: configured.name, pull: { number: pull.number, url: pull.url }, shown });
  }
}

/** Returns the job's pull request if this repository has it, as the job's own has under any name. */
export async function findJobPullIn({ forge }: ConfiguredRepo, job: Job): Promise<PullRequest | undefined> {
  const pull = job.branch === undefined ? undefined : await forge.findPull(job.branch);
  return pull && mayBeOwnPull(pull) && pull.number === job.pull?.number ? pull : undefined;
}

/**
 * Sends a job back to the classifier if its repository left the settings before it had a pull request, and returns
 * whether it did. The ticket's labels then choose again.
 */
export async function rerouteIfUnlisted(leased: LeasedJob): Promise<boolean> {
  const { services, job } = leased;
  if (job.pull || !job.repo || findConfiguredRepo(services.repositories, job.repo)) return false;
  const unpushed = { branch: undefined, work: undefined, landing: undefined, replacedLandings: undefined };
  await sendBackToClassifier(leased, { ...unpushed, repo: undefined, fork: undefined, earlierBases: undefined });
  return true;
}

import { pullChanged, ticketChanged } from "../../bus/topics.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { findConfiguredRepo, type Services } from "../services.ts";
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
  const { repo = "", branch, work } = job;
  if (findConfiguredRepo(services.repositories, repo) || !branch || !work) return;
  const { project } = await services.store.records.ticket(job.ticket);
  for (const configured of services.repositories.filter(({ projects }) => projects.includes(project))) {
    const pull = await configured.forge.findPull(branch);
    if (!pull || !mayBeOwnPull(pull) || pull.number !== job.pull?.number) continue;
    if (await services.store.jobs.byPull(configured.name, pull.number)) continue;
    const shown = { ...job.shown, linked: false };
    return leased.update({ repo: configured.name, pull: { number: pull.number, url: pull.url }, shown });
  }
}

/**
 * Sends a job back to the classifier if its repository left the settings before it had a pull request, and returns
 * whether it did. The ticket's labels then choose again. A job that carries edits from an earlier pull request is not
 * sent back, because a change of repository drops them.
 */
export async function rerouteIfUnlisted(leased: LeasedJob): Promise<boolean> {
  const { services, job } = leased;
  if (job.pull || job.predecessor || !job.repo || findConfiguredRepo(services.repositories, job.repo)) return false;
  // The event can go first: the classifier waits for the lease.
  await services.bus.publish(ticketChanged, { ticket: job.ticket });
  const unpushed = { work: undefined, landing: undefined, replacedLandings: undefined };
  await leased.update({ ...unpushed, state: "received", repo: undefined, fork: undefined, earlierBases: undefined });
  return true;
}

import { PermanentError } from "../../base/errors.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { fetchBranch, type JobBranch } from "../changes/branch.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { readJobPull } from "../lifecycle/pull-end.ts";
import { securityLevelRefusal } from "../ticket-privacy.ts";
import { stopIfSuperseded } from "./forgotten-attempt.ts";
import { stopIfWithdrawn } from "./withdrawal.ts";

/**
 * Checks the job against its ticket, its pull request and its base as they are now, and returns its branch. Every push
 * and every new pull request comes right after this. A change that the job can follow is stored, such as a new base.
 * Any other throws a `PermanentError`, which ends the job or hands it to a person.
 */
export async function reconcileJob(leased: LeasedJob): Promise<JobBranch> {
  await reconcileTicket(leased);
  return fetchBranch(leased, await reconcilePull(leased));
}

/** Stops the job, and throws, if its ticket has been withdrawn, given a security level, or taken up by a later attempt. */
export async function reconcileTicket(leased: LeasedJob): Promise<void> {
  const ticket = await leased.services.tracker.ticket(leased.job.ticket);
  if ((await stopIfWithdrawn(leased, ticket)) || (ticket && (await stopIfSuperseded(leased, ticket))))
    throw new PermanentError(`${leased.job.ticket} is no longer AEA's to work.`);
  const restriction = ticket && securityLevelRefusal(ticket, leased.services.policy);
  if (!restriction) return;
  await leased.update({ state: "paused", note: restriction });
  throw new PermanentError(`${leased.job.ticket} has been given a security level.`);
}

/** Returns the job's pull request if it has one, and throws if that is no longer open. */
export async function reconcilePull(leased: LeasedJob): Promise<PullRequest | undefined> {
  const pull = leased.job.pull && (await readJobPull(leased));
  if (pull && pull.state !== "open") throw new PermanentError("The pull request is no longer open.");
  return pull;
}

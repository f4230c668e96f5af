import { messageOf, PermanentError } from "../../base/errors.ts";
import { escapeMarkdown, type Markdown } from "../../base/markdown/markdown.ts";
import type { Job } from "../job.ts";
import { rerouteIfUnlisted } from "../reconcile/renamed-repository.ts";
import type { Services } from "../services.ts";
import { hasEnded } from "../states.ts";
import { type LeasedJob, withJobLease } from "./leased-job.ts";
import { endWithPull, readJobPull } from "./pull-end.ts";
import { syncTicketStatus } from "./sync-ticket-status.ts";

/**
 * Stops a job that cannot go on. One with a pull request is paused instead of failed, so that its merge still ends the
 * ticket.
 */
export async function giveUpJob(leased: LeasedJob, why: Markdown, more: Partial<Job> = {}): Promise<void> {
  const { state, pull } = leased.job;
  if (hasEnded(state) || state === "paused" || (await rerouteIfUnlisted(leased))) return;
  // People merge and close at any moment, and a forge then refuses edits or drops the branch. Nobody need step in for that.
  // The forge may be the very thing that fails, and the job must stop all the same.
  const now = pull && (await readJobPull(leased).catch(() => undefined));
  if (now && now.state !== "open") return endWithPull(leased, now);
  await leased.update({ ...more, state: pull ? "paused" : "failed", note: why });
}

/** Runs a worker's step, gives the job up on a `PermanentError`, and updates the ticket's status either way. */
export async function runJobStep(leased: LeasedJob, step: () => Promise<void>): Promise<void> {
  try {
    await step();
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error;
    leased.services.log.warn({ ticket: leased.job.ticket }, error.message);
    await giveUpJob(leased, escapeMarkdown(error.message));
  }
  await syncTicketStatus(leased);
}

/** Gives up a job whose message has become a dead letter. */
export async function abandonJob(services: Services, job: Job | undefined, error: unknown): Promise<void> {
  if (!job) return;
  await withJobLease(services, job, (leased) =>
    runJobStep(leased, () => giveUpJob(leased, `This kept going wrong: ${escapeMarkdown(messageOf(error))}`)),
  );
}

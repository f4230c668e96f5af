import { ticketChanged } from "../../bus/topics.ts";
import { translatorIn } from "../../domain/language.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Job } from "../job.ts";
import { parseCommentCommand, pausedBy } from "../lifecycle/comment-commands.ts";
import { createLeasedJob, type LeasedJob } from "../lifecycle/leased-job.ts";
import { endWithPull, readJobPull } from "../lifecycle/pull-end.ts";
import { parseStatusMark, renderStatusComment, saysStopped, statusMark } from "../lifecycle/status-text.ts";
import { markShown } from "../lifecycle/sync-ticket-status.ts";
import type { Services } from "../services.ts";
import { isAtWork } from "../states.ts";
import type { Lease } from "../store/leases.ts";
import { handDown } from "./predecessor.ts";

/**
 * Returns the number of the ticket's latest attempt by its status comments, or 0. A database that was restored from a
 * backup may know fewer.
 */
export function latestAttemptShown({ comments }: Ticket, key: string): number {
  const marks = comments.map(({ mark }) => parseStatusMark(mark));
  return marks.reduce((latest, mark) => (mark?.ticket === key ? Math.max(latest, mark.attempt) : latest), 0);
}

/**
 * Ends a job that has no pull request yet if the ticket shows a later attempt, and returns whether it does. A restored
 * job would otherwise double that attempt's pull request, or take it over.
 */
export async function stopIfSuperseded(leased: LeasedJob, ticket: Ticket): Promise<boolean> {
  const { services, job } = leased;
  if (job.pull || latestAttemptShown(ticket, job.ticket) <= job.attempt) return false;
  // The event can go first: the classifier waits for the lease, and then recreates the later attempt.
  await services.bus.publish(ticketChanged, { ticket: job.ticket, repo: job.repo });
  const note = translatorIn(job.language)({
    en: "A later attempt has taken this one's place.",
    ko: "이후의 시도가 이 작업을 대신합니다.",
  });
  await leased.update({ state: "declined", note });
  return true;
}

/**
 * Creates the job of an attempt that the database has forgotten, after ending the one that it knows. The new job adopts
 * that attempt's pull request when it is delivered.
 */
export async function recreateAttempt(
  services: Services,
  lease: Lease,
  { comments }: Ticket,
  wanted: Pick<Job, "ticket" | "attempt">,
): Promise<Job> {
  const { jobs } = services.store;
  const known = await jobs.latest(wanted.ticket);
  const handedDown = known && !known.trimmed && (await endSupersededJob(createLeasedJob(services, lease, known)));
  // Ending a job whose last revision missed the merge has started its follow-up.
  const latest = await jobs.latest(wanted.ticket);
  if (latest && latest.attempt >= wanted.attempt) return latest;

  // The retry that began the attempt is spent, and so is every command before it.
  const place = comments.findIndex(({ mark }) => mark === statusMark(wanted));
  const earlier = comments.slice(0, place);
  const spent = earlier.slice(0, earlier.findLastIndex(({ body }) => parseCommentCommand(body) === "retry") + 1);
  // A cancel after this attempt's last comment was meant for it, though only the earlier one was there to take it.
  const last = known?.actions.at(-1);
  const isCancelled = last?.action === "cancel" && last.at > Date.parse(comments[place]?.at ?? "");
  return jobs.create(lease, {
    ...wanted,
    ...(known?.attempt === wanted.attempt - 1 && handedDown),
    ...(known && isCancelled && pausedBy({ language: known.language, actions: [] }, { name: last.by })),
    commandsSeen: [...(known?.commandsSeen ?? []), ...spent.map(({ id }) => id)],
  });
}

/** Ends a job that a later attempt has replaced, and returns what it hands down to the next. */
async function endSupersededJob(leased: LeasedJob): Promise<Partial<Job>> {
  const pull = leased.job.pull && (await readJobPull(leased));
  if (pull) await endWithPull(leased, pull);
  else if (isAtWork(leased.job.state)) await leased.update({ state: "declined" });
  return handDown(leased, pull);
}

/** Has the status comment written again if it tells of a stop that a restored database has forgotten. */
export async function retractForgottenStop(leased: LeasedJob, { comments }: Ticket): Promise<void> {
  const { job } = leased;
  const posted = comments.find(({ mark }) => mark === statusMark(job));
  if (posted && saysStopped(posted.body) && !saysStopped(renderStatusComment(job)))
    await markShown(leased, { status: "" });
}

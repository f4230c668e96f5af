import type { Markdown } from "../../base/markdown/markdown.ts";
import { RetryLater } from "../../bus/retry-later.ts";
import type { Comment } from "../../domain/comment.ts";
import { findRetryLabel } from "../../domain/labels.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { type Job, recordAction } from "../../jobs/job.ts";
import { explainJob, parseCommentCommand, pausedBy } from "../../jobs/lifecycle/comment-commands.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { endWithPull, readJobPull } from "../../jobs/lifecycle/pull-end.ts";
import { syncTicketStatus, unlessRefused } from "../../jobs/lifecycle/sync-ticket-status.ts";
import { handDown } from "../../jobs/reconcile/predecessor.ts";
import { hasEnded } from "../../jobs/states.ts";
import type { TicketPermissions } from "../../jobs/ticket-permissions.ts";

/** A ticket before and after the filter for authorized people, with the permissions that were used. */
export interface TicketViews {
  /** The ticket with every comment, so that AEA's own can be found. */
  readonly ticket: Ticket;
  /** The ticket with only what authorized people wrote. */
  readonly authorized: Ticket;
  readonly permissions: TicketPermissions;
}

/**
 * Carries out the retry label and `@aea` commands. Each takes effect once, because its effect and the fact that it was
 * seen are stored together. Returns the job that is then current, which after a retry may be a new attempt.
 */
export async function handleTicketCommands(
  first: LeasedJob,
  { ticket, authorized, permissions }: TicketViews,
): Promise<LeasedJob> {
  const { services } = first;
  let leased = first;
  if (leased.job.retryAsked) leased = await retry(leased, { retryAsked: false });

  for (const comment of authorized.comments) {
    const command = parseCommentCommand(comment.body);
    if (!command || leased.job.commandsSeen.includes(comment.id)) continue;
    const seen = { commandsSeen: [...leased.job.commandsSeen, comment.id] };
    if (command === "retry") {
      leased = await retry(leased, { ...seen, ...recordAction(leased.job, "retry", comment.author.name) });
    } else if (command === "stop" && !hasEnded(leased.job.state)) {
      await leased.update({ ...seen, ...pausedBy(leased.job, comment.author) });
    } else if (await answerOnce(leased, ticket, comment, await explainJob(services, leased.job))) {
      await leased.update(seen);
    }
  }

  const label = findRetryLabel(ticket);
  if (label) {
    if (!leased.job.retryLabelSeen && (await permissions.isLabelAuthorized(label))) {
      const by = (await services.tracker.labelledBy(ticket.key, label))?.name ?? `Whoever added ${label}`;
      leased = await retry(leased, { retryLabelSeen: true, ...recordAction(leased.job, "retry", by) });
    }
    const removal = leased.write(() => services.tracker.removeLabel(ticket.key, label));
    // While the label stays, it must not count again.
    if (!(await unlessRefused(leased, removal))) return leased;
  }
  if (leased.job.retryLabelSeen) await leased.update({ retryLabelSeen: false });
  return leased;
}

/** Posts a reply on the ticket, unless the comment with this id has been answered already. False if Jira refuses. */
export async function answerOnce(
  leased: LeasedJob,
  ticket: Ticket,
  { id }: Pick<Comment, "id">,
  answer: Markdown,
): Promise<boolean> {
  const draft = { mark: `answer:${id}`, body: leased.services.scrub(answer) };
  if (ticket.comments.some(({ mark }) => mark === draft.mark)) return true;
  const posting = leased.write(() => leased.services.tracker.addComment(ticket.key, draft));
  return unlessRefused(leased, posting);
}

/**
 * Retries a job. While its pull request is open, or it has none and has not ended, the same job starts again. Otherwise
 * a new attempt is created.
 */
async function retry(leased: LeasedJob, seen: Partial<Job>): Promise<LeasedJob> {
  const { services, job } = leased;
  const pull = job.pull && !job.trimmed ? await readJobPull(leased) : undefined;
  if (pull ? pull.state === "open" : !hasEnded(job.state)) {
    const again = { count: job.retry.count + 1, rounds: job.review.rounds.length };
    const unrouted = !job.work && { expert: undefined };
    await leased.update({
      ...seen,
      ...unrouted,
      state: "received",
      retry: again,
      concerns: {},
      asked: [],
      plan: undefined,
      handover: undefined,
      withdrawn: false,
    });
    return leased;
  }
  // The reviewer may not have seen the end yet.
  if (pull && pull.state !== "open" && !hasEnded(job.state)) {
    await endWithPull(leased, pull);
    await syncTicketStatus(leased);
  }
  const { id, commandsSeen, retryLabelSeen } = job;
  // A revision that missed the merge has just been given the next attempt.
  const latest = await services.store.jobs.latest(job.ticket);
  if (latest?.id !== id) throw new RetryLater("A follow-up has been started, and is the job to retry.", 0);
  // Its timeline begins with who asked for it.
  const actions = (seen.actions ?? (job.retryAsked && !job.withdrawn ? job.actions : [])).slice(-1);
  return leased.startNextAttempt({ commandsSeen, retryLabelSeen, ...(await handDown(leased, pull)), ...seen, actions });
}

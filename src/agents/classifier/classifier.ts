import type { Markdown } from "../../base/markdown/markdown.ts";
import { RetryLater } from "../../bus/retry-later.ts";
import { pullChanged, type TicketMessage, ticketChanged } from "../../bus/topics.ts";
import type { MessageHandler } from "../../bus/worker.ts";
import { detectTicketLanguage } from "../../domain/language.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Job } from "../../jobs/job.ts";
import { findDuplicateComments } from "../../jobs/lifecycle/duplicate-comments.ts";
import { abandonJob, runJobStep } from "../../jobs/lifecycle/job-errors.ts";
import { claimJobKey, resolveJobKey } from "../../jobs/lifecycle/job-key.ts";
import { createLeasedJob, type LeasedJob, withTicketLease } from "../../jobs/lifecycle/leased-job.ts";
import { markShown, unlessRefused } from "../../jobs/lifecycle/sync-ticket-status.ts";
import { latestAttemptShown, recreateAttempt, retractForgottenStop } from "../../jobs/reconcile/forgotten-attempt.ts";
import { recordHandover, stopIfWithdrawn, withdrawalReason } from "../../jobs/reconcile/withdrawal.ts";
import type { Services } from "../../jobs/services.ts";
import { hasEnded } from "../../jobs/states.ts";
import type { Lease } from "../../jobs/store/leases.ts";
import { inputDigest } from "../../jobs/ticket-digest.ts";
import { type TicketPermissions, ticketPermissionsFor } from "../../jobs/ticket-permissions.ts";
import { securityLevelRefusal } from "../../jobs/ticket-privacy.ts";
import { handleApprovalDecision, ticketForExperts } from "./approval.ts";
import { filterToAuthorized } from "./authorized-ticket.ts";
import { dispatchJob, sendTask } from "./dispatch.ts";
import { checkHandover, isMeantForAea } from "./handover.ts";
import { reportIgnoredEdit, reportIgnoredLabels, reportRestrictedComment } from "./ignored-input.ts";
import { handleTicketCommands, type TicketViews } from "./ticket-commands.ts";

/**
 * Creates the handler of every ticket event. It starts the ticket's job, obeys commands and approvals, and sends the
 * job to an expert. An event only names the ticket: the handler reads it again and does whatever is still missing.
 */
export function createClassifier(services: Services): MessageHandler<TicketMessage> {
  return {
    handle: ({ ticket: name, late }) =>
      withTicketLease(services, name, async (lease) => {
        if (late) await resyncAfterLateWrite(services, lease, name);
        const ticket = await services.tracker.ticket(name);
        if (!ticket || !services.repositories.some(({ projects }) => projects.includes(ticket.project))) {
          const job = await services.store.jobs.latest(name);
          const leased = job && createLeasedJob(services, lease, job);
          return leased && finishWith(leased, () => stopUnlessWanted(leased, ticket));
        }
        const key = await resolveJobKey(services, ticket);
        if (key === name) await processTicket(services, lease, key, ticket);
        else await services.bus.publish(ticketChanged, { ticket: key });
      }),
    abandon: async ({ ticket }, error) => abandonJob(services, await services.store.jobs.latest(ticket), error),
  };
}

/** Runs an event's last step. Only this role repeats every write to Jira, so only it knows when none is refused any more. */
async function finishWith(leased: LeasedJob, step: () => Promise<void>): Promise<void> {
  await runJobStep(leased, step);
  if (leased.job.shown.refused && leased.refusals.size === 0) await markShown(leased, { refused: undefined });
}

/**
 * Forgets what was posted to the ticket and the pull request, so that both are written again. A worker that had lost
 * its lease may have overwritten them.
 */
async function resyncAfterLateWrite(services: Services, lease: Lease, key: string): Promise<void> {
  const job = await services.store.jobs.latest(key);
  if (!job || job.trimmed) return;
  await markShown(createLeasedJob(services, lease, job), { status: "", stage: undefined, pull: undefined });
  if (job.repo && job.pull)
    await services.bus.publish(pullChanged, { repo: job.repo, number: job.pull.number, alarm: true });
}

async function processTicket(services: Services, lease: Lease, key: string, ticket: Ticket): Promise<void> {
  const { jobs, records } = services.store;
  const latest = await jobs.latest(key);
  const attempt = latestAttemptShown(ticket, key);
  const isForgotten = attempt > (latest?.attempt ?? 0);
  if ((!latest || isForgotten) && !isMeantForAea(ticket, services.policy.jira)) return;
  const permissions = ticketPermissionsFor(services, ticket);
  if (!latest && !(await acceptHandover(services, lease, ticket, permissions))) return;
  const first = await claimJobKey(services, ticket, key);
  if (first !== key) return services.bus.publish(ticketChanged, { ticket: first });
  const authorized = await filterToAuthorized(services, permissions, ticket, latest);
  const forExperts = ticketForExperts(authorized, services.scrub);
  const restriction = securityLevelRefusal(ticket, services.policy);
  if (latest && !restriction) await reportIgnoredLabels(createLeasedJob(services, lease, latest), ticket);
  // A pull request quotes the stored ticket, so what is written under a security level must not replace it.
  if (!restriction || !latest?.repo) await records.saveTicket(lease, key, forExperts);

  const known = isForgotten ? await recreateAttempt(services, lease, ticket, { ticket: key, attempt }) : latest;
  const job = known ?? (await jobs.create(lease, { ticket: key, attempt: 1 }));
  const views = { ticket, authorized, permissions };
  const retryAsked = job.retryAsked || (await isWithdrawalUndone(services, job, views));
  const leased = await handleTicketCommands(createLeasedJob(services, lease, { ...job, retryAsked }), views);
  const language = detectTicketLanguage(ticket);
  if (leased.job.language !== language) await leased.update({ language });
  if (leased.job.state === "awaiting-approval") await handleApprovalDecision(leased, views, forExperts);
  for (const duplicate of findDuplicateComments(ticket.comments)) {
    const deletion = leased.write(() => services.tracker.deleteComment(key, duplicate.id));
    await unlessRefused(leased, deletion);
  }
  await retractForgottenStop(leased, ticket);
  if (restriction) return finishWith(leased, () => pause(leased, restriction));
  await reportIgnoredEdit(leased, views);
  await reportRestrictedComment(leased, views);
  await finishWith(leased, () => advance(leased, forExperts, permissions));
}

/** Returns whether the ticket gets a job. If the person who handed it over is not authorized, one comment says so. */
async function acceptHandover(
  services: Services,
  lease: Lease,
  ticket: Ticket,
  permissions: TicketPermissions,
): Promise<boolean> {
  const handover = await checkHandover(services, ticket, permissions);
  if (handover.result !== "refused") return handover.result === "taken";
  const draft = { mark: "handover", body: handover.why };
  await lease.confirm();
  if (!ticket.comments.some(({ mark }) => mark === draft.mark)) await services.tracker.addComment(ticket.key, draft);
  for (const duplicate of findDuplicateComments(ticket.comments))
    await services.tracker.deleteComment(ticket.key, duplicate.id);
  return false;
}

/** Whether people have undone what stopped the job. A label or an assignment counts only from an authorized person. */
async function isWithdrawalUndone(
  services: Services,
  job: Job,
  { ticket, permissions }: TicketViews,
): Promise<boolean> {
  if (!job.withdrawn || withdrawalReason(services, job, ticket) !== undefined) return false;
  return (await checkHandover(services, ticket, permissions)).result !== "refused";
}

async function pause(leased: LeasedJob, note: Markdown): Promise<void> {
  if (!hasEnded(leased.job.state) && leased.job.state !== "paused") await leased.update({ state: "paused", note });
}

/**
 * Stops the job if people have withdrawn its ticket. The reviewer is then notified, so that an open pull request says
 * why.
 */
async function stopUnlessWanted(leased: LeasedJob, ticket: Ticket | undefined): Promise<void> {
  const { services, job } = leased;
  if (hasEnded(job.state) || job.state === "paused") return;
  if (ticket) await recordHandover(leased, ticket);
  if ((await stopIfWithdrawn(leased, ticket)) && job.repo && job.pull) {
    await services.bus.publish(pullChanged, { repo: job.repo, number: job.pull.number, alarm: true });
  }
}

/** Sends the job to an expert if it is new, lacks a repository, or its ticket has changed since it was last worked. */
async function advance(leased: LeasedJob, ticket: Ticket, permissions: TicketPermissions): Promise<void> {
  await stopUnlessWanted(leased, ticket);
  const { state, run } = leased.job;
  if (hasEnded(state) || state === "paused") return;
  const changed = (leased.job.expert ? run?.input : leased.job.triaged) !== inputDigest(ticket);
  if (changed && state === "revising") throw new RetryLater("A round that was cut short must finish first.", 2000);
  if (changed || state === "received" || state === "awaiting-repo") await dispatchJob(leased, ticket, permissions);
  // A crash may have come between storing the run and sending it.
  else if (state === "working") await sendTask(leased);
}

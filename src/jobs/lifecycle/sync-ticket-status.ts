import { digest } from "../../base/digest.ts";
import { messageOf, PermanentError } from "../../base/errors.ts";
import { ticketChanged } from "../../bus/topics.ts";
import { isPartial, type Job } from "../job.ts";
import { isAtWork } from "../states.ts";
import type { LeasedJob } from "./leased-job.ts";
import { chatNoticesOf, renderStatusComment, statusMark } from "./status-text.ts";

const PAUSE_AFTER_REFUSAL = { firstMs: 2_000, longestMs: 3_600_000 };
/** About a day. Jira answers alike for a ticket that is deleted and for one that it hides from us, which may be fixed. */
const TRIES_FOR_A_MISSING_TICKET = 35;

/**
 * Brings the ticket's status comment, link and workflow status, and the chat, up to date with the job. It is safe to
 * repeat, and makes no request when nothing has changed.
 */
export async function syncTicketStatus(leased: LeasedJob): Promise<void> {
  if (leased.job.trimmed) return;
  for (const step of [syncStatusComment, linkPull, transitionTicket, notifyChat])
    await unlessRefused(leased, step(leased));
  const { refusals } = leased;
  if (refusals.size > 0) await scheduleSyncRetry(leased, leased.services.scrub([...refusals].join("\n")));
  const { state, shown } = leased.job;
  if (!isAtWork(state) && shown.state !== state) await markShown(leased, { state });
}

/**
 * Waits for a write to Jira, and returns whether it was made. A missing permission is for the operator to fix, and must
 * not cost the job. So a refusal is kept for `syncTicketStatus`, which shows it and has the ticket handled again.
 */
export async function unlessRefused(leased: LeasedJob, write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error;
    leased.services.log.error({ ticket: leased.job.ticket }, error.message);
    leased.refusals.add(error.message);
    return false;
  }
}

/** Stores Jira's refusal for the operator to see, and has the classifier sync the ticket again after a backoff. */
async function scheduleSyncRetry(leased: LeasedJob, error: string): Promise<void> {
  const { ticket, repo, shown } = leased.job;
  const { refused } = shown;
  // Every event brings a try of its own, and one reminder that is on its way is enough.
  if (refused && refused.nextAt > Date.now()) {
    if (refused.error !== error) await markShown(leased, { refused: { ...refused, error } });
    return;
  }
  const tries = (refused?.tries ?? 0) + 1;
  if (tries > TRIES_FOR_A_MISSING_TICKET && !(await leased.services.tracker.ticket(ticket))) {
    return markShown(leased, { refused: undefined });
  }
  const delayMs = Math.min(PAUSE_AFTER_REFUSAL.firstMs * 2 ** (tries - 1), PAUSE_AFTER_REFUSAL.longestMs);
  await markShown(leased, { refused: { error, tries, nextAt: Date.now() + delayMs } });
  await leased.services.bus.publish(ticketChanged, { ticket, repo }, { delayMs });
}

/** Records in `job.shown` what the tracker, the forge or the chat has been told. */
export function markShown(leased: LeasedJob, shown: Partial<Job["shown"]>): Promise<void> {
  return leased.update({ shown: { ...leased.job.shown, ...shown } });
}

async function syncStatusComment(leased: LeasedJob): Promise<void> {
  const { job, services } = leased;
  const draft = { mark: statusMark(job), body: services.scrub(renderStatusComment(job)) };
  if (job.shown.status === digest(draft)) return;
  // Watchers are mailed a comment's first text, so that should be the result and not "working on it".
  // Nor should every remark on a ticket in review cause two edits.
  const isTransient = job.state === "received" || (job.state === "working" && job.note === "");
  if (isTransient && (job.shown.status === undefined || job.pull)) return;

  const ticket = await services.tracker.ticket(job.ticket);
  if (!ticket) return;
  const posted = ticket.comments.find(({ mark }) => mark === draft.mark);
  if (posted) await leased.write(() => services.tracker.editComment(job.ticket, posted.id, draft));
  else await leased.write(() => services.tracker.addComment(job.ticket, draft));
  await markShown(leased, { status: digest(draft) });
}

async function linkPull(leased: LeasedJob): Promise<void> {
  const { ticket, repo, pull, shown } = leased.job;
  if (!pull || shown.linked) return;
  await leased.write(() =>
    leased.services.tracker.link(ticket, { url: pull.url, title: `${repo} pull request ${pull.number}` }),
  );
  await markShown(leased, { linked: true });
}

/**
 * Moves the ticket to its status for review or for done. Each move is made once: if a person moves the ticket back, it
 * stays there. A partial change moves nothing.
 */
async function transitionTicket(leased: LeasedJob): Promise<void> {
  const { job, services } = leased;
  // A merge that missed a revision leaves the ticket to the follow-up.
  if ((job.state !== "merged" && job.state !== "in-review") || job.missed) return;
  const stage = job.state === "merged" ? "done" : "inReview";
  const names = services.policy.jira[stage];
  if (job.shown.stage === stage) return;
  const isFinished = async (): Promise<boolean> =>
    (await services.store.records.ticket(job.ticket)).status?.done === true;
  if (isPartial(job)) {
    // The person who wrote the open sites says so by finishing the ticket.
    if (stage === "done" && (await isFinished())) await markShown(leased, { stage });
    return;
  }
  if (names.length === 0) return;
  // People may have finished or deleted the ticket since it was last read.
  const ticket = await services.tracker.ticket(job.ticket);
  if (!ticket || ticket.status?.done) return markShown(leased, { stage });
  const result = await leased.write(() => services.tracker.transition(job.ticket, names));
  // Jira offers no transitions at all to an account that lacks the permission.
  if (result === "no-such-transition" && !(await isFinished())) {
    const remedy = `Let AEA's account transition issues, or set jira.${stage} in aea.yaml.`;
    throw new PermanentError(`No transition leads to ${names.join(" or ")}. ${remedy}`);
  }
  await markShown(leased, { stage });
}

/**
 * Sends the job's new notices to the chat. A chat message cannot be looked up afterwards, so it is marked as sent
 * first: a crash can lose it, but never doubles it.
 */
async function notifyChat(leased: LeasedJob): Promise<void> {
  const { notify, log, store } = leased.services;
  if (!notify) return;
  for (const { headline, detail, cause, url } of chatNoticesOf(leased.job)) {
    const { ticket, shown, retry } = leased.job;
    const id = digest([{ headline, detail: cause, url }, cause && retry.count]);
    if (shown.notices.includes(id)) continue;
    const link = url ?? (await store.records.ticket(ticket)).url;
    await markShown(leased, { notices: [...shown.notices, id] });
    await notify({ headline, detail, url: link }).catch((error: unknown) =>
      log.warn({ ticket }, `The chat was not told: ${messageOf(error)}`),
    );
  }
}

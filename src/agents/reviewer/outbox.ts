import { PermanentError } from "../../base/errors.ts";
import { joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import { ownMarks, type ReviewThread } from "../../domain/forge.ts";
import { forgeScrubber } from "../../jobs/changes/ticket-passwords.ts";
import { requestPullReview } from "../../jobs/delivery/publish-pull.ts";
import { shortCommitId } from "../../jobs/delivery/pull-description.ts";
import { hasUnsentReplies, type JobReview, type OutboxReply, requireJobField } from "../../jobs/job.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { configuredRepoOf } from "../../jobs/services.ts";
import { hasEnded } from "../../jobs/states.ts";

/**
 * Adds replies to the outbox, and marks what they answer as handled. Both are stored together and sent afterwards, so a
 * crash neither drops nor repeats a reply.
 */
export function enqueueReplies(
  review: JobReview,
  replies: readonly OutboxReply[],
  handled: readonly string[],
): JobReview {
  return { ...review, outbox: [...review.outbox, ...replies], handled: [...review.handled, ...handled] };
}

/** Queues a comment on the pull request, unless one with this mark was queued before. */
export async function enqueueCommentOnce(leased: LeasedJob, mark: string, body: Markdown): Promise<void> {
  const { review } = leased.job;
  if (!review.handled.includes(mark)) await leased.update({ review: enqueueReplies(review, [{ mark, body }], [mark]) });
}

/** Queues a comment that says why the job has stopped, if it is paused. */
export async function enqueueStoppedNotice(leased: LeasedJob): Promise<void> {
  const { state, note, retry, shown, fork } = leased.job;
  if (state !== "paused") return;
  const next = "This pull request is now in your hands. To have AEA go on, comment `@aea retry`.";
  await enqueueCommentOnce(
    leased,
    shown.blocked ? `blocked:${retry.count}:${fork}` : `stopped:${retry.count}`,
    joinBlocks(`**Stopped.** ${note}`, next),
  );
}

/** Posts the queued replies, asks for another review where that is due, and empties the outbox. */
export async function flushOutbox(leased: LeasedJob): Promise<void> {
  const { services, job } = leased;
  const { outbox, askAgain } = job.review;
  if (!hasUnsentReplies(job)) return;
  const threads = await configuredRepoOf(services, job).forge.threads(requireJobField(job, "pull").number);
  // A locked conversation, or a merge meanwhile, must not hold up the rest for ever.
  const skipIfRefused = (error: unknown): void => {
    if (!(error instanceof PermanentError)) throw error;
    services.log.error({ ticket: job.ticket }, `Left unsaid on the pull request: ${error.message}`);
  };
  for (const reply of outbox) await sendReply(leased, reply, threads).catch(skipIfRefused);
  if (askAgain.length > 0 && !hasEnded(job.state)) await requestPullReview(leased, askAgain).catch(skipIfRefused);
  await leased.update({ review: { ...job.review, outbox: [], askAgain: [] } });
}

async function sendReply(leased: LeasedJob, reply: OutboxReply, threads: readonly ReviewThread[]): Promise<void> {
  const { services, job } = leased;
  const { forge } = configuredRepoOf(services, job);
  const { number } = requireJobField(job, "pull");
  const thread = threads.find(({ id }) => id === reply.thread);
  const commit = reply.commit === undefined ? undefined : job.work?.commits[reply.commit];
  const body = forgeScrubber(leased)(commit ? `**Changed** in ${shortCommitId(commit)}. ${reply.body}` : reply.body);

  const sent = ownMarks(threads).has(reply.mark);
  if (!sent) await leased.write(() => forge.comment(number, { mark: reply.mark, body }, thread));
  // An open task blocks the merge. Other threads are for their authors to resolve.
  if (commit && thread?.kind === "task") await leased.write(() => forge.resolve(number, thread));
}

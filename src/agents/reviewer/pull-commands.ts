import { ticketChanged } from "../../bus/topics.ts";
import { ownMarks } from "../../domain/forge.ts";
import { recordAction } from "../../jobs/job.ts";
import { explainJob, parseCommentCommand, pausedBy } from "../../jobs/lifecycle/comment-commands.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { hasEnded } from "../../jobs/states.ts";
import { enqueueReplies } from "./outbox.ts";
import { type AuthorizedThread, commentKeyOf } from "./threads.ts";

/** Carries out each `@aea` command on the pull request once, oldest first. */
export async function handlePullCommands(leased: LeasedJob, threads: readonly AuthorizedThread[]): Promise<void> {
  const commands = threads.flatMap(({ id, commands }) => commands.map((comment) => ({ thread: id, comment })));
  const marks = ownMarks(threads);
  for (const { thread, comment } of commands.toSorted((one, other) => one.comment.at.localeCompare(other.comment.at))) {
    const { services, job } = leased;
    const command = parseCommentCommand(comment.body);
    const key = commentKeyOf(comment);
    const answered = (body: string) => enqueueReplies(job.review, [{ mark: `reply:${key}`, thread, body }], [key]);

    const isStopped = job.state === "paused" || hasEnded(job.state);
    // A restored database has forgotten the command. The branch has its result, but a stopped job must go on again.
    if (!isStopped && marks.has(`reply:${key}`)) {
      await leased.update({ review: enqueueReplies(job.review, [], [key]) });
    } else if (command === "retry") {
      const isLatest = (await services.store.jobs.latest(job.ticket))?.id === job.id;
      // The event can go first: the classifier waits for the lease, and so finds the flag.
      if (isLatest) await services.bus.publish(ticketChanged, { ticket: job.ticket });
      const body = isLatest ? "Working the ticket again." : "A later attempt at the ticket has taken this one's place.";
      const recorded = isLatest && recordAction(job, "retry", comment.author.name);
      await leased.update({ ...recorded, retryAsked: isLatest, review: answered(body) });
    } else if (command === "stop" && !isStopped) {
      await leased.update({ ...pausedBy(job, comment.author), review: enqueueReplies(job.review, [], [key]) });
    } else {
      await leased.update({ review: answered(await explainJob(services, job)) });
    }
  }
}

import { pullChanged, ticketChanged } from "../bus/topics.ts";
import { owesReplies } from "../jobs/job.ts";
import type { Site } from "../jobs/site.ts";

/** In a backlog every job stands still, and reminders must not add much to it. */
const MOST_AT_ONCE = 20;

/**
 * Reminds the workers of jobs that they owe something and that have stood still for `stillMs`. So a job outlives its
 * message, as it must when the bus has lost its disk or the database was restored from a backup.
 */
export async function remindOfJobs({ store, bus }: Site, stillMs: number): Promise<void> {
  for (const job of await store.jobs.overdue(stillMs, MOST_AT_ONCE)) {
    const { state, ticket, repo, pull } = job;
    await bus.publish(ticketChanged, { ticket, repo });
    if (repo && pull && (state === "revising" || owesReplies(job))) {
      await bus.publish(pullChanged, { repo, number: pull.number, alarm: true });
    }
  }
}

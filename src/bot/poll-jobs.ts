import { pullChanged, ticketChanged } from "../bus/topics.ts";
import { digest } from "../domain/digest.ts";
import type { Job } from "../jobs/job.ts";
import type { Site } from "../jobs/site.ts";

/** In a backlog every job stands still, and reminders must not add much to it. */
const MOST_AT_ONCE = 20;

interface Watch {
  readonly content: string;
  readonly pauseMs: number;
  readonly dueAt: number;
}

/**
 * Reminds the workers of a job that is theirs to move and has stood still for `stillMs`, and then ever more rarely.
 * A NATS cluster that restarts and loses a node may never deliver again what was in hand.
 */
export function jobsPoll({ store, bus }: Site, stillMs: number): () => Promise<void> {
  let watches = new Map<string, Watch>();
  const watchOn = (job: Job, pauseMs: number): Watch => ({
    content: digest(job),
    pauseMs,
    dueAt: Date.now() + pauseMs,
  });

  function remind({ state, ticket, repo, pull }: Job): Promise<void> {
    if (state === "revising" && repo && pull)
      return bus.publish(pullChanged, { repo, number: pull.number, alarm: true });
    return bus.publish(ticketChanged, { ticket });
  }

  return async () => {
    const next = new Map<string, Watch>();
    let reminded = 0;
    for (const job of await store.jobs.inStates(["received", "working", "revising"])) {
      const known = watches.get(job.id);
      let watch = known?.content === digest(job) ? known : watchOn(job, stillMs);
      if (watch.dueAt <= Date.now() && reminded++ < MOST_AT_ONCE) {
        await remind(job);
        watch = watchOn(job, 2 * watch.pauseMs);
      }
      next.set(job.id, watch);
    }
    watches = next;
  };
}

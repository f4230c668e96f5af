import { digest } from "../../base/digest.ts";
import { contextChanged, parseMessageIds } from "../../bus/topics.ts";
import type { RetryObserver } from "../../bus/worker.ts";
import type { Services } from "../services.ts";
import type { RetryKey } from "../store/retries.ts";
import { findJobOfMessage } from "./replay-dead-letter.ts";

const LONGEST_ERROR = 2000;

/** Keeps the last error and the next try of every worker that is failing at a job, or at a ticket that has none yet. */
export function createRetryObserver({ store, scrub }: Services): RetryObserver {
  return {
    async retrying(worker, body, retry) {
      // A briefing is no part of a job.
      if (worker === contextChanged.consumer) return;
      const job = await findJobOfMessage(store, { body });
      const ticket = parseMessageIds(body)?.ticket;
      if (!job && !ticket) return;
      const error = scrub(job ? retry.error : `Looking at ${ticket} failed: ${retry.error}`).slice(0, LONGEST_ERROR);
      await store.retries.record(retryKeyOf(worker, body), { ...retry, error, job: job?.id ?? null });
    },
    finished: (worker, body) => store.retries.clear(retryKeyOf(worker, body)),
  };
}

/**
 * Returns the key under which a failure is stored. Messages about the same job, ticket or pull request share one, so
 * the success of any clears it.
 */
function retryKeyOf(worker: string, body: string): RetryKey {
  const { job, ticket, repo, number } = parseMessageIds(body) ?? {};
  return { worker, about: digest(job ?? ticket ?? [repo?.toLowerCase(), number]) };
}

import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";
import { contextChanged, type TicketMessage } from "../../bus/topics.ts";
import type { WorkerOptions } from "../../bus/worker.ts";
import type { RefreshMode } from "../../domain/briefing-service.ts";
import type { Services } from "../../jobs/services.ts";
import { continueTrace, inSpan } from "../../telemetry/trace.ts";
import { findTicketsToRefresh } from "./poll.ts";
import { refreshBriefing } from "./refresh.ts";

/** Briefings are background work, and leave most workers to the jobs. */
const MOST_AT_ONCE = 2;

/** Keeps the briefings of `context.projects` up to date, on each ticket event and by polling for missed events. */
export async function runContextAgent(services: Services, options: WorkerOptions): Promise<void> {
  const handle = ({ ticket }: TicketMessage): Promise<void> => refreshAndLog(services, ticket, "when-ready");
  const concurrency = Math.min(options.concurrency, MOST_AT_ONCE);
  await Promise.all([
    services.bus.work(contextChanged, { handle }, { ...options, concurrency }),
    keepPolling(services, options.signal),
  ]);
}

async function refreshAndLog(services: Services, ticket: string, mode: RefreshMode): Promise<void> {
  const refreshed = await refreshBriefing(services, ticket, mode);
  if (refreshed.result !== "built") return;
  const { ticket: key, score, grade, failures } = refreshed.briefing;
  services.log.info({ ticket: key, score }, `${key} has a new briefing: ${grade}.`);
  for (const { source, reason } of failures)
    services.log.warn({ ticket: key }, `It was built without ${source}. ${reason}`);
}

async function keepPolling(services: Services, signal: AbortSignal): Promise<void> {
  const { projects, pollSeconds } = services.policy.context;
  const periodMs = pollSeconds * 1000;
  while (projects.length > 0 && periodMs > 0 && !signal.aborted) {
    await poll(services, periodMs, signal).catch((error: unknown) => {
      services.log.warn(`Polling for tickets to brief failed: ${messageOf(error)}`);
    });
    await sleep(periodMs, undefined, { signal }).catch(() => {});
  }
}

/**
 * Refreshes every briefing that is missing or due, on one replica in each period. A ticket that fails is picked up by
 * the next poll.
 */
async function poll(services: Services, periodMs: number, signal: AbortSignal): Promise<void> {
  if (!(await services.store.leases.claim("poll:context", periodMs))) return;
  for (const ticket of await inSpan("poll context", {}, () => findTicketsToRefresh(services))) {
    if (signal.aborted) return;
    await continueTrace({}, () => refreshAndLog(services, ticket, "polled")).catch((error: unknown) => {
      services.log.warn({ ticket }, `${ticket} could not be briefed now: ${messageOf(error)}`);
    });
  }
}

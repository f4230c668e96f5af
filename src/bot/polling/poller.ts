import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";
import { pullChanged, ticketChanged } from "../../bus/topics.ts";
import { hasUnsentReplies } from "../../jobs/job.ts";
import type { Services } from "../../jobs/services.ts";
import { continueTrace, inSpan } from "../../telemetry/trace.ts";
import { publishTicketHint } from "../ticket-hints.ts";
import { createForgePoll } from "./poll-forge.ts";

/**
 * A job counts as stalled after this many lease periods without progress. A dead worker's job resumes after one, so a
 * longer wait suggests a lost message.
 */
const STALLED_AFTER_LEASES = 4;

type Poll = () => Promise<void>;

export interface PollerSettings {
  readonly seconds: number;
  readonly leaseSeconds: number;
  /** By forge: how many requests an hour polling may spend. */
  readonly looksPerHour: ReadonlyMap<string, number>;
}

/**
 * Polls Jira and the forges until `signal` aborts, and requeues stalled jobs. It publishes the same messages as
 * webhooks do, so it catches missed webhooks and is enough without any.
 */
export async function runPoller(
  services: Services,
  { seconds, leaseSeconds, looksPerHour }: PollerSettings,
  signal: AbortSignal,
): Promise<void> {
  const periodMs = seconds * 1000;
  const polls = new Map<string, () => Poll>([
    ["tracker", () => createTrackerPoll(services)],
    ["jobs", () => () => requeueStalledJobs(services, STALLED_AFTER_LEASES * leaseSeconds * 1000)],
    ...[...looksPerHour].map(
      ([host, rate]) => [`forge:${host}`, () => createForgePoll(services, host, rate, seconds)] as const,
    ),
  ]);

  /** Runs a poll, and keeps its failure for the dashboard until one succeeds. */
  async function pollAndRecord(name: string, poll: Poll): Promise<void> {
    const key = { worker: "poller", about: name };
    try {
      await inSpan(`poll ${name}`, {}, poll);
    } catch (cause) {
      const error = services.scrub(`Polling failed: ${messageOf(cause)}`);
      await services.store.retries.record(key, { job: null, error, tries: 1, pauseMs: periodMs });
      throw cause;
    }
    await services.store.retries.clear(key);
  }

  async function keepPolling(name: string, createPoll: () => Poll): Promise<void> {
    let [poll, reconnects] = [createPoll(), services.bus.reconnects()];
    while (!signal.aborted) {
      // A poll remembers what it has published, which NATS may have lost if it restarted.
      if (services.bus.reconnects() !== reconnects) [poll, reconnects] = [createPoll(), services.bus.reconnects()];
      try {
        // However many replicas poll, a service is asked once in each period.
        if (await services.store.leases.claim(`poll:${name}`, periodMs)) await pollAndRecord(name, poll);
      } catch (error) {
        services.log.warn(`Polling the ${name} failed: ${messageOf(error)}`);
      }
      await sleep(periodMs, undefined, { signal }).catch(() => {});
    }
  }

  await Promise.all([...polls].map(([name, createPoll]) => keepPolling(name, createPoll)));
}

/** How far consecutive polls overlap. Jira's search counts in whole minutes, and its index lags behind writes. */
const OVERLAP_MINUTES = 5;
const CURSORS = {
  /** When the last poll began. */
  polled: "tracker",
  /** The classifier has handled every change before this time. */
  handled: "tracker:handled",
  /** When the queue that holds the later ones was made. */
  queue: "tracker:queue",
};

/**
 * Creates the function that polls Jira, and publishes every ticket that changed since the last poll, however long the
 * service was down. A ticket with no job yet exists only as a message, so if NATS has lost the classifier's queue, the
 * poll goes back to when that was last seen empty.
 */
export function createTrackerPoll({ tracker, repositories, store: { records }, bus, policy }: Services): Poll {
  const projects = [...new Set(repositories.flatMap((configured) => configured.projects))];
  const routing = { bus, repositories, briefed: policy.context.projects };
  let stamps = new Map<string, string>();

  return async () => {
    if (projects.length === 0) return;
    const began = new Date();
    const { depth, createdAt } = await bus.inspect(ticketChanged);
    const isNewQueue = (await records.cursor(CURSORS.queue))?.getTime() !== createdAt.getTime();
    const handled = await records.cursor(CURSORS.handled);
    const since = (isNewQueue && handled) || (await records.cursor(CURSORS.polled)) || began;
    const minutes = Math.ceil((began.getTime() - since.getTime()) / 60_000) + OVERLAP_MINUTES;
    const changed = await tracker.recentlyChanged(projects, minutes);
    for (const { key, stamp } of changed) {
      if (!isNewQueue && stamps.get(key) === stamp) continue;
      // Each ticket gets a trace of its own.
      await continueTrace({}, () => publishTicketHint(routing, { ticket: key }));
    }
    stamps = new Map(changed.map(({ key, stamp }) => [key, stamp]));
    if (depth === 0 || !handled) await records.moveCursor(CURSORS.handled, since);
    await records.moveCursor(CURSORS.polled, began);
    if (isNewQueue) await records.moveCursor(CURSORS.queue, createdAt);
  };
}

/**
 * The most jobs requeued in one round. During a backlog every job looks stalled, and requeuing must not add much to it.
 */
const MAX_REQUEUED_JOBS = 20;

/**
 * Publishes a new message for each job that has work pending and has made no progress for `stalledMs`. This recovers
 * jobs whose message was lost, as when the bus loses its disk or the database is restored from a backup.
 */
export async function requeueStalledJobs({ store, bus }: Services, stalledMs: number): Promise<void> {
  for (const job of await store.jobs.overdue(stalledMs, MAX_REQUEUED_JOBS)) {
    const { state, ticket, repo, pull } = job;
    await bus.publish(ticketChanged, { ticket, repo });
    if (repo && pull && (state === "revising" || hasUnsentReplies(job))) {
      await bus.publish(pullChanged, { repo, number: pull.number, alarm: true });
    }
  }
}

import { RetryLater } from "../../bus/retry-later.ts";
import { backlogShareOf, type TicketMessage, ticketChanged } from "../../bus/topics.ts";
import { annotateSpan } from "../../telemetry/trace.ts";
import { type Job, recordAction } from "../job.ts";
import type { Services } from "../services.ts";
import { hasEnded } from "../states.ts";
import type { Lease } from "../store/leases.ts";
import { throwIfStopped, withCancellation } from "./cancellation.ts";
import { pausedBy } from "./comment-commands.ts";

/** A job whose ticket's lease this worker holds, which makes the worker its only writer. */
export interface LeasedJob {
  readonly services: Services;
  /** The job as it was last stored. */
  readonly job: Job;
  /** The errors of the writes that Jira has refused under this lease. */
  readonly refusals: Set<string>;
  update(changes: Partial<Job>): Promise<void>;
  /** Creates the ticket's next job, and returns it under the same lease. */
  startNextAttempt(start: Partial<Job>): Promise<LeasedJob>;
  /**
   * Makes a write to a tracker, a forge or a chat, unless the lease is lost or the job is cancelled. Every such write
   * goes through here.
   */
  write<T>(act: () => Promise<T>): Promise<T>;
}

/**
 * Runs `work` while holding a ticket's lease, after carrying out any request to stop its job. Throws `RetryLater` while
 * another worker holds it.
 */
export function withTicketLease<T>(services: Services, key: string, work: (lease: Lease) => Promise<T>): Promise<T> {
  annotateSpan({ "aea.ticket": key });
  return services.store.leases.hold(`ticket:${key}`, async (lease) => {
    await obeyStopRequest(services, lease, key);
    return work(lease);
  });
}

async function obeyStopRequest(services: Services, lease: Lease, key: string): Promise<void> {
  const request = await services.store.stopRequests.get(key);
  if (!request) return;
  const job = await services.store.jobs.byId(request.job);
  if (job && !hasEnded(job.state)) {
    const paused = job.state === "paused" ? recordAction(job, "cancel", request.name) : pausedBy(job, request);
    await createLeasedJob(services, lease, job).update({ ...paused, retryAsked: false, withdrawn: false });
  }
  await services.store.stopRequests.remove(key);
}

export function createLeasedJob(services: Services, lease: Lease, stored: Job): LeasedJob {
  let job = stored;
  async function confirm(): Promise<void> {
    await throwIfStopped(services, job);
    await lease.confirm();
  }
  return {
    services: withCancellation(services, confirm),
    refusals: new Set(),
    get job() {
      return job;
    },
    async update(changes) {
      const before = job.state;
      // A note may quote a service's error.
      const note = changes.note && { note: services.scrub(changes.note) };
      job = await services.store.jobs.update(lease, job, { ...changes, ...note });
      if (job.state !== before)
        services.log.info({ ticket: job.ticket, state: job.state }, `${job.ticket} is ${job.state}.`);
    },
    async startNextAttempt(start) {
      return createLeasedJob(
        services,
        lease,
        await services.store.jobs.create(lease, { ...start, ticket: job.ticket, attempt: job.attempt + 1 }),
      );
    },
    async write(act) {
      await confirm();
      return act().finally(() => reportIfLate(services, lease, job));
    },
  };
}

/**
 * Has the ticket synced again if the lease was lost during a write. No lease can stop a write that is on its way, so
 * old text may have replaced newer text.
 */
async function reportIfLate(services: Services, lease: Lease, { ticket, repo }: Job): Promise<void> {
  try {
    await lease.confirm();
  } catch (error) {
    if (!(error instanceof RetryLater)) throw error;
    // By way of the backlog: nothing would send this again if NATS were down, and the database has just answered.
    const body = JSON.stringify({ ticket, repo, late: true } satisfies TicketMessage);
    await services.store.backlog.add(ticketChanged.consumer, [
      { share: backlogShareOf(body), body, trace: {}, failures: 0 },
    ]);
    throw error;
  }
}

/**
 * Runs `work` on a job while holding its ticket's lease. The job is read again first, since another worker may have
 * changed it meanwhile.
 */
export function withJobLease(services: Services, job: Job, work: (leased: LeasedJob) => Promise<void>): Promise<void> {
  return withTicketLease(services, job.ticket, async (lease) => {
    const current = await services.store.jobs.byId(job.id);
    if (current) await work(createLeasedJob(services, lease, current));
  });
}

/** Has the classifier start another run of the job. The event can go first, since the classifier waits for the lease. */
export async function sendBackToClassifier(leased: LeasedJob, changes: Partial<Job> = {}): Promise<void> {
  await leased.services.bus.publish(ticketChanged, { ticket: leased.job.ticket, repo: leased.job.repo });
  await leased.update({ ...changes, state: "received" });
}

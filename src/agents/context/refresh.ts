import type { Briefing } from "../../domain/briefing.ts";
import type { RefreshMode, RefreshResult } from "../../domain/briefing-service.ts";
import { projectOf } from "../../domain/ticket.ts";
import type { Lease } from "../../jobs/store/leases.ts";
import { scrubTicket } from "../../jobs/ticket-privacy.ts";
import { incrementCounter, recordStepDuration } from "../../telemetry/metrics.ts";
import { annotateSpan, inSpan } from "../../telemetry/trace.ts";
import { type BriefingTicket, briefingTicketDigest, toBriefingTicket } from "./briefing-ticket.ts";
import { buildBriefing } from "./build-briefing.ts";
import type { ContextServices } from "./gather.ts";

/**
 * Reads a ticket again, and builds, keeps or removes its briefing. It takes a lease of its own, so no job waits for it.
 */
export function refreshBriefing(
  services: ContextServices,
  name: string,
  occasion: RefreshMode,
): Promise<RefreshResult> {
  annotateSpan({ "aea.ticket": name });
  return services.store.leases.hold(`briefing:${name}`, async (lease) => {
    const { tracker, policy, store } = services;
    const withdraw = async (reason: string): Promise<RefreshResult> => {
      await store.briefings.remove(lease, name);
      return { result: "skipped", reason };
    };

    const project = projectOf(name);
    if (project !== undefined && !policy.context.projects.includes(project)) {
      return withdraw(`${project} is not among "context.projects" in aea.yaml.`);
    }
    const ticket = await tracker.ticket(name);
    if (!ticket) return withdraw(`Jira has no ticket ${name}, or hides it from this account.`);
    if (ticket.key !== name) {
      // The event had only an id, or the ticket has moved to another project.
      await store.briefings.remove(lease, name);
      return refreshBriefing(services, ticket.key, occasion);
    }

    const stored = await store.briefings.get(name);
    if (!stored && occasion === "when-ready" && !(await tracker.hasStatus(ticket, policy.context.status))) {
      return { result: "skipped", reason: `${name} is not in ${policy.context.status}.` };
    }
    const details = await tracker.details(name, policy.context.criteriaField);
    if (!details || details.restricted) {
      return withdraw(`${name} has a security level, and a briefing would show it to people outside that level.`);
    }
    return bringUpToDate(
      services,
      lease,
      toBriefingTicket(scrubTicket(ticket, services.scrub), details),
      stored,
      occasion,
    );
  });
}

async function bringUpToDate(
  services: ContextServices,
  lease: Lease,
  subject: BriefingTicket,
  stored: Briefing | undefined,
  occasion: RefreshMode,
): Promise<RefreshResult> {
  const isDone = subject.status?.done ?? false;
  const step =
    stored && chooseRefreshStep(stored, { digest: briefingTicketDigest(subject), isDone, occasion, now: new Date() });
  if (stored && step !== "build") {
    await services.store.briefings.postpone(lease, subject.key, step === "keep" ? briefingExpiryOf(stored) : null);
    return { result: "unchanged", briefing: stored };
  }

  const started = Date.now();
  const briefing = await inSpan("briefing", {}, () => buildBriefing(services, subject));
  await services.store.briefings.save(lease, briefing, briefingExpiryOf(briefing));
  recordStepDuration("briefing", Date.now() - started);
  incrementCounter("aea_briefings", { grade: briefing.grade });
  for (const source of briefing.failedSources) incrementCounter("aea_briefing_failures", { source });
  return { result: "built", briefing };
}

const HOUR_MS = 60 * 60_000;

type Stored = Pick<Briefing, "builtAt" | "failedSources" | "digest">;

/** Returns when a briefing is due to be rebuilt: after a day, or after an hour if one of its sources failed. */
export function briefingExpiryOf({ builtAt, failedSources }: Stored): Date {
  return new Date(Date.parse(builtAt) + (failedSources.length > 0 ? 1 : 24) * HOUR_MS);
}

/**
 * Decides what to do with a stored briefing. A finished ticket's is shelved: it can still be read and found, but is not
 * rebuilt.
 */
function chooseRefreshStep(
  stored: Stored,
  { digest, isDone, occasion, now }: { digest: string; isDone: boolean; occasion: RefreshMode; now: Date },
): "build" | "keep" | "shelve" {
  if (occasion === "anew") return "build";
  if (isDone && occasion !== "now") return "shelve";
  return stored.digest === digest && now < briefingExpiryOf(stored) ? "keep" : "build";
}

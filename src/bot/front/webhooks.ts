import { pullChanged } from "../../bus/topics.ts";
import { Unavailable } from "../../domain/errors.ts";
import type { ForgeHost, ForgeKind } from "../../domain/forge.ts";
import type { Tracker } from "../../domain/tracker.ts";
import type { WebhookReading, WebhookRequest } from "../../domain/webhook.ts";
import { findServed, type Served } from "../../jobs/site.ts";
import { type Audience, passOnHint } from "../ticket-hints.ts";

const FORGE_KINDS = {
  github: ["github"],
  gitea: ["gitea"],
  bitbucket: ["bitbucket-cloud", "bitbucket-dc"],
} as const;

export type Source = "jira" | keyof typeof FORGE_KINDS;

export const WEBHOOK_ROUTES: Readonly<Record<string, Source>> = {
  "/webhook": "jira",
  "/webhook/jira": "jira",
  "/webhook/github": "github",
  "/webhook/gitea": "gitea",
  "/webhook/bitbucket": "bitbucket",
};

const STATUS = { accepted: 202, malformed: 400, unauthorised: 401 } as const;
const NOT_SET_UP = { status: "unauthorised", reason: "No webhook secret is set for this service." } as const;

/** Webhooks need nothing but the bus, so they are still taken while the database is down. */
export interface WebhookParts extends Audience {
  readonly tracker: Pick<Tracker, "receive"> | undefined;
  /** By their names in the settings. */
  readonly hosts: ReadonlyMap<string, Pick<ForgeHost, "kind" | "receive">>;
  readonly repositories: readonly Pick<Served, "name" | "projects" | "host">[];
}

export interface Answer {
  readonly status: number;
  /** Why it was turned away. */
  readonly reason?: string;
}

/** Verify, publish ids, answer. */
export async function takeWebhook(parts: WebhookParts, source: Source, request: WebhookRequest): Promise<Answer> {
  try {
    const reading =
      source === "jira" ? await fromTracker(parts, request) : await fromForge(parts, FORGE_KINDS[source], request);
    return { status: STATUS[reading.status], reason: reading.status === "accepted" ? undefined : reading.reason };
  } catch (error) {
    if (error instanceof Unavailable) return { status: 503, reason: error.message };
    throw error;
  }
}

async function fromTracker(parts: WebhookParts, request: WebhookRequest): Promise<WebhookReading<unknown>> {
  const reading = parts.tracker?.receive(request) ?? NOT_SET_UP;
  for (const hint of reading.status === "accepted" ? reading.hints : []) await passOnHint(parts, hint);
  return reading;
}

/** Several forges can share a route. A secret vouches only for the repositories of its own forge. */
async function fromForge(
  parts: WebhookParts,
  kinds: readonly ForgeKind[],
  request: WebhookRequest,
): Promise<WebhookReading<unknown>> {
  const readings: WebhookReading<unknown>[] = [];
  for (const [name, host] of [...parts.hosts].filter(([, { kind }]) => kinds.includes(kind))) {
    const reading = await host.receive(request);
    readings.push(reading);
    for (const hint of reading.status === "accepted" ? reading.hints : []) {
      const served = findServed(parts.repositories, hint.repo);
      if (served?.host === name) await parts.bus.publish(pullChanged, { ...hint, repo: served.name });
    }
  }
  return readings.toSorted((one, other) => STATUS[one.status] - STATUS[other.status])[0] ?? NOT_SET_UP;
}

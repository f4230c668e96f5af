import type { FastifyInstance } from "fastify";
import type { Bus } from "../bus/bus.ts";
import { pullChanged } from "../bus/topics.ts";
import { Unavailable } from "../domain/errors.ts";
import type { ForgeHost, ForgeKind } from "../domain/forge.ts";
import type { Tracker } from "../domain/tracker.ts";
import type { WebhookReading, WebhookRequest } from "../domain/webhook.ts";
import { findServed, type Served, type Site } from "../jobs/site.ts";
import type { Log } from "../telemetry/log.ts";
import { count } from "../telemetry/metrics.ts";
import { inSpan } from "../telemetry/trace.ts";
import { passOnHint } from "./ticket-hints.ts";

const MAX_BODY_BYTES = 25 * 1024 * 1024;

const FORGE_ROUTES: Record<string, readonly ForgeKind[]> = {
  github: ["github"],
  gitea: ["gitea"],
  bitbucket: ["bitbucket-cloud", "bitbucket-dc"],
};

const STATUS = { accepted: 202, malformed: 400, unauthorised: 401, unavailable: 503 } as const;

/** Webhooks need nothing but the bus, so they are still taken while the database is down. */
export interface WebhookParts {
  readonly bus: Bus;
  readonly tracker: Tracker | undefined;
  /** By their names in the settings. */
  readonly hosts: ReadonlyMap<string, ForgeHost>;
  readonly repositories: readonly Served[];
  readonly site: Pick<Site, "policy"> | undefined;
  readonly log: Log;
}

type Result = WebhookReading<unknown> | { readonly status: "unavailable"; readonly reason: string };

const NOT_SET_UP = { status: "unauthorised", reason: "No webhook secret is set for this service." } as const;

/** Verify, publish ids, answer. */
export async function webhookRoutes(app: FastifyInstance, parts: WebhookParts): Promise<void> {
  // A signature covers the bytes as they were sent, whatever type they claim to be.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));

  function route(path: string, source: string, receive: (request: WebhookRequest) => Promise<Result>): void {
    app.post<{ Body: Buffer | undefined }>(path, { bodyLimit: MAX_BODY_BYTES }, async (request, reply) => {
      const { headers, body = Buffer.alloc(0) } = request;
      const result = await inSpan(`webhook ${source}`, {}, () => receive({ headers, body })).catch(asResult);
      const status = STATUS[result.status];
      count("aea_webhooks", { source, status });
      if (result.status === "accepted") return reply.code(status).send({ accepted: true });
      parts.log.warn({ source, status }, `A webhook was turned away: ${result.reason}`);
      return reply.code(status).send({ error: result.reason });
    });
  }

  for (const path of ["/webhook/jira", "/webhook"]) route(path, "jira", (request) => fromTracker(parts, request));
  for (const [source, kinds] of Object.entries(FORGE_ROUTES)) {
    route(`/webhook/${source}`, source, (request) => fromForge(parts, kinds, request));
  }
}

async function fromTracker(
  { tracker, repositories, site, bus }: WebhookParts,
  request: WebhookRequest,
): Promise<Result> {
  const reading = tracker?.receive(request) ?? NOT_SET_UP;
  const audience = { bus, repositories, briefed: site?.policy.context.projects ?? [] };
  for (const hint of reading.status === "accepted" ? reading.hints : []) await passOnHint(audience, hint);
  return reading;
}

/** Several forges can share a route. A secret vouches only for the repositories of its own forge. */
async function fromForge(parts: WebhookParts, kinds: readonly ForgeKind[], request: WebhookRequest): Promise<Result> {
  const readings: Result[] = [];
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

function asResult(error: unknown): Result {
  if (error instanceof Unavailable) return { status: "unavailable", reason: error.message };
  throw error;
}

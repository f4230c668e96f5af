import Fastify, { type FastifyInstance } from "fastify";
import type { Store } from "../jobs/store/store.ts";
import type { Telemetry } from "../telemetry/sdk.ts";
import { type WebhookParts, webhookRoutes } from "./webhooks.ts";

export interface ServerParts extends WebhookParts {
  readonly store: Store;
  readonly telemetry: Telemetry;
  /** A replica without the `bot` role serves only its health and metrics. */
  readonly takesWebhooks: boolean;
  /** What is not set up yet, in sentences. */
  readonly missing: readonly string[];
}

export async function createServer(parts: ServerParts): Promise<FastifyInstance> {
  const app = Fastify({ requestTimeout: 60_000 });
  if (parts.takesWebhooks) await app.register((scope) => webhookRoutes(scope, parts));

  app.get("/health", async (_request, reply) => {
    const checks = { bus: parts.bus.isUp(), database: await parts.store.isUp() };
    const up = checks.bus && checks.database;
    return reply.code(up ? 200 : 503).send({ status: up ? "ok" : "down", ...checks, missing: parts.missing });
  });
  app.get("/metrics", (request, reply) => {
    reply.hijack();
    parts.telemetry.serveMetrics(request.raw, reply.raw);
  });
  return app;
}

import Fastify, { type FastifyInstance } from "fastify";
import type { Scrub } from "../telemetry/scrub.ts";
import type { Telemetry } from "../telemetry/sdk.ts";
import { apiRoutes } from "./api/api.ts";
import type { ApiParts } from "./api/route.ts";
import { accessBy, type Tokens } from "./dashboard/access.ts";
import { type WebhookParts, webhookRoutes } from "./webhooks.ts";

export interface ServerParts extends WebhookParts, ApiParts {
  readonly telemetry: Telemetry;
  readonly scrub: Scrub;
  readonly tokens: Tokens;
  readonly openMetrics: boolean;
  /** A replica without the `bot` role serves only its health and metrics. */
  readonly isBot: boolean;
}

export async function createServer(parts: ServerParts): Promise<FastifyInstance> {
  const app = Fastify({ requestTimeout: 60_000 });
  const access = accessBy(parts.tokens);
  const isOpen = (route: string): boolean =>
    route === "/health" || route.startsWith("/webhook") || (route === "/metrics" && parts.openMetrics);

  // One guard before every route, so that a new route is closed unless it is named above.
  app.addHook("onRequest", async (request, reply) => {
    const route = request.routeOptions.url;
    if (route === undefined || isOpen(route) || access.admits(request)) return undefined;
    reply.code(401).header("www-authenticate", "Bearer");
    return reply.send({ error: "This needs the installation's token, as `Authorization: Bearer TOKEN`." });
  });

  app.get("/health", async (request, reply) => {
    const checks = { bus: parts.bus.isUp(), database: await parts.store.isUp() };
    const up = checks.bus && checks.database;
    const details = access.admits(request) && { ...checks, missing: parts.missing };
    return reply.code(up ? 200 : 503).send({ status: up ? "ok" : "down", ...details });
  });
  app.get("/metrics", (request, reply) => {
    reply.hijack();
    parts.telemetry.serveMetrics(request.raw, reply.raw);
  });
  if (parts.isBot) {
    await app.register((scope) => webhookRoutes(scope, parts));
    await app.register((scope) => apiRoutes(scope, parts));
  }
  return app;
}

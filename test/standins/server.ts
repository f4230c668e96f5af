import { createHmac } from "node:crypto";
import Fastify, { type FastifyInstance } from "fastify";

export interface Exchange {
  method: string;
  url: string;
  body: unknown;
  status: number;
  answer: unknown;
}

/**
 * What goes wrong with the next matching requests. `drop-answer` carries the request out and then hangs up. A `body` that
 * is a function is given the request.
 */
export interface Fault {
  method?: string;
  path: RegExp;
  times?: number;
  effect: { status: number; headers?: Record<string, string>; body?: unknown } | "drop-answer" | (() => Promise<void>);
}

export type Standin = Awaited<ReturnType<typeof startStandin>>;

/** What every stand-in has: a loopback port, a record of its JSON traffic, faults on demand and a webhook sender. */
export async function startStandin(routes: (app: FastifyInstance) => void | Promise<void>) {
  const app = Fastify({ bodyLimit: 2 ** 27, forceCloseConnections: true });
  const exchanges: Exchange[] = [];
  const faults: Fault[] = [];
  const dropped = new WeakSet();

  app.addContentTypeParser("application/json", { parseAs: "string" }, async (_request: unknown, text: string) =>
    text ? JSON.parse(text) : undefined,
  );
  app.addHook("preHandler", async (request, reply) => {
    const fault = faults.find(
      ({ method = request.method, path, times = 1 }) =>
        times > 0 && method === request.method && path.test(request.url),
    );
    if (!fault) return;
    fault.times = (fault.times ?? 1) - 1;
    const { effect } = fault;
    if (effect === "drop-answer") dropped.add(request);
    else if (typeof effect === "function") await effect();
    else
      return reply
        .code(effect.status)
        .headers(effect.headers ?? {})
        .send(typeof effect.body === "function" ? effect.body(request) : (effect.body ?? {}));
  });
  app.addHook("onSend", async (request, reply, payload) => {
    const isJson = typeof payload === "string" && String(reply.getHeader("content-type")).includes("json");
    const answer = isJson ? JSON.parse(payload) : undefined;
    exchanges.push({ method: request.method, url: request.url, body: request.body, status: reply.statusCode, answer });
    if (dropped.has(request)) request.socket.destroy();
    return payload;
  });
  await routes(app);
  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  return { url, exchanges, inject: (fault: Fault) => void faults.push(fault), close: () => app.close() };
}

export function sign(secret: string, body: string | Buffer) {
  return `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
}

export interface Hook {
  url: string;
  secret: string;
}

/** Sends signed webhooks in the background, as a service does, once a hook is registered. */
export function webhookSender(signatureHeader: string) {
  const sent: { headers: Record<string, string>; body: string; status: Promise<number> }[] = [];
  let hook: Hook | undefined;
  return {
    sent,
    register(next: Hook | undefined) {
      hook = next;
    },
    send(payload: unknown, extraHeaders: Record<string, string> = {}) {
      if (!hook) return;
      const body = JSON.stringify(payload);
      const headers = {
        "content-type": "application/json",
        [signatureHeader]: sign(hook.secret, body),
        ...extraHeaders,
      };
      const status = fetch(hook.url, { method: "POST", headers, body }).then(
        (response) => response.status,
        () => 0,
      );
      sent.push({ headers, body, status });
    },
  };
}

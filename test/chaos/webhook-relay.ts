import { setTimeout as sleep } from "node:timers/promises";
import { startStandin } from "../standins/server.ts";
import type { Random } from "./plan.ts";
import type { RunRecord } from "./record.ts";

interface Webhook {
  path: string;
  headers: Record<string, string>;
  body: Buffer;
}

export type WebhookRelay = Awaited<ReturnType<typeof startWebhookRelay>>;

/** Stands between the stand-ins and the bot, and drops, doubles or holds back one webhook in five. */
export async function startWebhookRelay(botUrl: () => string | undefined, random: Random, record: RunRecord) {
  let last: Webhook | undefined;

  /** The bot's status, or 0 if it is down. Like Jira and GitHub, it does not try again. */
  async function deliver({ path, headers, body }: Webhook) {
    const response = await fetch(`${botUrl()}${path}`, { method: "POST", headers, body }).catch(() => undefined);
    await response?.body?.cancel();
    return response?.status ?? 0;
  }

  async function pass(webhook: Webhook) {
    last = webhook;
    const fate = random.next() < 0.2 ? random.pick(["dropped", "doubled", "reordered"]) : undefined;
    if (fate) record.fault(`webhook: ${fate}`);
    if (fate === "reordered") await sleep(500 + 2500 * random.next());
    if (fate === "doubled") void deliver(webhook);
    if (fate !== "dropped") await deliver(webhook);
  }

  const { url, close } = await startStandin((app) => {
    app.removeAllContentTypeParsers();
    app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
    app.post<{ Body: Buffer }>("/webhook/*", async ({ url: path, headers, body }) => {
      const kept = Object.entries(headers).filter(([name]) => /^(x-|content-type)/.test(name));
      void pass({ path, headers: Object.fromEntries(kept) as Webhook["headers"], body });
      return "";
    });
  });
  return { url, close, sendLastAgain: async () => last && deliver(last) };
}

import { randomUUID } from "node:crypto";
import { startStandin } from "./server.ts";

/** `search.messages`. As in Slack, a user's token finds private talk too, and an error comes with the status 200. */
export async function startSlackSearch() {
  const token = `xoxp-${randomUUID()}`;
  const messages: { channel: string; text: string; kind?: "private" | "direct" | "bot" }[] = [];
  const queries: string[] = [];

  const standin = await startStandin((app) => {
    app.get<{ Querystring: { query: string } }>("/api/search.messages", async ({ headers, query: { query } }) => {
      if (headers.authorization !== `Bearer ${token}`) return { ok: false, error: "invalid_auth" };
      queries.push(query);
      const words = query.toLowerCase().replaceAll('"', "").split(" ");
      const matches = messages.map(({ channel, text, kind }, index) => ({
        text,
        ts: `${1_790_000_000 + index}.000100`,
        permalink: `https://acme.slack.example/archives/${channel}/p${index}`,
        channel: { name: channel, is_private: kind === "private" || kind === "direct", is_im: kind === "direct" },
        ...(kind === "bot" ? { user: null, username: "aea" } : { user: "U0001", username: "mina" }),
      }));
      const found = matches.filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));
      return { ok: true, messages: { total: found.length, matches: found } };
    });
  });

  const url = `${standin.url}/api`;
  return {
    standin,
    messages,
    queries,
    settings: { url, token, channels: [] },
    env: { SLACK_API_URL: url, SLACK_USER_TOKEN: token },
    close: standin.close,
  };
}

import { randomUUID } from "node:crypto";
import { z } from "zod";
import { startStandin } from "./server.ts";

const section = z.object({
  type: z.literal("section"),
  text: z.looseObject({ type: z.enum(["plain_text", "mrkdwn"]), text: z.string().min(1).max(3000) }),
});
const message = z.looseObject({ text: z.string().min(1), blocks: z.array(section).max(50).default([]) });

export type SlackStandin = Awaited<ReturnType<typeof startSlack>>;

/** An incoming webhook. Each of `messages` is as it was posted, with `shown`, the text that the channel sees. */
export async function startSlack() {
  const path = `/services/T0001/B0001/${randomUUID()}`;
  const messages: (z.infer<typeof message> & { shown: string })[] = [];
  const standin = await startStandin((app) => {
    app.post("/services/*", async (request, reply) => {
      if (request.url !== path) return reply.code(404).send("no_service");
      const { data } = message.safeParse(request.body);
      if (!data) return reply.code(400).send("invalid_blocks");
      const text = data.blocks.map((block) => block.text.text).join("\n") || data.text;
      messages.push({ ...data, shown: text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&") });
      return "ok";
    });
  });
  return { url: standin.url + path, messages, standin, close: standin.close };
}

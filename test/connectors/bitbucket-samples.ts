import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Fetch } from "../../src/connectors/http/transport.ts";
import type { WebhookRequest } from "../../src/domain/webhook.ts";
import { sign } from "../standins/server.ts";

export function signed(secret: string, body: string): WebhookRequest {
  return { headers: { "x-hub-signature": sign(secret, body) }, body: Buffer.from(body) };
}

export function sampleText(folder: string | undefined, name: string) {
  return readFileSync(join(folder ?? "", name), "utf8");
}

/** Answers each request with the JSON listed for the end of its path and query, and sends nothing anywhere. */
export function answering(answers: [ending: RegExp, json: unknown][], headers: Record<string, string> = {}): Fetch {
  return async (input) => {
    const json = answers.find(([ending]) => ending.test(String(input)))?.[1];
    return Response.json(json ?? {}, { status: json ? 200 : 404, headers });
  };
}

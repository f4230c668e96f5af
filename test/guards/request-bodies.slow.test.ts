import { once } from "node:events";
import { cpSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { type JiraStandin, startJira } from "../standins/jira/index.ts";
import { sign } from "../standins/server.ts";
import { emptyDataFolder } from "../support/once.ts";
import { scratch } from "../support/scratch.ts";
import { jiraEnv, type Service, startService } from "../support/service.ts";
import { until } from "../support/until.ts";

const MEGABYTE = 2 ** 20;
let jira: JiraStandin;
let service: Service;

beforeAll(async () => {
  const dir = scratch();
  cpSync(await emptyDataFolder(), join(dir, ".aea-data"), { recursive: true });
  jira = await startJira("cloud");
  // The cap is for each thread's heap. Parsing any of the bodies that are refused below would pass it.
  service = await startService({ dir, env: { ...jiraEnv(jira.settings), NODE_OPTIONS: "--max-old-space-size=200" } });
});
afterAll(async () => {
  expect(await service.stop()).toBe(0);
  await jira.close();
});

async function signed(body: string) {
  const headers = { "x-hub-signature": sign(jira.settings.webhookSecret, body) };
  const answer = await fetch(`${service.url}/webhook/jira`, { method: "POST", headers, body });
  return [answer.status, (await answer.json()).error];
}

/** Sends `megabytes` with no length, and leaves the request open. */
function upload(megabytes: number, path = "/webhook/jira") {
  const sent = request(service.url + path, { method: "POST", agent: false, headers: { connection: "keep-alive" } });
  sent.on("error", () => {}).write(Buffer.alloc(megabytes * MEGABYTE));
  const status = once(sent, "response").then(
    ([answer]) => answer.statusCode,
    () => undefined,
  );
  return { status, hangUp: () => sent.destroy() };
}

const ticket = (more: string) => `{"key":"MAT-1","more":${more}}`;

it("takes a webhook of 25 MB, and tells the sender of a larger one why not", async () => {
  const padded = (size: number) => ticket(`"${"x".repeat(size - ticket('""').length)}"`);
  expect(await signed(padded(25 * MEGABYTE))).toEqual([202, undefined]);
  expect(await signed(padded(25 * MEGABYTE + 1))).toEqual([413, "The body is larger than 25 MB."]);
});

it.each([
  ["/webhook/jira", 26],
  ["/api/tickets", 2],
])("does not wait for the end of a body for %s that has no length and is too large", async (path, megabytes) => {
  const { status, hangUp } = upload(megabytes, path);
  expect(await status).toBe(413);
  hangUp();
});

it.each([
  ["deep", `${"[".repeat(12e6)}${"]".repeat(12e6)}`],
  ["wide", `[${"{},".repeat(8e6)}{}]`],
])("refuses a signed body that is too %s before parsing it", async (_shape, value) => {
  expect(await signed(ticket(value))).toEqual([400, expect.stringContaining("more than 500000")]);
});

it("accepts nesting below the limit on depth", async () => {
  expect(await signed(ticket(`${"[".repeat(400_000)}${"]".repeat(400_000)}`))).toEqual([202, undefined]);
});

it("holds only so many large bodies at once, takes small ones meanwhile, and forgets those that are cut off", async () => {
  const uploads = Array.from({ length: 6 }, () => upload(24));
  expect(await Promise.race(uploads.map(({ status }) => status))).toBe(503);
  expect(await signed(ticket("0"))).toEqual([202, undefined]);
  for (const { hangUp } of uploads) hangUp();
  await until("room", async () => (await signed(ticket(`"${"x".repeat(24 * MEGABYTE)}"`)))[0] === 202);
});

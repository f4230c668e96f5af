import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { PermanentError, TransientError } from "../../src/base/errors.ts";
import type { Backlog } from "../../src/bus/backlog.ts";
import { type Bus, connectBus } from "../../src/bus/bus.ts";
import { openNats } from "../../src/bus/connection.ts";
import { findOrDownloadNatsServer } from "../../src/bus/find-nats-server.ts";
import type { LocalNatsServer } from "../../src/bus/local-server.ts";
import { requestRemote } from "../../src/bus/remote-request.ts";
import { retryDelayAfter } from "../../src/bus/retry.ts";
import { RetryLater } from "../../src/bus/retry-later.ts";
import { expertRequestTopic, taskQueueFor } from "../../src/bus/topics.ts";
import { createBacklogStore } from "../../src/jobs/store/backlog.ts";
import type { Database } from "../../src/jobs/store/tables.ts";
import { findNatsServer } from "../../src/service/find-nats-server.ts";
import { createLog } from "../../src/telemetry/log.ts";
import { emptyDatabase } from "../support/database.ts";
import { startNats } from "../support/nats.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const queues = ["kept", "poison", "busy", "unheard", "crowded", "left", "mixed"].map(taskQueueFor);
const [kept, poison, busy, unheard, crowded, left, mixed] = queues;
const dir = scratch();
let server: LocalNatsServer;
let bus: Bus;
let db: Database;
let backlog: Backlog;

beforeAll(async () => {
  db = await emptyDatabase();
  backlog = createBacklogStore(db);
  server = await startNats(dir);
  bus = await connectBus(server.url, queues, backlog);
});
afterAll(async () => {
  await bus.close();
  await server.stop();
  await db.destroy();
});

function work(queue, handler, on = bus) {
  const stopping = new AbortController();
  const letters = [];
  const options = {
    concurrency: 2,
    log: createLog("silent", String),
    signal: stopping.signal,
    keep: async (letter) => void letters.push(letter),
  };
  const running = on.work(queue, handler, options);
  return { letters, stop: () => Promise.all([stopping.abort(), running]) };
}

it("refuses a connection without the generated credentials", async () => {
  await expect(connectBus(server.url.replace(/:\w+@/, ":guess@"), [], backlog)).rejects.toThrow(
    /NATS_URL.*Authorization/i,
  );
});

it("refuses to publish while the server is down, and keeps what it accepted before", async () => {
  await bus.publish(kept, { job: "a", run: 1 });
  await server.stop();
  await until("the connection to drop", () => !bus.isUp());
  await expect(bus.publish(kept, { job: "b", run: 1 })).rejects.toThrow(TransientError);
  await bus.close();

  server = await startNats(dir);
  bus = await connectBus(server.url, queues, backlog);
  const seen = [];
  const worker = work(kept, { handle: async (message) => void seen.push(message) });
  await until("the message", () => seen.length > 0);
  await worker.stop();
  expect(seen).toEqual([{ job: "a", run: 1 }]);
});

it("makes its stream again if the server comes back without its data, and tells that queue from one that was kept", async () => {
  const folder = scratch();
  const first = await startNats(folder);
  const own = await connectBus(first.url, [kept], backlog);
  await own.publish(kept, { job: "a", run: 1 });
  const seen = [];
  await first.stop();
  const stoppedAt = Date.now();

  const config = join(folder, "server.conf");
  writeFileSync(config, readFileSync(config, "utf8").replace('"port": -1', `"port": ${new URL(first.url).port}`));
  const program = await findNatsServer(process.env, console.warn);
  async function inspectOn(data: string, then = async () => {}) {
    const again = execa(program, ["-c", config, "-sd", data], { reject: false });
    const state = await until("the queue", () => own.inspect(kept).catch(() => undefined));
    await then().finally(() => again.kill());
    await again;
    await until("the connection to drop", () => !own.isUp());
    return state;
  }
  const before = await inspectOn(folder);
  expect(before.depth).toBe(1);
  expect(before.createdAt.getTime()).toBeLessThanOrEqual(stoppedAt);
  const after = await inspectOn(scratch(), async () => {
    const worker = work(kept, { handle: async (message) => void seen.push(message) }, own);
    await own.publish(kept, { job: "b", run: 1 });
    await until("the message", () => seen.length > 0).finally(worker.stop);
  });
  await own.close();
  expect(after.createdAt.getTime()).toBeGreaterThan(stoppedAt);
  expect(seen).toEqual([{ job: "b", run: 1 }]);
});

it("turns a message that always fails into a dead letter, without holding up the next", async () => {
  const events = [];
  const worker = work(poison, {
    async handle({ job }) {
      events.push(job);
      if (job === "bad") throw new Error("Broken");
    },
    abandon: async ({ job }) => void events.push(`gave up on ${job}`),
  });
  await bus.publish(poison, { job: "bad", run: 1 });
  await bus.publish(poison, { job: 7 } as never);
  await bus.publish(poison, { job: "good", run: 1 });
  await until("the dead letter", () => events.includes("gave up on bad"));
  await worker.stop();

  expect(events.slice(-3)).toEqual(["bad", "bad", "gave up on bad"]);
  expect(events.filter((event) => event === "bad")).toHaveLength(4);
  expect(worker.letters.map(({ body }) => body)).toEqual(['{"job":7}', '{"job":"bad","run":1}']);
});

it("handles one repository's message ahead of another's backlog of eighty, and each of those once", async () => {
  const flood = Array.from({ length: 80 }, (_, run) => ({ job: "a", run, repo: "acme/busy" }));
  for (const message of [...flood, { job: "b", run: 0, repo: "acme/quiet" }]) await bus.publish(crowded, message);
  const seen = [];
  const worker = work(crowded, { handle: async (message) => void seen.push(message) });
  await until("them all", () => seen.length > flood.length);
  await worker.stop();
  expect(seen.findIndex(({ job }) => job === "b")).toBeLessThan(6);
  expect(seen.filter(({ job }) => job === "a").sort((one, other) => one.run - other.run)).toEqual(flood);
});

it("takes up what an earlier process left in the backlog, and goes on counting its failures", async () => {
  await backlog.add(left.consumer, [{ share: "", body: '{"job":"a","run":1}', trace: {}, failures: 3 }]);
  const handle = vi.fn(() => Promise.reject(new Error("Broken")));
  const worker = work(left, { handle });
  await until("the dead letter", () => worker.letters.length > 0);
  await worker.stop();
  expect(handle).toHaveBeenCalledOnce();
});

it("neither uses up nor resets a message's four tries for an outage or a postponement", async () => {
  await backlog.add(mixed.consumer, [{ share: "", body: '{"job":"a","run":1}', trace: {}, failures: 1, waits: 2 }]);
  const broken = new Error("Broken");
  const errors = [
    new TransientError("Down"),
    broken,
    new RetryLater("Busy", 10),
    broken,
    new TransientError("Down"),
    broken,
  ];
  const handle = vi.fn(() => Promise.reject(errors.shift() ?? broken));
  const worker = work(mixed, { handle });
  await until("the dead letter", () => worker.letters.length > 0);
  await worker.stop();
  expect(handle).toHaveBeenCalledTimes(6);
});

it("waits for an outside program while it sends heartbeats, and gives up when they stop", async () => {
  const { nats } = await openNats(server.url);
  nats.subscribe("silent", { callback() {} });
  nats.subscribe("slow", {
    async callback(_error, request) {
      for (let beat = 0; beat < 12; beat++) await sleep(100).then(() => nats.publish(request.json().ask));
      request.respond("done");
    },
  });
  const [slow, silent] = ["slow", "silent"].map((subject) => requestRemote(nats, subject, {}, async () => ({}), 900));
  await expect(silent).rejects.toThrow(TransientError);
  expect(await slow).toBe("done");
  await nats.close();
});

it("reports a dead letter although the ticket is busy and then a service is down", async () => {
  const obstacles = [new RetryLater("Busy", 10), new TransientError("Down")];
  let told = false;
  const worker = work(unheard, {
    handle: () => Promise.reject(new Error("Broken")),
    async abandon() {
      if (obstacles.length > 0) throw obstacles.shift();
      told = true;
    },
  });
  await bus.publish(unheard, { job: "a", run: 1 });
  await until("the report", () => told);
  await worker.stop();
  expect(worker.letters).toHaveLength(1);
});

it("waits for a slow responder, and not for one that has gone", async () => {
  const [asking, answering] = await Promise.all([1, 2].map(() => connectBus(server.url, [], backlog, 1500)));
  const topic = expertRequestTopic("slow", "verify");
  answering.respond(topic, ({ step }) => (step === "slow" ? sleep(2000) : answering.close()));
  await answering.isLive("nobody");
  await asking.request(topic, { job: "a", step: "slow" });
  await expect(asking.request(topic, { job: "a", step: "die" })).rejects.toThrow(TransientError);
  await asking.close();
});

it("deduplicates postponed messages, and postpones them with no limit on tries", async () => {
  let [turnedAway, handled] = [0, 0];
  const worker = work(busy, {
    async handle() {
      if (++turnedAway <= 30) throw new RetryLater("Busy", 60);
      handled++;
    },
  });
  await Promise.all(Array.from({ length: 20 }, () => bus.publish(busy, { job: "a", run: 1 })));
  await until("its turn", () => handled > 0);
  await sleep(200);
  await worker.stop();
  expect(handled).toBeLessThan(5);
  expect(worker.letters).toEqual([]);
});

it("passes a responder's permanent error to the caller, and says when nobody answers", async () => {
  bus.respond(expertRequestTopic("here", "verify"), () => Promise.reject(new PermanentError("No such site.")));
  await expect(bus.request(expertRequestTopic("here", "verify"), { job: "a", step: "s" })).rejects.toEqual(
    new PermanentError("No such site."),
  );
  await expect(bus.request(expertRequestTopic("gone", "verify"), { job: "a", step: "s" })).rejects.toThrow(
    TransientError,
  );
});

it("treats a responder's full disk as an outage", async () => {
  const topic = expertRequestTopic("full", "verify");
  bus.respond(topic, () => Promise.reject(Object.assign(new Error("No space left"), { code: "ENOSPC" })));
  await expect(bus.request(topic, { job: "a", step: "s" })).rejects.toThrow(TransientError);
});

it("lists the roles that are running", async () => {
  expect(await bus.agents()).toEqual([]);
  bus.introduce({ role: "reviewer", version: "1" }, () => 3);
  expect([await bus.isLive("reviewer"), await bus.isLive("coder")]).toEqual([true, false]);
  expect(await until("an answer", async () => (await bus.agents())[0])).toMatchObject({ role: "reviewer", inHand: 3 });
});

it("names the commands that install nats-server where it cannot be fetched", async () => {
  vi.stubEnv("PATH", scratch());
  const search = findOrDownloadNatsServer({ folders: [], cacheDir: scratch(), progress() {} });
  await expect(search.finally(vi.unstubAllEnvs)).rejects.toThrow(/brew install nats-server/);
});

describe("the backoff after a failure", () => {
  it.each([
    [new Error("Bug"), 1, 500],
    [new Error("Bug"), 4, undefined],
    [Object.assign(new Error("Disk full"), { code: "ENOSPC" }), 4, 4000],
    [new TransientError("Down"), 4, 4000],
    [new TransientError("Down"), 100, 300_000],
    [new TransientError("Down"), 300, undefined],
    [new TransientError("Rationed", { retryAfterMs: 3_600_000 }), 1, 3_600_000],
  ])("%s, try %i: %s", (error, tries, pause) => expect(retryDelayAfter(error, tries)).toBe(pause));
});

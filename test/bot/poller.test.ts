import { expect, it, onTestFinished, vi } from "vitest";
import { createTrackerPoll, requeueStalledJobs, runPoller } from "../../src/bot/polling/poller.ts";
import { jobSchema } from "../../src/jobs/job.ts";

const pull = { number: 2, url: "" };
const toClassifier = { ticket: "A-1", repo: "acme/a" };
const toReviewer = { repo: "acme/a", number: 2, alarm: true };

it.each([
  [{ state: "working" }, [toClassifier]],
  [{ state: "merged", pull }, [toClassifier]],
  [{ state: "revising", pull }, [toClassifier, toReviewer]],
  [{ state: "in-review", pull, review: { askAgain: ["kim"] } }, [toClassifier, toReviewer]],
])("requeues the stalled job %j", async (fields, expected) => {
  const job = jobSchema.parse({ id: "a", ticket: "A-1", attempt: 1, repo: "acme/a", ...fields });
  const sent: object[] = [];
  const bus = { publish: async (_topic: unknown, message: object) => void sent.push(message) };
  await requeueStalledJobs({ store: { jobs: { overdue: async () => [job] } }, bus } as never, 1000);
  expect(sent).toEqual(expected);
});

it("sends a changed ticket once, and again if NATS has lost it, however long it had waited", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const changes = new Map<string, number>();
  const cursors = new Map<string, Date>();
  const queue = { createdAt: new Date(), tickets: [] as string[] };
  const poll = createTrackerPoll({
    tracker: {
      recentlyChanged: async (_projects: string[], minutes: number) =>
        [...changes]
          .filter(([, at]) => at > Date.now() - minutes * 60_000)
          .map(([key, at]) => ({ key, stamp: `${at}` })),
    },
    repositories: [{ name: "acme/a", projects: ["A"] }],
    store: {
      records: { cursor: async (name) => cursors.get(name), moveCursor: async (name, at) => cursors.set(name, at) },
    },
    bus: {
      inspect: async () => ({ createdAt: queue.createdAt, depth: queue.tickets.length }),
      publish: async (_topic: unknown, { ticket }) => queue.tickets.push(ticket),
    },
    policy: { context: { projects: [] } },
  } as never);
  async function pollForAnHour() {
    for (let minute = 0; minute < 60; minute++) {
      await poll();
      vi.advanceTimersByTime(60_000);
    }
  }

  changes.set("A-1", Date.now());
  await pollForAnHour();
  expect(queue.tickets.splice(0)).toEqual(["A-1"]);
  await pollForAnHour();
  changes.set("A-2", Date.now());
  await pollForAnHour();
  for (const _loss of [1, 2]) {
    Object.assign(queue, { createdAt: new Date(), tickets: [] });
    await pollForAnHour();
    expect(queue.tickets).toEqual(["A-2"]);
  }
});

it("keeps a failed poll's error for the dashboard until one succeeds, and starts afresh once NATS has restarted", async () => {
  const stopping = new AbortController();
  const [shown, sent] = [[], []];
  let polls = 0;
  async function openPulls() {
    if (++polls === 1) throw new Error("The token has expired.");
    if (polls === 4) stopping.abort();
    return [];
  }
  const job = jobSchema.parse({ id: "a", ticket: "A-1", attempt: 1, repo: "acme/a", state: "paused", pull });
  const mirror = async () => ({ fetch: async () => [] });
  const services = {
    repositories: [{ name: "acme/a", host: "hub", projects: [], forge: { openPulls }, mirror }],
    store: {
      leases: { claim: async (name: string) => name === "poll:forge:hub" },
      jobs: { withOpenPull: async () => [job], recentlyClosed: async () => [] },
      retries: { record: async (_key, { error }) => shown.push(error), clear: async () => shown.push(undefined) },
    },
    bus: { reconnects: () => Number(polls >= 3), publish: async () => sent.push(polls) },
    policy: { context: { projects: [] } },
    scrub: String,
    log: { warn() {} },
  };
  const settings = { seconds: 0.001, leaseSeconds: 1, looksPerHour: new Map([["hub", 1e9]]) };
  await runPoller(services as never, settings, stopping.signal);
  expect(shown.slice(0, 2)).toEqual(["Polling failed: acme/a: The token has expired.", undefined]);
  expect(sent).toEqual([2, 4]);
});

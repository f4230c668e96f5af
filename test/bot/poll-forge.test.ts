import { expect, it } from "vitest";
import { PermanentError } from "../../src/base/errors.ts";
import { createForgePoll } from "../../src/bot/polling/poll-forge.ts";

function forgeWith(pulls: number, perHour = 400) {
  const numbers = Array.from({ length: pulls }, (_, index) => index + 1);
  const world = {
    requests: 0,
    hints: [],
    stamps: new Map(numbers.map((number) => [number, "a"])),
    base: "1",
    failed: new Set(),
    /** The comments of each closed pull request, or undefined for one that is deleted. */
    closed: new Map(),
  };
  const asked = (answer) => {
    world.requests++;
    return answer;
  };
  const forge = {
    openPulls: async () => asked([...world.stamps].map(([number, stamp]) => ({ number, stamp }))),
    ciRuns: async (head) => asked([{ state: world.failed.has(head) ? "failed" : "pending" }]),
    async threads(number) {
      const bodies = asked(world.closed.get(number));
      if (!bodies) throw new PermanentError("Not found");
      return bodies.map((body, id) => ({ comments: [{ id, body }] }));
    },
  };
  const jobs = numbers.map((number) => ({
    repo: "a/b",
    base: "main",
    state: "in-review",
    pull: { number },
    watch: { readAt: Date.now() },
    work: { head: `h${number}` },
  }));
  const site = {
    repositories: [{ name: "a/b", host: "cloud", forge, mirror: async () => ({ fetch: async () => [world.base] }) }],
    store: {
      jobs: {
        withOpenPull: async (name) => jobs.filter(({ repo }) => repo === name),
        recentlyClosed: async () => [...world.closed.keys()].map((number) => ({ pull: { number } })),
      },
    },
    bus: { publish: async (_queue, { number }) => world.hints.push(number) },
  };
  const poll = createForgePoll(site as never, "cloud", perHour, 60);
  async function minutes(count: number) {
    for (let minute = 0; minute < count; minute++) await poll();
    return world.hints.splice(0);
  }
  return { world, jobs, minutes };
}

it("hints at a pull request that changed, ended, failed its CI or had its base moved, and at no other", async () => {
  const { world, minutes } = forgeWith(3);
  await minutes(1);
  expect(await minutes(5)).toEqual([]);
  world.stamps.set(1, "b");
  world.stamps.delete(2);
  expect(await minutes(2)).toEqual([1, 2]);
  world.failed.add("h3");
  expect(await minutes(2)).toEqual([3]);
  world.base = "2";
  expect(await minutes(2)).toEqual([1, 2, 3]);
});

it("hints at a comment on a closed pull request, asks ever less often, and passes over a deleted one", async () => {
  const { world, minutes } = forgeWith(0);
  world.closed.set(7, []).set(8, undefined);
  expect(await minutes(120)).toEqual([7]);
  world.requests = 0;
  expect(await minutes(60)).toEqual([]);
  expect(world.requests).toBe(2 * 4);
  world.closed.set(7, ["@aea retry"]);
  expect(await minutes(15)).toEqual([7]);
});

it("has one pull request in five minutes read anyway, the longest unread first, since an edit changes no stamp", async () => {
  const { jobs, minutes } = forgeWith(3);
  await minutes(1);
  jobs[1].watch.readAt -= 3_600_000;
  jobs[2].watch.readAt -= 7_200_000;
  for (const expected of [[3], [2], []]) {
    expect(await minutes(5)).toEqual(expected);
    for (const number of expected) jobs[number - 1].watch.readAt = Date.now();
  }
});

it("stays within its hourly budget with a hundred open pull requests, and still polls each", async () => {
  const { world, minutes } = forgeWith(100);
  await minutes(60);
  expect(world.requests).toBeLessThanOrEqual(400);
  world.failed.add("h100").add("h1");
  expect((await minutes(20)).toSorted()).toEqual([1, 100]);
});

it("reads CI that stays the same ever less often, but each quarter of an hour, and a new head at once", async () => {
  const { world, jobs, minutes } = forgeWith(1);
  await minutes(120);
  world.requests = 0;
  await minutes(60);
  expect(world.requests).toBe(60 + 4);
  jobs[0].work.head = "pushed";
  await minutes(1);
  world.failed.add("pushed");
  expect(await minutes(1)).toEqual([1]);
});

it("notices a comment at once while CI uses up the budget, and polls CI on the smallest budget", async () => {
  const busy = forgeWith(100);
  await busy.minutes(2);
  busy.world.stamps.set(99, "b");
  expect(await busy.minutes(1)).toContain(99);

  const poor = forgeWith(1, 10);
  await poor.minutes(15);
  poor.world.failed.add("h1");
  expect(await poor.minutes(15)).toEqual([1]);
});

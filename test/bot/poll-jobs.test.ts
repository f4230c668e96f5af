import { afterEach, expect, it, vi } from "vitest";
import { jobsPoll } from "../../src/bot/poll-jobs.ts";

afterEach(() => vi.useRealTimers());

it("reminds the workers of a job that stands still, ever more rarely, and not of one that moves", async () => {
  vi.useFakeTimers();
  const sent: [number, object][] = [];
  let second = 0;
  const inStates = async () => [
    { id: "a", ticket: "A-1", state: "working" },
    { id: "b", ticket: "A-2", state: "revising", repo: "acme/a", pull: { number: 2 }, note: second > 1 && second },
    { id: "c", ticket: "A-3", state: "working", note: second },
  ];
  const bus = { publish: async (_topic: unknown, message: object) => void sent.push([second, message]) };
  const poll = jobsPoll({ store: { jobs: { inStates } }, bus } as never, 1000);

  for (; second < 8; second++) {
    await poll();
    vi.advanceTimersByTime(1000);
  }
  expect(sent).toEqual([
    [1, { ticket: "A-1" }],
    [1, { repo: "acme/a", number: 2, alarm: true }],
    [3, { ticket: "A-1" }],
    [7, { ticket: "A-1" }],
  ]);
});

import { expect, onTestFinished, test, vi } from "vitest";
import { createForgePoll } from "../../src/bot/polling/poll-forge.ts";
import { forgeSettingsSchema } from "../../src/config/forges.ts";
import { reportJob } from "../standins/github/acts.ts";
import { startGitHub } from "../standins/github/index.ts";
import { now } from "../standins/github/state.ts";

const ALLOWANCE = 5000;
const PULLS = 100;

/** Open pull requests, each with a build that is running and a labeller that has passed. A round takes a minute. */
async function polledGitHub(repositories: number) {
  const driver = await startGitHub({ auth: "app" });
  onTestFinished(driver.close);
  onTestFinished(() => void vi.useRealTimers());
  const github = Object.assign(driver.state, { pageSize: 100 });
  const host = driver.connect();
  const names = Array.from({ length: repositories }, (_, at) => `acme/app${at}`);
  for (const name of names) github.addRepo(name, new Map());

  const jobs = Array.from({ length: PULLS }, (_, at) => {
    const repo = github.repo(names[at % repositories]);
    const [number, branch, head] = [at + 1, `aea/K-${at}`, String(at).padStart(40, "c")];
    const empty = { title: "", body: "", reviewers: [], reviews: [], inline: [], comments: [] };
    repo.pulls.push({ ...empty, id: at, number, branch, base: "main", state: "open", draft: true, updatedAt: now() });
    repo.heads.set(branch, head);
    reportJob(github, repo, head, { name: "build", conclusion: null });
    const label = { id: github.nextId(), name: "label", conclusion: "success" };
    repo.workflows.push({ ...repo.workflows.at(-1), id: github.nextId(), file: "label.yml", jobs: [label] });
    return { repo: repo.name, base: "main", state: "in-review", pull: { number }, work: { head }, watch: {} };
  });

  const hints: number[] = [];
  const mirror = async () => ({ fetch: async () => ["base"] });
  const site = {
    repositories: names.map((name) => ({ name, host: "github", forge: host.repository(name), mirror })),
    store: {
      jobs: { withOpenPull: async (name) => jobs.filter(({ repo }) => repo === name), recentlyClosed: async () => [] },
    },
    bus: { publish: async (_topic, { number }) => hints.push(number) },
  };
  const poll = createForgePoll(site as never, "github", forgeSettingsSchema.parse(driver.settings).looksPerHour, 60);

  async function minutes(count: number) {
    const [charged, sent] = [github.charged, driver.standin.exchanges.length];
    for (let minute = 0; minute < count; minute++) {
      await poll();
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
    }
    return { charged: github.charged - charged, sent: driver.standin.exchanges.length - sent, hints: hints.splice(0) };
  }
  function failBuild({ repo, work }: (typeof jobs)[number]) {
    reportJob(github, github.repo(repo), work.head, { name: "build", conclusion: "failure" });
  }
  return { jobs, minutes, failBuild };
}

test("100 open pull requests cost under a fifth of the allowance, through new tokens, and every failure is found", async () => {
  const { jobs, minutes, failBuild } = await polledGitHub(1);
  const first = await minutes(60);
  expect(first.charged).toBeLessThan(ALLOWANCE / 5);
  expect(first.sent).toBeGreaterThan(first.charged);

  jobs.forEach(failBuild);
  const second = await minutes(60);
  expect(second.charged).toBeLessThan(ALLOWANCE / 5);
  expect(new Set(second.hints).size).toBe(PULLS);
});

test("pull requests spread over 25 repositories also stay within the allowance", async () => {
  const { charged, hints } = await (await polledGitHub(25)).minutes(60);
  expect(charged).toBeLessThan(ALLOWANCE / 5);
  expect(new Set(hints).size).toBe(PULLS);
});

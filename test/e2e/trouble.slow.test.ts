import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { JobDetail, JobSummary } from "../../src/bot/api/job-schemas.ts";
import { formatJobDetail } from "../../src/cli/format-jobs.ts";
import { startGitHub } from "../standins/github/index.ts";
import type { Fault } from "../standins/server.ts";
import { signIn } from "../support/browser.ts";
import { startNats } from "../support/nats.ts";
import { optionalProgram } from "../support/optional.ts";
import { scratch } from "../support/scratch.ts";
import { exampleTicket, type Installation, install, type Project } from "./installation.ts";

const executablePath = optionalProgram("chromium");
const ALWAYS = Number.POSITIVE_INFINITY;

let site: Installation;
let project: Project;
let nats: Awaited<ReturnType<typeof startNats>>;
let browser: Browser | undefined;

beforeAll(async () => {
  nats = await startNats(scratch());
  site = await install({
    forges: { github: await startGitHub() },
    projects: { MAT: { drafts: false } },
    withModel: false,
    env: { NATS_URL: nats.url },
    settings: { experts: [{ name: "absent", description: "Its program is never started." }] },
  });
  project = await site.project("MAT");
  browser = executablePath ? await chromium.launch({ executablePath }) : undefined;
});
afterAll(async () => {
  await Promise.all([browser?.close(), site?.close()]);
  await nats?.stop();
});

const get = async (path: string) => (await site.service.request(path)).json();

function jobWhere(key: string, isSo: (job: JobDetail) => unknown) {
  return site.eventually(`${key} to be as ${isSo}`, async () => {
    const job: JobDetail = await get(`/api/jobs/${key}`);
    return job.id && isSo(job) ? job : undefined;
  });
}

async function needingAPerson() {
  const { items }: { items: JobSummary[] } = await get("/api/jobs?state=needs-person");
  return items.map(({ ticket }) => ticket);
}

function actionsOf({ timeline }: JobDetail) {
  return timeline.flatMap((event) => (event.kind === "action" ? [`${event.by}: ${event.action}`] : []));
}

/** Returns what mends it. */
function breakWith(standin: { inject(fault: Fault): void } | undefined, given: Fault) {
  const fault = { ...given, times: ALWAYS };
  standin?.inject(fault);
  return () => {
    fault.times = 0;
  };
}

/** Waits for the words on a page of the dashboard, if there is a browser. */
async function shows(path: string, ...words: (string | RegExp)[]) {
  if (!browser) return;
  const page = await signIn(browser, site.service, path);
  for (const each of words) await page.getByText(each).first().waitFor();
}

it("shows the last error and the next try of a step that fails, until it succeeds", async () => {
  const effect = { status: 503, body: { message: "Back soon" } };
  const mend = breakWith(project.forge.standin, { method: "POST", path: /\/pulls$/, effect });
  site.jira.createTicket({ key: "MAT-1", ...exampleTicket("steel"), labels: [`repo:${project.repo}`] });

  const job = await jobWhere("MAT-1", ({ retries }) => retries[0]?.tries > 1);
  expect(job).toMatchObject({
    state: "working",
    needsPerson: false,
    retries: [{ what: "delivery", error: expect.stringContaining("503") }],
  });
  expect(job.retries[0].nextAt > job.movedAt).toBe(true);
  expect(formatJobDetail(job)).toMatch(/Try \d+ failed \(delivery\), and the next is due at .*503/);
  await shows("/#/jobs/MAT-1", "A step is being retried (delivery).", /the next is due/, /503/);
  await shows("/#/jobs", /Retrying, next try/);

  mend();
  await jobWhere("MAT-1", ({ state, retries }) => state === "in-review" && retries.length === 0);
});

it("lists a job among those that need a person for as long as its CI does", async () => {
  const head = project.head("aea/MAT-1");
  await project.forge.reportCi(project.repo, head, { name: "build", state: "failed", log: "error: no such type" });
  await site.status("MAT-1", "needs a person");
  await jobWhere("MAT-1", ({ state }) => state === "in-review");
  expect(await needingAPerson()).toEqual(["MAT-1"]);
  expect((await get("/api/installation")).counts.needsPerson).toBe(1);

  await project.forge.reportCi(project.repo, head, { name: "build", state: "passed" });
  await jobWhere("MAT-1", ({ needsPerson }) => !needsPerson);
  expect(await needingAPerson()).toEqual([]);
});

it("says in the timeline who paused and who retried, wherever they did it", async () => {
  const inState = (wanted: string, actions: number) =>
    jobWhere("MAT-1", (job) => job.state === wanted && actionsOf(job).length === actions);
  await project.forge.comment(project.repo, 1, { by: "reviewer", text: "@aea stop" });
  await inState("paused", 1);
  site.jira.addLabel("MAT-1", "aea-retry");
  await inState("in-review", 2);
  site.jira.comment("MAT-1", "@aea stop");
  await inState("paused", 3);
  await site.eventually("the workers", async () => (await site.service.metric("aea_messages_in_hand")) === 0);
  const json = { headers: { "content-type": "application/json" }, body: JSON.stringify({ by: "Kim" }) };
  await site.service.request("/api/jobs/MAT-1/retry", { method: "POST", ...json });

  expect(actionsOf(await inState("in-review", 4))).toEqual([
    expect.stringMatching(/reviewer.*: cancel/i),
    expect.stringMatching(/reporter.*: retry/i),
    expect.stringMatching(/reporter.*: cancel/i),
    "Kim (AEA operator): retry",
  ]);
  await shows("/#/jobs/MAT-1", "Kim (AEA operator) asked for a retry");
});

it("shows a write that Jira refuses, and retries it until it is allowed, with no webhook or poller", async () => {
  const effect = { status: 400, body: { errorMessages: ["Resolution is required."] } };
  const mend = breakWith(site.jira.standin, { method: "POST", path: /MAT-1\/transitions/, effect });
  await project.forge.merge(project.repo, 1);

  expect(await jobWhere("MAT-1", ({ retries }) => retries[0]?.tries > 1)).toMatchObject({
    state: "merged",
    retries: [{ what: "jira", error: expect.stringContaining("Resolution is required.") }],
  });
  expect(await needingAPerson()).toEqual(["MAT-1"]);
  await shows("/#/jobs/MAT-1", "Jira refused a write.", "Resolution is required.");

  // Jira offers no transition to an account that has lost the permission.
  const none = { status: 200, body: { transitions: [] } };
  const grant = breakWith(site.jira.standin, { method: "GET", path: /MAT-1\/transitions/, effect: none });
  site.jira.addLabel("MAT-1", "unrelated");
  await jobWhere("MAT-1", ({ retries }) => retries[0]?.error.includes("No transition leads to Done"));
  await site.idle();

  for (const each of [mend, grant]) each();
  await jobWhere("MAT-1", ({ retries }) => retries.length === 0);
  expect(site.jira.view("MAT-1").status).toBe("Done");
  expect(await needingAPerson()).toEqual([]);
});

it("links a failed attempt to the next, whose timeline begins with who asked for the retry", async () => {
  const mend = breakWith(project.forge.standin, { method: "POST", path: /\/pulls$/, effect: { status: 422 } });
  site.jira.createTicket({ key: "MAT-2", ...exampleTicket("concrete"), labels: [`repo:${project.repo}`] });
  const failed = await jobWhere("MAT-2", ({ state }) => state === "failed");
  expect(failed.laterAttempt).toBeUndefined();

  mend();
  site.jira.comment("MAT-2", "@aea retry");
  const second = await jobWhere("MAT-2", ({ state }) => state === "in-review");
  expect(second.timeline[0]).toMatchObject({ kind: "action", action: "retry" });
  expect((await get("/api/jobs?state=failed")).items).toMatchObject([
    { id: failed.id, laterAttempt: { id: second.id, attempt: 2, state: "in-review" } },
  ]);
  await shows("/#/jobs?state=failed", "Followed by attempt 2: in review");
});

it("goes on with a retry whose label Jira will not remove, and removes it once it may", async () => {
  const effect = { status: 400, body: { errors: { labels: "Field 'labels' cannot be set." } } };
  const mend = breakWith(site.jira.standin, { method: "PUT", path: /issue\/MAT-2$/, effect });
  site.jira.addLabel("MAT-2", "aea-retry");
  await jobWhere("MAT-2", ({ state, retries }) => state === "in-review" && retries[0]?.error.includes("cannot be set"));

  mend();
  const job = await jobWhere("MAT-2", ({ retries }) => retries.length === 0);
  expect([job.state, actionsOf(job).length]).toEqual(["in-review", 2]);
  expect(site.jira.view("MAT-2").labels).not.toContain("aea-retry");
});

it("says on every page why a ticket that has no job yet is not taken on, until it is", async () => {
  site.jira.scheme.withheld.add("USER_PICKER");
  site.jira.createTicket({ key: "MAT-3", summary: "Something else", labels: ["aea"] });
  const failing = async () => (await get("/api/installation")).failing;
  const { error } = await site.eventually("the failure", async () => (await failing())[0]);
  expect(error).toMatch(/MAT-3.*Give its account Assign issues/);
  await shows("/#/trends", "Give its account Assign issues");

  site.jira.scheme.withheld.clear();
  await site.status("MAT-3", "Which repository");
  await site.eventually("the notice to go", async () => (await failing()).length === 0);
});

describe.skipIf(!executablePath)("the dashboard", () => {
  it("finds a ticket by its key from any tab", async () => {
    const page = await signIn(browser as Browser, site.service, "/#/jobs?state=needs-person");
    await page.getByLabel("Ticket key").fill("mat-1");
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "MAT-1" }).waitFor();
    expect(await page.locator(".tabs [aria-current]").innerText()).toBe("All");
  });

  it("names the ticket in a dialog, and shows its error although it was closed", async () => {
    const mend = breakWith(site.jira.standin, { path: /MAT-9/, effect: { status: 400 } });
    site.jira.createTicket({ key: "MAT-9", summary: "Jira will not show this one" });
    const page = await signIn(browser as Browser, site.service, "/#/dead-letters");
    await page.getByRole("button", { name: "Discard the letter for MAT-9" }).click();
    const dialog = page.getByRole("dialog", { name: "Discard the letter for MAT-9?" });
    await dialog.waitFor();
    mend();

    // Another operator is quicker, and this one's answer comes only after the dialog is closed.
    await page.route("**/api/dead-letters/*", async (route) => {
      await page.keyboard.press("Escape");
      await dialog.waitFor({ state: "detached" });
      await site.service.request(new URL(route.request().url()).pathname, { method: "DELETE" });
      await route.continue();
    });
    await dialog.getByRole("button", { name: "Discard" }).click();
    const failure = page.getByRole("alert").filter({ hasText: /MAT-9.*There is no dead letter/ });
    await failure.getByRole("button", { name: "Dismiss" }).click();
    await failure.waitFor({ state: "detached" });
  });
});

it("says on every page that a role is down, and then that NATS is", async () => {
  async function everyPageShows(words: string) {
    if (!browser) return;
    const page = await signIn(browser, site.service, "/");
    for (const view of ["jobs/MAT-1", "jobs/MAT-99", "trends", "agents", "dead-letters"]) {
      await page.goto(`${site.service.url}/#/${view}`);
      await page.reload();
      await page.getByRole("alert").getByText(words).waitFor();
    }
  }

  expect(await get("/api/installation")).toMatchObject({ bus: true, down: ["absent"] });
  await everyPageShows("Not running: absent.");
  await nats.stop();
  await site.eventually("the service to notice", async () => (await get("/api/installation")).bus === false);
  await everyPageShows("NATS is down.");
});

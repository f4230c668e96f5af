import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { execa } from "execa";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { SOURCE } from "../agents/coder/bench.ts";
import { startGitHub } from "../standins/github/index.ts";
import { coderTurn, isCoder, type ModelRequest } from "../standins/model.ts";
import { signIn } from "../support/browser.ts";
import { initRepo } from "../support/git.ts";
import { emptyDataFolder } from "../support/once.ts";
import { optionalProgram } from "../support/optional.ts";
import { scratch } from "../support/scratch.ts";
import { MAIN, machineEnv, startService } from "../support/service.ts";
import { exampleTicket, type Installation, install, type Project } from "./installation.ts";

const executablePath = optionalProgram("chromium");
const MARKUP = '<img src="x" onerror="alert(1)">';

let site: Installation;
let legacy: Project;
let browser: Browser | undefined;

beforeAll(async () => {
  site = await install({
    forges: { github: await startGitHub() },
    projects: { MAT: { defaultFor: ["MAT"], drafts: false }, WEB: { defaultFor: ["WEB"] } },
    settings: {
      jira: { takes: "chosen" },
      context: { projects: ["WEB"] },
      traceUrl: "https://jaeger.example/trace/{trace}",
    },
  });
  legacy = await site.project("MAT");
  await site.project("WEB", initRepo(scratch(), { ".aea.yaml": "checks: {}\n", [SOURCE]: "Math.floor(1.5);\n" }));
  site.model.answerWith(riskyCoder);
  browser = executablePath ? await chromium.launch({ executablePath }) : undefined;
});
afterAll(() => Promise.all([browser?.close(), site?.close()]));

function riskyCoder(request: ModelRequest) {
  const { instructions, last } = request;
  const verdict = { verdict: "AUTOMATABLE", expert: "coder", kind: "feature", risk: "high", confidence: 0.9 };
  if (instructions.includes("You triage")) return { ...verdict, reason: `It is clear. ${MARKUP}` };
  if (instructions.includes("briefing, for a developer")) return { statements: [] };
  if (!isCoder(request)) return { notes: [] };
  const steps = [last.includes("keep the name") ? "Keep the name." : "Round up."];
  const edit = { path: SOURCE, old_content: "floor", new_content: "ceil" };
  return coderTurn(request, edit, { title: "Count the last page", risk: "high", steps, concerns: [MARKUP] });
}

/** Calls the API, and holds each answer against the OpenAPI that the service gives. */
async function api(call: string, body?: object) {
  const [method, target] = call.split(" ");
  const json = body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await site.service.request(target, { method, ...json });
  const answer = await response.json();
  if (response.ok) {
    const { paths } = await (await site.service.request("/docs")).json();
    const fits = (path: string) => new RegExp(`^${path.replace(/\{\w+\}/g, "[^/?]+")}(\\?|$)`).test(target);
    const { content } = paths[Object.keys(paths).find(fits) ?? ""][method.toLowerCase()].responses[200];
    const ajv = new Ajv2020({ validateFormats: false, allowUnionTypes: true, meta: false, validateSchema: false });
    expect(ajv.validate(content["application/json"].schema, answer), ajv.errorsText()).toBe(true);
  }
  return { status: response.status, ...answer };
}

function jobIn(key: string, state: string) {
  return site.eventually(`${key} to be ${state}`, async () => {
    const job = await (await site.service.request(`/api/jobs/${key}`)).json();
    return job.state === state && job;
  });
}

async function planned(key: string, summary = "Count the last page") {
  site.jira.createTicket({ key, summary, labels: ["aea"] });
  await site.status(key, "Reply approve or reject");
  return jobIn(key, "awaiting-approval");
}

function aea(args: string, { cwd = site.dir, env = {} } = {}) {
  const options = { cwd, env: { ...machineEnv(), ...env }, extendEnv: false, reject: false };
  return execa(process.execPath, [MAIN, ...args.split(" ")], options);
}

describe("the API", () => {
  it("requires the token for everything but webhooks and a bare /health", async () => {
    const { url } = site.service;
    const { paths } = await (await site.service.request("/openapi.json")).json();
    const declared = Object.keys(paths).flatMap((path) =>
      Object.keys(paths[path]).map((method) => `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, "1")}`),
    );
    const others = ["/", "/docs", "/openapi.json", "/metrics", "/assets/main.js"].map((path) => `GET ${path}`);
    expect(declared).toEqual(expect.arrayContaining(["POST /api/tickets", "POST /api/classifications", "GET /agents"]));
    for (const call of [...declared, ...others, "POST /", "POST /sign-out"]) {
      const [method, path] = call.split(" ");
      expect((await fetch(url + path, { method })).status, call).toBe(401);
    }
    expect(await (await fetch(`${url}/health`)).json()).toEqual({ status: "ok" });
    expect(await (await site.service.request("/health")).json()).toMatchObject({ bus: true, database: true });
  });

  it("keeps a dead letter, and replays it into a new attempt once its cause is fixed", async () => {
    const mirrors = join(site.dir, ".aea-data/mirrors");
    rmSync(mirrors, { recursive: true, force: true });
    writeFileSync(mirrors, "not a folder");
    site.jira.createTicket({ key: "MAT-1", ...exampleTicket("steel-korean") });
    expect(await api("POST /api/tickets", { key: " mat-1 " })).toMatchObject({ isNew: true });
    const failed = await jobIn("MAT-1", "failed");
    rmSync(mirrors);

    const { items } = await api("GET /api/dead-letters");
    expect(items).toMatchObject([{ subject: "aea.ticket.changed", job: { ticket: "MAT-1" } }]);
    expect(await api(`POST /api/dead-letters/${items[0].id}/replay`)).toEqual({ status: 200, retried: true });
    expect(await api(`DELETE /api/dead-letters/${items[0].id}`)).toMatchObject({ status: 404 });
    expect(await jobIn("MAT-1", "in-review")).toMatchObject({ attempt: 2 });
    expect(await api("POST /api/tickets", { key: "MAT-1" })).toMatchObject({ isNew: false });
    expect(await api(`POST /api/jobs/${failed.id}/retry`)).toMatchObject({
      error: expect.stringContaining("later attempt"),
    });
  });

  it("returns a job's timeline, and a diff of only its own change even after merges", async () => {
    const { pull, branch, timeline, traceUrl, ticketUrl } = await api("GET /api/jobs/mat-1");
    expect(timeline.map(({ kind, state }) => state ?? kind).join(" ")).toBe(
      "action received classification working outcome checks commit in-review",
    );
    expect(traceUrl).toMatch(/^https:\/\/jaeger\.example\/trace\/[0-9a-f]{32}$/);
    expect(ticketUrl).toContain("/browse/MAT-1");
    const before = await api("GET /api/jobs/MAT-1/diff");
    expect(before.files).toContainEqual(
      expect.objectContaining({ encoding: "cp949", diff: expect.stringMatching(/[가-힣]/) }),
    );

    // A second standard merged first makes a conflict, which the reviewer resolves by merging the base.
    const other = await legacy.open(2);
    await legacy.forge.merge(legacy.repo, other.number);
    await site.eventually("the base to be merged in", () => legacy.subjects(branch).length > 1);
    await legacy.forge.merge(legacy.repo, pull.number);
    await Promise.all(["MAT-1", "MAT-2"].map((key) => jobIn(key, "merged")));
    const after = await api("GET /api/jobs/MAT-1/diff");
    const added = after.files.flatMap(({ diff }) => diff.match(/^\+.*/gm)).join("\n");
    expect(added).toContain("GetSteelList_HANUL_2027");
    expect(added).not.toContain("GetSteelList_ORION_2026");
    expect((await api("GET /api/trends?days=2")).total).toMatchObject({ opened: 2, merged: 2, mergeRate: 1 });
  });

  it("refuses a decision on a plan that is out of date or whose ticket has changed", async () => {
    const first = await planned("WEB-1");
    await site.eventually("the workers", async () => (await site.service.metric("aea_messages_in_hand")) === 0);
    site.jira.sendWebhooksTo(`${site.service.url}/nowhere`);
    site.jira.comment("WEB-1", "Fine, but keep the name.");
    site.jira.sendWebhooksTo(`${site.service.url}/webhook/jira`);
    expect(await api("POST /api/jobs/WEB-1/approve", { plan: first.plan })).toMatchObject({ status: 409 });

    await site.status("WEB-1", "Keep the name.");
    const refused = await api("POST /api/jobs/WEB-1/approve", { plan: first.plan });
    expect(refused).toEqual({ status: 409, error: expect.stringContaining("newer plan") });
    await api("POST /api/jobs/WEB-1/reject", { plan: (await api("GET /api/jobs/WEB-1")).plan, by: "*Kim*" });
    await site.status("WEB-1", "*Kim* (AEA operator) rejected the plan");
  });

  it("classifies a ticket on request without creating a job", async () => {
    const before = await api("GET /api/jobs");
    const trial = await api("POST /api/classifications", { repo: "ACME/mat", ...exampleTicket("concrete") });
    expect(trial).toMatchObject({ outcome: "routed", expert: "cpp-sdb", method: "claim" });
    expect(await api("GET /api/jobs")).toEqual(before);
  });

  it.each([
    ["GET /api/jobs?state=done", undefined, 400, "query.state"],
    ["GET /api/jobs?limit=201", undefined, 400, "query.limit"],
    ["GET /api/jobs?after=x", undefined, 400, "query.after"],
    ["GET /api/jobs/MAT-99", undefined, 404, "MAT-99 has no job"],
    ["GET /api/jobs/WEB-1/diff", undefined, 404, "No change"],
    ["GET /api/jobs/WEB-1/screenshots/1", undefined, 404, "no such screenshots"],
    ["POST /api/jobs/WEB-1/approve", {}, 400, "body.plan"],
    ["POST /api/jobs/WEB-1/cancel", {}, 409, "has ended"],
    ["POST /api/tickets", { key: "MAT-99" }, 404, "Jira has no ticket"],
    ["POST /api/classifications", { repo: "acme/other", summary: "x" }, 404, "not among the repositories"],
  ])("refuses %s", async (call, body, status, words) => {
    expect(await api(call, body)).toEqual({ status, error: expect.stringContaining(words) });
  });
});

describe("aea jobs", () => {
  it("lists, shows, cancels and retries through the service that is running", async () => {
    await planned("WEB-2", "Red \u001b[31mtext");
    expect((await aea("jobs cancel web-2")).stdout).toBe("WEB-2 is stopped.");
    await site.status("WEB-2", "(AEA operator) asked for that");

    const remote = { cwd: scratch(), env: { AEA_URL: site.service.url, AEA_TOKEN: site.service.token } };
    const [waiting, shown, page] = await Promise.all([
      aea("jobs list --state needs-person"),
      aea("jobs show WEB-2", remote),
      aea("jobs list --repo acme/MAT --limit 2 --json"),
    ]);
    expect(waiting.stdout).toMatch(/^TICKET .*\nWEB-2 +paused .* Red +\[31mtext$/);
    expect(shown.stdout).toMatch(/Classified for coder[\s\S]*Asked scripted \(coder\)[\s\S]*→ paused$/);
    const { items } = await api(`GET /api/jobs?repo=acme/mat&after=${JSON.parse(page.stdout).next}`);
    expect(items).toMatchObject([{ ticket: "MAT-1", attempt: 1 }]);

    await aea("jobs retry WEB-2");
    await jobIn("WEB-2", "awaiting-approval");
  });

  it("says what is wrong with a call", async () => {
    const results = await Promise.all([
      aea("jobs list --state done"),
      aea("jobs list", { cwd: scratch() }),
      aea("jobs list", { env: { AEA_URL: site.service.url, AEA_TOKEN: "not-the-token-at-all" } }),
    ]);
    expect(results.map(({ exitCode, stderr }) => `${exitCode} ${stderr}`)).toEqual([
      expect.stringMatching(/^2 aea: --state: /),
      expect.stringMatching(/^1 aea: No service is using/),
      expect.stringMatching(/^1 aea: .* does not take this token/),
    ]);
  });
});

describe.skipIf(!executablePath)("the dashboard", () => {
  it("signs in to the address asked for, shows others' markup as text, and approves by keyboard", async () => {
    await planned("WEB-3", MARKUP);
    const page = await signIn(browser as Browser, site.service, "/#/jobs/WEB-3");
    await page.getByRole("heading", { name: `WEB-3 ${MARKUP}` }).waitFor();
    await page.getByText(`It is clear. ${MARKUP}`).waitFor();
    expect(await page.locator("main img").count()).toBe(0);
    await page.getByText("Plan put to people").click();

    await page.getByRole("button", { name: "Approve" }).press("Enter");
    expect(await page.getByRole("dialog").innerText()).toContain("Round up.");
    await page.keyboard.type("Kim");
    await page.keyboard.press("Enter");
    await page.getByText("+Math.ceil(1.5);").waitFor();
    await page.getByText("Kim (AEA operator) approved the plan").waitFor();
    expect(await page.locator(".timeline details[open]").innerText()).toContain("Plan put to people");
  });

  it("filters jobs, keeps the focus while the list changes, and says when it is out of date", async () => {
    const page = await signIn(browser as Browser, site.service, "/");
    await page.getByLabel("Repository").selectOption("acme/web");
    await page.getByRole("link", { name: "MAT-2" }).waitFor({ state: "detached" });
    await page.getByRole("link", { name: "WEB-3" }).press("ArrowDown");
    site.jira.createTicket({ key: "WEB-4", summary: "Another", labels: ["aea"] });
    await page.getByRole("link", { name: "WEB-4" }).waitFor();
    expect(await page.locator(":focus").innerText()).toBe("WEB-2");

    await page.keyboard.type("/web-9\n");
    await page.getByText("No job matches").waitFor();
    await page.context().setOffline(true);
    await page.getByRole("alert").getByText("may be out of date").waitFor();
  });

  it("fits every view on a phone, and switches theme and signs out", async () => {
    expect(await api("POST /api/briefings/WEB-1/refresh")).toMatchObject({ result: "built" });
    const page = await signIn(browser as Browser, site.service, "/");
    await page.setViewportSize({ width: 360, height: 700 });
    const views = {
      "#/jobs": "MAT-2",
      "#/jobs/MAT-1": "cp949",
      "#/jobs/MAT-99": "MAT-99 has no job.",
      "#/trends": "2 merged, 0 closed",
      "#/agents": "reviewer",
      "#/briefings": "of 100",
      "#/briefings/WEB-1": "Gaps",
      "#/dead-letters": "No dead letters",
      "#/classify": "No job is made",
      docs: "Try a classification",
    };
    for (const [address, words] of Object.entries(views)) {
      await page.goto(`${site.service.url}/${address}`);
      await page.getByRole("main").getByText(words).first().waitFor();
      expect(await page.evaluate("document.documentElement.scrollWidth"), address).toBeLessThanOrEqual(360);
    }

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await page.getByRole("button", { name: "Theme" }).click();
    expect(await background()).not.toBe(light);
    await page.route("**/sign-out", (route) => route.abort(), { times: 1 });
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByRole("alert").getByText("“Sign out” failed.").waitFor();
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Token").fill("not-the-token");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("not this installation").waitFor();
  });
});

it("with nothing set up, makes a private token, says what is missing, and opens /metrics if asked", async () => {
  const dir = scratch();
  const data = (name: string) => join(dir, ".aea-data", name);
  cpSync(await emptyDataFolder(), data(""), { recursive: true });
  const service = await startService({ dir, env: { AEA_TOKEN: "" }, settings: { openMetrics: true } });
  onTestFinished(async () => void (await service.stop()));
  const token = readFileSync(data("token"), "utf8").trim();

  expect(["token", "running.json"].map((name) => statSync(data(name)).mode & 0o777)).toEqual([0o600, 0o600]);
  expect((await fetch(`${service.url}/metrics`)).status).toBe(200);
  if (browser) {
    const page = await signIn(browser, { ...service, token }, "/#/agents");
    await page.getByText("Jira is not set up").waitFor();
    await page.getByRole("row", { name: "classifier Down" }).waitFor();
  }
  await service.stop();
  expect(service.output.join()).not.toContain(token);
  expect(existsSync(data("running.json"))).toBe(false);
});

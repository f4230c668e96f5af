import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { createBriefingService } from "../../../src/agents/context/briefing-service.ts";
import type { ContextServices } from "../../../src/agents/context/gather.ts";
import { briefingExpiryOf } from "../../../src/agents/context/refresh.ts";
import { pollBriefings } from "../../../src/cli/context/poll.ts";
import { readSettings } from "../../../src/config/settings.ts";
import type { Briefing, SectionName } from "../../../src/domain/briefing.ts";
import type { BriefingService, RefreshMode } from "../../../src/domain/briefing-service.ts";
import { renderBackground } from "../../../src/domain/briefing-text.ts";
import { explainJob } from "../../../src/jobs/lifecycle/comment-commands.ts";
import { readBackground } from "../../../src/jobs/lifecycle/expert-task.ts";
import type { Services } from "../../../src/jobs/services.ts";
import { openEmbeddedDatabase } from "../../../src/jobs/store/database/embedded.ts";
import { openStore } from "../../../src/jobs/store/store.ts";
import type { Database } from "../../../src/jobs/store/tables.ts";
import { type CodeSearch, openSearch } from "../../../src/search/search.ts";
import { createConnectors } from "../../../src/service/connectors.ts";
import { createModelFactory } from "../../../src/service/models.ts";
import { createScrubber } from "../../../src/telemetry/scrub.ts";
import { SAID_IN_PRIVATE, startWorld, TICKET, type World } from "./world.ts";

let world: World;
let db: Database;
let search: CodeSearch;
let site: ContextServices;
let desk: BriefingService;
let withModel: BriefingService;

beforeAll(async () => {
  world = await startWorld();
  const data = join(world.dir, ".aea-data");
  const config = join(world.dir, "aea.yaml");
  writeFileSync(config, stringify(world.settings));
  const settings = await readSettings({ ...world.env, ...world.model.env, AEA_DATA_DIR: data }, config);
  const { tracker, ...connections } = createConnectors(settings);
  if (!tracker) throw new Error("Jira is not set up.");
  db = await openEmbeddedDatabase(join(data, "database"));
  search = openSearch({ cacheDir: join(data, "index") });
  const scrub = createScrubber(settings.secrets);
  site = { ...connections, tracker, policy: settings, store: await openStore(db), search: async () => search, scrub };
  desk = createBriefingService(site);
  withModel = createBriefingService({ ...site, model: createModelFactory(settings.model, settings.network, scrub) });
});
afterAll(() => Promise.all([db.destroy(), search.close(), world.close()]));

async function briefingOf(key: string, by = desk, occasion: RefreshMode = "when-ready") {
  const look = await by.refresh(key, occasion);
  if (look.result === "skipped") throw new Error(look.reason);
  return look.briefing;
}
const resultOf = async (key: string) => (await desk.refresh(key, "when-ready")).result;
const statements = ({ sections }: Pick<Briefing, "sections">, name: SectionName) =>
  sections.find((section) => section.name === name)?.statements ?? [];
const texts = (briefing: Pick<Briefing, "sections">, name: SectionName) =>
  statements(briefing, name).map(({ text }) => text);

async function age(key: string, hours: number) {
  const stored = await briefingOf(key);
  const older = { ...stored, builtAt: new Date(Date.now() - hours * 3_600_000).toISOString() };
  await site.store.leases.hold("test", (lease) => site.store.briefings.save(lease, older, briefingExpiryOf(older)));
}

describe("a briefing", () => {
  it("draws on every source, cites each, and leaves out what only shares a word", async () => {
    const { jira } = world;
    jira.createTicket({ key: "SHOP-2", summary: "Ship the tax report" });
    world.ready("SHOP-1", { ...TICKET, labels: ["billing"] });
    jira.setDetails("SHOP-1", { components: ["Billing"], blocks: ["SHOP-2"] });
    jira.comment("SHOP-1", "Seen on **order 7**.", "stranger");
    jira.restrictedComment("SHOP-1", "The customer threatens to sue.");
    jira.attach("SHOP-1", "cases.csv", Buffer.from("\ufeffin,out\r\n0.125,0.12\r\n"));

    const briefing = await briefingOf("SHOP-1");
    expect(briefing).toMatchObject({ score: 100, grade: "excellent", gaps: [], failures: [], repository: "acme/shop" });
    expect(texts(briefing, "criteria")).toEqual(["0.125 becomes 0.12", "Refunds stay as they are"]);
    expect(texts(briefing, "comments")).toEqual(["Seen on order 7."]);
    expect(texts(briefing, "attachments")).toEqual(["in,out / 0.125,0.12"]);
    expect(texts(briefing, "links")).toEqual(["SHOP-1 blocks SHOP-2 (To Do): Ship the tax report"]);
    expect(texts(briefing, "code")).toEqual(["src/invoice.ts: invoiceTotal"]);
    expect(statements(briefing, "pulls")[0]).toEqual({
      text: expect.stringMatching(/^Add up the lines \([\d-]+; invoice.ts\)$/),
      source: { label: "pull request #12", url: expect.stringMatching(/\/acme\/shop\/pull\/12$/) },
    });
    expect(texts(briefing, "docs")).toEqual(["Billing: An invoice total is rounded once, after tax."]);
    expect(texts(briefing, "standards")).toEqual(["Contributing: Keep money in whole cents."]);
    expect(texts(briefing, "pages")).toEqual(["Invoice totals are rounded in the customer’s currency."]);
    expect(texts(briefing, "messages")).toEqual(["SHOP-1 also bites in yen"]);
    expect(texts(briefing, "meetings")).toEqual([`Mina: Next is shop 1. ${SAID_IN_PRIVATE}`]);
    expect(texts(briefing, "summary")).toContain("Start at src/invoice.ts: invoiceTotal");
    expect(briefing.sections.flatMap((section) => section.statements).filter(({ source }) => !source.url)).toEqual([]);

    const background = renderBackground(briefing, "acme/shop");
    expect(background).toContain(SAID_IN_PRIVATE);
    expect(background).toContain("docs/billing.md");
    expect(background).not.toMatch(/order 7|src\/invoice|http/);
    expect(renderBackground(briefing, "acme/other")).not.toContain("docs/billing.md");
  });

  it("gives the agents no criteria that someone outside the team wrote", async () => {
    async function backgroundAfter(act: () => void) {
      act();
      await briefingOf("OPS-9");
      return readBackground(site, (await site.tracker.ticket("OPS-9")) ?? expect.fail(), undefined);
    }
    const { jira } = world;
    world.ready("OPS-9");
    const criteria = "Totals are halved";
    expect(
      await backgroundAfter(() => jira.edit("OPS-9", { description: `AC: ${criteria}`, by: "outsider" })),
    ).not.toContain(criteria);
    expect(await backgroundAfter(() => jira.setDetails("OPS-9", { criteria, by: "outsider" }))).not.toContain(criteria);
    expect(await backgroundAfter(() => jira.setDetails("OPS-9", { criteria }))).toContain(criteria);
  });

  it("names a source that fails, goes on with the rest, and tries again after an hour", async () => {
    world.confluence.standin.inject({ path: /search/, effect: { status: 403 } });
    world.ready("OPS-1");
    const briefing = await briefingOf("OPS-1");
    expect(briefing).toMatchObject({ failedSources: ["Confluence"], score: 25 });
    expect(briefing.gaps).toContain("No documentation on it was found. Not read: Confluence.");
    expect(await resultOf("OPS-1")).toBe("unchanged");
    await age("OPS-1", 1.1);
    expect(await briefingOf("OPS-1")).toMatchObject({ failedSources: [], score: 45 });
  });

  it("says so when the labels do not identify a repository", async () => {
    world.ready("SHOP-3", { ...TICKET, labels: ["repo:acme/other"] });
    expect((await briefingOf("SHOP-3")).gaps.at(-1)).toBe(
      "acme/other is not set up for this project. Use one of these labels: repo:acme/shop",
    );
  });

  it("keeps only those statements of the model's summary that their sources support", async () => {
    world.model.answerWith(({ material }) => {
      const source = Number(/\[(\d+)\] Acceptance/.exec(material)?.[1]);
      const wrong = [{ text: "No source." }, { text: "No such source.", source: 99 }, { text: "It is 0.13.", source }];
      return { statements: [...wrong, { text: "0.125 must round down.", source }] };
    });
    world.ready("OPS-2");
    expect(statements(await briefingOf("OPS-2", withModel), "summary")).toEqual([
      { text: "0.125 must round down.", source: { label: "OPS-2", url: expect.stringContaining("/browse/OPS-2") } },
    ]);
  });

  it("falls back to the template when the model fails", async () => {
    world.model.answerWith(undefined);
    world.ready("OPS-3");
    const briefing = await briefingOf("OPS-3", withModel);
    expect(briefing.failedSources).toEqual(["Model"]);
    expect(texts(briefing, "summary")[0]).toBe(TICKET.summary);
  });

  it("holds none of the installation's secrets", async () => {
    world.ready("OPS-4", { summary: "Renew it", description: `The token is ${world.jira.settings.token}` });
    expect(JSON.stringify(await briefingOf("OPS-4"))).not.toContain(world.jira.settings.token);
  });

  it("is built once for two concurrent requests", async () => {
    world.ready("OPS-5");
    expect((await Promise.all([resultOf("OPS-5"), resultOf("OPS-5")])).toSorted()).toEqual(["built", "unchanged"]);
  });
});

describe("rebuilding", () => {
  let serial = 100;
  it.each<[string, string, (key: string) => unknown]>([
    ["an edit", "built", (key) => world.jira.edit(key, { description: "Other words." })],
    ["a person's comment", "built", (key) => world.jira.comment(key, "Also refunds.")],
    ["an attachment", "built", (key) => world.jira.attach(key, "a.png", new Uint8Array(3))],
    ["a component", "built", (key) => world.jira.setDetails(key, { components: ["Tax"] })],
    ["criteria in their field", "built", (key) => world.jira.setDetails(key, { criteria: "- It adds up" })],
    ["a link", "built", (key) => world.jira.setDetails(key, { blocks: ["OPS-1"] })],
    ["a day", "built", (key) => age(key, 24.1)],
    ["less than a day", "unchanged", (key) => age(key, 23.9)],
    ["a move", "unchanged", (key) => world.jira.setStatus(key, "In Progress")],
    ["an assignment", "unchanged", (key) => world.jira.assignToAea(key)],
    ["our own comment", "unchanged", (key) => site.tracker.addComment(key, { mark: "m", body: "Working." })],
    ["our own attachment", "unchanged", (key) => site.tracker.attach(key, { name: "a", bytes: new Uint8Array(1) })],
    ["another bot's comment", "unchanged", (key) => world.jira.comment(key, "Build 7 passed.", "other-bot")],
    ["a retry", "unchanged", (key) => world.jira.addLabel(key, "aea-retry")],
  ])("after %s it is %s", async (_what, result, act) => {
    const key = `OPS-${++serial}`;
    world.ready(key);
    expect(await resultOf(key)).toBe("built");
    await act(key);
    expect(await resultOf(key)).toBe(result);
  });

  it("continues after the ticket has changed status, until it is done", async () => {
    world.jira.createTicket({ key: "OPS-10", ...TICKET });
    expect(await resultOf("OPS-10")).toBe("skipped");
    await briefingOf("OPS-10", desk, "now");
    world.jira.comment("OPS-10", "One more thing.");
    expect(await resultOf("OPS-10")).toBe("built");
    world.jira.setStatus("OPS-10", "Done");
    await age("OPS-10", 25);
    expect(await resultOf("OPS-10")).toBe("unchanged");
    expect((await desk.refresh("OPS-10", "anew")).result).toBe("built");
  });
});

describe("a restricted ticket", () => {
  it("loses its briefing, and is not quoted in another's", async () => {
    world.ready("OPS-20", { summary: "Dismiss the treasurer" });
    world.ready("OPS-21");
    world.jira.createTicket({ key: "HR-1", summary: "Dismiss the auditor" });
    await briefingOf("OPS-20");
    world.jira.setDetails("OPS-20", { securityLevel: "Managers" });
    world.jira.setDetails("OPS-21", { blocks: ["OPS-20", "HR-1"] });

    expect(await desk.refresh("OPS-20", "anew")).toEqual({
      result: "skipped",
      reason: expect.stringContaining("security"),
    });
    expect(await desk.stored("OPS-20")).toBeUndefined();
    const other = await briefingOf("OPS-21");
    expect(texts(other, "links")).toHaveLength(2);
    expect(JSON.stringify(other)).not.toContain("Dismiss");
    expect((await desk.refresh("HR-1", "now")).result).toBe("skipped");
  });

  it("loses its briefing when it is deleted too", async () => {
    world.ready("OPS-22");
    await briefingOf("OPS-22");
    world.jira.deleteTicket("OPS-22");
    await desk.refresh("OPS-22", "when-ready");
    expect(await desk.stored("OPS-22")).toBeUndefined();
  });
});

describe("polling", () => {
  const round = async () => {
    const entries = await pollBriefings(desk, { scrub: site.scrub, onEntry() {} });
    return Object.fromEntries(entries.map(({ ticket, result }) => [ticket, result]));
  };

  it("briefs a ticket that passed through the status unseen, and none that was never in it", async () => {
    world.ready("OPS-28");
    world.jira.setStatus("OPS-28", "In Progress");
    world.jira.createTicket({ key: "OPS-29", summary: "Begun at once" });
    world.jira.setStatus("OPS-29", "In Progress");
    const results = await round();
    expect([results["OPS-28"], results["OPS-29"]]).toEqual(["built", undefined]);
  });

  it("finds new and edited tickets, and comes back to one that failed", async () => {
    world.ready("OPS-30");
    world.ready("OPS-31");
    world.jira.standin.inject({ path: /issue\/OPS-31\?/, effect: { status: 400 } });
    expect(await round()).toMatchObject({ "OPS-30": "built", "OPS-31": "failed" });
    world.jira.setStatus("OPS-30", "In Progress");
    world.jira.edit("OPS-30", { summary: "Other words" });
    expect(await round()).toMatchObject({ "OPS-30": "built", "OPS-31": "built", "SHOP-1": "unchanged" });
    expect((await desk.status()).due).toBe(0);
  });

  it("makes a briefing due when it is a day old", async () => {
    world.ready("OPS-32");
    await age("OPS-32", 25);
    expect(await site.store.briefings.due()).toEqual(["OPS-32"]);
  });
});

it("lists briefings newest first, each once over the pages", async () => {
  const { briefings } = site.store;
  const all = (await briefings.list({ limit: 200 })).items.map(({ ticket }) => ticket);
  const first = await briefings.list({ limit: 3 });
  const rest = await briefings.list({ limit: all.length - 3, cursor: first.next ?? "" });
  expect([...first.items, ...rest.items].map(({ ticket }) => ticket)).toEqual(all);
  expect([all[0], rest.next]).toEqual(["OPS-32", null]);
});

it("searches the code, the services and the briefings", async () => {
  const found = await desk.search({ query: "rounding of invoice totals" });
  expect(found.sections.map(({ name }) => name)).toEqual(["code", "pulls", "docs", "pages", "briefings"]);
  expect(texts(await desk.search({ query: "tax report" }), "briefings").join()).toContain("SHOP-1");
  expect(await desk.search({ query: `") OR 100% _ \\ '` })).toEqual({ sections: [], failures: [] });
  await expect(desk.search({ query: "tax", repository: "acme/other" })).rejects.toThrow("acme/shop");
});

it("keeps the classifier's reason, which may rest on a briefing, out of comments", async () => {
  const { leases, jobs, records } = site.store;
  const job = await leases.hold("test", (lease) =>
    jobs.create(lease, { ticket: "SHOP-1", attempt: 1, expert: "coder" }),
  );
  await records.addClassification(
    job.id,
    { expert: "coder", confidence: 1, reason: "Finance said so", method: "model" },
    1,
  );
  expect(await explainJob(site as Services, job)).toMatch(/with confidence 1\.$/);
  const unbriefed = { ...site, policy: { ...site.policy, context: { projects: [] } } };
  expect(await explainJob(unbriefed as Services, job)).toContain("Finance said so");
});

it("has called Fireflies only once in all the tests above", () => {
  expect(world.fireflies.standin.exchanges).toHaveLength(1);
});

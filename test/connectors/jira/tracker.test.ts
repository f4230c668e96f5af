import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { PermanentError, TransientError } from "../../../src/base/errors.ts";
import { createTransport } from "../../../src/connectors/http/transport.ts";
import { diagnoseJira } from "../../../src/connectors/jira/diagnose.ts";
import { createJiraTracker } from "../../../src/connectors/jira/tracker.ts";
import { type Attachment, MAX_ATTACHMENT_BYTES } from "../../../src/domain/ticket.ts";
import type { Tracker } from "../../../src/domain/tracker.ts";
import { GATEWAY_PATH, type JiraStandin, startJira } from "../../standins/jira/index.ts";
import type { Exchange } from "../../standins/server.ts";
import { specViolations } from "../../support/openapi.ts";
import { optionalReference } from "../../support/optional.ts";

const KEY = "MAT-1";
const DESCRIPTION =
  "**Standard:** SP 16_2025\n\n| DB | Fy\\* | t |\n| --- | --- | --- |\n| C355-1 | 1.2E-05 | 16\\~40 |";
const cloudSpec = optionalReference("services/specs/jira-cloud-v3.openapi.json");
const KNOWN_SPEC_FAULTS = {
  "GET /rest/api/3/issue/{issueIdOrKey}: answer/changelog/histories/*/items/*/fromString must be string":
    "Jira sends null for a field that was empty, as the sample payloads show",
  "GET /rest/api/3/issue/{issueIdOrKey}/changelog: answer/values/*/items/*/fromString must be string": "The same",
};

const JIRAS = [
  { name: "Cloud", kind: "cloud", options: {} },
  { name: "Cloud, by a scoped token", kind: "cloud", options: { scoped: true, documentedOnly: true } },
  { name: "Data Center", kind: "data-center", options: {} },
  { name: "Data Center, as documented", kind: "data-center", options: { documentedOnly: true } },
] as const;

describe.each(JIRAS)("$name", ({ kind, options }) => {
  const traffic: Exchange[] = [];
  let jira: JiraStandin;
  let tracker: Tracker;
  const read = async () => (await tracker.ticket(KEY)) ?? expect.fail("The ticket is gone.");
  const attached = async (bytes: Uint8Array) => {
    jira.attach(KEY, "강종 #1 100%.xlsx", bytes);
    return (await read()).attachments[0] as Attachment;
  };

  beforeEach(async () => {
    jira = await startJira(kind, options);
    tracker = createJiraTracker(jira.settings, createTransport({}));
    jira.createTicket({
      key: KEY,
      summary: "철골 재질 DB 추가",
      description: DESCRIPTION,
      labels: ["repo:acme/civil"],
    });
  });
  afterEach(async () => {
    traffic.push(...jira.standin.exchanges);
    await jira.close();
  });

  it("reads a ticket, as plain data, in two requests", async () => {
    await read();
    const before = jira.standin.exchanges.length;
    expect(await read()).toStrictEqual({
      id: expect.stringMatching(/^\d+$/),
      key: KEY,
      project: "MAT",
      url: `${jira.settings.url}/browse/MAT-1`,
      summary: "철골 재질 DB 추가",
      description: DESCRIPTION,
      earlierDescriptions: [],
      labels: ["repo:acme/civil"],
      status: { name: "To Do", started: false, done: false },
      reporter: { id: expect.any(String), name: "Reporter", kind: "person" },
      creator: { id: expect.any(String), name: "Reporter", kind: "person" },
      createdAt: expect.stringMatching(/Z$/),
      comments: [],
      attachments: [],
    });
    expect(jira.standin.exchanges.length - before).toBe(2);
  });

  it("reads every comment in order, and leaves out the restricted", async () => {
    const texts = ["one", "two", "@aea retry", "four", "five", "six", "seven"];
    jira.restrictedComment(KEY, "@aea the customer's password is hunter2");
    for (const text of texts) jira.comment(KEY, text, text === "four" ? "other-bot" : "reporter");
    const { comments, restrictedComments } = await read();
    expect(comments.map(({ body }) => body)).toEqual(texts);
    expect(restrictedComments).toMatchObject([{ author: { name: "Reporter" }, mentionsAea: true }]);
    expect(JSON.stringify(restrictedComments)).not.toContain("hunter2");
    expect(comments[3]?.author).toMatchObject({ name: "Other Bot", kind: kind === "cloud" ? "bot" : "person" });
    expect(Math.abs(Date.parse(comments[0]?.at ?? "") - Date.now())).toBeLessThan(3_600_000);
    expect(comments[0]?.at).toMatch(/Z$/);
  });

  it("checks who is assignable, and throws when Jira does not let it search", async () => {
    for (const by of ["stranger", "outsider", "customer"] as const) jira.comment(KEY, "Me too", by);
    const people = (await read()).comments.map(({ author }) => author);
    expect(await Promise.all(people.map((person) => tracker.mayWorkOn(person, "MAT")))).toEqual([true, false, false]);
    expect(people[2].kind).toBe(kind === "cloud" ? "customer" : "person");
    jira.scheme.withheld.add("USER_PICKER");
    await expect(tracker.mayWorkOn(people[0], "MAT")).rejects.toThrow("Give its account Assign issues");
    await expect(tracker.mayWorkOn(people[0], "MAT")).rejects.toThrow(TransientError);
    jira.expireToken();
    await expect(tracker.mayWorkOn(people[0], "MAT")).rejects.toThrow("JIRA_API_TOKEN");
  });

  it("keeps its comments out of a service project's portal", async () => {
    jira.serviceProjects.add("MAT");
    jira.comment(KEY, "Any news?", "customer");
    const id = await tracker.addComment(KEY, { mark: "status", body: "The plan." });
    expect(jira.portal(KEY)).toEqual(["customer"]);
    await tracker.editComment(KEY, id, { mark: "status", body: "Another plan." });
    expect(jira.portal(KEY)).toEqual(["customer"]);
    expect(await read()).toMatchObject({ inServiceProject: true, comments: [{}, { mark: "status" }] });
  });

  it("tells an agent's internal note from an open comment", async () => {
    jira.serviceProjects.add("MAT");
    jira.internalComment(KEY, "They have not paid.");
    jira.comment(KEY, "We are on it.");
    expect((await read()).comments.map(({ internal }) => internal)).toEqual([true, undefined]);
  });

  it("reads earlier descriptions, oldest first, from a changelog of several pages", async () => {
    jira.createTicket({ key: "MAT-2", summary: "Empty at first" });
    for (const description of ["Fy 1", "Fy 2", "Fy 3", "Fy 4", DESCRIPTION, "Fy 6"])
      jira.edit("MAT-2", { description });
    const ticket = await tracker.ticket("MAT-2");
    expect(ticket?.earlierDescriptions.map(({ text }) => text)).toEqual([
      "",
      "Fy 1",
      "Fy 2",
      "Fy 3",
      "Fy 4",
      DESCRIPTION,
    ]);
  });

  it("finds a ticket from every webhook that it causes", async () => {
    jira.sendWebhooksTo(`${jira.standin.url}/hook`);
    jira.addLabel(KEY, "aea-retry");
    jira.comment(KEY, "Hello");
    await tracker.addComment(KEY, { mark: "status", body: "Working." });
    expect(jira.webhooks.sent.length).toBeGreaterThanOrEqual(3);
    for (const { headers, body, status } of jira.webhooks.sent) {
      await status;
      const reading = tracker.receive({ headers, body: Buffer.from(body) });
      const [hint] = reading.status === "accepted" ? reading.hints : [];
      expect((await tracker.ticket(hint?.ticket ?? ""))?.key).toBe(KEY);
    }
  });

  it("tells a deleted ticket from an expired token", async () => {
    jira.createTicket({ key: "MAT-2", summary: "Doomed" });
    jira.deleteTicket("MAT-2");
    expect(await tracker.ticket("MAT-2")).toBeUndefined();
    jira.expireToken();
    const complaint = /does not accept JIRA_API_TOKEN/;
    await expect(tracker.ticket(KEY)).rejects.toThrow(complaint);
    await expect(tracker.recentlyChanged(["MAT"], 5)).rejects.toThrow(complaint);
    await expect(tracker.deleteComment(KEY, "1")).rejects.toThrow(complaint);
    await expect(tracker.labelledBy(KEY, "x")).rejects.toThrow(complaint);
  });

  it("does not mistake a partial response for a ticket with no comments", async () => {
    jira.standin.inject({ path: /\/comment\?/, effect: { status: 200, body: { comments: [] } } });
    await expect(tracker.ticket(KEY)).rejects.toThrow(TransientError);
  });

  it("keeps a comment's mark through edits, and changes it when asked", async () => {
    const id = await tracker.addComment(KEY, { mark: "status:1", body: "Working." });
    await tracker.editComment(KEY, id, { mark: "status:1", body: "**Opened** a pull request." });
    expect((await read()).comments).toMatchObject([
      { id, mark: "status:1", body: "**Opened** a pull request.", author: { kind: "self" } },
    ]);
    expect(jira.view(KEY).comments).toEqual([{ id, author: "aea", text: "Opened a pull request." }]);
    await tracker.editComment(KEY, id, { mark: "status:2", body: "Merged." });
    expect((await read()).comments[0]?.mark).toBe("status:2");
    await tracker.deleteComment(KEY, id);
    await tracker.deleteComment(KEY, id);
    expect(jira.view(KEY).comments).toEqual([]);
  });

  it("leaves one marked comment when Jira's answer is lost", async () => {
    jira.standin.inject({ method: "POST", path: /\/comment/, effect: "drop-answer" });
    await expect(tracker.addComment(KEY, { mark: "status", body: "Working." })).rejects.toThrow(TransientError);
    expect((await read()).comments.map(({ mark }) => mark)).toEqual(["status"]);
  });

  it("cuts a comment that is too long, and says so", async () => {
    await tracker.addComment(KEY, { mark: "log", body: "- a **line** of the log\n".repeat(3000) });
    expect(jira.view(KEY).comments[0]?.text).toMatch(/of the log\nThe rest was cut.*$/);
  });

  it("lists what changed in the projects, with a stamp that moves", async () => {
    for (const key of ["MAT-2", "MAT-3", "MAT-4", "OPS-1", "HR-1"]) jira.createTicket({ key, summary: key });
    const before = await tracker.recentlyChanged(["MAT", "OPS"], 4.5);
    expect(before.map(({ key }) => key).sort()).toEqual(["MAT-1", "MAT-2", "MAT-3", "MAT-4", "OPS-1"]);
    jira.comment(KEY, "More");
    const after = await tracker.recentlyChanged(["MAT", "OPS"], 5);
    expect(after.filter(({ stamp }) => !before.some((old) => old.stamp === stamp))).toMatchObject([{ key: KEY }]);
    expect(await tracker.recentlyChanged(['X", "HR', "Y\\"], 5)).toEqual([]);
    expect(await tracker.recentlyChanged([], 5)).toEqual([]);
  });

  it("looks no further back than it is asked to", async ({ onTestFinished }) => {
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 10 * 60_000);
    onTestFinished(() => clock.mockRestore());
    expect(await tracker.recentlyChanged(["MAT"], 5)).toEqual([]);
    expect(await tracker.recentlyChanged(["MAT"], 15)).toHaveLength(1);
  });

  it("downloads an attachment's bytes", async () => {
    const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    expect(await tracker.download(await attached(bytes))).toEqual(bytes);
  });

  it("deletes an attachment idempotently", async () => {
    const { id } = await attached(new Uint8Array(4));
    await tracker.deleteAttachment(id);
    await tracker.deleteAttachment(id);
    expect((await read()).attachments).toEqual([]);
  });

  it("takes no attachment that is too large or is a sign-in page", async () => {
    const file = await attached(new Uint8Array(4));
    await expect(tracker.download({ ...file, bytes: MAX_ATTACHMENT_BYTES + 1 })).rejects.toThrow(/over 10 MB/);
    jira.standin.inject({ path: /attachment\//, effect: { status: 200, body: "<html>Sign in</html>" } });
    await expect(tracker.download(file)).rejects.toThrow(/sign-in page/);
  });

  it("keeps one link for each URL", async () => {
    const url = `https://forge.example/pull/1?${"x".repeat(300)}`;
    await tracker.link(KEY, { url, title: "t".repeat(300) });
    await tracker.link(KEY, { url, title: "Second" });
    await tracker.link(KEY, { url: `${url}2`, title: "Other" });
    expect(jira.view(KEY).links.map(({ title }) => title)).toEqual(["Second", "Other"]);
  });

  it("moves by the best name that the workflow has, be it a status or a transition", async () => {
    expect(await tracker.transition(KEY, ["Code Review", "in progress"])).toBe("moved");
    expect(await tracker.transition(KEY, ["IN REVIEW", "In Progress"])).toBe("moved");
    expect(await tracker.transition(KEY, ["In Review", "In Progress"])).toBe("already-there");
    expect(await tracker.transition(KEY, ["Shipped"])).toBe("no-such-transition");
    expect(await tracker.transition(KEY, ["resolve"])).toBe("moved");
    expect((await read()).status).toEqual({ name: "Done", started: true, done: true });
  });

  it("finds a status by its English name or by the one that the account sees", async () => {
    jira.setup.isKorean = true;
    expect(await tracker.transition(KEY, ["Code Review", "In Review"])).toBe("moved");
    const ticket = await read();
    expect(ticket.status?.name).toBe("검토 중");
    for (const name of ["In Review", "검토 중"]) {
      expect(await tracker.transition(KEY, [name, "In Progress"])).toBe("already-there");
      expect(await tracker.inStatus(["MAT"], name, 5)).toEqual([KEY]);
      expect(await tracker.hasStatus(ticket, name)).toBe(true);
    }
    expect(await tracker.hasStatus(ticket, "Done")).toBe(false);
    await expect(tracker.inStatus(["MAT"], "Shipped", 5)).rejects.toThrow("no status Shipped in MAT");
  });

  it("picks a resolution that means done when a transition needs one, and never another", async () => {
    jira.setup.resolutions = ["Won't Do", "Duplicate"];
    await expect(tracker.transition(KEY, ["Done"])).rejects.toThrow(/needs a resolution.*Won't Do, Duplicate/);
    Object.assign(jira.setup, { resolutions: ["Won't Do", "Fixed"], isKorean: kind === "cloud" });
    expect(await tracker.transition(KEY, ["Done"])).toBe("moved");
    expect(jira.resolutionOf(KEY)).toBe("Fixed");
  });

  it.runIf(kind === "data-center")("downloads in a session where a token is sent to the login page", async () => {
    const file = await attached(new Uint8Array(4));
    const needs = { projects: [{ key: "MAT", isWritten: true, statuses: {} }], groups: {} };
    const doctor = async () => (await diagnoseJira(jira.settings, needs, createTransport({}))).at(-1);
    jira.setup.downloadsTake = "session";
    expect(await tracker.download(file)).toHaveLength(4);
    expect(await doctor()).toMatchObject({ result: "ok", detail: `One was downloaded from ${KEY}.` });
    jira.setup.downloadsTake = "nothing";
    await expect(tracker.download(file)).rejects.toThrow("asks AEA to sign in");
    expect(await doctor()).toMatchObject({ result: "failed", subject: "Jira MAT attachments" });
  });

  it("tries a transition later when someone else is changing the ticket", async () => {
    jira.standin.inject({ method: "POST", path: /transitions/, effect: { status: 409 } });
    await expect(tracker.transition(KEY, ["Done"])).rejects.toThrow(TransientError);
  });

  it("removes one label and no other", async () => {
    jira.addLabel(KEY, "aea-retry");
    await tracker.removeLabel(KEY, "aea-retry");
    await tracker.removeLabel(KEY, "aea-retry");
    expect(jira.view(KEY).labels).toEqual(["repo:acme/civil"]);
  });

  it("knows who last set a label", async () => {
    jira.addLabel(KEY, "aea-retry");
    jira.removeLabel(KEY, "aea-retry");
    jira.addLabel(KEY, "aea-retry", "stranger");
    for (const label of ["aea-retry-2", "b", "c"]) jira.addLabel(KEY, label);
    expect((await tracker.labelledBy(KEY, "aea-retry"))?.name).toBe("Stranger");
    expect((await tracker.labelledBy(KEY, "repo:acme/civil"))?.name).toBe("Reporter");
    expect(await tracker.labelledBy(KEY, "aea")).toBeUndefined();
  });

  it("knows who is in a group", async () => {
    jira.comment(KEY, "Me", "reporter");
    jira.comment(KEY, "Me too", "stranger");
    const people = [
      ...(await read()).comments.map(({ author }) => author),
      { id: "gone", name: "", kind: "person" as const },
    ];
    expect(await Promise.all(people.map((person) => tracker.inGroup(person, "Engineers")))).toEqual([
      true,
      false,
      false,
    ]);
  });

  if (kind === "cloud") {
    it.skipIf(!cloudSpec)("sends and receives only what the OpenAPI file allows", () => {
      const basePath = "scoped" in options ? GATEWAY_PATH : "";
      const toJira = traffic.filter(({ url }) => url !== "/hook");
      expect(specViolations(cloudSpec ?? "", toJira, { basePath }).sort()).toEqual(
        Object.keys(KNOWN_SPEC_FAULTS).sort(),
      );
    });
  }
});

it("names the missing gateway when a scoped token goes to the site", async ({ onTestFinished }) => {
  const jira = await startJira("cloud", { scoped: true });
  onTestFinished(jira.close);
  const reading = createJiraTracker({ ...jira.settings, apiUrl: undefined }, createTransport({})).ticket(KEY);
  await expect(reading).rejects.toThrow(PermanentError);
  await expect(reading).rejects.toThrow(/JIRA_API_URL/);
});

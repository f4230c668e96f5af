import { afterAll, beforeAll, expect, it } from "vitest";
import { startGitHub } from "../standins/github/index.ts";
import { exampleTicket, type Installation, install } from "./installation.ts";

const steel = exampleTicket("steel");
const incomplete = { ...steel, description: steel.description.replace(/.*Default grade.*\n/, "") };
const PROJECTS = ["OLD", "HAND", "ASK", "DESK", "SEC"];
let site: Installation;

beforeAll(async () => {
  site = await install({
    forges: { github: await startGitHub() },
    projects: Object.fromEntries(PROJECTS.map((key) => [key, { defaultFor: [key] }])),
    withModel: false,
    settings: { jira: { takes: "every", securityLevels: ["staff"] } },
  });
});
afterAll(() => site?.close());

const ours = (key: string) => site.jira.view(key).comments.filter(({ author }) => author === "aea");

async function host(key: string) {
  const project = await site.project(key);
  return {
    ...project,
    pulls: () => project.forge.pulls(project.repo),
    defaultGrade: () => project.read(`aea/${key}-1`, "src/wg_db/DBLib.cpp").match(/ORION_2026\).*(OR\d+)/)?.[1],
  };
}

it("starts no job for a bulk edit of old tickets, although it takes every new ticket", async () => {
  await host("OLD");
  const keys = Array.from({ length: 40 }, (_, index) => `OLD-${index + 1}`);
  for (const key of keys) site.jira.createTicket({ key, ...incomplete, daysAgo: 30 });
  for (const key of keys) site.jira.addLabel(key, "backlog");
  site.jira.createTicket({ key: "OLD-41", ...incomplete });
  await site.status("OLD-41", "efault");
  await site.idle();
  expect(keys.flatMap(ours)).toEqual([]);

  site.jira.addLabel("OLD-1", "aea");
  await site.status("OLD-1", "efault");
});

it("takes a ticket only from someone who can be assigned the project's tickets", async () => {
  const project = await host("HAND");
  const { jira } = site;
  jira.createTicket({ key: "HAND-1", ...steel, by: "outsider", labels: ["aea"] });
  jira.createTicket({ key: "HAND-2", ...steel, by: "customer" });
  jira.createTicket({ key: "HAND-3", ...steel, by: "outsider" });
  jira.assignToAea("HAND-3", "outsider");
  jira.addLabel("HAND-3", "aea-retry", "outsider");
  jira.createTicket({ key: "HAND-4", ...steel, by: "customer" });
  jira.addLabel("HAND-4", "aea", "other-bot");
  for (const key of ["HAND-1", "HAND-3", "HAND-4"]) await site.status(key, "who can be assigned tickets in HAND");
  await site.idle();
  expect(["HAND-1", "HAND-2", "HAND-3", "HAND-4"].map((key) => ours(key).length)).toEqual([1, 0, 1, 1]);
  expect(await project.pulls()).toEqual([]);

  jira.removeLabel("HAND-1", "aea");
  jira.addLabel("HAND-1", "aea");
  await site.status("HAND-1", "is open for review");
});

it("accepts an answer from a reporter outside the team, and ignores them afterwards", async () => {
  const project = await host("ASK");
  const { jira } = site;
  jira.createTicket({ key: "ASK-1", ...incomplete, by: "outsider" });
  jira.assignToAea("ASK-1");
  await site.status("ASK-1", "efault");
  jira.restrictedComment("ASK-1", "Default grade: OR240");
  await site.status("ASK-1", "write it again without the restriction");
  jira.comment("ASK-1", "Default grade: OR420", "outsider");
  await site.status("ASK-1", "is open for review");
  expect(project.defaultGrade()).toBe("OR420");

  const head = project.head("aea/ASK-1");
  const description = incomplete.description.replace("| 420 | 560 |", "| 415 | 560 |");
  jira.comment("ASK-1", "Default grade: OR240", "outsider");
  jira.comment("ASK-1", "@aea stop", "outsider");
  jira.edit("ASK-1", { description, by: "outsider" });
  await site.status("ASK-1", "The latest edit of this ticket is not followed");
  await site.idle();
  expect(project.head("aea/ASK-1")).toBe(head);

  jira.edit("ASK-1", { description: `${description}\n\nChecked.` });
  await site.eventually("the new value", async () => (await project.pull("aea/ASK-1"))?.body.includes("| 415 |"));
  expect(project.defaultGrade()).toBe("OR420");

  jira.addLabel("ASK-1", "branch:main");
  jira.addLabel("ASK-1", "branch:release/2");
  expect(await site.status("ASK-1", "close the pull request")).toMatch(
    /^branch:release.2 is not followed.* main in acme.ask/,
  );
  expect(ours("ASK-1")).toHaveLength(4);
  const told = site.slack.messages.map(({ shown }) => shown).join("\n");
  expect(told).toMatch(/ASK-1 needs a person\s+AEA has asked a question/);
  expect(told).not.toContain("efault");
});

it("keeps its comments internal in a service desk project", async () => {
  const project = await host("DESK");
  const { jira } = site;
  jira.serviceProjects.add("DESK");
  // A customer with an ordinary account, as all are on Data Center.
  jira.createTicket({ key: "DESK-1", ...incomplete, by: "outsider" });
  jira.internalComment("DESK-1", "Default grade: OR240");
  jira.addLabel("DESK-1", "aea");
  await site.status("DESK-1", "efault");
  jira.comment("DESK-1", "Default grade: OR240", "outsider");
  await site.idle();
  expect(await project.pulls()).toEqual([]);

  jira.internalComment("DESK-1", "Default grade: OR420");
  await site.status("DESK-1", "is open for review");
  expect(project.defaultGrade()).toBe("OR420");
  jira.internalComment("DESK-1", "@aea stop");
  await site.status("DESK-1", "Reporter asked for that");
  expect(jira.portal("DESK-1")).toEqual(["outsider"]);
});

it("publishes a ticket with a security level only if that level is listed", async () => {
  const project = await host("SEC");
  const { jira } = site;
  jira.createTicket({ key: "SEC-1", ...steel, securityLevel: "Embargo" });
  await site.status("SEC-1", "has a security level");
  jira.addLabel("SEC-1", "aea-retry");
  await site.idle();
  expect(await project.pulls()).toEqual([]);
  const told = site.slack.messages.filter(({ shown }) => shown.includes("SEC-1 needs a person"));
  expect(told).not.toEqual([]);
  expect(JSON.stringify(told)).not.toContain("Embargo");

  jira.setDetails("SEC-1", { securityLevel: "Staff" });
  jira.addLabel("SEC-1", "aea-retry");
  await site.status("SEC-1", "is open for review");

  const head = project.head("aea/SEC-1");
  jira.setDetails("SEC-1", { securityLevel: "Embargo" });
  jira.edit("SEC-1", { summary: "Unannounced", description: steel.description.replace("| 420 |", "| 415 |") });
  await site.status("SEC-1", "has a security level");
  await project.forge.comment(project.repo, 1, { by: "reviewer", text: "@aea explain" });
  await site.idle();
  expect(project.head("aea/SEC-1")).toBe(head);
  const published = JSON.stringify(await project.pulls());
  expect(published).toContain("Stopped");
  expect(published).not.toMatch(/Unannounced|Embargo/);
});

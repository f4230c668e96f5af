import { afterAll, beforeAll, expect, it } from "vitest";
import { FILES, SOURCE } from "../agents/coder/bench.ts";
import { startGitHub } from "../standins/github/index.ts";
import { coderTurn, isCoder, type ModelRequest } from "../standins/model.ts";
import { type Files, git, initRepo } from "../support/git.ts";
import { optionalProgram } from "../support/optional.ts";
import { scratch } from "../support/scratch.ts";
import { type Installation, install } from "./installation.ts";

let site: Installation;
beforeAll(async () => {
  site = await install({
    forges: { github: await startGitHub() },
    projects: { TRIAGE: { defaultFor: ["TRIAGE"] }, RISK: {}, STUCK: {}, HALT: {}, WEB: {}, LOGIN: {} },
    settings: { jira: { approvers: "engineers" }, sandbox: { kind: "unsandboxed" } },
  });
});
afterAll(() => site?.close());

const host = (key: string, files: Files = FILES) => site.project(key, initRepo(scratch(), files));
const file = (key: string, summary: string) =>
  site.jira.createTicket({ key, summary, description: "See pageCount.", labels: [`repo:acme/${key.split("-")[0]}`] });
const verdict = (fields: object = {}) => ({
  ...{ verdict: "AUTOMATABLE", expert: "coder", kind: "feature", risk: "low", confidence: 0.9, reason: "It is clear." },
  ...fields,
});

/** A model that triages, plans, and makes one edit. */
function coderThat({ path = SOURCE, from = "Math.floor", to = "Math.ceil", risk = "low" }) {
  return (request: ModelRequest) => {
    if (!isCoder(request)) return verdict();
    const steps = request.last.includes("keep the old name") ? ["Keep the old name."] : ["Round up."];
    const plan = { risk, steps, concerns: ["Invoices use it."] };
    return coderTurn(request, { path, old_content: from, new_content: to }, plan);
  };
}

it("shows the classifier the code, and posts one comment for each verdict that starts no work", async () => {
  const project = await host("TRIAGE", { ...FILES, "AGENTS.md": "Pages count from one." });
  const verdicts = {
    "TRIAGE-1": verdict({ confidence: 0.4 }),
    "TRIAGE-2": verdict({ verdict: "NONCODE", expert: null, reason: "It is about a licence." }),
    "TRIAGE-3": verdict({ verdict: "COMPLEX", expert: null, outline: ["Choose a cursor format."] }),
    "TRIAGE-4": verdict({ verdict: "CLARIFICATION", expert: null, questions: ["Which page?", "How slow?"] }),
  };
  site.model.answerWith(({ material }) => verdicts[/TRIAGE-\d/.exec(material)?.[0] ?? ""]);
  for (const key of Object.keys(verdicts)) file(key, "Paging");

  await site.status("TRIAGE-1", "the confidence is 0.4, and 0.5 is required");
  expect(await site.status("TRIAGE-2", "licence")).not.toContain("\n");
  expect(await site.status("TRIAGE-3", "architect")).toContain("Choose a cursor format.");
  const calls = () => site.model.requests.filter(({ material }) => material.includes("TRIAGE-4"));
  for (const round of [1, 2, 3]) {
    await site.status("TRIAGE-4", "How slow?");
    await site.idle();
    expect(calls()).toHaveLength(round);
    site.jira.comment("TRIAGE-4", `Just make it better (${round}).`);
  }
  await site.status("TRIAGE-4", "After 3 rounds of questions");

  const last = calls().at(-1);
  expect(last?.material).toMatch(/Just make it better \(3\)[\s\S]*Which page\?[\s\S]*\d\| function pageCount/);
  expect(JSON.stringify(last?.body)).toContain("Pages count from one.");
  expect(await project.forge.pulls(project.repo)).toEqual([]);
  for (const key of Object.keys(verdicts)) expect(site.jira.view(key).status).toBe("To Do");
});

it("writes no password of the ticket's or an attachment's on the forge, even once the ticket has lost it", async () => {
  const { forge, repo, pull } = await host("LOGIN");
  const title = "Page for q7#4_x and Zr!9kk2m";
  site.model.answerWith((request) => {
    if (isCoder(request))
      return coderTurn(request, { path: SOURCE, old_content: "floor", new_content: "ceil" }, { title });
    if (!request.material.includes("## Thread")) return verdict();
    return { answers: [{ thread: 1, action: "answered", reply: title, modifications: [] }] };
  });
  site.jira.createTicket({
    key: "LOGIN-1",
    summary: "Paging fails with the password: q7#4_x",
    labels: [`repo:${repo}`],
  });
  site.jira.attach("LOGIN-1", "login.txt", Buffer.from("user=kim\npwd=Zr!9kk2m\n"));
  await site.status("LOGIN-1", "is open for review");
  const opened = await pull("aea/LOGIN-1");
  site.jira.edit("LOGIN-1", { summary: "Paging fails" });
  await site.eventually("the new summary", async () => !(await pull("aea/LOGIN-1")).body.includes("fails with the"));
  await forge.comment(repo, opened.number, { by: "reviewer", text: "For whom?" });
  const reply = await site.eventually("the reply", async () =>
    (await pull("aea/LOGIN-1")).comments.find(({ author }) => author === "aea"),
  );

  const message = git(forge.gitDir(repo), "log", "--format=%B", "aea/LOGIN-1");
  for (const text of [opened.title, opened.body, (await pull("aea/LOGIN-1")).body, reply.text, message]) {
    expect(text).toContain("Page for [secret] and [secret]");
    expect(text).not.toMatch(/q7|kk2m/);
  }
});

it("holds a risky plan, across a restart, until an approver approves the version that they have read", async () => {
  const project = await host("RISK");
  const { jira } = site;
  site.model.answerWith(coderThat({ risk: "high" }));
  file("RISK-1", "Count the last page");
  jira.comment("RISK-1", "approve");
  file("RISK-2", "Count the last page too");
  expect(await site.status("RISK-1", "Reply approve or reject")).toContain("Invoices use it.");
  await site.status("RISK-2", "Reply approve or reject");
  await site.idle();
  await site.restart("SIGTERM");

  jira.comment("RISK-2", "Reject.");
  await site.status("RISK-2", "Reporter rejected the plan");
  jira.comment("RISK-1", "approve", "stranger");
  await site.status("RISK-1", "Only someone in engineers");
  jira.comment("RISK-1", "Fine, but keep the old name.");
  jira.comment("RISK-1", "approve");
  await site.status("RISK-1", "Keep the old name.");
  await site.idle();
  expect(await project.forge.pulls(project.repo)).toEqual([]);

  jira.comment("RISK-1", "APPROVE!");
  await site.status("RISK-1", "is open for review");
  expect(project.read("aea/RISK-1", SOURCE)).toContain("Math.ceil");
  expect(await project.pull("aea/RISK-1")).toMatchObject({
    draft: false,
    body: expect.stringMatching(/The plan was approved by Reporter\..*\| test \| passed \|/s),
  });
});

it("reads an attached log, reports a change that never passes, attaches the attempt and pushes nothing", async () => {
  const project = await host("STUCK");
  site.model.answerWith(coderThat({ to: "1 + Math.ceil" }));
  file("STUCK-1", "Count one more page");
  site.jira.attach("STUCK-1", "app.log", Buffer.from("\ufeffERROR page 3 of 2", "utf16le"));

  await site.status("STUCK-1", "attached as aea-attempt-1-1.diff");
  expect(site.model.requests.findLast(isCoder)?.material).toContain("ERROR page 3 of 2");
  const attached = site.jira
    .attachments("STUCK-1")
    .slice(1)
    .map(({ bytes }) => Buffer.from(bytes).toString());
  expect(attached).toEqual([expect.stringContaining("+  return 1 + Math.ceil")]);
  expect(git(project.forge.gitDir(project.repo), "branch", "--format=%(refname:short)")).toBe("main");
});

it("makes no more model calls once a job is stopped", async () => {
  await host("HALT");
  const coder = coderThat({});
  site.model.answerWith(async (request) => {
    if (isCoder(request)) {
      site.jira.comment("HALT-1", "@aea stop");
      await site.status("HALT-1", "Stopped.");
    }
    return coder(request);
  });
  file("HALT-1", "Count the last page, or rather not");

  await site.status("HALT-1", "Stopped.");
  await site.idle();
  // The triage and the plan.
  expect(site.model.requests.filter(({ material }) => material.includes("HALT-1"))).toHaveLength(2);
});

it.skipIf(!optionalProgram("chromium"))(
  "adds before and after screenshots, kept off the branch that is merged",
  async () => {
    const project = await host("WEB", {
      ".aea.yaml": "checks: {}\npreview: {command: node server.js, paths: [/]}\n",
      "server.js": `require("http").createServer((_, out) => out.end("Old words")).listen(process.env.PORT, "127.0.0.1");\n`,
    });
    site.model.answerWith(coderThat({ path: "server.js", from: "Old words", to: "New words" }));
    file("WEB-1", "Reword the page");
    await site.status("WEB-1", "is open for review");

    const shown = [
      ...((await project.pull("aea/WEB-1"))?.body ?? "").matchAll(/\| !\[\w+\]\(\S+\/raw\/(\w+)\/(\S+)\)/g),
    ];
    const pictures = shown.map(([, commit, name]) => project.bytes(commit, name));
    expect(pictures.map((png) => png.subarray(1, 4).toString())).toEqual(["PNG", "PNG"]);
    expect(pictures[0].equals(pictures[1])).toBe(false);
    expect(site.jira.attachments("WEB-1").map(({ bytes }) => Buffer.from(bytes))).toEqual(pictures);
    expect(git(project.forge.gitDir(project.repo), "diff", "--name-only", "main", "aea/WEB-1")).toBe("server.js");
  },
);

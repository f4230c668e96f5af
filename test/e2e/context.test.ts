import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { READY, SAID_IN_PRIVATE, startWorld, TICKET, type World } from "../agents/context/world.ts";
import { scratch } from "../support/scratch.ts";
import { MAIN, machineEnv, type Service, startService } from "../support/service.ts";
import { until } from "../support/until.ts";

let world: World;
let editor: Client;

/** As an editor or cron does, it starts in another folder, with none of the installation's variables. */
const elsewhere = () => ({ cwd: scratch(), env: { ...machineEnv() } as Record<string, string> });
const context = (...args: string[]) =>
  execa(process.execPath, [MAIN, "context", ...args, "--dir", world.dir], {
    ...elsewhere(),
    extendEnv: false,
    reject: false,
  });

async function call(name: string, input: Record<string, string>, client = editor) {
  const { content, isError } = CallToolResultSchema.parse(await client.callTool({ name, arguments: input }));
  return `${isError ? "ERROR " : ""}${content.map((part) => (part.type === "text" ? part.text : "")).join("")}`;
}

async function openEditor(args: string[], env: Record<string, string> = {}) {
  const client = new Client({ name: "editor", version: "1" });
  const { cwd, env: own } = elsewhere();
  const command = { command: process.execPath, args: [MAIN, "mcp", ...args], cwd, env: { ...own, ...env } };
  await client.connect(new StdioClientTransport(command));
  return client;
}

beforeAll(async () => {
  world = await startWorld();
  const lines = Object.entries(world.env).map(([name, value = ""]) => `${name}=${value}\n`);
  writeFileSync(join(world.dir, ".env"), lines.join(""));
  writeFileSync(join(world.dir, "aea.yaml"), stringify(world.settings));
  editor = await openEditor(["--dir", world.dir]);
});
afterAll(() => Promise.all([editor.close(), world.close()]));

describe("with no service", () => {
  it("run-once briefs what is ready, and an editor reads it without asking Jira", async () => {
    world.ready("OPS-1");
    const { stdout, exitCode } = await context("run-once", "--json");
    expect([exitCode, JSON.parse(stdout)]).toMatchObject([0, [{ ticket: "OPS-1", result: "built", score: 45 }]]);

    const requests = world.jira.standin.exchanges.length;
    const answers = await Promise.all(["OPS-1", " ops-1"].map((ticket) => call("get_task_context", { ticket })));
    for (const answer of answers) expect(answer).toContain(`# OPS-1: ${TICKET.summary}`);
    expect(world.jira.standin.exchanges).toHaveLength(requests);
  });

  it("start polls until it is stopped", async () => {
    const config = join(scratch(), "quick.yaml");
    writeFileSync(config, stringify({ ...world.settings, context: { projects: ["OPS"], pollSeconds: 0.2 } }));
    const child = spawn(
      process.execPath,
      [MAIN, "context", "start", "--dir", world.dir, "--config", config],
      elsewhere(),
    );
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
    });
    for (const key of ["OPS-2", "OPS-3"]) {
      world.ready(key);
      await until(`${key} to be briefed`, () => new RegExp(`${key} +built`).test(output));
    }
    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([0, null]);
  });
});

describe("with the service", () => {
  let service: Service;
  const built = (key: string) => service.output.filter((line) => line.includes(`${key} has a new briefing`)).length;

  beforeAll(async () => {
    world.ready("OPS-4");
    service = await startService({ dir: world.dir, env: world.model.env });
    world.jira.sendWebhooksTo(`${service.url}/webhook/jira`);
    world.model.answerWith(({ instructions, material }) =>
      instructions.includes("briefing, for a developer")
        ? { statements: [{ text: "Totals must be rounded rightly.", source: 1 }] }
        : {
            reason: material.includes(SAID_IN_PRIVATE) ? SAID_IN_PRIVATE : "Ask finance.",
            verdict: "NONCODE",
            kind: "bug",
            risk: "low",
            confidence: 1,
            expert: null,
          },
    );
  });
  afterAll(() => service.stop());

  it("briefs by polling, and by webhook in a project that has no repository", async () => {
    await until("the poll", () => built("OPS-4"));
    world.ready("OPS-5");
    await until("the webhook", () => built("OPS-5"));
    expect((await context("status")).stdout).toMatch(/Briefings: +5,.*\n +OPS-5 /);
  });

  it("gives a ticket in the chosen status a briefing that an editor reads, rebuilt after an edit and only then", async () => {
    const { jira } = world;
    jira.createTicket({ key: "SHOP-1", ...TICKET });
    jira.setStatus("SHOP-1", READY);
    await until("the briefing", () => built("SHOP-1"));
    const first = await call("get_task_context", { ticket: "SHOP-1" });
    expect(first).toMatch(/Totals must be rounded rightly\. \(\[SHOP-1\]\(http/);
    expect(first).toContain("src/invoice.ts: invoiceTotal");

    const handled = () => service.metric("aea_messages_total", 'worker="context"', 'result="done"');
    await until("every event so far", async () => (await handled()) >= jira.webhooks.sent.length);
    jira.setStatus("SHOP-1", "In Progress");
    jira.setStatus("SHOP-1", READY);
    await until("the moves", async () => (await handled()) >= jira.webhooks.sent.length);
    expect(await call("get_task_context", { ticket: "SHOP-1" })).toBe(first);
    expect(built("SHOP-1")).toBe(1);

    jira.edit("SHOP-1", { description: "AC: Yen have no cents" });
    await until("the rebuild", () => built("SHOP-1") === 2);
    expect(await call("get_task_context", { ticket: "SHOP-1" })).toContain("- Yen have no cents");
  });

  it("shows the briefing to the classifier, but not to the call whose words go to the ticket", async () => {
    world.jira.addLabel("SHOP-1", "aea");
    const triage = await until("triage", () =>
      world.model.requests.find(({ material }) => material.includes("# Background")),
    );
    expect(triage.material).toContain(SAID_IN_PRIVATE);
    const said = await until("the verdict", () => world.jira.view("SHOP-1").comments.at(-1));
    expect(said.text).toMatch(/^Not taken on\. Ask finance\.\s*$/);
  });

  it("answers an editor on another machine", async () => {
    const remote = await openEditor([], { AEA_URL: service.url, AEA_TOKEN: service.token });
    onTestFinished(() => remote.close());
    const { tools } = await remote.listTools();
    expect(tools.map(({ name }) => name)).toEqual(["get_task_context", "search_context", "get_standards"]);
    expect(await call("get_standards", {}, remote)).toContain("Keep money in whole cents.");
    expect(await call("search_context", { query: "invoice rounding" }, remote)).toContain("[Confluence: Money]");
    expect(await call("get_task_context", { ticket: "SHOP-9" }, remote)).toMatch(/^ERROR Jira has no ticket SHOP-9/);
    expect(await call("get_task_context", { ticket: "the invoice one" }, remote)).toMatch(/^ERROR .*MAT-101/s);
  });

  it("process prints a briefing, and can fail a pipeline below a minimum score", async () => {
    const low = await context("process", "ops-1", "--min-score", "70");
    expect([low.exitCode, low.stdout]).toEqual([1, expect.stringContaining("- No component is set.")]);
    expect(low.stderr).toContain("OPS-1 scores 45, and 70 is required.");
    expect((await context("process", "invoice")).exitCode).toBe(2);
  });
});

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { REPOSITORIES, type World, wordingOf } from "../../test/chaos/world.ts";
import { sign } from "../../test/standins/server.ts";
import { freePort } from "../../test/support/port.ts";
import { machineEnv } from "../../test/support/service.ts";
import { printTable, quantile } from "../table.ts";
import { whileBusy } from "./busy.ts";
import { type Flood, type Load, type Webhook, withSender } from "./load.ts";
import { hostMaterials, MATERIALS_LISTED } from "./material.ts";
import { onStage, type Stage, waitFor } from "./stage.ts";

const ROUNDS = 3;
const ROUND_MS = 3000;
const LEAST_OF_PROBOT = { jira: 0.7, github: 0.4 };
const TIMES_IDLE = 2;
const [REPO = ""] = REPOSITORIES;

export async function benchWebhooks(): Promise<void> {
  const { probot, jira, github } = await withSender((flood) => onStage((stage) => rates(stage, flood)));
  const { idle, busy, tickets, indexes } = await withSender((flood) => onStage((stage) => latencies(stage, flood)));
  printTable("Signed webhooks, 64 connections", "AEA", [
    {
      name: "Jira's, against bare Probot",
      unit: "a second",
      value: jira,
      against: probot,
      least: LEAST_OF_PROBOT.jira,
    },
    {
      name: "GitHub's, against the same",
      unit: "a second",
      value: github,
      against: probot,
      least: LEAST_OF_PROBOT.github,
    },
    {
      name: "p99 while agents work, against idle",
      unit: "ms",
      value: busy(0.99),
      against: idle(0.99),
      most: TIMES_IDLE,
    },
    { name: "p99.9, the same", unit: "ms", value: busy(0.999), against: idle(0.999) },
  ]);
  console.log(`\nMeanwhile the agents finished ${tickets} material tickets and ${indexes} cold indexes.`);
}

/** Only the bot runs, so that what it stores stays stored and takes no more of the machine. */
async function rates({ world, serve }: Stage, flood: Flood): Promise<Record<"probot" | "jira" | "github", number>> {
  const { url } = await serve({ only: "bot" });
  const fromGitHub = gitHubWebhook(world, `${url}/webhook/github`);
  const port = await freePort();
  const probot = execa(process.execPath, [fileURLToPath(new URL("probot.mjs", import.meta.url))], {
    env: { ...machineEnv(), PORT: String(port), SECRET: world.github.settings.webhookSecret },
    extendEnv: false,
    reject: false,
  });
  try {
    const bare = `http://127.0.0.1:${port}/`;
    await waitFor("Probot", () => fetch(`${bare}ping`).then(Boolean, () => false), 100);
    const webhooks = [{ ...fromGitHub, url: bare }, await jiraWebhook(world, `${url}/webhook/jira`), fromGitHub];
    const loads = webhooks.map((): number[] => []);
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [at, webhook] of webhooks.entries()) loads[at]?.push((await flood(webhook, ROUND_MS)).perSecond);
    }
    const [bareRate = 0, jira = 0, github = 0] = loads.map(([_warmUp, ...rest]) => quantile(rest, 0.5));
    return { probot: bareRate, jira, github };
  } finally {
    probot.kill();
    await probot;
  }
}

/** The reviewer is left out: it would take the flood itself for work, and nothing would be idle. */
async function latencies(stage: Stage, flood: Flood) {
  const { world } = stage;
  await hostMaterials(stage);
  const repositories = [...world.settings.repositories, MATERIALS_LISTED];
  const service = await stage.serve({ only: "bot,classifier,cpp-sdb,coder,delivery", settings: { repositories } });
  await world.sendWebhooksTo(service.url);
  const round = (): Promise<Load> => flood(gitHubWebhook(world, `${service.url}/webhook/github`), 2 * ROUND_MS);

  const [idle, busy]: [Load[], Load[]] = [[], []];
  const done = { tickets: 0, indexes: 0 };
  await round();
  for (let count = 0; count < ROUNDS; count++) {
    idle.push(await round());
    busy.push(await whileBusy(stage, service, done, round));
  }
  const quantiles = (loads: Load[]) => (share: number) =>
    quantile(
      loads.flatMap((load) => load.latencies),
      share,
    );
  return { idle: quantiles(idle), busy: quantiles(busy), ...done };
}

/** One of GitHub's own examples, of about 25 KB. */
function gitHubWebhook({ github }: World, url: string): Webhook {
  const events: { name: string; examples: { repository: object }[] }[] = createRequire(import.meta.url)(
    "@octokit/webhooks-examples",
  );
  const example = events.find(({ name }) => name === "pull_request")?.examples[0];
  const body = JSON.stringify({ ...example, repository: { ...example?.repository, full_name: REPO } });
  const headers = {
    "content-type": "application/json",
    "x-github-event": "pull_request",
    "x-github-delivery": "1",
    "x-hub-signature-256": sign(github.settings.webhookSecret ?? "", body),
  };
  return { url, headers, body };
}

/** The stand-in's, padded with the custom fields that make a real one as large as 10 KB. */
async function jiraWebhook({ jira }: World, url: string): Promise<Webhook> {
  jira.sendWebhooksTo(url);
  jira.createTicket({ key: "CHAOS-1", ...wordingOf({ kind: "recipe", number: 1 }), labels: [`repo:${REPO}`] });
  const event = JSON.parse(jira.webhooks.sent[0]?.body ?? "");
  for (let field = 10_000; JSON.stringify(event).length < 10_000; field++) {
    event.issue.fields[`customfield_${field}`] = { self: `${jira.settings.url}/option/${field}`, value: "None" };
  }
  const body = JSON.stringify(event);
  const signature = sign(jira.settings.webhookSecret ?? "", body);
  return { url, headers: { "content-type": "application/json", "x-hub-signature": signature }, body };
}

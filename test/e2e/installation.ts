import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { generateLegacyRepo } from "../../examples/legacy/generate.ts";
import type { ForgeDriver } from "../standins/forge-driver.ts";
import { startJenkins } from "../standins/jenkins.ts";
import { startJira } from "../standins/jira/index.ts";
import { startModel } from "../standins/model.ts";
import { startSlack } from "../standins/slack.ts";
import { git, gitBytes } from "../support/git.ts";
import { emptyDataFolder, sharedFolder } from "../support/once.ts";
import { scratch } from "../support/scratch.ts";
import { jiraEnv, startService } from "../support/service.ts";
import { until } from "../support/until.ts";

export const DATABASE = "src/wg_db/MatlDB.cpp";

export interface InstallationOptions {
  jira?: "cloud" | "data-center";
  forges: Record<string, ForgeDriver>;
  /** One repository for each Jira project: its forge's name, and more of its entry in the allow-list. */
  projects: Record<string, { forge?: string; [setting: string]: unknown }>;
  webhooks?: boolean;
  withModel?: boolean;
  settings?: object;
  env?: Record<string, string | undefined>;
  /** Another way to start the service, which returns the process that takes webhooks. */
  start?: typeof startService;
}

export type Installation = Awaited<ReturnType<typeof install>>;
export type Project = Awaited<ReturnType<Installation["project"]>>;

export function exampleTicket(name: string) {
  const [heading = "", ...rest] = readFileSync(
    new URL(`../../examples/tickets/${name}.md`, import.meta.url),
    "utf8",
  ).split("\n");
  return { summary: heading.replace(/^# \S+ /, ""), description: rest.join("\n").trim() };
}

export function smallLegacyRepo() {
  return sharedFolder("legacy", (dir) => generateLegacyRepo(dir, { scale: 0.15, checks: false }));
}

/** The real service, with stand-ins for everything around it. */
export async function install({
  forges,
  projects,
  webhooks = true,
  withModel = true,
  start = startService,
  ...options
}: InstallationOptions) {
  const [jira, model, slack, jenkins] = await Promise.all([
    startJira(options.jira ?? "cloud"),
    startModel(),
    startSlack(),
    startJenkins(),
  ]);
  const hostOf = (key: string) => projects[key].forge ?? Object.keys(forges)[0];
  const repoOf = (key: string) => `acme/${key.toLowerCase()}`;
  const dir = scratch();
  cpSync(await emptyDataFolder(), join(dir, ".aea-data"), { recursive: true });

  const settings = {
    forges: Object.fromEntries(
      Object.entries(forges).map(([name, forge]) => [name, { ...forge.settings, looksPerHour: 1e6 }]),
    ),
    repositories: Object.keys(projects).map((key) => ({
      name: repoOf(key),
      projects: [key],
      forge: hostOf(key),
      ...projects[key],
    })),
    review: { quietSeconds: 0.5 },
    pollSeconds: webhooks ? 0 : 0.7,
    ...options.settings,
  };
  const env = {
    ...jiraEnv(jira.settings),
    ...(withModel && model.env),
    SLACK_WEBHOOK_URL: slack.url,
    JENKINS_URL: jenkins.settings.url,
    JENKINS_USER: jenkins.settings.user,
    JENKINS_TOKEN: jenkins.settings.token,
    ...options.env,
  };
  let service = await start({ dir, settings, env });
  if (webhooks) jira.sendWebhooksTo(`${service.url}/webhook/jira`);

  /** Waits, and shows the service's log if that is in vain. */
  async function eventually<T>(what: string, look: () => T | Promise<T>) {
    return until(what, look).catch((error) => {
      throw new Error(`${error.message}\n${service.output.slice(-25).join("\n").slice(-6000)}`);
    });
  }

  /** Hosts the project's repository, and returns what a test does with the pair. */
  async function project(key: string, from?: string) {
    const [forge, repo] = [forges[hostOf(key)], repoOf(key)];
    await forge.createRepository(repo, from ?? (await smallLegacyRepo()));
    if (webhooks) await forge.sendWebhooksTo(repo, `${service.url}/webhook/${forge.kind.split("-")[0]}`);
    const pull = async (branch: string) => (await forge.pulls(repo)).find((each) => each.branch === branch);
    const bytes = (revision: string, path: string) => gitBytes(forge.gitDir(repo), "show", `${revision}:${path}`);
    const read = (revision: string, path = DATABASE) =>
      iconv.decode(bytes(revision, path), path.endsWith(".rc") ? "utf16le" : "cp949");

    return {
      key,
      forge,
      repo,
      pull,
      bytes,
      read,
      head: (branch: string) => git(forge.gitDir(repo), "rev-parse", branch),
      subjects: (branch: string) =>
        git(forge.gitDir(repo), "log", "--reverse", "--format=%s", `main..${branch}`).split("\n"),
      /** The last line of the file that holds the text, as a place for an inline comment. */
      lineWith(branch: string, text: string, path = DATABASE) {
        const lines = read(branch, path).split(/\r?\n/);
        const index = lines.findLastIndex((line) => line.includes(text));
        if (index < 0) throw new Error(`${path} has no line with ${text}.`);
        return { path, line: index + 1, code: lines[index] };
      },
      /** Files a ticket, and waits until its pull request is open and Jira says so. */
      async open(number: number, ticket = exampleTicket("steel"), labels = [`repo:${repo}`]) {
        const name = `${key}-${number}`;
        jira.createTicket({ key: name, ...ticket, labels });
        await eventually(`${name} to be in review`, () => jira.view(name).status === "In Review");
        const { number: pullNumber, branch } = await eventually("the pull request", () => pull(`aea/${name}`));
        const seen = () => eventually("the pull request", () => pull(branch));
        const ours = async () => (await seen()).comments.filter(({ author }) => author === "aea");
        const said = (words: string) =>
          eventually(`"${words}" on the pull request`, async () =>
            (await ours()).find(({ text }) => text.includes(words)),
          );
        return { name, number: pullNumber, branch, seen, ours, said };
      },
    };
  }

  return {
    jira,
    model,
    slack,
    jenkins,
    dir,
    project,
    eventually,
    get service() {
      return service;
    },
    /** Waits for the bot's comment on a ticket to hold the words, and returns its text. */
    async status(ticket: string, words: string) {
      const find = () =>
        jira.view(ticket).comments.find(({ author, text }) => author === "aea" && text.includes(words));
      return (await eventually(`"${words}" on ${ticket}`, find)).text;
    },
    /** Waits until the service has been quiet for longer than any of its short timers, to show that nothing more comes. */
    async idle() {
      let [count, since] = [-1, 0];
      await eventually("the service to be idle", async () => {
        const now = await service.metric("aea_messages_total");
        if (now !== count || (await service.metric("aea_messages_in_hand")) > 0) [count, since] = [now, Date.now()];
        return Date.now() - since > 1200;
      });
    },
    async restart(signal: NodeJS.Signals, whileDown: () => unknown = () => {}) {
      const PORT = new URL(service.url).port;
      await service.stop(signal);
      await whileDown();
      service = await start({ dir, env: { ...env, PORT } });
    },
    async close() {
      await service.stop();
      await Promise.all([jira, model, slack, jenkins, ...Object.values(forges)].map((each) => each.close()));
    },
  };
}

export function suggestion(code: string) {
  return `\`\`\`suggestion\n${code}\n\`\`\``;
}

import { mkdirSync } from "node:fs";
import { startGitHub } from "../standins/github/index.ts";
import { startJira } from "../standins/jira/index.ts";
import { coderTurn, type ModelRequest, startModel } from "../standins/model.ts";
import { initRepo } from "../support/git.ts";
import { jiraEnv } from "../support/service.ts";
import type { PlannedTicket } from "./plan.ts";

export const REPOSITORIES = Array.from({ length: 6 }, (_, index) => `acme/print-${index + 1}`);

const RECIPE = `description: Adds a paper size.
match: { words: [[paper], [add]] }
title: Add paper size {{ size }}
sites:
  - { name: size, create: true, file: "sizes/{{ size }}.txt", holds: [{ value: width, at: 'is (.+) wide' }] }
`;

/** Each ticket has a file of its own, so that pull requests merge in any order. */
const FILES = {
  ".aea.yaml": "checks: {}\n",
  ".aea/guides/paper/recipe.yaml": RECIPE,
  ".aea/guides/paper/values.yaml": "fields: { size: { labels: [Size] }, width: { labels: [Width], type: number } }\n",
  ".aea/guides/paper/size.liquid": "{{ size }} is {{ width }} wide\n",
  ".aea/guides/paper/size.md": "One line.\n",
  "sizes/A4.txt": "A4 is 210 wide\n",
};

export type World = Awaited<ReturnType<typeof startWorld>>;

/** Jira, GitHub with a few tiny repositories, and the model. `notes` are the tickets that are for the coder. */
export async function startWorld(dir: string, kind: "cloud" | "data-center", notes: readonly number[]) {
  const [jira, github, model] = await Promise.all([startJira(kind), startGitHub(), startModel(scriptedModel)]);
  const drafts = notes.map((number) => [fileOf({ kind: "coder", number }), "Draft\n"]);
  mkdirSync(dir);
  initRepo(dir, { ...FILES, ...Object.fromEntries(drafts) });
  await Promise.all(REPOSITORIES.map((repo) => github.createRepository(repo, dir)));

  return {
    jira,
    github,
    model,
    origins: [jira, github, model].map(({ standin }) => standin.url),
    env: { ...jiraEnv(jira.settings), ...model.env },
    settings: {
      forges: { github: { ...github.settings, looksPerHour: 1e6 } },
      repositories: REPOSITORIES.map((name) => ({ name, projects: ["CHAOS"], drafts: false })),
    },
    async sendWebhooksTo(url: string, repos = REPOSITORIES) {
      jira.sendWebhooksTo(`${url}/webhook/jira`);
      for (const repo of repos) await github.sendWebhooksTo(repo, `${url}/webhook/github`);
    },
    close: () => Promise.all([jira, github, model].map((each) => each.close())),
  };
}

export function fileOf({ kind, number }: Pick<PlannedTicket, "kind" | "number">) {
  return kind === "coder" ? `notes/note${number}.txt` : `sizes/S${number}.txt`;
}

export function wordingOf(ticket: Pick<PlannedTicket, "kind" | "number">) {
  if (ticket.kind === "noncode") return { summary: "Renew the licence", description: "It runs out in May." };
  if (ticket.kind === "coder") return { summary: "Mark a note as final", description: `See ${fileOf(ticket)}.` };
  return { summary: "Add a paper size", description: `- Size: S${ticket.number}\n- Width: 100` };
}

function scriptedModel(request: ModelRequest) {
  const { instructions, material } = request;
  const path = fileOf({ kind: "coder", number: Number(/CHAOS-(\d+)/.exec(material)?.[1]) });
  if (instructions.includes("You triage")) {
    const common = { kind: "feature", risk: "low", confidence: 0.9, reason: "It is plain." };
    const isCode = !material.includes("Renew the licence");
    return { ...common, verdict: isCode ? "AUTOMATABLE" : "NONCODE", expert: isCode ? "coder" : null };
  }
  if (instructions.includes("reviewers have commented")) {
    const threads = material.split("## Thread ").slice(1);
    return { answers: threads.map((_, at) => ({ thread: at + 1, action: "answered", reply: "In millimetres." })) };
  }
  const edit = { path, old_content: "Draft", new_content: "Final" };
  const { toolCalls } = coderTurn(request, edit, { title: "Mark the note as final" });
  // One call to a turn, so that a crash can fall between any two steps.
  return { toolCalls: [toolCalls[request.turn] ?? toolCalls.at(-1)] };
}

import { cpSync } from "node:fs";
import { join } from "node:path";
import { startConfluence } from "../../standins/confluence.ts";
import { startFireflies } from "../../standins/fireflies.ts";
import { startGitHub } from "../../standins/github/index.ts";
import { startJira } from "../../standins/jira/index.ts";
import { startModel } from "../../standins/model.ts";
import { startSlackSearch } from "../../standins/slack-search.ts";
import { commitFiles, git, initRepo } from "../../support/git.ts";
import { emptyDataFolder } from "../../support/once.ts";
import { scratch } from "../../support/scratch.ts";
import { jiraEnv } from "../../support/service.ts";

export const READY = "Ready for Development";
export const TICKET = {
  summary: "Invoice totals are rounded wrongly",
  description:
    "The invoice total is off by a cent.\n\n## Acceptance criteria\n\n- 0.125 becomes 0.12\n- Refunds stay as they are",
};
export const SAID_IN_PRIVATE = "Finance agreed with the auditors that half a cent always goes to the even neighbour.";

function shop() {
  const total = (body: string) => `export function invoiceTotal(lines: number[]) {\n  return ${body};\n}\n`;
  const dir = initRepo(scratch(), {
    "src/invoice.ts": total("0"),
    "src/login.ts": "export function signIn(user: string) {\n  return user;\n}\n",
    "docs/billing.md": "# Billing\n\nAn invoice total is rounded once, after tax.\n",
    "docs/login.md": "# Signing in\n\nA total of three tries is allowed.\n",
    "CONTRIBUTING.md": "# Contributing\n\nKeep money in whole cents.\n",
  });
  git(dir, "switch", "-qc", "sum");
  commitFiles(dir, { "src/invoice.ts": total("Math.round(lines.reduce((a, b) => a + b))") }, "wip");
  git(dir, "switch", "-q", "main");
  git(dir, "merge", "-q", "--no-ff", "sum", "-m", "Merge pull request #12 from acme/sum\n\nAdd up the lines");
  commitFiles(dir, { "README.md": "A shop.\n" }, "Say what this is (#13)");
  return dir;
}

/** A shop's Jira, repository, wiki, chat and meetings, and an installation's folder. OPS has no repository. */
export async function startWorld() {
  const [jira, github, confluence, slack, fireflies, model] = await Promise.all([
    startJira("cloud"),
    startGitHub(),
    startConfluence(),
    startSlackSearch(),
    startFireflies(),
    startModel(),
  ]);
  await github.createRepository("acme/shop", shop());
  confluence.pages.push(
    { space: "ENG", title: "Money", storage: "<p>Invoice totals are rounded in the customer&rsquo;s currency.</p>" },
    { space: "ENG", title: "Lunch", storage: "<p>Send the invoice to the office.</p>" },
  );
  slack.messages.push({ channel: "billing", text: "SHOP-1 also bites in yen" });
  fireflies.meetings.push({
    title: "Grooming",
    said: [
      ["Mina", "Next is shop 1."],
      ["Mina", SAID_IN_PRIVATE],
      ["Tom", "Who ordered lunch?"],
    ],
  });
  const dir = scratch();
  cpSync(await emptyDataFolder(), join(dir, ".aea-data"), { recursive: true });

  return {
    jira,
    github,
    confluence,
    fireflies,
    model,
    dir,
    env: { ...jiraEnv(jira.settings), ...confluence.env, ...slack.env, ...fireflies.env },
    settings: {
      forges: { github: github.settings },
      repositories: [{ name: "acme/shop", projects: ["SHOP"], defaultFor: ["SHOP"] }],
      jira: { takes: "chosen" },
      context: { projects: ["shop", "OPS"] },
      pollSeconds: 0,
    },
    ready(key: string, ticket: { summary: string; description?: string; labels?: string[] } = TICKET) {
      jira.createTicket({ key, ...ticket });
      jira.setStatus(key, READY);
    },
    close: () => Promise.all([jira, github, confluence, slack, fireflies, model].map((each) => each.close())),
  };
}
export type World = Awaited<ReturnType<typeof startWorld>>;

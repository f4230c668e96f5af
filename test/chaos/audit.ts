import { runGit } from "../standins/hosted-repositories.ts";
import { contentOf, LAST_WORDS, runsOutOfQuota, type Story } from "./story.ts";
import { fileOf, type World } from "./world.ts";

type Finding = [what: string, found: unknown, expected: unknown];

/** How Jira and the pull request differ from what the ticket's story should leave. Only the outside is believed. */
export async function auditWords({ ticket, threads }: Story, { jira, github }: World) {
  const { key, kind, repo, ending } = ticket;
  const { status, comments, links } = jira.view(key);
  const said = comments.filter(({ author }) => author === "aea").map(({ text }) => text);
  const pulls = (await github.pulls(repo)).filter(({ branch }) => `${branch}-`.startsWith(`aea/${key}-`));
  const replies = pulls.flatMap((pull) => pull.comments).filter(({ author }) => author === "aea");
  const hasPull = kind === "recipe" || kind === "coder";
  const statuses = kind === "poison" ? 0 : 1 + Number(runsOutOfQuota(ticket));
  const lastWords = LAST_WORDS[hasPull ? ending : "noncode"];
  const endStatus = ending === "merged" ? "Done" : "In Review";

  return breachesIn(key, [
    ["status", status, hasPull ? endStatus : "To Do"],
    ["comments in Jira", said.length, statuses + Number(hasPull && ticket.explained)],
    [`comments that say "${lastWords}"`, said.filter((text) => text.includes(lastWords)).length, Math.min(statuses, 1)],
    ["links", links.length, Number(hasPull)],
    ["pull requests", pulls.map(({ state }) => state), hasPull ? [ending] : []],
    ["threads replied to", replies.map(({ replyTo }) => replyTo).sort(), threads.toSorted()],
    [
      "replies that announce a change",
      replies.filter(({ text }) => text.includes("**Changed**")).length,
      Number(ticket.reviewed),
    ],
  ]);
}

export async function auditCommits({ ticket, personsCommit }: Story, { github }: World) {
  const { key, kind, repo, reviewed } = ticket;
  const git = (...args: string[]) => runGit(github.gitDir(repo), ...args).catch(() => "");
  const branch = `aea/${key}`;
  const commits = (await git("log", "--all", "--format=%H", `--grep=^${key}:`)).split("\n").filter(Boolean);
  if (kind !== "recipe" && kind !== "coder") return breachesIn(key, [["commits", commits.length, 0]]);

  return breachesIn(key, [
    ["commits", commits.length, 1 + Number(reviewed)],
    [fileOf(ticket), await git("show", `${branch}:${fileOf(ticket)}`), contentOf(ticket)],
    ["the person's commit", personsCommit && (await git("merge-base", personsCommit, branch)), personsCommit],
  ]);
}

function breachesIn(key: string, findings: Finding[]) {
  return findings
    .map(([what, ...values]) => [what, ...values.map((value) => JSON.stringify(value))])
    .filter(([, found, expected]) => found !== expected)
    .map(([what, found, expected]) => `${key}: ${what}: ${found}, and not ${expected}.`);
}

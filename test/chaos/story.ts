import type { PlannedTicket } from "./plan.ts";
import type { RunRecord } from "./record.ts";
import { fileOf, type World, wordingOf } from "./world.ts";

/** What people did to a ticket, for the audit. */
export interface Story {
  ticket: PlannedTicket;
  threads: string[];
  personsCommit?: string;
}

export const LAST_WORDS = { merged: "was merged", closed: "was closed without being merged", noncode: "Not taken on" };

const NO_CREDIT = "no credit left";

export function contentOf({ kind, number, reviewed }: PlannedTicket) {
  return kind === "coder" ? "Final" : `S${number} is ${reviewed ? 101 : 100} wide`;
}

export function runsOutOfQuota({ faults }: PlannedTicket) {
  return faults.some(({ mishap }) => mishap === "quota");
}

/** Plays the people around one ticket. They see only Jira and GitHub, and nudge the bot only when it asks them to. */
export async function play(story: Story, { jira, github }: World, { until }: RunRecord) {
  const { ticket } = story;
  const { key, repo } = ticket;
  const branch = `aea/${key}`;
  const told = (words: string) =>
    until(`${key} to say "${words}"`, () => {
      const said = jira.view(key).comments.map(({ text }) => text);
      const givenUp = said.find((text) => /^(Failed|Stopped)\./.test(text) && !text.includes(NO_CREDIT));
      if (givenUp) throw new Error(`${key} was given up: ${givenUp}`);
      return said.some((text) => text.includes(words));
    });
  const moved = (status: string) => until(`${key} to be ${status}`, () => jira.view(key).status === status);
  const pull = async () => (await github.pulls(repo)).find((each) => each.branch === branch);
  // A push that loses a race is made again, as a person would.
  const atLast = <T>(what: string, act: () => Promise<T>) => until(`${what} for ${key}`, () => act().catch(() => {}));

  jira.createTicket({ key, ...wordingOf(ticket), labels: [`repo:${repo}`] });
  if (ticket.kind === "poison") return;
  if (runsOutOfQuota(ticket)) {
    await told(NO_CREDIT);
    jira.addLabel(key, "aea-retry");
  }
  if (ticket.kind === "noncode") return told(LAST_WORDS.noncode);

  await told("is open for review");
  await moved("In Review");
  const { number } = await until(`the pull request of ${key}`, pull);
  if (ticket.explained) {
    jira.comment(key, "@aea explain");
    await told("rounds are used");
  }
  if (ticket.reviewed) {
    const texts = [`\`\`\`suggestion\n${contentOf(ticket)}\n\`\`\``, "In which unit?"];
    const inline = texts.map((text) => ({ path: fileOf(ticket), line: 1, text }));
    story.threads = await github.review(repo, number, { by: "reviewer", verdict: "changes-requested", inline });
    const checked = { [`checked/${ticket.number}.txt`]: "Checked.\n" };
    story.personsCommit = await atLast("a person's push", () => github.push(repo, branch, checked));
    await until(`the replies of ${key}`, async () => {
      const { comments = [] } = (await pull()) ?? {};
      return story.threads.every((thread) => comments.some(({ replyTo }) => replyTo === thread));
    });
  }

  if (ticket.ending === "closed") await github.decline(repo, number);
  else await atLast("the merge", () => github.merge(repo, number).then(() => true));
  await told(LAST_WORDS[ticket.ending]);
  if (ticket.ending === "merged") await moved("Done");
}

import { rowOf, TABLE } from "../../support/papers.ts";
import type { Story } from "./story.ts";

/** Merges the pull request, and checks that its base gained this ticket's change and its people's commits, and no more. */
export async function mergeAndAudit(story: Story, how: "merge" | "squash" = "merge") {
  const { forge, repo, key, git, record, pull } = story;
  const before = await git("rev-parse", pull.base);
  await story.atLast("the merge", () => forge.merge(repo, pull.number, how));
  const range = [before, pull.base];
  const breach = (what: string) => record.breach(`${key} in ${repo}: its merge ${what}.`);

  for (const path of lines(await git("diff", "--name-only", ...range))) {
    if (path !== TABLE && !path.startsWith(`${key}/`)) breach(`changed ${path}`);
  }
  const own = story.widths.map((width) => rowOf(story.size, width));
  for (const line of lines(await git("diff", "-U0", ...range, "--", TABLE)).filter((each) =>
    /^[-+](?![-+]{2})/.test(each),
  )) {
    if (!own.includes(line.slice(1))) breach(`made the change ${JSON.stringify(line)}`);
  }
  // A commit that changes no file in the end is brought back all the same.
  for (const subject of how === "merge"
    ? lines(await git("log", "--no-merges", "--format=%s", range.join("..")))
    : []) {
    if (!subject.startsWith(`${story.jobKey()}:`)) breach(`brought in the commit "${subject}"`);
  }
  record.merges.count++;
}

/** At the story's end, all that was asked for is in the base, and nothing was opened twice. */
export async function auditEnd(story: Story) {
  const { key, repo, git, record, pull } = story;
  const breach = (what: string) => record.breach(`${key} in ${repo}: ${what}.`);
  if (story.pulls > 0) await story.until("the ticket to be done", () => story.jira.view(key).status === "Done");
  const pulls = await story.allPulls();
  if (pulls.length !== story.pulls) breach(`it has ${pulls.length} pull requests, and not ${story.pulls}`);
  if (pulls.some(({ state }) => state === "open")) breach("a pull request is left open");
  if (story.pulls === 0) return;

  const files = lines(await git("ls-tree", "-r", "--name-only", pull.base));
  for (const path of story.wanted)
    if (!files.includes(path)) breach(`the ticket is done, and ${pull.base} lacks ${path}`);
  const rows = lines(await git("show", `${pull.base}:${TABLE}`)).filter((line) => line.includes(`"${story.size}"`));
  if (rows.join() !== rowOf(story.size, story.widths.at(-1)))
    breach(`${pull.base} has the rows ${JSON.stringify(rows)}`);
}

function lines(text: string) {
  return text.split("\n").filter(Boolean);
}

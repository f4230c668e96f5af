import { readMade, verify } from "../../jobs/ask-expert.ts";
import type { Branch } from "../../jobs/delivery/branch.ts";
import { attributed } from "../../jobs/delivery/judge.ts";
import { required } from "../../jobs/job.ts";
import type { Turn } from "../../jobs/turn.ts";

/** A person's commits are never refused or undone. But a value that they changed is shown like any other. */
export async function noticePush(turn: Turn, { mirror, head, baseHead, fork }: Branch): Promise<void> {
  const work = required(turn.job, "work");
  if (work.head === head) return;
  const commits = await mirror.log(baseHead, head);
  const unseen = commits.slice(commits.findIndex(({ id }) => id === work.head) + 1);
  const authors = [...new Set(unseen.filter(({ id }) => !work.commits.includes(id)).map(({ author }) => author.name))];
  const verdict = await verify(turn, await readMade(turn, work.made), await mirror.changeBetween(fork, head));
  await turn.update({
    work: { ...work, head, ...attributed(verdict, work, () => authors) },
    concerns: { ...turn.job.concerns, ci: undefined },
  });
}

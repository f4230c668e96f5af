import { blocks, code, link, literal, type Markdown } from "../../domain/markdown.ts";
import type { Made } from "../ask-expert.ts";
import { type Job, required, type Work } from "../job.ts";
import { servedFor } from "../site.ts";
import type { Turn } from "../turn.ts";
import type { Branch } from "./branch.ts";
import { changeReport } from "./report.ts";

export function shortId(commit: string): string {
  return commit.slice(0, 12);
}

export async function describePull({ site, job }: Turn, branch: Branch, { outcome }: Made): Promise<Markdown> {
  const work = required(job, "work");
  const ticket = await site.store.records.ticket(job.ticket);
  const named = ticket.url ? link(ticket.key, ticket.url) : literal(ticket.key);
  const judged = work.commits.at(-1) ?? work.head;
  const report = await changeReport({
    alerts: [
      ...work.deviations.map(deviationAlert),
      ...work.problems.map((problem) => `**Inconsistent:** ${problem}`),
      ...[job.concerns.ticket, job.concerns.ci].filter((concern) => concern !== undefined),
      ...outcome.alerts,
      ...(work.gate.built || work.passedCi === work.head
        ? []
        : ["**Not built here.** Only CI can show that this compiles: see the checks below."]),
    ],
    body: blocks(`For ${named}: ${literal(ticket.summary)}`, outcome.report, revisions(job)),
    gate: work.gate,
    gateNote: blocks(
      work.passedCi === work.head && `CI passed on ${shortId(work.head)}.`,
      judged !== work.head && `The checks below ran on ${shortId(judged)}, before the latest push.`,
    ),
    repository: branch.mirror,
    from: (await branch.mirror.mergeBase(work.head, branch.baseHead)) ?? branch.fork,
    to: work.head,
    limit: servedFor(site, job).forge.bodyLimit,
  });
  return site.scrub(report);
}

function deviationAlert({ subject, inTicket, inCode, path, line, askedBy }: Work["deviations"][number]): Markdown {
  const who = askedBy.length > 0 ? ` Asked for by ${askedBy.map(literal).join(" and ")}.` : "";
  const values = `${literal(inCode)} in ${code(`${path}:${line}`)}, and ${literal(inTicket)} in the ticket`;
  return `**Differs from the ticket:** ${literal(subject)} is ${values}.${who}`;
}

function revisions({ review, work }: Job): Markdown | undefined {
  const lines = review.rounds.map(({ summary, commit }, index) => {
    const made = commit === undefined ? undefined : work?.commits[commit];
    return `${index + 1}. ${summary}${made ? ` (${shortId(made)})` : ""}`;
  });
  return lines.length > 0 ? blocks("## Revisions", lines.join("\n")) : undefined;
}

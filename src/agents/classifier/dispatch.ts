import { taskFor } from "../../bus/topics.ts";
import { digest } from "../../domain/digest.ts";
import { code, literal, type Markdown } from "../../domain/markdown.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { readMade } from "../../jobs/ask-expert.ts";
import { required } from "../../jobs/job.ts";
import { modelFor, type Served, servedFor } from "../../jobs/site.ts";
import type { Turn } from "../../jobs/turn.ts";
import { observeStep } from "../../telemetry/metrics.ts";
import { currentTrace, inSpan } from "../../telemetry/trace.ts";
import type { Authority } from "./authority.ts";
import { route } from "./route.ts";
import { targetOf } from "./target.ts";

/** What an expert reads, and where it works. When this changes, the job is worked again. */
export function inputOf({ summary, description, comments, attachments, labels }: Ticket): string {
  const steering = labels.filter((label) => /^(repo|branch|path):/i.test(label)).toSorted();
  return digest([summary, description, comments.map(({ body }) => body), attachments.map(({ id }) => id), steering]);
}

/** Takes a job from `received` to an expert, or says what it waits for. */
export async function dispatch(turn: Turn, ticket: Ticket, authority: Authority): Promise<void> {
  const { site } = turn;
  // Once something may have been pushed, labels no longer move the job.
  const ask = turn.job.work || turn.job.landing ? undefined : await aim(turn, ticket, authority);
  if (ask) return turn.update({ state: "awaiting-repo", note: ask });

  const mirror = await servedFor(site, turn.job).mirror();
  const base = required(turn.job, "base");
  const [baseHead] = await mirror.fetch([base]);
  if (!baseHead) {
    const note = `${literal(turn.job.repo ?? "")} has no branch ${code(base)}. Name one with a ${code("branch:NAME")} label.`;
    return turn.update({ state: turn.job.pull ? "paused" : "awaiting-repo", note });
  }
  await turn.update({ state: "received" });

  if (!turn.job.expert) {
    const started = Date.now();
    const input = { ticket, files: mirror.snapshot(baseHead), experts: site.experts, model: modelFor(site, turn.job) };
    const { classification, decision } = await inSpan("classify", {}, () =>
      route({ ...input, threshold: site.policy.confidenceThreshold }),
    );
    observeStep("classify", Date.now() - started);
    await site.store.records.addClassification(turn.job.id, classification, Date.now() - started);
    if ("declined" in decision) return turn.update({ state: "declined", note: decision.declined });
    await turn.update({ expert: decision.expert.name });
  }

  const { run, work, retry } = turn.job;
  // An edit of the ticket is worked on the base that the branch has, so that it brings no merge along. A retry starts afresh.
  const sameBase = work && run?.retry === retry.count;
  const commit = sameBase ? (await readMade(turn, work.made)).outcome.change.base : baseHead;
  const number = (run?.number ?? 0) + 1;
  await turn.update({
    state: "working",
    run: { number, retry: retry.count, input: inputOf(ticket), base: commit, trace: currentTrace() },
  });
  await sendTask(turn);
}

/** Safe to repeat: a run's outcome is recorded once. */
export function sendTask({ site, job }: Turn): Promise<void> {
  const { number, trace } = required(job, "run");
  return site.bus.publish(taskFor(required(job, "expert")), { job: job.id, run: number }, { trace });
}

/** Stores the job's repository and base, or returns what to ask. */
async function aim(turn: Turn, ticket: Ticket, authority: Authority): Promise<Markdown | undefined> {
  const target = targetOf(ticket, turn.site.repositories);
  if ("ask" in target) return target.ask;
  const { served, labels } = target;
  const group = code(turn.site.policy.jira.group ?? "");
  for (const label of labels) {
    if (await authority.obeysLabel(label)) continue;
    return `The label ${code(label)} counts only when someone in ${group} adds it. Ask a member to remove it and add it again.`;
  }
  if (!labels.some((label) => /^repo:/i.test(label)) && !(await authority.obeys(ticket.reporter))) {
    return `Work starts when someone in ${group} adds the label ${code(`repo:${served.name}`)}.`;
  }
  const moved = turn.job.repo !== served.name && { expert: undefined, branch: undefined };
  await turn.update({ repo: served.name, base: target.base ?? (await usualBase(served)), ...moved });
  return undefined;
}

async function usualBase(served: Served): Promise<string> {
  return served.base ?? served.forge.defaultBranch();
}

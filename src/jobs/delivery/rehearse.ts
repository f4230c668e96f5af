import { blocks, code, literal } from "../../domain/markdown.ts";
import type { Made } from "../ask-expert.ts";
import { required } from "../job.ts";
import { servedFor } from "../site.ts";
import { fillTemplate } from "../template.ts";
import type { Turn } from "../turn.ts";
import type { Ending } from "./conclude.ts";
import { describePull } from "./description.ts";
import { judge } from "./judge.ts";

/** A dry run's delivery: the change is judged, and the job ends with the pull request that it would have become. */
export async function rehearse(turn: Turn, made: Made): Promise<Ending> {
  const { site, job } = turn;
  const { number: run, base } = required(job, "run");
  const mirror = await servedFor(site, job).mirror();
  const branch = { mirror, head: base, baseHead: base, fork: base };
  const tree = await mirror.treeOf(made.outcome.change);
  const judgement = await judge(turn, branch, { tree, made, from: base, fork: base, askedBy: () => [] });
  if (!judgement.passed) return { state: "failed", note: judgement.why };

  const { pullTitle, author } = site.policy.git;
  const title = site.scrub(fillTemplate(pullTitle, job.ticket, made.outcome.title));
  const head = await mirror.commit({ tree, parents: [base], message: title, author });
  const work = { commits: [head], head, run, ...judgement.findings };
  const description = await describePull({ ...turn, job: { ...job, work } }, branch, made);
  const place = `${code(required(job, "base"))} of ${literal(required(job, "repo"))}`;
  site.log.info({ ticket: job.ticket }, `Would push a branch to ${job.repo}, and open the pull request "${title}".`);
  const lead = `**Dry run.** This pull request into ${place} would have been opened.`;
  return { state: "answered", note: blocks(lead, `## ${literal(title)}`, description) };
}

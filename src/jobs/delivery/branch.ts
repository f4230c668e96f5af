import { Later } from "../../bus/later.ts";
import { Refusal } from "../../domain/errors.ts";
import { count } from "../../telemetry/metrics.ts";
import { inSpan } from "../../telemetry/trace.ts";
import type { Mirror } from "../../workspace/git/repository.ts";
import { type Job, required } from "../job.ts";
import { readPull } from "../pull-end.ts";
import { servedFor } from "../site.ts";
import { fillTemplate } from "../template.ts";
import type { Turn } from "../turn.ts";

/** The job's branch and its base, as the forge has them now. */
export interface Branch {
  readonly mirror: Mirror;
  /** Before the first push, the base's head. */
  readonly head: string;
  readonly baseHead: string;
  /** The newest commit of the base that the branch holds. */
  readonly fork: string;
}

type Landing = NonNullable<Job["landing"]>;

/** Also settles a push that was cut short: its commit is either on the branch, or will be made afresh. */
export async function fetchBranch(turn: Turn): Promise<Branch> {
  const { job } = turn;
  const mirror = await servedFor(turn.site, job).mirror();
  const [baseHead, pushed] = await mirror.fetch([required(job, "base"), required(job, "branch")]);
  if (!baseHead) throw new Refusal(`The base branch ${job.base} is no longer in ${job.repo}.`);
  if (job.work && !pushed) throw new Refusal(`The branch ${job.branch} is no longer in ${job.repo}.`);
  const head = pushed ?? baseHead;

  if (job.landing) {
    const mark = trailer(job, job.landing);
    const ours = (await mirror.log(baseHead, head)).find(({ message }) => message.split("\n").includes(mark));
    // One that is not there is remembered until another replaces it: a frozen worker's push may still arrive.
    if (ours) await adopt(turn, job.landing, ours.id);
  }
  if (pushed && !turn.job.work) throw new Refusal(`Someone else has made a branch named ${job.branch}.`);
  const fork = await mirror.mergeBase(head, baseHead);
  if (!fork) throw new Refusal(`${job.branch} and ${job.base} no longer share any history.`);
  return { mirror, head, baseHead, fork };
}

export interface Revision {
  readonly tree: string;
  readonly parents: readonly [string, ...string[]];
  readonly title: string;
  readonly cause: string;
}

/**
 * Commits and pushes a tree that the gate has passed. What follows from the commit is stored before the push and takes
 * effect after it, so a crash at any point leaves neither a second commit nor a forgotten one.
 */
export async function land(turn: Turn, mirror: Mirror, revision: Revision, landing: Landing): Promise<void> {
  const { job, site } = turn;
  const { tree, parents, title, cause } = revision;
  const { commitMessage, author, signing } = site.policy.git;
  const message = `${site.scrub(fillTemplate(commitMessage, job.ticket, title))}\n\n${trailer(job, landing)}\n`;
  const commit = await mirror.commit({ tree, parents, message, author, signing });
  const files = (await mirror.changedFiles(parents[0], tree)).length;

  // The model and the gate take minutes. A commit pushed after a merge would be reported as a change, and be in no base.
  if (job.pull && (await readPull(turn)).state !== "open") throw new Refusal("The pull request is no longer open.");
  await turn.update({ landing });
  const result = await inSpan("push", {}, () => turn.write(() => mirror.push(commit, required(job, "branch"))));
  if (result === "moved") throw new Later("Someone pushed first, so the work starts again from their commit.", 0);
  await site.store.records.addChange({ job: job.id, commit, cause, files });
  await adopt(turn, landing, commit);
  count("aea_commits", { cause });
  count("aea_files_changed", {}, files);
}

function adopt(turn: Turn, { work, review }: Landing, commit: string): Promise<void> {
  return turn.update({
    landing: undefined,
    review,
    work: { ...work, head: commit, commits: [...work.commits, commit] },
  });
}

/** Names the commit's place in the job, which stays the same whichever worker makes it. */
function trailer(job: Job, landing: Landing): string {
  return `AEA-Change: ${job.id}/${landing.work.commits.length + 1}`;
}

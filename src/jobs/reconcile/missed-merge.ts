import { bulletList, joinBlocks, type Markdown, markdownLink } from "../../base/markdown/markdown.ts";
import { ticketChanged } from "../../bus/topics.ts";
import { type Outcome, outcomeSchema } from "../../domain/expert.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { translatorIn } from "../../domain/language.ts";
import { containsCommit } from "../../workspace/git/contains-commit.ts";
import { type MergeConflict, mergeTrees } from "../../workspace/git/merge.ts";
import type { LoggedCommit, Mirror } from "../../workspace/git/repository.ts";
import { describeDeviation } from "../changes/change-report.ts";
import { listConflicts } from "../changes/list-conflicts.ts";
import { type Job, requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { configuredRepoOf, type Services } from "../services.ts";
import { CARRIED_MEMO, FOLLOW_UP_STEP } from "./carried-change.ts";
import { recoverPushedCommits } from "./pending-push.ts";
import { findPredecessor } from "./predecessor.ts";

/**
 * Starts a follow-up attempt if commits of AEA's came too late for the merge of its pull request. Returns what the
 * merged job is to store about that. It is safe to repeat.
 */
export async function followUpMissedCommits(
  leased: LeasedJob,
  pull: PullRequest,
): Promise<Pick<Job, "missed" | "review"> | undefined> {
  const { services } = leased;
  if (!leased.job.work) return undefined;
  const mirror = await configuredRepoOf(services, leased.job).mirror();
  const [baseHead, pushed] = await mirror.fetch([pull.base, pull.branch]);
  // This replica's mirror may lack the head that the job last saw, if people have rewritten or deleted the branch.
  const lastSeen = await mirror.resolve(leased.job.work.head);
  const head = pushed ?? lastSeen;
  if (!baseHead || !head) return undefined;
  await recoverPushedCommits(leased, await mirror.log(lastSeen ?? baseHead, head));
  const { job } = leased;
  const missed = await missedCommits(mirror, job, pull, baseHead, head);
  if (missed.length === 0) return undefined;

  const outcome = await services.store.steps.once(job.id, FOLLOW_UP_STEP, outcomeSchema, () =>
    cherryPickMissed(mirror, job, missed, baseHead),
  );
  if (outcome.status === "unchanged") return undefined;
  if ((await services.store.jobs.latest(job.ticket))?.id === job.id) {
    const { repo, expert, language, commandsSeen } = job;
    // The event can go first: the classifier waits for the lease, and so finds the new attempt.
    await services.bus.publish(ticketChanged, { ticket: job.ticket, repo });
    const predecessor = { job: job.id, base: pull.base, missed: requireJobField(job, "run").input };
    await leased.startNextAttempt({ repo, expert, language, commandsSeen, predecessor });
  }
  const ids = missed.map(({ id }) => id);
  const { review } = job;
  // A reply that has not gone out yet would say "Changed".
  const outbox = review.outbox.filter(
    ({ commit }) => commit === undefined || !ids.includes(job.work?.commits[commit] ?? ""),
  );
  const said = { mark: "missed", body: describeMissedCommits(job, ids) };
  return { missed: ids, review: { ...review, outbox: [...outbox, said], askAgain: [] } };
}

export function describeMissedCommits({ language }: Job, commits: readonly string[]): Markdown {
  const ids = commits.map((id) => id.slice(0, 12)).join(", ");
  return translatorIn(language)({
    en: `**The last revision missed the merge.** The base does not have ${ids}, so AEA follows it up in a new pull request.`,
    ko: `**마지막 수정이 병합에 포함되지 않았습니다.** 베이스에 ${ids} 커밋이 없으므로 AEA가 후속 풀 리퀘스트를 엽니다.`,
  });
}

/**
 * Returns a follow-up job's change, moved to the base of its run. Returns undefined, so that the expert works the
 * ticket, for any other job, for a later edit of the ticket, and for a retry once the revision can no longer be applied.
 */
export async function followUpOutcome(services: Services, job: Job, mirror: Mirror): Promise<Outcome | undefined> {
  const { base, input } = requireJobField(job, "run");
  if (!job.predecessor?.missed || (job.work && job.predecessor.missed !== input)) return undefined;
  if ((await findPredecessor(services, job))?.trimmed) return undefined;
  const recorded = await services.store.steps.read(job.predecessor.job, FOLLOW_UP_STEP, outcomeSchema);
  const outcome = await moveToBase(mirror, job, recorded, base);
  return outcome.status === "failed" && job.actions.some(({ action }) => action === "retry") ? undefined : outcome;
}

async function moveToBase(mirror: Mirror, job: Job, outcome: Outcome, base: string): Promise<Outcome> {
  if (outcome.status !== "changed" || outcome.change.base === base) return outcome;
  const sides = { ancestor: outcome.change.base, ours: base, theirs: await mirror.treeOf(outcome.change) };
  const merged = await mergeTrees(mirror, sides);
  if ("conflicts" in merged) return conflictOutcome(job, merged.conflicts);
  const change = await mirror.changeBetween(base, merged.tree);
  if (change.patch !== "") return { ...outcome, change };
  const report = translatorIn(job.language)({
    en: "The base now has the revision that missed the merge, so no follow-up is needed.",
    ko: "병합에서 빠졌던 수정이 이제 베이스에 있으므로 후속 풀 리퀘스트가 필요하지 않습니다.",
  });
  return { status: "unchanged", report };
}

/**
 * Returns the commits that the merge left out: the branch's first-parent line from the merged head to AEA's last
 * commit, oldest first.
 */
async function missedCommits(
  mirror: Mirror,
  job: Job,
  pull: PullRequest,
  baseHead: string,
  head: string,
): Promise<LoggedCommit[]> {
  const { commits } = requireJobField(job, "work");
  const [first, last] = [commits[0], commits.at(-1)];
  // If people took the commit off the branch, they did not want it.
  if (!first || !last || !(await containsCommit(mirror, head, last))) return [];
  const lacking = new Map((await mirror.log(baseHead, last)).map((commit) => [commit.id, commit]));
  const line: LoggedCommit[] = [];
  for (let commit = lacking.get(last); commit; commit = lacking.get(commit.parents[0] ?? "")) line.unshift(commit);
  // A merge commit takes the branch's commits into the base. After a squash or a rebase, only the forge knows how far.
  if (await containsCommit(mirror, baseHead, first)) return line;
  const firstMissed = line.findIndex(({ parents }) => pull.head !== undefined && parents[0]?.startsWith(pull.head));
  return firstMissed < 0 ? [] : line.slice(firstMissed);
}

/** Applies each commit's own edits to the base. What a merge among them only brought along is left behind. */
async function cherryPickMissed(
  mirror: Mirror,
  job: Job,
  missed: readonly LoggedCommit[],
  base: string,
): Promise<Outcome> {
  let tree = base;
  for (const { id, parents } of missed) {
    const [first = "", second] = parents;
    const ancestor = second === undefined ? first : await mirror.forgeMerge(first, second);
    // This merge resolved a conflict, which whoever merged the pull request must have resolved too.
    if (ancestor === undefined) continue;
    const merged = await mergeTrees(mirror, { ancestor, ours: tree, theirs: id });
    if ("conflicts" in merged) return conflictOutcome(job, merged.conflicts);
    tree = merged.tree;
  }
  const change = await mirror.changeBetween(base, tree);
  if (change.patch === "") return { status: "unchanged", report: "" };

  const { number, url } = requireJobField(job, "pull");
  const t = translatorIn(job.language);
  const rounds = job.review.rounds.filter(({ commit = -1 }) =>
    missed.some(({ id }) => id === job.work?.commits[commit]),
  );
  const lead = t({
    en: `This revision missed the merge of ${markdownLink(`pull request ${number}`, url)}.`,
    ko: `${markdownLink(`${number}번 풀 리퀘스트`, url)}의 병합에 포함되지 않은 수정입니다.`,
  });
  const report = joinBlocks(lead, bulletList(rounds.flatMap(({ summary, changes = [] }) => [summary, ...changes])));
  const title = t({ en: `Follow up pull request ${number}`, ko: `${number}번 풀 리퀘스트 후속 수정` });
  const alerts = requireJobField(job, "work").deviations.map((deviation) => describeDeviation(t, deviation));
  return { status: "changed", change, title, alerts, report, memo: CARRIED_MEMO };
}

function conflictOutcome({ language }: Job, conflicts: readonly MergeConflict[]): Outcome {
  const lead = translatorIn(language)({
    en: "The revision that missed the merge no longer fits the base, so a person must apply it:",
    ko: "병합에서 빠진 수정이 현재 베이스와 충돌하므로 사람이 적용해야 합니다.",
  });
  return { status: "failed", report: joinBlocks(lead, listConflicts(conflicts)) };
}

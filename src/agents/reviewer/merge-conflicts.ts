import { z } from "zod";
import { inlineCode, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import {
  askExpertToRedo,
  askExpertToVerify,
  type RecordedChange,
  readRecordedChange,
} from "../../jobs/changes/ask-expert.ts";
import type { JobBranch } from "../../jobs/changes/branch.ts";
import { listConflicts } from "../../jobs/changes/list-conflicts.ts";
import { replaceChange } from "../../jobs/changes/replace-change.ts";
import { validateTree } from "../../jobs/changes/validate-tree.ts";
import { requireJobField } from "../../jobs/job.ts";
import { giveUpJob } from "../../jobs/lifecycle/job-errors.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { modelForJob } from "../../jobs/services.ts";
import { type ConflictResolver, mergeTrees } from "../../workspace/git/merge.ts";
import { claimConflictUpdate } from "./conflict-queue.ts";
import { updateWatch } from "./debounce.ts";
import { pushRound } from "./revision.ts";
import type { AuthorizedThread } from "./threads.ts";

const MOST_FOR_THE_MODEL = 20;

type Merge =
  { readonly tree: string; readonly made: RecordedChange; readonly how: string } | { readonly why: Markdown };

/** Merges the base into the branch if the two conflict. Returns whether there was anything to do. */
export async function resolveBaseConflict(
  leased: LeasedJob,
  branch: JobBranch,
  threads: readonly AuthorizedThread[],
): Promise<boolean> {
  const { mirror, head, baseHead, fork } = branch;
  const pair = `${head} ${baseHead}`;
  if (fork === baseHead || leased.job.watch.mergeable === pair) return false;
  const old = await readRecordedChange(leased, requireJobField(leased.job, "work").made);
  const byGit = await mirror.forgeMerge(baseHead, head);
  if (byGit !== undefined && (await isMergeSound(leased, branch, old, byGit))) {
    await updateWatch(leased, { mergeable: pair, queued: false });
    return false;
  }
  // One that the forge would merge, with a wrong result, cannot wait.
  const claimed = byGit === undefined ? await claimConflictUpdate(leased, branch, threads) : { queued: false };
  if (!claimed) return false;

  await leased.update({ state: "revising" });
  const base = requireJobField(leased.job, "base");
  const handOver = (why: Markdown) =>
    giveUpJob(leased, joinBlocks(`The conflict with ${inlineCode(base)} could not be resolved.`, why));
  const merge = await mergeWithBase(leased, branch, old);
  if ("why" in merge) return handOver(merge.why).then(() => true);
  const { tree, made, how } = merge;
  const judgement = await validateTree(leased, branch, {
    tree,
    made,
    from: baseHead,
    fork: baseHead,
    askedBy: () => [],
  });
  if (!judgement.passed) return handOver(judgement.why).then(() => true);

  const round = { cause: "conflict", summary: `Merged ${inlineCode(base)}${how}.`, title: `Merge ${base}` } as const;
  await pushRound(
    leased,
    branch,
    { tree, findings: judgement.findings },
    { ...round, review: leased.job.review, merges: baseHead },
  );
  await updateWatch(leased, claimed);
  return true;
}

/**
 * Whether a merge that git finds clean also keeps the expert's invariants. Two changes can merge without a conflict and
 * still take the same id.
 */
async function isMergeSound(
  leased: LeasedJob,
  { mirror, head, baseHead, fork }: JobBranch,
  made: RecordedChange,
  tree: string,
): Promise<boolean> {
  const ours = new Set((await mirror.changedFiles(fork, head)).map(({ path }) => path));
  if (!(await mirror.changedFiles(fork, baseHead)).some(({ path }) => ours.has(path))) return true;
  const { problems, open } = await askExpertToVerify(leased, mirror, made, { base: baseHead, tree });
  const work = requireJobField(leased.job, "work");
  return problems.length <= work.problems.length && open.length <= work.open.length;
}

/**
 * Merges the base into the branch. If the expert can redo its change on the new base, that resolves the conflict.
 * Otherwise the trees are merged line by line.
 */
async function mergeWithBase(leased: LeasedJob, branch: JobBranch, old: RecordedChange): Promise<Merge> {
  const { mirror, head, baseHead, fork } = branch;
  const chosen: string[] = [];
  const choose = modelConflictResolver(leased, chosen);
  const again = await askExpertToRedo(leased, old, baseHead);
  let made = old;
  if (again) {
    if (again.outcome.status !== "changed") return { why: again.outcome.report };
    made = { step: again.step, outcome: again.outcome };
  }
  const merged = again
    ? await replaceChange(leased, branch, old, made, choose)
    : await mergeTrees(mirror, { ancestor: fork, ours: head, theirs: baseHead }, choose);
  if ("conflicts" in merged) return { why: listConflicts(merged.conflicts) };
  const byModel = chosen.length > 0 ? `; the model settled ${chosen.map(inlineCode).join(", ")}` : "";
  return { tree: merged.tree, made, how: `${again ? ", making the change again on top of it" : ""}${byModel}` };
}

function modelConflictResolver({ services, job }: LeasedJob, chosen: string[]): ConflictResolver | undefined {
  const model = modelForJob(services, job, "reviewer");
  if (!model) return undefined;
  return async (conflict) => {
    if (chosen.push(`${conflict.path}:${conflict.line}`) > MOST_FOR_THE_MODEL) return undefined;
    const { summary } = await services.store.records.ticket(job.ticket);
    const schema = z.object({ resolved: z.string().nullable() });
    const { resolved } = await model.ask({ prompt: "resolve-conflict", variables: { summary, ...conflict }, schema });
    return resolved ?? undefined;
  };
}

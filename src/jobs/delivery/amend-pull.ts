import { joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import { type RecordedChange, readRecordedChange } from "../changes/ask-expert.ts";
import type { JobBranch } from "../changes/branch.ts";
import { commitAndPush } from "../changes/commit-and-push.ts";
import { listConflicts } from "../changes/list-conflicts.ts";
import { replaceChange } from "../changes/replace-change.ts";
import { recheckHead, validateTree } from "../changes/validate-tree.ts";
import { requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";

/** Brings an open pull request in line with the expert's latest change. Returns why not, if it cannot. */
export async function amendPull(
  leased: LeasedJob,
  branch: JobBranch,
  made: RecordedChange,
): Promise<Markdown | undefined> {
  const { mirror, head } = branch;
  const { review } = leased.job;
  const work = { ...requireJobField(leased.job, "work"), run: requireJobField(leased.job, "run").number };

  // The ticket is newer than any review, so it wins over what we changed for one. It never wins over a person's commit.
  const byPeople = await pathsChangedByPeople(branch, work.commits);
  let overruled = false;
  const old = await readRecordedChange(leased, work.made);
  const merged = await replaceChange(leased, branch, old, made, async ({ path, theirs }) => {
    if (byPeople.has(path)) return undefined;
    overruled = true;
    return theirs;
  });
  if ("conflicts" in merged) {
    return joinBlocks(
      "What it now asks for clashes with other commits on the branch:",
      listConflicts(merged.conflicts),
    );
  }

  const { tree } = merged;
  const { base } = made.outcome.change;
  const bringsBase = (await mirror.mergeBase(head, base)) !== base;
  const fork = bringsBase ? base : branch.fork;
  if (!bringsBase && (await mirror.changedFiles(head, tree)).length === 0) {
    await leased.update({ work: { ...(await recheckHead(leased, branch, made, [])), run: work.run } });
    return undefined;
  }

  const validation = await validateTree(leased, branch, {
    tree,
    made,
    from: bringsBase ? base : head,
    fork,
    askedBy: () => [],
  });
  if (!validation.passed) return validation.why;
  const summary = `Followed the ticket${overruled ? ", which replaced lines that a review had changed" : ""}.`;
  await commitAndPush(
    leased,
    mirror,
    { tree, parents: bringsBase ? [head, base] : [head], title: "Follow the ticket", cause: "ticket" },
    {
      work: { ...work, ...validation.findings },
      review: { ...review, rounds: [...review.rounds, { cause: "ticket", summary, commit: work.commits.length }] },
    },
  );
  return undefined;
}

/** Returns the files that the branch's other commits change. Of a merge, only what git would not have done counts. */
async function pathsChangedByPeople(
  { mirror, baseHead, head }: JobBranch,
  ours: readonly string[],
): Promise<Set<string>> {
  const paths = new Set<string>();
  for (const { id, parents } of await mirror.log(baseHead, head)) {
    const [first, second] = parents;
    if (ours.includes(id) || first === undefined) continue;
    const before = (second && (await mirror.forgeMerge(first, second))) ?? first;
    for (const { path } of await mirror.changedFiles(before, id)) paths.add(path);
  }
  return paths;
}

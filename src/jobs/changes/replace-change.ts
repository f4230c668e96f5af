import { memoizeAsync } from "../../base/memoize.ts";
import { lineOrigins } from "../../workspace/diff/line-diff.ts";
import { type ConflictResolver, mergeTrees } from "../../workspace/git/merge.ts";
import { splitLines } from "../../workspace/text/lines.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { askExpertToRedo, type RecordedChange } from "./ask-expert.ts";
import type { JobBranch } from "./branch.ts";

/**
 * Returns the branch's tree with one change of the expert's swapped for another, whose base holds the branch's fork. It
 * is a three-way merge, whose common ancestor is the old change as it stands on that fork. So only what reviews and
 * people did on top of it is carried over, and nothing that the branch has merely taken in from the base.
 */
export async function replaceChange(
  leased: LeasedJob,
  { mirror, head, fork }: Pick<JobBranch, "mirror" | "head" | "fork">,
  old: RecordedChange,
  replacement: RecordedChange,
  choose?: ConflictResolver,
): ReturnType<typeof mergeTrees> {
  const { change } = old.outcome;
  const sides = { ancestor: change.base, ours: fork, theirs: await mirror.treeOf(change) };
  let onFork = await mergeTrees(mirror, sides);
  if ("conflicts" in onFork) {
    // Someone has resolved this conflict on the branch. Whatever the expert would not write there counts as their edit.
    const again = (await askExpertToRedo(leased, old, fork))?.outcome;
    onFork =
      again?.status === "changed"
        ? { tree: await mirror.treeOf(again.change) }
        : await mergeTrees(mirror, sides, async ({ ours, touching }) => touching?.combined ?? ours);
  }
  if ("conflicts" in onFork) return onFork;
  const theirs = await mirror.treeOf(replacement.outcome.change);
  const addedLines = memoizeAsync(async (path) => {
    const linesIn = async (tree: string): Promise<string[]> =>
      splitLines((await mirror.snapshot(tree).read(path))?.text ?? "");
    return lineOrigins(await linesIn(fork), await linesIn(onFork.tree)).map((origin) => origin === undefined);
  });
  return mergeTrees(mirror, { ancestor: onFork.tree, ours: head, theirs }, async (conflict) => {
    // A review's edit of the expert's own lines is no conflict with what is written beside them.
    const { path, touching } = conflict;
    const near = touching ? (await addedLines(path)).slice(Math.max(0, touching.start - 1), touching.end + 1) : [];
    return near.includes(true) ? touching?.combined : choose?.(conflict);
  });
}

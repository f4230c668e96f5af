import { fencedCode, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import { truncateMiddle } from "../../base/truncate-middle.ts";
import { outcomeSchema } from "../../domain/expert.ts";
import { readableDiff } from "../../gate/readable-diff.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { type RecordedChange, readRecordedChange } from "../changes/ask-expert.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";

const LONGEST_ATTEMPT = 8000;

/**
 * Records the partial draft that stands in for a change which was refused, if it has one. Its report ends with `why`,
 * and with what the change had added to the draft, for the person who finishes it.
 */
export async function recordFallback(
  leased: LeasedJob,
  repository: Repository,
  { step, outcome: { change, fallback } }: RecordedChange,
  why: Markdown,
): Promise<RecordedChange | undefined> {
  if (!fallback) return undefined;
  const name = `fallback:${step}`;
  await leased.services.store.steps.once(leased.job.id, name, outcomeSchema, async () => {
    const files = await readableDiff(
      repository,
      await repository.treeOf(fallback.change),
      await repository.treeOf(change),
    );
    const attempt = truncateMiddle(files.map(({ diff }) => diff).join(""), LONGEST_ATTEMPT);
    return { ...fallback, report: joinBlocks(fallback.report, why, fencedCode(attempt, "diff")) };
  });
  return readRecordedChange(leased, name);
}

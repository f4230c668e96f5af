import { ownMarks, type ReviewThread } from "../../domain/forge.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";

/**
 * Takes in a notice of stray commits that is on the pull request and that a restored database has forgotten, since git
 * alone may no longer tell where they came from. Returns whether there was one.
 */
export async function recallStrayNotice(leased: LeasedJob, threads: readonly ReviewThread[]): Promise<boolean> {
  const { review, shown } = leased.job;
  const forgotten = [...ownMarks(threads)].filter(
    (mark) => /^blocked:\d+:[\da-f]+$/.test(mark) && !review.handled.includes(mark),
  );
  const fork = forgotten.at(-1)?.split(":")[2];
  if (fork === undefined) return false;
  const handled = [...review.handled, ...forgotten];
  await leased.update({ fork, shown: { ...shown, blocked: true }, review: { ...review, handled } });
  return true;
}

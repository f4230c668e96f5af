import { joinBlocks } from "../../base/markdown/markdown.ts";
import { pullChanged } from "../../bus/topics.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { translatorIn } from "../../domain/language.ts";
import { describeMergedPartial } from "../changes/open-sites.ts";
import { isPartial, requireJobField } from "../job.ts";
import { describeMissedCommits, followUpMissedCommits } from "../reconcile/missed-merge.ts";
import { followRenamedRepository } from "../reconcile/renamed-repository.ts";
import { configuredRepoOf } from "../services.ts";
import { canTransition } from "../states.ts";
import type { LeasedJob } from "./leased-job.ts";

/** Reads the job's pull request from the forge, following a renamed repository. */
export async function readJobPull(leased: LeasedJob): Promise<PullRequest> {
  await followRenamedRepository(leased);
  return configuredRepoOf(leased.services, leased.job).forge.pull(requireJobField(leased.job, "pull").number);
}

/** Ends the job as merged or closed, if its pull request has been. */
export async function endWithPull(leased: LeasedJob, pull: PullRequest): Promise<void> {
  const { state, base, number } = pull;
  if (state === "open" || leased.job.state === state || !canTransition(leased.job.state, state)) return;
  const late = state === "merged" ? await followUpMissedCommits(leased, pull) : undefined;
  const { job } = leased;
  const behind = job.concerns.ticket !== undefined || (job.work !== undefined && job.work.run !== job.run?.number);
  const note = joinBlocks(
    late?.missed && describeMissedCommits(job, late.missed),
    state === "merged" &&
      isPartial(job) &&
      describeMergedPartial(translatorIn(job.language), requireJobField(job, "work").open),
    behind && "**The ticket changed after that code was written.** Check that it has what you need.",
  );
  // A retry may have been asked for on it, and polling may be off. The event waits for the lease.
  if (state === "closed") {
    await leased.services.bus.publish(pullChanged, { repo: requireJobField(job, "repo"), number, alarm: true });
  }
  await leased.update({ ...late, state, base, note, concerns: {}, withdrawn: false });
}

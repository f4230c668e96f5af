import { digest } from "../../base/digest.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { translatorIn } from "../../domain/language.ts";
import { incrementCounter } from "../../telemetry/metrics.ts";
import { inSpan } from "../../telemetry/trace.ts";
import { readRecordedChange } from "../changes/ask-expert.ts";
import type { JobBranch } from "../changes/branch.ts";
import { fillTitleTemplate } from "../changes/naming.ts";
import { partialTitle } from "../changes/open-sites.ts";
import { forgeScrubber } from "../changes/ticket-passwords.ts";
import { isPartial, requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { readJobPull } from "../lifecycle/pull-end.ts";
import { markShown } from "../lifecycle/sync-ticket-status.ts";
import { reconcileJob } from "../reconcile/reconcile.ts";
import { recordPull, recoverPull } from "../reconcile/recover-pull.ts";
import { configuredRepoOf } from "../services.ts";
import { describePull } from "./pull-description.ts";
import { publishScreenshots } from "./screenshots.ts";

/** Opens the job's pull request, or brings it up to date. Safe to repeat, and free when nothing has changed. */
export async function publishPull(leased: LeasedJob, branch: JobBranch): Promise<void> {
  const { work, review, concerns, shown } = leased.job;
  const content = digest([{ ...work, run: undefined }, review.rounds, concerns]);
  if (shown.pull !== content || shown.blocked) {
    await inSpan("pull request", {}, () => writePull(leased, branch));
    await markShown(leased, { pull: content });
  }
  if (!shown.reviewers) {
    await requestPullReview(leased, configuredRepoOf(leased.services, leased.job).reviewers);
    await markShown(leased, { reviewers: true });
  }
}

export async function requestPullReview(leased: LeasedJob, reviewers: readonly string[]): Promise<void> {
  const { services, job } = leased;
  const { forge } = configuredRepoOf(services, job);
  const { refused } = await leased.write(() => forge.requestReview(requireJobField(job, "pull").number, reviewers));
  if (refused.length > 0)
    services.log.warn({ ticket: job.ticket }, `The forge refused ${refused.join(", ")} as reviewers.`);
}

async function writePull(leased: LeasedJob, branch: JobBranch): Promise<void> {
  const { services, job } = leased;
  const { forge, host } = configuredRepoOf(services, job);
  const work = requireJobField(job, "work");
  const made = await readRecordedChange(leased, work.made);
  const title = fillTitleTemplate(services.policy.git.pullTitle, job.ticket, forgeScrubber(leased)(made.outcome.title));
  const wording = {
    title: isPartial(job) ? partialTitle(translatorIn(job.language), title) : title,
    body: await describePull(leased, branch, made),
    pictures: await publishScreenshots(leased, branch),
  };

  await recoverPull(leased);
  if (leased.job.pull) {
    const found = await readJobPull(leased);
    if (found.state !== "open") return;
    await leased.write(() => forge.updatePull(found.number, wording));
    return syncDraft(leased, found);
  }
  await reconcileJob(leased);
  const draft = {
    branch: requireJobField(job, "branch"),
    base: requireJobField(leased.job, "base"),
    draft: wantsDraft(leased),
  };
  const opened = await leased.write(() => forge.openPull({ ...draft, ...wording }));
  incrementCounter("aea_pull_requests", { forge: host });
  await recordPull(leased, opened);
}

/**
 * Whether the pull request should be a draft: always with an open site or a failed check, and by the `drafts` setting
 * if it was not built.
 */
function wantsDraft({ services, job }: LeasedJob): boolean {
  const { passed, built } = requireJobField(job, "work").gate;
  return isPartial(job) || !passed || (configuredRepoOf(services, job).drafts && !built);
}

/**
 * Makes a pull request a draft when a site opens, and marks it ready when it is finished and need not wait for CI.
 * Each is done once: if a person then decides otherwise, that stands.
 */
async function syncDraft(leased: LeasedJob, pull: PullRequest): Promise<void> {
  const { services, job } = leased;
  const { forge } = configuredRepoOf(services, job);
  if (job.shown.blocked) {
    // The strays are gone, or the branch would not have been read.
    const draft = wantsDraft(leased);
    if (!draft) await leased.write(() => forge.updatePull(pull.number, { ready: true }));
    await markShown(leased, { blocked: false, draft });
  }
  if (isPartial(job) && !job.shown.partial) {
    if (!pull.draft) {
      await markShown(leased, { draft: true });
      await leased.write(() => forge.updatePull(pull.number, { ready: false }));
    }
    await markShown(leased, { partial: true });
  } else if (!isPartial(job)) {
    if (job.shown.draft && job.shown.partial !== undefined && !wantsDraft(leased)) {
      await leased.write(() => forge.updatePull(pull.number, { ready: true }));
      await markShown(leased, { draft: false });
    }
    if (job.shown.partial) await markShown(leased, { partial: false });
  }
}

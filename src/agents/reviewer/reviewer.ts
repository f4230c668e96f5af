import { PermanentError } from "../../base/errors.ts";
import { type PullMessage, pullChanged } from "../../bus/topics.ts";
import type { MessageHandler } from "../../bus/worker.ts";
import { fetchBranch } from "../../jobs/changes/branch.ts";
import { publishPull } from "../../jobs/delivery/publish-pull.ts";
import { restingState } from "../../jobs/job.ts";
import { abandonJob, runJobStep } from "../../jobs/lifecycle/job-errors.ts";
import { type LeasedJob, withJobLease } from "../../jobs/lifecycle/leased-job.ts";
import { endWithPull, readJobPull } from "../../jobs/lifecycle/pull-end.ts";
import { recallStrayNotice } from "../../jobs/reconcile/forgotten-strays.ts";
import type { Services } from "../../jobs/services.ts";
import { hasEnded, isWithReviewer } from "../../jobs/states.ts";
import { followCi } from "./ci/follow-ci.ts";
import { holdsPlaceInQueue, wakeConflictQueue } from "./conflict-queue.ts";
import { debounceComments, scheduleRecheck, updateWatch } from "./debounce.ts";
import { recheckMergedSites, recordHumanPush } from "./human-pushes.ts";
import { resolveBaseConflict } from "./merge-conflicts.ts";
import { enqueueStoppedNotice, flushOutbox } from "./outbox.ts";
import { handlePullCommands } from "./pull-commands.ts";
import { runReviewRound } from "./review-round.ts";
import { readAuthorizedThreads } from "./threads.ts";

/**
 * Creates the handler of every pull request event. It answers review comments, resolves conflicts with the base,
 * follows CI, and ends the job with its pull request. Only a pull request that one of AEA's jobs opened is ever read or
 * touched.
 */
export function createReviewer(services: Services): MessageHandler<PullMessage> {
  const { jobs } = services.store;
  return {
    async handle(message, sentAt) {
      if (message.number === undefined) return fanOutToPulls(services, message);
      const job = await jobs.byPull(message.repo, message.number);
      if (job) await withJobLease(services, job, (leased) => handlePullEvent(leased, message, sentAt));
    },
    abandon: async ({ repo, number }, error) =>
      abandonJob(services, number === undefined ? undefined : await jobs.byPull(repo, number), error),
  };
}

/** Sends a push or CI event, which names no pull request, on to each open one that it may concern. */
async function fanOutToPulls(services: Services, { repo, commit, branch }: PullMessage): Promise<void> {
  for (const job of await services.store.jobs.withOpenPull(repo)) {
    const onBranch = branch === undefined || branch === job.base || branch === job.branch;
    const onCommit = commit === undefined || job.work?.head.startsWith(commit);
    if (job.pull && onBranch && onCommit) await services.bus.publish(pullChanged, { repo, number: job.pull.number });
  }
}

/** Processes the pull request, unless a later read or a running debounce already covers this event. */
async function handlePullEvent(leased: LeasedJob, message: PullMessage, sentAt: number): Promise<void> {
  const { readAt, quiet } = leased.job.watch;
  const began = Date.now();
  // One review causes many events, and each of our replies another. Forges have rate limits.
  const covered = sentAt < readAt || began < (quiet?.until ?? 0);
  if (covered && !message.alarm) return;

  const heldPlace = holdsPlaceInQueue(leased.job);
  await runJobStep(leased, () => processPull(leased));
  if (!holdsPlaceInQueue(leased.job) && (heldPlace || !leased.job.watch.queued)) await wakeConflictQueue(leased);
  await enqueueStoppedNotice(leased);
  await flushOutbox(leased);
  await updateWatch(leased, { readAt: began });
}

async function processPull(leased: LeasedJob): Promise<void> {
  // Whatever is wrong with a stopped job's branch, people's commands must still be obeyed.
  const unlessStopped = (error: unknown): undefined => {
    if (error instanceof PermanentError && leased.job.state === "paused") return undefined;
    throw error;
  };
  const pull = await readJobPull(leased);
  // A commit that was being pushed may be on the branch, and what it answered must not be read as new.
  // The pull request can be merged whatever its job is doing, so its branch is held against the base all the same.
  const isWatched = !hasEnded(leased.job.state) || leased.job.landing;
  const branch = pull.state === "open" && isWatched ? await fetchBranch(leased, pull).catch(unlessStopped) : undefined;
  if (pull.state === "merged") await recheckMergedSites(leased);
  if (pull.state !== "open") await endWithPull(leased, pull);
  const threads = await readAuthorizedThreads(leased);
  if (await recallStrayNotice(leased, threads)) return processPull(leased);
  await handlePullCommands(leased, threads);
  if (!branch || !isWithReviewer(leased.job.state)) return;

  await recordHumanPush(leased, branch);
  await leased.update({ state: restingState(leased.job) });
  await flushOutbox(leased);
  await publishPull(leased, branch);

  // One thing at a time: each may move the head, and the next read starts from there.
  const asked = threads.some(({ fresh }) => fresh.length > 0);
  if (!asked) await updateWatch(leased, { quiet: undefined });
  else if (await debounceComments(leased, threads)) await runReviewRound(leased, branch, threads);
  else return;
  const acted = asked || (await resolveBaseConflict(leased, branch, threads)) || (await followCi(leased, branch, pull));

  if (!isWithReviewer(leased.job.state)) return;
  await leased.update({ state: restingState(leased.job) });
  await flushOutbox(leased);
  await publishPull(leased, branch);
  if (acted) await scheduleRecheck(leased, 0);
}

import { PermanentError } from "../../base/errors.ts";
import { bulletList, escapeMarkdown, inlineCode, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import { pullChanged, type RunMessage } from "../../bus/topics.ts";
import type { MessageHandler } from "../../bus/worker.ts";
import { outcomeSchema } from "../../domain/expert.ts";
import { containsCommit } from "../../workspace/git/contains-commit.ts";
import { type RecordedChange, readRecordedChange } from "../changes/ask-expert.ts";
import { fetchBranch, type JobBranch } from "../changes/branch.ts";
import { commitAndPush } from "../changes/commit-and-push.ts";
import { fillTitleTemplate } from "../changes/naming.ts";
import { forgeScrubber, recordTicketPasswords } from "../changes/ticket-passwords.ts";
import { validateTree } from "../changes/validate-tree.ts";
import { requireJobField, restingState } from "../job.ts";
import { isWaitingForRun, outcomeStep } from "../lifecycle/expert-worker.ts";
import { abandonJob, runJobStep } from "../lifecycle/job-errors.ts";
import { type LeasedJob, sendBackToClassifier, withJobLease } from "../lifecycle/leased-job.ts";
import { carryOverEdits } from "../reconcile/carry-over-edits.ts";
import { chooseBranch } from "../reconcile/choose-branch.ts";
import { reconcilePull, reconcileTicket } from "../reconcile/reconcile.ts";
import { configuredRepoOf, type Services } from "../services.ts";
import { amendPull } from "./amend-pull.ts";
import { recordFallback } from "./fallback.ts";
import { describeOutdatedPull, endingForOutcome, type JobEnding } from "./outcome-without-change.ts";
import { publishPull } from "./publish-pull.ts";
import { describePull } from "./pull-description.ts";

/**
 * Creates the handler that turns an expert's outcome into a commit and a pull request, or into a comment on the ticket.
 * The expert is not trusted: its change is validated here.
 */
export function createDelivery(services: Services): MessageHandler<RunMessage> {
  return {
    async handle(message) {
      const stored = await services.store.jobs.byId(message.job);
      if (!stored) return;
      await withJobLease(services, stored, (leased) =>
        runJobStep(leased, async () => {
          if (isWaitingForRun(leased.job, message.run)) await deliver(leased, message.run);
        }),
      );
    },
    abandon: async (message, error) => abandonJob(services, await services.store.jobs.byId(message.job), error),
  };
}

async function deliver(leased: LeasedJob, run: number): Promise<void> {
  const { services } = leased;
  const step = outcomeStep(run);
  const outcome = await services.store.steps.read(leased.job.id, step, outcomeSchema);
  await recordTicketPasswords(leased, outcome);
  if (outcome.status === "changed" && services.isDryRun)
    return leased.update(await deliverDryRun(leased, { step, outcome }));
  await reconcileTicket(leased);
  if (!services.isDryRun) await chooseBranch(leased, outcome);
  if (!isWaitingForRun(leased.job, run)) return;
  const pull = await reconcilePull(leased);
  const branch = leased.job.branch ? await fetchBranch(leased, pull) : undefined;

  let ending: JobEnding | undefined;
  if (outcome.status !== "changed") ending = await endingForOutcome(leased, outcome);
  else if (branch && leased.job.work?.run !== run) {
    if (!(await fitsBase(leased, branch))) return sendBackToClassifier(leased);
    let obstacle = await pushChange(leased, branch, { step, outcome });
    const fallback = obstacle && (await recordFallback(leased, branch.mirror, { step, outcome }, obstacle));
    if (fallback) obstacle = await pushChange(leased, branch, fallback);
    if (obstacle) ending = { state: "failed", note: obstacle };
  }
  if (!branch || !leased.job.work) return leased.update({ ...ending });

  // With a pull request open the job does not end: it stays in review, and says what is amiss.
  await leased.update({
    concerns: { ...leased.job.concerns, ticket: ending && describeOutdatedPull(leased.job, ending.note) },
  });
  await publishPull(leased, branch);
  // Whatever happened on the pull request meanwhile was left for this moment.
  const { number } = requireJobField(leased.job, "pull");
  await services.bus.publish(pullChanged, { repo: requireJobField(leased.job, "repo"), number });
  if (ending?.state === "awaiting-approval") return leased.update(ending);
  const { alerts } = (await readRecordedChange(leased, leased.job.work.made)).outcome;
  await leased.update({
    ...ending,
    state: restingState(leased.job),
    note: bulletList(outcome.status === "changed" && !ending ? alerts : []),
  });
}

/**
 * Whether the run's base commit is still usable: the base branch contains it, and it has all that the job's branch took
 * from the base.
 */
async function fitsBase({ job }: LeasedJob, { mirror, baseHead, fork }: JobBranch): Promise<boolean> {
  const { base } = requireJobField(job, "run");
  return (await containsCommit(mirror, baseHead, base)) && (!job.work || containsCommit(mirror, base, fork));
}

/** Validates the expert's change and pushes it to the job's branch. Returns why not, if it cannot. */
async function pushChange(leased: LeasedJob, branch: JobBranch, made: RecordedChange): Promise<Markdown | undefined> {
  const { job } = leased;
  const { change, title, open = [] } = made.outcome;
  const run = requireJobField(job, "run");
  if (change.base !== run.base) throw new PermanentError(`The expert worked on ${change.base} instead of ${run.base}.`);
  if (job.work) return amendPull(leased, branch, made);
  if (change.patch === "") return joinBlocks("The expert reported a change, but no file differs.", bulletList(open));

  const carried = await carryOverEdits(leased, branch.mirror, made);
  const tree = carried && "tree" in carried ? carried.tree : await branch.mirror.treeOf(change);
  const validation = await validateTree(leased, branch, {
    tree,
    made,
    from: run.base,
    fork: run.base,
    askedBy: () => [],
  });
  if (!validation.passed) return validation.why;
  const work = { commits: [], head: run.base, run: run.number, ...validation.findings };
  const lost = carried && "lost" in carried ? [{ mark: "not-carried", body: carried.lost }] : [];
  const review = { ...job.review, outbox: [...job.review.outbox, ...lost] };
  await commitAndPush(leased, branch.mirror, { tree, parents: [run.base], title, cause: "first" }, { work, review });
  return undefined;
}

/**
 * Delivers a change in a dry run: it is validated, and the job ends with the text of the pull request that it would
 * have become.
 */
async function deliverDryRun(leased: LeasedJob, made: RecordedChange): Promise<JobEnding> {
  const { services, job } = leased;
  const { number: run, base } = requireJobField(job, "run");
  const mirror = await configuredRepoOf(services, job).mirror();
  const branch = { mirror, head: base, baseHead: base, fork: base };
  const tree = await mirror.treeOf(made.outcome.change);
  const validation = await validateTree(leased, branch, { tree, made, from: base, fork: base, askedBy: () => [] });
  if (!validation.passed) {
    const fallback = await recordFallback(leased, mirror, made, validation.why);
    return fallback ? deliverDryRun(leased, fallback) : { state: "failed", note: validation.why };
  }

  const { pullTitle, author } = services.policy.git;
  const title = fillTitleTemplate(pullTitle, job.ticket, forgeScrubber(leased)(made.outcome.title));
  const head = await mirror.commit({ tree, parents: [base], message: title, author });
  const work = { commits: [head], head, run, ...validation.findings };
  const description = await describePull({ ...leased, job: { ...job, work } }, branch, made);
  const place = `${inlineCode(requireJobField(job, "base"))} of ${escapeMarkdown(requireJobField(job, "repo"))}`;
  services.log.info(
    { ticket: job.ticket },
    `Would push a branch to ${job.repo}, and open the pull request "${title}".`,
  );
  const lead = `**Dry run.** This pull request into ${place} would have been opened.`;
  return { state: "answered", note: joinBlocks(lead, `## ${escapeMarkdown(title)}`, description) };
}

import { inlineCode, type Markdown } from "../../base/markdown/markdown.ts";
import { taskQueueFor } from "../../bus/topics.ts";
import { labelsOfKind } from "../../domain/labels.ts";
import { translatorFor } from "../../domain/language.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { fetchBranch } from "../../jobs/changes/branch.ts";
import { type Job, requireJobField } from "../../jobs/job.ts";
import { gatherTaskContext } from "../../jobs/lifecycle/expert-task.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { describeExpertDown } from "../../jobs/lifecycle/status-text.ts";
import { findPredecessor } from "../../jobs/reconcile/predecessor.ts";
import { reconcilePull } from "../../jobs/reconcile/reconcile.ts";
import { recoverPull } from "../../jobs/reconcile/recover-pull.ts";
import { findJobPullIn } from "../../jobs/reconcile/renamed-repository.ts";
import { type ConfiguredRepo, configuredRepoOf } from "../../jobs/services.ts";
import { describeMissingBranch, resolveTarget } from "../../jobs/target.ts";
import { inputDigest, requirementsDigest } from "../../jobs/ticket-digest.ts";
import type { TicketPermissions } from "../../jobs/ticket-permissions.ts";
import { recordHistogram, recordStepDuration } from "../../telemetry/metrics.ts";
import { currentTrace, inSpan } from "../../telemetry/trace.ts";
import type { Mirror } from "../../workspace/git/repository.ts";
import { routeTicket } from "./route.ts";

/** Chooses the job's repository and expert and starts a run, or else records what the job waits for. */
export async function dispatchJob(leased: LeasedJob, ticket: Ticket, permissions: TicketPermissions): Promise<void> {
  // Once something may have been pushed, labels no longer move the job.
  const hasPushed = Boolean(leased.job.work || leased.job.landing);
  const ask = hasPushed ? undefined : await chooseTarget(leased, ticket, permissions);
  if (ask) return leased.update({ state: "awaiting-repo", note: ask });

  if (hasPushed) await recoverPull(leased);
  const branch = hasPushed ? await fetchBranch(leased, await reconcilePull(leased)) : undefined;
  const configured = configuredRepoOf(leased.services, leased.job);
  const mirror = await configured.mirror();
  const base = requireJobField(leased.job, "base");
  const [baseHead] = branch ? [branch.baseHead] : await mirror.fetch([base]);
  if (!baseHead)
    return leased.update({ state: "awaiting-repo", note: describeMissingBranch(ticket, configured, base) });

  await leased.update({ state: "received", note: "" });
  if (!leased.job.expert) await classifyJob(leased, ticket, mirror, baseHead);
  if (leased.job.expert) await startRun(leased, ticket, baseHead, branch?.fork);
}

/**
 * Publishes the job's current run to its expert. It is safe to repeat, because a run's outcome is recorded only once.
 */
export function sendTask({ services, job }: LeasedJob): Promise<void> {
  const { number, trace } = requireJobField(job, "run");
  return services.bus.publish(
    taskQueueFor(requireJobField(job, "expert")),
    { job: job.id, run: number, repo: job.repo },
    { trace },
  );
}

/** Stores the job's repository and base branch, or returns the question to ask on the ticket. */
async function chooseTarget(
  leased: LeasedJob,
  ticket: Ticket,
  permissions: TicketPermissions,
): Promise<Markdown | undefined> {
  const { repositories } = leased.services;
  const target = resolveTarget(ticket, repositories);
  if ("ask" in target) return target.ask;
  const { configured } = target;
  const refusal = await checkTargetLabels(ticket, permissions);
  if (refusal) return refusal;
  const stays = await isSameRepository(leased, configured);
  const inherited = stays ? await inheritedBase(leased.job, configured) : undefined;
  const base = inherited ?? target.base ?? configured.base ?? (await configured.forge.defaultBranch());
  const moved = !stays && { expert: undefined, branch: undefined, plan: undefined, predecessor: undefined };
  await leased.update({ repo: configured.name, base, ...moved });
  return undefined;
}

/** Whether this is the job's repository, or its predecessor's under a new name. */
async function isSameRepository({ services, job }: LeasedJob, configured: ConfiguredRepo): Promise<boolean> {
  if (job.repo === configured.name) return true;
  const predecessor = await findPredecessor(services, job);
  return predecessor !== undefined && (await findJobPullIn(configured, predecessor)) !== undefined;
}

/**
 * Returns the base of the predecessor's pull request, unless that branch is gone. People may have retargeted the pull
 * request and left the labels alone.
 */
async function inheritedBase({ predecessor }: Job, configured: ConfiguredRepo): Promise<string | undefined> {
  if (!predecessor) return undefined;
  const [head] = await (await configured.mirror()).fetch([predecessor.base]);
  return head && predecessor.base;
}

/** Routes the ticket, and stores the chosen expert, the refusal or the questions. */
async function classifyJob(leased: LeasedJob, ticket: Ticket, mirror: Mirror, commit: string): Promise<void> {
  const { services, job } = leased;
  const started = Date.now();
  const files = mirror.snapshot(commit);
  const known = await gatherTaskContext(services, job, "classifier", ticket, files);
  const index = async () => (await services.search()).at(mirror, commit);
  const { classification, decision } = await inSpan("classify", {}, () =>
    routeTicket({ ...known, files, index, experts: services.experts, threshold: services.policy.confidenceThreshold }),
  );
  recordStepDuration("classify", Date.now() - started);
  recordHistogram("aea_classification_confidence", { method: classification.method }, classification.confidence);
  await services.store.records.addClassification(job.id, classification, Date.now() - started);

  if ("expert" in decision) return leased.update({ expert: decision.expert.name, triage: decision.triage });
  const note = decision.report;
  if (decision.status === "declined") return leased.update({ state: "declined", note });
  await leased.update({ state: "awaiting-answer", note, asked: [...job.asked, note], triaged: inputDigest(ticket) });
}

async function startRun(leased: LeasedJob, ticket: Ticket, baseHead: string, fork = baseHead): Promise<void> {
  const { run, work, retry, plan } = leased.job;
  // An edit of the ticket is worked on the base commit that the branch already has, so that it needs no merge. A retry
  // starts from the newest.
  const revises = run?.retry === retry.count ? work?.made : undefined;
  const base = revises ? fork : baseHead;
  const number = (run?.number ?? 0) + 1;
  await leased.update({
    state: "working",
    note: (await leased.services.bus.isLive(requireJobField(leased.job, "expert")))
      ? ""
      : describeExpertDown(leased.job),
    run: { number, retry: retry.count, input: inputDigest(ticket), base, revises, trace: currentTrace() },
    plan: plan && plan.ticket !== requirementsDigest(ticket) ? { ...plan, approvedBy: undefined } : plan,
  });
  await sendTask(leased);
}

/** Returns the comment to post if an unauthorized person added the `repo:` or `branch:` label. */
async function checkTargetLabels(ticket: Ticket, permissions: TicketPermissions): Promise<Markdown | undefined> {
  for (const label of [...labelsOfKind(ticket, "repo"), ...labelsOfKind(ticket, "branch")]) {
    if (await permissions.isLabelAuthorized(label)) continue;
    return translatorFor(ticket)({
      en: `The label ${inlineCode(label)} counts only when someone ${permissions.who} adds it. Ask one of them to remove it and add it again.`,
      ko: `${inlineCode(label)} 레이블은 ${permissions.who}이 추가해야 유효합니다. 삭제 후 다시 추가해 달라고 요청하세요.`,
    });
  }
  return undefined;
}

import { renderBackground } from "../../domain/briefing-text.ts";
import type { ChangeTester } from "../../domain/change-tester.ts";
import { outcomeSchema, type Task } from "../../domain/expert.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Snapshot, Workspace } from "../../domain/workspace.ts";
import { type Job, requireJobField } from "../job.ts";
import { isCarried } from "../reconcile/carried-change.ts";
import { configuredRepoOf, modelForJob, type Services } from "../services.ts";
import { resolveFolder } from "../target.ts";

type TaskContext = Pick<Task, "ticket" | "model" | "folder" | "asked" | "briefing">;

/** Gathers what the classifier and the experts alike are told about a job. `files` is the base. */
export async function gatherTaskContext(
  services: Services,
  job: Job,
  role: string,
  ticket: Ticket,
  files: Snapshot,
): Promise<TaskContext> {
  const briefing = await services.store.briefings.get(ticket.key);
  return {
    ticket,
    model: modelForJob(services, job, role, files),
    folder: resolveFolder(ticket, configuredRepoOf(services, job).path),
    asked: job.asked,
    briefing: briefing && renderBackground(briefing, job.repo),
  };
}

/** Builds the task that an expert is given for the job's current run. */
export async function buildExpertTask(
  services: Services,
  job: Job,
  workspace: Workspace,
  tester: ChangeTester,
): Promise<Task> {
  const { revises } = requireJobField(job, "run");
  const ticket = await services.store.records.ticket(job.ticket);
  const earlier = revises === undefined ? undefined : await services.store.steps.read(job.id, revises, outcomeSchema);
  return {
    ...(await gatherTaskContext(services, job, requireJobField(job, "expert"), ticket, workspace.original)),
    workspace,
    tester,
    download: (attachment) => services.tracker.download(attachment),
    triage: job.triage,
    plan: job.plan && { memo: job.plan.memo, approved: job.plan.approvedBy !== undefined },
    earlier: earlier?.status === "changed" && !isCarried(earlier) ? earlier : undefined,
  };
}

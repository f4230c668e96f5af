import type { Markdown } from "../../base/markdown/markdown.ts";
import { renderBackground } from "../../domain/briefing-text.ts";
import type { ChangeTester } from "../../domain/change-tester.ts";
import { outcomeSchema, type Task } from "../../domain/expert.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Snapshot, Workspace } from "../../domain/workspace.ts";
import { type Job, requireJobField } from "../job.ts";
import { isCarried } from "../reconcile/carried-change.ts";
import { configuredRepoOf, modelForJob, type Services } from "../services.ts";
import { resolveFolder } from "../target.ts";
import { ticketPermissionsFor } from "../ticket-permissions.ts";

type TaskContext = Pick<Task, "ticket" | "model" | "folder" | "asked" | "briefing">;

/** Gathers what the classifier and the experts alike are told about a job. `files` is the base. */
export async function gatherTaskContext(
  services: Services,
  job: Job,
  role: string,
  ticket: Ticket,
  files: Snapshot,
): Promise<TaskContext> {
  return {
    ticket,
    model: modelForJob(services, job, role, files),
    folder: resolveFolder(ticket, configuredRepoOf(services, job).path),
    asked: job.asked,
    briefing: await readBackground(services, ticket, job.repo),
  };
}

/**
 * Renders the ticket's briefing for an agent. A briefing shows the ticket whoever wrote it, so its criteria count only
 * from a field that an authorized person set. The agent has the description already, without others' edits.
 */
export async function readBackground(
  services: Pick<Services, "store" | "tracker" | "policy">,
  ticket: Ticket,
  repo: string | undefined,
): Promise<Markdown | undefined> {
  const briefing = await services.store.briefings.get(ticket.key);
  if (!briefing) return undefined;
  const { criteriaField, sections } = briefing;
  const isAuthorized = criteriaField && (await ticketPermissionsFor(services, ticket).isFieldAuthorized(criteriaField));
  return renderBackground(
    { ...briefing, sections: sections.filter(({ name }) => name !== "criteria" || isAuthorized) },
    repo,
  );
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

import { inlineCode, type Markdown } from "../../base/markdown/markdown.ts";
import { findRetryLabel, handoverLabels } from "../../domain/labels.ts";
import { translatorFor } from "../../domain/language.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { parseStatusMark } from "../../jobs/lifecycle/status-text.ts";
import type { Policy } from "../../jobs/policy.ts";
import type { Services } from "../../jobs/services.ts";
import type { TicketPermissions } from "../../jobs/ticket-permissions.ts";

export type HandoverResult =
  { readonly result: "taken" | "ignored" } | { readonly result: "refused"; readonly why: Markdown };

/** Decides whether a ticket that is meant for AEA, and has no job yet, was handed over by an authorized person. */
export async function checkHandover(
  services: Services,
  ticket: Ticket,
  permissions: TicketPermissions,
): Promise<HandoverResult> {
  const { label, takes } = services.policy.jira;
  const labels = [...handoverLabels(ticket, label), findRetryLabel(ticket) ?? []].flat();
  const isAssigned = ticket.assignee?.kind === "self";

  for (const each of labels) if (await permissions.isLabelAuthorized(each)) return { result: "taken" };
  if (isAssigned && (await permissions.isFieldAuthorized("assignee"))) return { result: "taken" };
  if (takes === "every" && (await isNew(services, ticket)) && (await permissions.isAuthorized(ticket.creator)))
    return { result: "taken" };
  if (labels.length === 0 && !isAssigned) return { result: "ignored" };

  const why = translatorFor(ticket)({
    en: `Work starts when someone ${permissions.who} adds the label ${inlineCode(label)}. If it is there already, they must remove it first.`,
    ko: `${permissions.who}이 ${inlineCode(label)} 레이블을 추가하면 작업을 시작합니다. 이미 있다면 삭제 후 다시 추가해야 합니다.`,
  });
  return { result: "refused", why };
}

/**
 * Stores, at start-up, since when `jira.takes: every` has applied to each project. Older tickets are taken only if
 * someone labels or assigns them.
 */
export async function recordIntakeStart({ store: { records }, policy, repositories }: Services): Promise<void> {
  for (const name of new Set(repositories.flatMap(({ projects }) => projects.map(cursorFor)))) {
    if (policy.jira.takes === "chosen") await records.removeCursor(name);
    else if (!(await records.cursor(name))) await records.moveCursor(name, new Date());
  }
}

async function isNew({ store }: Services, ticket: Ticket): Promise<boolean> {
  const { project, createdAt } = ticket;
  const since = await store.records.cursor(cursorFor(project));
  return since !== undefined && createdAt !== undefined && new Date(createdAt) >= since && !isStartedByPeople(ticket);
}

/** AEA starts tickets too, and a restored database may have forgotten that. Its status comment still tells. */
function isStartedByPeople({ status, comments }: Ticket): boolean {
  return status?.started === true && !comments.some(({ mark }) => parseStatusMark(mark));
}

function cursorFor(project: string): string {
  return `takes-every:${project}`;
}

/**
 * Whether a ticket that has no job should get one. A ticket that people have started is left to them, unless it is
 * labelled for AEA or assigned to it.
 */
export function isMeantForAea(ticket: Ticket, { takes, label }: Pick<Policy["jira"], "takes" | "label">): boolean {
  if (findRetryLabel(ticket)) return true;
  if (ticket.status?.done) return false;
  const labelled = handoverLabels(ticket, label).length > 0;
  return labelled || ticket.assignee?.kind === "self" || (takes === "every" && !isStartedByPeople(ticket));
}

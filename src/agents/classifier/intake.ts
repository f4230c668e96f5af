import type { Ticket } from "../../domain/ticket.ts";
import type { Policy } from "../../jobs/policy.ts";
import { retryLabelOn } from "./orders.ts";

/** Whether a ticket that has no job gets one. Unless somebody chose it for us, a ticket that people have started is theirs. */
export function isForUs(ticket: Ticket, { takes, label }: Pick<Policy["jira"], "takes" | "label">): boolean {
  if (retryLabelOn(ticket)) return true;
  if (ticket.status?.done) return false;
  const labelled = ticket.labels.some((each) => /^repo:/i.test(each) || each.toLowerCase() === label.toLowerCase());
  return labelled || ticket.assignee?.kind === "self" || (takes === "every" && !ticket.status?.started);
}

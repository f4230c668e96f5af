import type { Ticket } from "../../domain/ticket.ts";
import type { Services } from "../services.ts";
import { parseStatusMark } from "./status-text.ts";

/**
 * Returns the ticket key under which this ticket's jobs are stored. A ticket that moves to another project keeps its id
 * and gets a new key, while Jira goes on answering to the old one. Its jobs keep the old one too, or it would be worked
 * twice.
 */
export async function resolveJobKey(services: Services, ticket: Ticket): Promise<string> {
  const stored = ticket.id === undefined ? undefined : await services.store.records.keyOf(ticket.id);
  // A restored database may lack the id, and our comment then tells.
  const marked = ticket.comments.map(({ mark }) => parseStatusMark(mark)).find(Boolean);
  return keyIfSame(services, ticket, stored ?? marked?.ticket);
}

/** Ties the ticket's id to `key` before it gets a job. Returns the key that came first, should two workers race. */
export async function claimJobKey(services: Services, ticket: Ticket, key: string): Promise<string> {
  const first = ticket.id === undefined ? key : await services.store.records.claimKey(ticket.id, key);
  return first === key || (await keyIfSame(services, ticket, first)) !== first ? key : first;
}

/**
 * Returns `key` if Jira resolves it to this very ticket, and otherwise the ticket's own. A copy of a ticket can carry
 * the original's comments, and another Jira gives out the same ids.
 */
async function keyIfSame(services: Services, ticket: Ticket, key: string | undefined): Promise<string> {
  if (key === undefined || key === ticket.key) return ticket.key;
  return (await services.tracker.ticket(key))?.key === ticket.key ? key : ticket.key;
}

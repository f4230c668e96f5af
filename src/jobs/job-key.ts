import type { Ticket } from "../domain/ticket.ts";
import type { Site } from "./site.ts";

/**
 * A ticket that moves to another project gets a new key, while Jira goes on answering to the old one. Its jobs keep the
 * old one too, or it would be worked twice.
 */
export async function jobKey(site: Site, ticket: Ticket): Promise<string> {
  const first = ticket.comments.find(({ mark }) => mark?.startsWith("status:"))?.mark?.split(":")[1];
  if (first === undefined || first === ticket.key) return ticket.key;
  // A copy of a ticket can carry the original's comments.
  return (await site.tracker.ticket(first))?.key === ticket.key ? first : ticket.key;
}

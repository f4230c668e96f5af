import type { Ticket } from "../../domain/ticket.ts";

/** Gives what people wrote in a ticket. The bot's own comments are left out: a number in its plan has no source yet. */
export function ticketTexts({ summary, description, comments }: Ticket): string[] {
  return [`${summary}\n${description}`, ...comments.filter(({ mark }) => mark === undefined).map(({ body }) => body)];
}

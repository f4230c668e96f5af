import type { Ticket } from "../domain/ticket.ts";
import type { Scrub } from "../telemetry/scrub.ts";

/** People paste tokens into tickets. They go before the text is stored or cut, since half a token is not recognised. */
export function scrubbedTicket<Kind extends Ticket>(ticket: Kind, scrub: Scrub): Kind {
  return {
    ...ticket,
    summary: scrub(ticket.summary),
    description: scrub(ticket.description),
    earlierDescriptions: ticket.earlierDescriptions.map((each) => ({ ...each, text: scrub(each.text) })),
    comments: ticket.comments.map((each) => ({ ...each, body: scrub(each.body) })),
  };
}

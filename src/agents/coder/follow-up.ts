import { z } from "zod";
import type { ChangedOutcome } from "../../domain/expert.ts";
import { ticketForPrompt } from "../toolkit/ticket-text.ts";
import type { CoderAssignment } from "./assignment.ts";
import { readChangeMemo, ticketNews } from "./memo.ts";

const followUpSchema = z.object({ reason: z.string(), needsChange: z.boolean() });

/**
 * Asks the model whether the open pull request is still right after what has happened to the ticket. It takes one call,
 * with no tools.
 */
export async function needsNoFurtherChange(
  { task, model }: CoderAssignment,
  earlier: ChangedOutcome,
): Promise<boolean> {
  const { ticket } = task;
  const { edited, knownComments, newComments } = ticketNews(ticket, readChangeMemo(earlier.memo).seen);
  const variables = {
    ticket: ticketForPrompt({ ...ticket, comments: knownComments }),
    edited,
    before: (edited && ticket.earlierDescriptions.at(-1)?.text) || "",
    comments: newComments,
    made: `${earlier.title}\n\n${earlier.report}`,
  };
  return !(await model.ask({ prompt: "coder-follow-up", variables, schema: followUpSchema })).needsChange;
}

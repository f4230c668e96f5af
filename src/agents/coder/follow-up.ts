import { z } from "zod";
import type { Changed } from "../../domain/expert.ts";
import { ticketForPrompt } from "../toolkit/ticket-text.ts";
import type { Assignment } from "./assignment.ts";
import { readChangeMemo, seenIn } from "./memo.ts";

const verdictSchema = z.object({ reason: z.string(), needsChange: z.boolean() });

/** Whether what has happened to the ticket leaves the open pull request right as it is. One call, with no tools. */
export async function isMereRemark({ task, model }: Assignment, earlier: Changed): Promise<boolean> {
  const { seen } = readChangeMemo(earlier.memo);
  const [isTextKnown, ...isCommentKnown] = seenIn(task.ticket).map((part) => seen.includes(part));
  const { comments, earlierDescriptions } = task.ticket;
  const variables = {
    ticket: ticketForPrompt({ ...task.ticket, comments: comments.filter((_, index) => isCommentKnown[index]) }),
    edited: !isTextKnown,
    before: (!isTextKnown && earlierDescriptions.at(-1)?.text) || "",
    comments: comments
      .filter((_, index) => !isCommentKnown[index])
      .map(({ author, body }) => `${author.name}:\n${body}`),
    made: `${earlier.title}\n\n${earlier.report}`,
  };
  return !(await model.ask({ prompt: "coder-follow-up", variables, schema: verdictSchema })).needsChange;
}

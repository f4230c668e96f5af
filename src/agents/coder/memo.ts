import { z } from "zod";
import { digest } from "../../base/digest.ts";
import { type ChangedOutcome, type ExpertMemo, outcomeSchema, type Task } from "../../domain/expert.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { CoderAssignment } from "./assignment.ts";
import { planSchema } from "./plan.ts";
import type { Candidate, Planned } from "./progress.ts";
import { proofSchema } from "./reproduce.ts";

/** What is stored with a `needs-approval` outcome. */
const planMemoSchema = z.object({
  plan: planSchema,
  /** Names the pull request's change that the plan builds on, if there was one. */
  follows: z.string().optional(),
  /** What people were shown, which the change may not outgrow. */
  footprint: z.object({ paths: z.array(z.string()).readonly(), lines: z.int() }),
  /** A finished change that outgrew its plan. Approval then costs no more work. */
  held: outcomeSchema.refine((outcome): outcome is ChangedOutcome => outcome.status === "changed").optional(),
  /** The conversation so far, and what it has been shown. */
  paused: z
    .object({
      transcript: z.string(),
      base: z.string(),
      seen: z.array(z.string()),
      attachments: z.string(),
      start: z.object({ base: z.string(), patch: z.string() }).optional(),
    })
    .optional(),
});
type PlanMemo = z.infer<typeof planMemoSchema>;
export type PausedConversation = NonNullable<PlanMemo["paused"]>;
export type PendingPlan = PlanMemo & { readonly approved: boolean };

/** What is stored with a `changed` outcome. */
const changeMemoSchema = z.object({
  /** Digests of the ticket's text and of each comment that the change answers to. */
  seen: z.array(z.string()),
  proof: proofSchema.optional(),
});
export type ChangeMemo = z.infer<typeof changeMemoSchema>;

/**
 * Returns the plan that waits for approval, or has it, for the work at hand. One that already led to the open pull
 * request does not count.
 */
export function pendingPlan(task: Task): PendingPlan | undefined {
  const memo = planMemoSchema.safeParse(task.plan?.memo).data;
  return memo && memo.follows === openChangeDigest(task) ? { ...memo, approved: !!task.plan?.approved } : undefined;
}

export function planMemo(
  { task, base, attachments }: CoderAssignment,
  { transcript, start }: Candidate,
  planned: Planned,
): PlanMemo {
  const shown = { base, start, seen: ticketPartDigests(task.ticket), attachments: attachmentsDigest(attachments) };
  return { ...planned, follows: openChangeDigest(task), paused: transcript ? { transcript, ...shown } : undefined };
}

export function attachmentsDigest({ text }: CoderAssignment["attachments"]): string {
  return digest(text);
}

function openChangeDigest({ earlier }: Task): string | undefined {
  return earlier && digest(earlier.change.patch);
}

export function readChangeMemo(memo: ExpertMemo): ChangeMemo {
  return changeMemoSchema.safeParse(memo).data ?? { seen: [] };
}

export function ticketPartDigests({ summary, description, comments }: Ticket): string[] {
  return [digest([summary, description]), ...comments.map(({ id, body }) => digest([id, body]))];
}

/** Tells what is new in a ticket since its parts had the digests `seen`. The new comments are text for a prompt. */
export function ticketNews(
  ticket: Ticket,
  seen: readonly string[],
): { edited: boolean; knownComments: Ticket["comments"]; newComments: string[] } {
  const [isTextKnown, ...isKnown] = ticketPartDigests(ticket).map((part) => seen.includes(part));
  return {
    edited: !isTextKnown,
    knownComments: ticket.comments.filter((_, at) => isKnown[at]),
    newComments: ticket.comments.filter((_, at) => !isKnown[at]).map(({ author, body }) => `${author.name}:\n${body}`),
  };
}

import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { bulletList, fencedCode } from "../../base/markdown/markdown.ts";
import type { Change } from "../../domain/workspace.ts";
import type { CoderAssignment } from "./assignment.ts";
import type { Checkpoint, ConversationSetup } from "./conversation.ts";
import { attachmentsDigest, type PausedConversation, type PendingPlan, ticketNews } from "./memo.ts";
import { planForPrompt } from "./plan.ts";
import { checksForPrompt, diffForPrompt, ticketVariables } from "./prompt-material.ts";

const backgroundSchema = z.object({ notes: z.array(z.string()).max(20) });

/** Gathers what the model is shown first, and finds where the conversation starts: afresh, or after `pending`. */
export async function prepareConversation(
  assignment: CoderAssignment,
  pending: PendingPlan | undefined,
): Promise<{ setup: ConversationSetup; from: Checkpoint }> {
  const { task, tester } = assignment;
  const paused = isStillValid(pending?.paused, assignment) ? pending?.paused : undefined;
  const carried = (change: Change | undefined): Promise<Change | undefined> | undefined =>
    change && tester.carryOver(change);
  const given = await carried((task.draft ?? task.earlier)?.change);
  const resumed = await carried(paused?.start);
  const start = resumed ?? given;
  const baseline = await tester.baseline();
  const approved = pending?.approved ?? false;
  const variables = {
    ...(await ticketVariables(assignment)),
    background: await retellBriefing(assignment),
    diff: start ? diffForPrompt(await tester.diff(start)) : "",
    open: (start && task.draft?.open) ?? [],
    plan: pending ? planForPrompt(pending.plan) : "",
    approved,
    checks: checksForPrompt(baseline),
  };
  const planned = pending?.approved ? { plan: pending.plan, footprint: pending.footprint } : undefined;
  const goesOn = pending && paused && (resumed || !paused.start);
  return {
    setup: { ...assignment, variables, given, canRun: "checks" in baseline, approved },
    from: {
      progress: { start, planned, unlocks: 0, failures: [] },
      change: start,
      ...(goesOn && { transcript: paused.transcript, news: newsSince(paused, pending, assignment) }),
    },
  };
}

/** Tells whether a stored conversation still shows the ticket as it is, but for new comments. */
function isStillValid(paused: PausedConversation | undefined, { task, attachments }: CoderAssignment): boolean {
  if (!paused || ticketNews(task.ticket, paused.seen).edited) return false;
  const hasSameDraft = !task.draft || task.draft.change.patch === paused.start?.patch;
  return hasSameDraft && paused.attachments === attachmentsDigest(attachments);
}

function newsSince(
  paused: PausedConversation,
  { approved, held }: PendingPlan,
  { task, base }: CoderAssignment,
): string {
  const { newComments } = ticketNews(task.ticket, paused.seen);
  const news = [
    held && "Your change went beyond its plan, and your edits have been undone.",
    ...newComments.map((comment) => `A new comment on the ticket:\n${fencedCode(comment)}`),
    paused.base !== base && "The repository has new commits, so what you read may have changed.",
    approved
      ? "The plan is approved. Go on from step 3."
      : "Call plan again, revised, and answer people in its summary.",
  ];
  return news.filter(Boolean).join("\n");
}

/**
 * Has the model take from the briefing what the work needs, in a call of its own. The conversation that runs commands
 * and writes the pull request gets those notes, and never the briefing.
 */
async function retellBriefing({ task: { briefing }, model, ticket, privacy }: CoderAssignment): Promise<string> {
  if (!briefing) return "";
  try {
    const { notes } = await model.ask({
      prompt: "coder-background",
      variables: { ticket, briefing },
      schema: backgroundSchema,
      check: (answer) => privacy.complaint(answer.notes),
    });
    return bulletList(notes);
  } catch (error) {
    // Most tickets can be done without. A cap or a wrong key stops the next call too.
    if (error instanceof PermanentError) return "";
    throw error;
  }
}

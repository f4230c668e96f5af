import { PermanentError } from "../../base/errors.ts";
import { escapeMarkdown, joinBlocks } from "../../base/markdown/markdown.ts";
import type { ChangedOutcome, Outcome } from "../../domain/expert.ts";
import { PicturesRefused } from "../../domain/model.ts";
import { answerQuestion } from "./answer.ts";
import { type CoderAssignment, type CoderTask, createAssignment } from "./assignment.ts";
import { makeCandidates } from "./conversation.ts";
import { needsNoFurtherChange } from "./follow-up.ts";
import { pendingPlan } from "./memo.ts";
import { prepareConversation } from "./opening.ts";
import { outcomeOf } from "./outcome.ts";
import type { CoderSettings } from "./settings.ts";

/**
 * Does a coder's task. In one conversation the model plans, shows a bug with a test, and makes the change. If the plan
 * needs approval, the conversation is stored, and goes on when people have answered.
 */
export async function workOnTask(task: CoderTask, settings: CoderSettings, takesPictures = true): Promise<Outcome> {
  const assignment = await createAssignment(task, settings, takesPictures);
  try {
    const outcome = await work(assignment);
    return outcome === task.earlier ? outcome : prepareForReaders(outcome, assignment);
  } catch (error) {
    if (error instanceof PicturesRefused) return workOnTask(task, settings, false);
    if (!(error instanceof PermanentError)) throw error;
    return prepareForReaders({ status: "failed", report: escapeMarkdown(error.message) }, assignment);
  }
}

async function work(assignment: CoderAssignment): Promise<Outcome> {
  const { task } = assignment;
  const pending = pendingPlan(task);
  if (!pending && task.earlier && (await needsNoFurtherChange(assignment, task.earlier))) return task.earlier;
  if (!pending && !task.earlier && task.triage?.kind === "question") return answerQuestion(assignment);

  await assignment.privacy.exempt(pending?.footprint.paths ?? []);
  const held = pending?.approved && pending.held && (await recheckHeldChange(assignment, pending.held));
  if (held) return held;

  const { setup, from } = await prepareConversation(assignment, pending);
  return outcomeOf(setup, await makeCandidates(setup, from));
}

/**
 * Moves a change that waited for approval onto the current base, which may have moved meanwhile, and returns it if it
 * still passes.
 */
async function recheckHeldChange(
  { tester }: CoderAssignment,
  held: ChangedOutcome,
): Promise<ChangedOutcome | undefined> {
  const change = await tester.carryOver(held.change);
  if (!change?.patch) return undefined;
  const passes = change.base === held.change.base || (await tester.validate(change)).faults.length === 0;
  return passes ? { ...held, change } : undefined;
}

/**
 * Says in an outcome which attachments were not read, and redacts the briefing's wording. The model was told of each
 * copied passage as it wrote, so that catches what came another way, such as in an error's message.
 */
function prepareForReaders(outcome: Outcome, { attachments, privacy: { redact } }: CoderAssignment): Outcome {
  if (outcome.status === "changed") {
    const alerts = [...outcome.alerts, ...attachments.notRead].map(redact);
    return { ...outcome, report: redact(outcome.report), alerts };
  }
  const report = redact(joinBlocks(outcome.report, ...attachments.notRead));
  if (outcome.status === "failed") return { ...outcome, report, attempt: outcome.attempt && redact(outcome.attempt) };
  return { ...outcome, report };
}

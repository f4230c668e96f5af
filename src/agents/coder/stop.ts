import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import type { Tool } from "../../domain/model.ts";
import { defineStep, type StepContext } from "./step.ts";

const MOST_QUESTIONS = 3;

const stopSchema = z.object({
  reason: z.enum(["unclear", "already-done", "only-a-question", "needs-a-person", "stuck"]),
  why: z.string().trim().min(1),
  questions: z.array(z.string()).default([]).describe("If unclear: what the code cannot tell you"),
});
export type Stop = z.infer<typeof stopSchema>;

/** The `stop` step, which ends the conversation with no change. */
export function stopTool({ privacy, progress }: StepContext): Tool {
  return defineStep("stop", "Ends with no change, which is better than a doubtful one.", stopSchema, async (stop) => {
    const { reason, why, questions } = stop;
    if (reason === "unclear" && (questions.length === 0 || questions.length > MOST_QUESTIONS))
      throw new PermanentError(`Give one to ${MOST_QUESTIONS} questions.`);
    if (reason === "already-done" && progress.reproduction?.proof)
      throw new PermanentError("The test shows the bug, so a fix is needed, unless the test is wrong.");
    privacy.refuseCopies([why, ...questions]);
    progress.ending = { kind: "stopped", ...stop };
    return "Stopped.";
  });
}

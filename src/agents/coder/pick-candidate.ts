import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { footprintOf } from "./approval.ts";
import type { CoderAssignment } from "./assignment.ts";
import { planForPrompt } from "./plan.ts";
import type { PassedCandidate } from "./progress.ts";
import { diffForPrompt } from "./prompt-material.ts";

export interface CandidateChoice {
  readonly chosen: PassedCandidate;
  /** The model's reason, if it was asked. */
  readonly reason?: string;
}

/**
 * Picks the best of the candidates that passed. Those that weaken more tests than another are dropped, and the model
 * chooses among the rest.
 */
export async function pickCandidate(
  { model, ticket }: CoderAssignment,
  passed: readonly PassedCandidate[],
): Promise<CandidateChoice | undefined> {
  const fewest = Math.min(...passed.map(({ ending }) => ending.weakenedTests.length));
  const sound = passed.filter(({ ending }) => ending.weakenedTests.length === fewest);
  const distinct = [...new Map(sound.map((candidate) => [candidate.change.patch, candidate])).values()];
  const ranked = distinct.toSorted((one, other) => footprintOf(one.files).lines - footprintOf(other.files).lines);
  const [smallest] = ranked;
  if (!smallest || ranked.length === 1) return smallest && { chosen: smallest };

  try {
    const { choice, reason } = await model.ask({
      prompt: "coder-pick",
      variables: {
        ticket,
        plan: planForPrompt(smallest.ending.planned.plan),
        diffs: ranked.map(({ files }) => diffForPrompt(files)),
      },
      schema: z.object({ reason: z.string(), choice: z.int().min(1).max(ranked.length) }),
    });
    return { chosen: ranked[choice - 1] ?? smallest, reason };
  } catch (error) {
    // A cap that is reached now must not cost a patch that has passed.
    if (error instanceof PermanentError) return { chosen: smallest };
    throw error;
  }
}

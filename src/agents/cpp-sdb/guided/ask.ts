import { z } from "zod";
import { Refusal } from "../../../domain/errors.ts";
import type { Model, Question } from "../../../domain/model.ts";
import { type Modification, modificationSchema } from "../../../domain/workspace.ts";
import { chosenMatch, type Match, matcherIn } from "../../../workspace/edit/match.ts";
import type { Source } from "../sites/source.ts";

const answerSchema = z.object({ modifications: z.array(modificationSchema) });

/** `accept` checks an answer and then writes it. Its `Refusal`, the editor's included, goes back to the model. */
export async function askForEdit(
  model: Model,
  question: Pick<Question<unknown>, "prompt" | "variables">,
  accept: (modifications: readonly Modification[]) => Promise<void>,
): Promise<void> {
  let isAccepted = false;
  const answer = await model.ask({
    ...question,
    schema: answerSchema,
    async check({ modifications }) {
      try {
        await accept(modifications);
        isAccepted = true;
        return undefined;
      } catch (error) {
        if (error instanceof Refusal) return error.message;
        throw error;
      }
    },
  });
  // A remembered answer need not have been through the check.
  if (!isAccepted) await accept(answer.modifications);
}

/** What a modification quotes of the one file that it may touch. */
export function quotedBy({ path, old_content, line_start }: Modification, source: Source): Match {
  if (path !== source.path) throw new Refusal(`Only ${source.path} may be changed here.`);
  const matches = old_content ? matcherIn(source.text)(old_content) : [];
  const match = chosenMatch(matches, line_start);
  if (match) return match;
  if (matches.length > 0) throw new Refusal("old_content matches in several places. Give its line as line_start.");
  throw new Refusal("old_content is not in the file. Copy it from the numbered lines, without the numbers.");
}

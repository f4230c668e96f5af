import { digest } from "../../domain/digest.ts";
import { Refusal } from "../../domain/errors.ts";
import type { Model, Question, Tool } from "../../domain/model.ts";

const WARN_AT_REPEAT = 3;
const STOP_AT_REPEAT = 5;
const WARN_AT_CALLS_LEFT = 5;
const TURNS_TO_ANSWER = 3;

/** Not a `Refusal`, which would only be shown to the model. */
class GoingInCircles extends Error {}

/** Asks with a ration of tool calls. The model is told when it runs low, and is stopped if it repeats itself. */
export async function askWithTools<Answer>(
  model: Model,
  question: Question<Answer> & { readonly tools: readonly Tool[] },
  calls: number,
): Promise<Answer> {
  try {
    return await model.ask({ ...question, tools: rationed(question.tools, calls), maxTurns: calls + TURNS_TO_ANSWER });
  } catch (error) {
    throw error instanceof GoingInCircles ? new Refusal(error.message) : error;
  }
}

function rationed(tools: readonly Tool[], calls: number): Tool[] {
  const seen = new Map<string, number>();
  let left = calls;
  return tools.map((tool) => ({
    ...tool,
    async run(input) {
      if (--left < 0) return "No calls are left. Give your answer now.";
      const result = await resultOf(tool, input);
      const step = digest([tool.name, input, result]);
      const times = (seen.get(step) ?? 0) + 1;
      // After an edit that is new, the same command is a new experiment, even if it fails as before.
      if (times === 1 && tool.name === "edit") seen.clear();
      seen.set(step, times);
      if (times === STOP_AT_REPEAT) {
        throw new GoingInCircles(`The model made the same call of ${tool.name} ${times} times, with the same result.`);
      }
      const notes = [
        times >= WARN_AT_REPEAT && "[You have had this result before. Do something else, or answer.]",
        left <= WARN_AT_CALLS_LEFT && `[Calls left: ${left}.]`,
      ];
      return [result, ...notes].filter(Boolean).join("\n");
    },
  }));
}

async function resultOf(tool: Tool, input: unknown): Promise<string> {
  try {
    return await tool.run(input);
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

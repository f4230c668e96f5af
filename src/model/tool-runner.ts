import { z } from "zod";
import { digest } from "../base/digest.ts";
import { PermanentError } from "../base/errors.ts";
import { fencedCode } from "../base/markdown/markdown.ts";
import { truncateAtWord } from "../base/truncate.ts";
import type { Validated } from "../base/validate-json.ts";
import type { Tool } from "../domain/model.ts";
import { parseModelJson } from "./json.ts";
import type { ModelMessage, ModelReply, ToolCall } from "./provider.ts";
import { inToolSpan, type ModelTracing } from "./tracing.ts";

const REPEATS_TO_WARN = 2;
const REPEATS_TO_STOP = 3;
const MALFORMED = "This call of a tool was malformed, and was not run. Follow the tool's schema exactly.";
const MAX_QUOTED_CHARACTERS = 1000;
const REPEATING = "You have done exactly this before, with the same result. Do something else, or give your answer.";

/** What running one reply's tool calls gave: their results, and any warnings for the model. */
export interface ToolStep {
  readonly results: ModelMessage[];
  readonly remarks: string[];
}

/**
 * Returns a function that runs one conversation's tool calls. It warns, and then stops, a model that is stuck in a
 * loop.
 */
export function createToolRunner(
  tools: readonly Tool[],
  tracing: ModelTracing,
  isOver: () => boolean,
): (reply: ModelReply) => Promise<ToolStep> {
  const seen = new Set<string>();
  // Steps in a row that brought nothing new. Running the tests again after an edit is no repeat: the edit was new.
  let repeats = 0;

  return async ({ text, toolCalls, ending }) => {
    const results: ModelMessage[] = [];
    let [hasFailed, isHalted] = [false, false];
    for (const call of toolCalls) {
      const tool = tools.find(({ name }) => name === call.name);
      let result: Validated<string>;
      if (isOver()) result = { complaint: "Not run." };
      else if (isHalted || (hasFailed && tool?.isStep))
        result = { complaint: "Not run, since an earlier call failed." };
      else result = await runTool(tool, call, tracing);
      hasFailed ||= "complaint" in result;
      isHalted ||= hasFailed && tool?.isStep === true;
      results.push({ role: "tool", callId: call.id, text: "value" in result ? result.value : result.complaint });
    }
    if (isOver()) return { results, remarks: [] };
    const step = digest([toolCalls.map((call) => [call.name, call.arguments]), results.map(({ text }) => text)]);
    repeats = seen.has(step) ? repeats + 1 : 0;
    seen.add(step);
    if (repeats >= REPEATS_TO_STOP) {
      const what = toolCalls.map(({ name }) => name).join(", ") || "a malformed call";
      throw new PermanentError(
        `The model was stopped, because it kept repeating a step (${what}) that brought nothing new.`,
      );
    }
    const remarks =
      ending === "malformed-call" ? [`${MALFORMED}\n\n${fencedCode(truncateAtWord(text, MAX_QUOTED_CHARACTERS))}`] : [];
    return { results, remarks: repeats >= REPEATS_TO_WARN ? [...remarks, REPEATING] : remarks };
  };
}

async function runTool(tool: Tool | undefined, call: ToolCall, tracing: ModelTracing): Promise<Validated<string>> {
  if (!tool) return { complaint: `There is no tool named ${call.name}.` };
  // Some servers send no text at all for a call without arguments.
  const input = parseModelJson(z.preprocess(withoutNulls, tool.input), call.arguments || "{}");
  if ("complaint" in input) return input;
  try {
    return { value: await inToolSpan(tracing, tool.name, input.value, () => tool.run(input.value)) };
  } catch (error) {
    if (error instanceof PermanentError) return { complaint: error.message };
    throw error;
  }
}

/** Many models write null for an argument that they mean to leave out. */
function withoutNulls(input: unknown): unknown {
  if (typeof input !== "object" || input === null) return input;
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}

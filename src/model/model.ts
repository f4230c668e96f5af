import type { Checked } from "../domain/checked.ts";
import { Refusal } from "../domain/errors.ts";
import type { Model, Question } from "../domain/model.ts";
import { inSpan } from "../telemetry/trace.ts";
import { jsonSchemaOf, objectIn, parseJson } from "./json.ts";
import type { Meter } from "./metered.ts";
import { renderPrompt } from "./prompts.ts";
import type { JsonSchema, Message, Reply } from "./provider.ts";
import { repliesFor } from "./replies.ts";
import { toolRunner } from "./tools.ts";

const MAX_REPAIRS = 2;
const MAX_TURNS = 24;
const LAST_TURN = "Your next turn is your last. Call no more tools: give your answer now.";
const CUT_OFF = "It was cut off at the limit on output (maxOutputTokens), so it must be shorter.";

export interface ModelOptions extends Meter {
  /** The folder that holds `prompts/`. */
  readonly guides: string;
}

export function createModel(options: ModelOptions): Model {
  return { ask: (question) => inSpan(`ask ${question.prompt}`, {}, () => converse(options, question)) };
}

async function converse<Answer>(options: ModelOptions, question: Question<Answer>): Promise<Answer> {
  const { maxTurns = MAX_TURNS, tools = [] } = question;
  const answer = jsonSchemaOf(question.schema);
  const offered = tools.map(({ name, description, input }) => ({ name, description, parameters: jsonSchemaOf(input) }));
  const replies = repliesFor(options, question);
  const runTools = toolRunner(tools, options);
  // Only ever appended to, so that providers can cache the prefix.
  const messages: Message[] = [];

  let unsent = await opening(options.guides, question, answer);
  let repairs = 0;
  for (let turn = 1; ; turn++) {
    const isLast = turn >= maxTurns + repairs;
    if (isLast && tools.length > 0) unsent = withRemark(unsent, LAST_TURN);
    messages.push(...unsent.map(cleanedBy(options)));
    const reply = await replies.to({ messages, tools: offered, answer });
    if (reply.ending === "declined") {
      throw new Refusal(`The model declined: ${reply.text || "its service's content filter stopped the answer."}`);
    }
    messages.push(spoken(reply));

    if (reply.ending === "malformed-call" || (reply.ending === "complete" && reply.toolCalls.length > 0)) {
      if (isLast) throw new Refusal(`The model had not answered after ${maxTurns} turns.`);
      const { results, warning } = await runTools(reply);
      unsent = warning ? withRemark(results, warning) : results;
      continue;
    }

    const checked = await checkAnswer(question, reply);
    if ("value" in checked) {
      await replies.share();
      return checked.value;
    }
    if (++repairs > MAX_REPAIRS) {
      throw new Refusal(`The model gave no usable answer in ${repairs} tries. ${checked.complaint}`);
    }
    const text = `That answer was not used. ${checked.complaint}\n\nGive the whole answer again, corrected.`;
    unsent = [{ role: "user", text }];
  }
}

async function opening<Answer>(guides: string, question: Question<Answer>, answer: JsonSchema): Promise<Message[]> {
  const { instructions, material } = await renderPrompt(guides, question.prompt, question.variables);
  const format = `Give your answer as one JSON object, with nothing around it, in this schema:\n${JSON.stringify(answer)}`;
  return [
    { role: "system", text: [instructions, question.notes, format].filter(Boolean).join("\n\n") },
    { role: "user", text: material },
  ];
}

/** Within the last message, because some chat templates allow no user's message straight after a tool's. */
function withRemark(messages: readonly Message[], remark: string): Message[] {
  return messages.map((message, index) =>
    index === messages.length - 1 ? { ...message, text: `${message.text}\n\n${remark}` } : message,
  );
}

/** Text that was shortened may end in half a character, and services refuse the whole request for that. */
function cleanedBy({ scrub }: ModelOptions): (message: Message) => Message {
  return (message) => ({ ...message, text: Buffer.from(scrub(message.text)).toString() });
}

/** The calls in a reply that was cut off may be cut off too, and are never run. Services refuse an empty turn. */
function spoken({ text, toolCalls, ending, reasoning }: Reply): Message {
  if (ending === "complete" && (text || toolCalls.length > 0)) return { role: "assistant", text, toolCalls, reasoning };
  return { role: "assistant", text: text || "(nothing)", toolCalls: [], reasoning: [] };
}

async function checkAnswer<Answer>(question: Question<Answer>, reply: Reply): Promise<Checked<Answer>> {
  if (reply.ending === "cut-off") return { complaint: CUT_OFF };
  const parsed = parseJson(question.schema, objectIn(reply.text));
  const complaint = "value" in parsed ? await question.check?.(parsed.value) : undefined;
  return complaint === undefined ? parsed : { complaint };
}

import { PermanentError } from "../base/errors.ts";
import type { Validated } from "../base/validate-json.ts";
import type { Model, ModelQuestion, ModelTask, Transcript } from "../domain/model.ts";
import { inSpan } from "../telemetry/trace.ts";
import { extractJsonObject, parseModelJson, toModelJsonSchema } from "./json.ts";
import { CALLS_NOT_PARSED, type ModelReply } from "./provider.ts";
import { type ModelOptions, openSession } from "./session.ts";

const MAX_REPAIRS = 2;
const MAX_TURNS = 24;
const LAST_TURN = "Your next turn is your last. Call no more tools: give your answer now.";
/** Enough turns to end a task in order, and to mend one failure. */
const TURNS_TO_END = 3;
const NO_CALL = "It calls no tool, and nobody reads anything else. Go on, or end the work, with a tool.";
const UNUSABLE: Partial<Record<ModelReply["ending"], string>> = {
  "cut-off": "It was cut off at the limit on output (maxOutputTokens), so it must be shorter.",
  "context-full": "It was cut off because the model's context is full, so it must be shorter.",
  "call-as-text": "It is a call of a tool written as text, and was not run. Make a real call instead.",
};

/** Creates the `Model` that agents use. */
export function createModel(options: ModelOptions): Model {
  return {
    ask: (question) => inSpan(`ask ${question.prompt}`, {}, () => ask(options, question)),
    converse: (task) => inSpan(`ask ${task.prompt}`, {}, () => converse(options, task)),
  };
}

/**
 * Calls the model and runs its tools until it gives a valid answer. An invalid answer is sent back with the reason, at
 * most `MAX_REPAIRS` times.
 */
async function ask<Answer, Result>(options: ModelOptions, question: ModelQuestion<Answer, Result>): Promise<Result> {
  const { maxTurns = MAX_TURNS, tools = [] } = question;
  const session = await openSession(options, question, toModelJsonSchema(question.schema));
  let repairs = 0;
  for (let turn = 1; ; turn++) {
    const isLast = turn >= maxTurns + repairs;
    if (isLast && tools.length > 0) session.tell(LAST_TURN);
    const { reply, isShown } = await session.nextReply();
    if (callsTools(reply)) {
      if (isLast) throw new PermanentError(`The model had not answered after ${maxTurns} turns.`);
      await session.runTools(reply);
      continue;
    }

    const checked = await validateAnswer(question, reply);
    if ("value" in checked) {
      await session.saveToCache();
      return checked.value;
    }
    if (++repairs > MAX_REPAIRS) throw noUsableAnswer(reply, checked.complaint);
    session.tell(`${notUsed(isShown, checked.complaint)}\n\nGive the whole answer again, corrected.`);
  }
}

/** Calls the model and runs its tools until one of them has ended the task. */
async function converse(options: ModelOptions, task: ModelTask): Promise<Transcript> {
  const { maxTurns = MAX_TURNS } = task;
  const session = await openSession(options, task);
  let repairs = 0;
  for (let turnsLeft = maxTurns; !task.isOver(); turnsLeft--) {
    if (turnsLeft === 0) throw new PermanentError(`The model had not finished after ${maxTurns} turns.`);
    if (turnsLeft === TURNS_TO_END) session.tell(`You have ${turnsLeft} turns left. End the work now.`);
    const { reply, isShown } = await session.nextReply();
    if (callsTools(reply)) {
      repairs = 0;
      await session.runTools(reply);
      continue;
    }

    const complaint = UNUSABLE[reply.ending] ?? NO_CALL;
    if (++repairs > MAX_REPAIRS) throw noUsableAnswer(reply, complaint);
    session.tell(notUsed(isShown, complaint));
  }
  await session.saveToCache();
  return session.transcript();
}

function callsTools({ ending, toolCalls }: ModelReply): boolean {
  return ending === "malformed-call" || (ending === "complete" && toolCalls.length > 0);
}

function notUsed(isShown: boolean, complaint: string): string {
  return `${isShown ? "That answer" : "You gave an answer here that is not shown. It"} was not used. ${complaint}`;
}

function noUsableAnswer({ ending }: ModelReply, complaint: string): PermanentError {
  const why = ending === "call-as-text" ? CALLS_NOT_PARSED : complaint;
  return new PermanentError(`The model gave no usable answer in ${MAX_REPAIRS + 1} tries. ${why}`);
}

async function validateAnswer<Answer, Result>(
  question: ModelQuestion<Answer, Result>,
  reply: ModelReply,
): Promise<Validated<Result>> {
  const unusable = UNUSABLE[reply.ending];
  if (unusable) return { complaint: unusable };
  const parsed = parseModelJson(question.schema, extractJsonObject(reply.text));
  if (!("value" in parsed)) return parsed;
  const complaint = await question.check?.(parsed.value);
  if (complaint !== undefined) return { complaint };
  // With no `evaluate`, `Result` is `Answer`.
  return question.evaluate?.(parsed.value) ?? (parsed as Validated<Answer & Result>);
}

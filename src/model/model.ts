import { type ZodType, z } from "zod";
import { messageOf, Refusal } from "../domain/errors.ts";
import type { Ledger, Model, Question, Tool } from "../domain/model.ts";
import type { Scrub } from "../telemetry/scrub.ts";
import { meteredCall } from "./metered.ts";
import { renderPrompt } from "./prompts.ts";
import type { JsonSchema, Message, Provider, ToolCall } from "./provider.ts";

const MAX_REPAIRS = 2;
const MAX_TURNS = 24;

export interface ModelOptions {
  readonly provider: Provider;
  /** The folder that holds `prompts/`. */
  readonly guides: string;
  readonly scrub: Scrub;
  readonly ledger?: Ledger;
}

type Checked<T> = { readonly value: T } | { readonly complaint: string };

export function createModel({ provider, guides, scrub, ledger }: ModelOptions): Model {
  return {
    async ask<Answer>(question: Question<Answer>): Promise<Answer> {
      const { instructions, material } = await renderPrompt(guides, question.prompt, question.variables);
      const answer = jsonSchemaOf(question.schema);
      const tools = (question.tools ?? []).map(({ name, description, input }) => ({
        name,
        description,
        parameters: jsonSchemaOf(input),
      }));
      const format = `Give your answer as one JSON object, with nothing around it, in this schema:\n${JSON.stringify(answer)}`;
      // Only ever appended to, so that providers can cache the prefix.
      const messages: Message[] = [
        { role: "system", text: scrub(`${instructions}\n\n${format}`) },
        { role: "user", text: scrub(material) },
      ];

      const { maxTurns = MAX_TURNS } = question;
      let repairs = 0;
      for (let turn = 0; turn < maxTurns + repairs; turn++) {
        const reply = await meteredCall(provider, ledger, question.prompt, { messages, tools, answer });
        messages.push({ role: "assistant", ...reply });
        for (const call of reply.toolCalls) {
          messages.push({ role: "tool", callId: call.id, text: scrub(await runTool(question.tools ?? [], call)) });
        }
        if (reply.toolCalls.length > 0) continue;

        const checked = await checkAnswer(question, reply.text);
        if ("value" in checked) return checked.value;
        if (++repairs > MAX_REPAIRS) {
          throw new Refusal(`The model gave no usable answer in ${repairs} tries. ${checked.complaint}`);
        }
        const text = `That answer was not used. ${checked.complaint}\n\nGive the whole answer again, corrected.`;
        messages.push({ role: "user", text: scrub(text) });
      }
      throw new Refusal(`The model had not answered after ${maxTurns} turns.`);
    },
  };
}

async function checkAnswer<Answer>(question: Question<Answer>, text: string): Promise<Checked<Answer>> {
  // Models that ignore `response_format` put a code fence or a sentence around the object.
  const parsed = parse(question.schema, text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  const complaint = "value" in parsed ? await question.check?.(parsed.value) : undefined;
  return complaint === undefined ? parsed : { complaint };
}

async function runTool(tools: readonly Tool[], call: ToolCall): Promise<string> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return `There is no tool named ${call.name}.`;
  const input = parse(tool.input, call.arguments);
  if ("complaint" in input) return input.complaint;
  try {
    return await tool.run(input.value);
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

function parse<T>(schema: ZodType<T>, text: string): Checked<T> {
  try {
    const parsed = schema.safeParse(JSON.parse(text));
    return parsed.success ? { value: parsed.data } : { complaint: z.prettifyError(parsed.error) };
  } catch (error) {
    return { complaint: `It is not a JSON object: ${messageOf(error)}` };
  }
}

function jsonSchemaOf(schema: ZodType): JsonSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    // Zod bounds every integer by the safe range, which only costs tokens.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return rest;
}

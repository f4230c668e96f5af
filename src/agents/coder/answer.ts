import { z } from "zod";
import { bulletList, inlineCode, joinBlocks } from "../../base/markdown/markdown.ts";
import type { Outcome } from "../../domain/expert.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { indexTools } from "../toolkit/index-tools.ts";
import { escapeModelText } from "../toolkit/model-text.ts";
import { readingTools } from "../toolkit/reading-tools.ts";
import type { CoderAssignment } from "./assignment.ts";
import { ticketVariables } from "./prompt-material.ts";
import { validateReferences } from "./references.ts";

const MAX_TURNS = 20;

const referenceSchema = z.object({
  path: z.string(),
  from: z.int().min(1),
  to: z.int().min(1),
  quote: z.string().trim().min(1),
  shows: z.string(),
});

const answerSchema = z.object({
  references: z.array(referenceSchema).max(12),
  found: z.boolean(),
  paragraphs: z.array(z.string().trim().min(1)).min(1),
});
type Answer = z.infer<typeof answerSchema>;

/** Answers a question about the code, with references that are checked against the files. */
export async function answerQuestion(assignment: CoderAssignment): Promise<Outcome> {
  const { task, model, tester, attachments, folder, base, t } = assignment;
  const files = task.workspace.original;
  const { paragraphs, references } = await model.ask({
    prompt: "coder-answer",
    variables: await ticketVariables(assignment),
    pictures: attachments.pictures,
    schema: answerSchema,
    check: (given) => validateAnswer(given, files),
    tools: [...readingTools(files, folder), ...indexTools(tester.index), ...attachments.tools],
    maxTurns: MAX_TURNS,
  });

  await assignment.privacy.exempt(references.map(({ path }) => path));
  const commit = inlineCode(base.slice(0, 12));
  const places = references.map(
    ({ path, from, to, shows }) =>
      `${inlineCode(`${path}:${from === to ? from : `${from}-${to}`}`)}: ${escapeModelText(shows)}`,
  );
  const sources =
    places.length > 0 && joinBlocks(t({ en: `At commit ${commit}:`, ko: `커밋 ${commit} 기준:` }), bulletList(places));
  return { status: "answered", report: joinBlocks(...paragraphs.map(escapeModelText), sources) };
}

async function validateAnswer({ found, references, paragraphs }: Answer, files: Snapshot): Promise<string | undefined> {
  if (found && references.length === 0) return "Give the references that the answer rests on.";
  const text = [...paragraphs, ...references.map(({ shows }) => shows)].join("\n");
  return validateReferences(references, text, files);
}

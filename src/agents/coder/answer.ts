import { z } from "zod";
import type { Outcome } from "../../domain/expert.ts";
import { blocks, bullets, code } from "../../domain/markdown.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { splitLines } from "../../workspace/text/lines.ts";
import { sentences } from "../toolkit/model-text.ts";
import { textIfAny } from "../toolkit/reading-tools.ts";
import { type Assignment, lookingTools } from "./assignment.ts";
import { shortlist } from "./material.ts";

const MAX_TURNS = 20;
const MENTION = /(?<![\w./:@-])([\w./-]+\.[A-Za-z]\w*)(?::|#L)(\d+)(?:[-–]L?(\d+))?/g;

const referenceSchema = z.object({
  path: z.string(),
  from: z.int().min(1),
  to: z.int().min(1),
  quote: z.string().trim().min(1),
  shows: z.string(),
});
type Reference = z.infer<typeof referenceSchema>;

const answerSchema = z.object({
  references: z.array(referenceSchema).max(12),
  found: z.boolean(),
  paragraphs: z.array(z.string().trim().min(1)).min(1),
});
type Answer = z.infer<typeof answerSchema>;

export async function answer(assignment: Assignment): Promise<Outcome> {
  const { task, model, ticket, folder, t } = assignment;
  const files = task.workspace.original;
  const variables = { ...(await shortlist(assignment)), ticket, folder, asked: task.asked ?? [] };
  const check = (given: Answer): Promise<string | undefined> => faultOf(given, files);
  const question = { prompt: "coder-answer", variables, schema: answerSchema, check };
  const { paragraphs, references } = await model.ask({
    ...question,
    tools: lookingTools(assignment, files),
    maxTurns: MAX_TURNS,
  });

  await assignment.privacy.exempt(references.map(({ path }) => path));
  const commit = code((await task.workspace.change()).base.slice(0, 12));
  const places = references.map(
    ({ path, from, to, shows }) => `${code(`${path}:${from === to ? from : `${from}-${to}`}`)}: ${sentences(shows)}`,
  );
  const sources =
    places.length > 0 && blocks(t({ en: `At commit ${commit}:`, ko: `커밋 ${commit} 기준:` }), bullets(places));
  return { status: "answered", report: blocks(...paragraphs.map(sentences), sources) };
}

async function faultOf({ found, references, paragraphs }: Answer, files: Snapshot): Promise<string | undefined> {
  if (found && references.length === 0) return "Give the references that the answer rests on.";
  const text = [...paragraphs, ...references.map(({ shows }) => shows)].join("\n");
  const faults = await Promise.all([
    ...references.map((reference) => faultOfReference(reference, files)),
    ...[...text.matchAll(MENTION)].map((mention) => faultOfMention(mention, files)),
  ]);
  return faults.filter(Boolean).join("\n") || undefined;
}

async function faultOfReference(
  { path, from, to, quote }: Omit<Reference, "shows">,
  files: Snapshot,
): Promise<string | undefined> {
  const text = await textIfAny(files, path);
  if (text === undefined) return `There is no text file ${path}. Give the whole path from the repository's top.`;
  const lines = splitLines(text);
  if (from < 1 || from > to || to > lines.length)
    return `${path} has no lines ${from} to ${to}: it has ${lines.length}.`;
  const holdsQuote = (passage: string): boolean => passage.replace(/\s/g, "").includes(quote.replace(/\s/g, ""));
  if (holdsQuote(lines.slice(from - 1, to).join(""))) return undefined;
  const line = lines.findIndex(holdsQuote) + 1;
  return `Lines ${from} to ${to} of ${path} do not hold "${quote}". ${line > 0 ? `Line ${line} does.` : "No line does."}`;
}

/** `db.example.com:5432` is no reference, so a bare name counts only if some file of the repository ends like it. */
async function faultOfMention(
  [, path = "", from, to = from]: RegExpMatchArray,
  files: Snapshot,
): Promise<string | undefined> {
  const extension = path.slice(path.lastIndexOf("."));
  if (!path.includes("/") && !(await files.list()).some((each) => each.endsWith(extension))) return undefined;
  return faultOfReference({ path, from: Number(from), to: Number(to), quote: "" }, files);
}

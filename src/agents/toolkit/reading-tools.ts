import { z } from "zod";
import { Refusal } from "../../domain/errors.ts";
import type { Tool } from "../../domain/model.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { clip } from "../../workspace/sandbox/clip.ts";
import { numbered } from "../../workspace/syntax/focus.ts";
import { outline } from "../../workspace/syntax/outline.ts";
import { splitLines } from "../../workspace/text/lines.ts";

const LONGEST_OUTPUT = 12_000;
const MOST_LINES = 300;
const MOST_HITS = 60;
const MOST_SEARCHED_CHARACTERS = 200_000_000;

/** What lets a model look around one tree, in any encoding. None of them writes. */
export function readingTools(files: Snapshot): Tool[] {
  return [
    tool(
      "search",
      "Lists the lines that contain a text, in any letter case. The text is not a pattern.",
      z.object({ text: z.string().min(2), under: z.string().nullish().describe("Only paths that start with this") }),
      ({ text, under }) => search(files, text, under ?? ""),
    ),
    tool(
      "outline",
      "Lists a file's functions, classes, enums and macros with their lines.",
      z.object({ path: z.string(), containing: z.string().nullish().describe("Only names that contain this") }),
      async ({ path, containing }) => {
        const found = (await outline(path, await textOf(files, path))).filter(({ name }) =>
          name.includes(containing ?? ""),
        );
        return found.map(({ kind, name, startLine, endLine }) => `${startLine}-${endLine} ${kind} ${name}`).join("\n");
      },
    ),
    tool(
      "read",
      `Shows up to ${MOST_LINES} numbered lines of a file.`,
      z.object({ path: z.string(), from: z.int().min(1), to: z.int().min(1) }),
      async ({ path, from, to }) =>
        numbered(await textOf(files, path), [{ startLine: from, endLine: Math.min(to, from + MOST_LINES - 1) }]),
    ),
  ];
}

function tool<Input>(name: string, description: string, input: z.ZodType<Input>, run: Tool<Input>["run"]): Tool<Input> {
  return { name, description, input, run: async (given) => clip(await run(given), LONGEST_OUTPUT) || "Nothing found." };
}

async function textOf(files: Snapshot, path: string): Promise<string> {
  const source = await files.read(path);
  if (!source) throw new Refusal(`There is no file ${path}.`);
  return source.text;
}

/** The file's text, or undefined for one that is missing, binary or too large. */
export async function textIfAny(files: Snapshot, path: string): Promise<string | undefined> {
  try {
    return await textOf(files, path);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

async function search(files: Snapshot, wanted: string, under: string): Promise<string> {
  const needle = wanted.toLowerCase();
  const hits: string[] = [];
  let searched = 0;
  for (const path of (await files.list()).filter((each) => each.startsWith(under))) {
    const text = (await textIfAny(files, path)) ?? "";
    searched += text.length;
    for (const [index, line] of splitLines(text.toLowerCase().includes(needle) ? text : "").entries()) {
      if (line.toLowerCase().includes(needle)) hits.push(`${path}:${index + 1}: ${line.trim().slice(0, 200)}`);
    }
    if (hits.length > MOST_HITS || searched > MOST_SEARCHED_CHARACTERS) {
      return [...hits.slice(0, MOST_HITS), "The search stopped early. Narrow it to see the rest."].join("\n");
    }
  }
  return hits.join("\n");
}

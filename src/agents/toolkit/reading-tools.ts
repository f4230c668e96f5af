import { posix } from "node:path";
import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import type { Tool } from "../../domain/model.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import { numberLines } from "../../syntax/focused-context.ts";
import { type Definition, outline } from "../../syntax/outline.ts";
import { splitLines } from "../../workspace/text/lines.ts";
import { pathPrefixFilter, renderFolderListing } from "./folder-listing.ts";
import { regexMatcher, searchFiles, textMatcher } from "./search-files.ts";
import { defineTool, MAX_TOOL_OUTPUT } from "./tool.ts";

const MAX_LINES = 300;

/**
 * The model's read-only tools for one tree, in any encoding: `search`, `files`, `outline` and `read`. Searches start in
 * `folder`.
 */
export function readingTools(files: Snapshot, folder = ""): Tool[] {
  const under = z
    .string()
    .nullish()
    .describe(`Only paths that start with this${folder && `; "${folder}" unless given, "." for all`}`);
  return [
    defineTool(
      "search",
      "Lists the lines that contain a text, in any letter case, without their indentation.",
      z.object({
        text: z.string().min(2),
        regex: z.boolean().nullish().describe("The text is a case-sensitive regular expression"),
        under,
      }),
      async (input) => {
        const paths = (await files.list()).filter(pathPrefixFilter(input.under ?? folder));
        return searchFiles(
          paths,
          (path) => readTextIfAny(files, path),
          input.regex ? regexMatcher(input.text) : textMatcher(input.text),
        );
      },
    ),
    defineTool(
      "files",
      "Lists files. Where there are many, folders stand for them.",
      z.object({ under, named: z.string().nullish().describe("Only paths that contain this, in any letter case") }),
      async (input) => {
        const paths = (await files.list()).filter(pathPrefixFilter(input.under ?? folder));
        return renderFolderListing(
          paths.filter((path) => path.toLowerCase().includes(input.named?.toLowerCase() ?? "")),
        );
      },
    ),
    defineTool(
      "outline",
      "Lists a file's functions, classes, enums and macros with their lines.",
      z.object({ path: z.string(), containing: z.string().nullish().describe("Only names that contain this") }),
      async ({ path, containing }) => {
        const definitions = await outline(path, await readTextOrThrow(files, path));
        return renderOutline(definitions.filter(({ name }) => name.includes(containing ?? "")));
      },
    ),
    defineTool(
      "read",
      `Shows up to ${MAX_LINES} numbered lines of a file.`,
      z.object({ path: z.string(), from: z.int().min(0).nullish(), to: z.int().min(1).nullish() }),
      async ({ path, from, to }) => read(await readTextOrThrow(files, path), from || 1, to ?? Number.POSITIVE_INFINITY),
    ),
  ];
}

export function renderOutline(definitions: readonly Definition[]): string {
  return definitions.map(({ kind, name, startLine, endLine }) => `${startLine}-${endLine} ${kind} ${name}`).join("\n");
}

/** The file's text, or undefined for one that is missing, binary or too large. */
export async function readTextIfAny(files: Snapshot, path: string): Promise<string | undefined> {
  try {
    return (await files.read(path))?.text;
  } catch (error) {
    if (error instanceof PermanentError) return undefined;
    throw error;
  }
}

async function readTextOrThrow(files: Snapshot, path: string): Promise<string> {
  const source = await files.read(posix.normalize(path));
  if (source) return source.text;
  const name = posix.basename(path).toLowerCase();
  const namesakes = (await files.list()).filter((each) => posix.basename(each).toLowerCase() === name).slice(0, 5);
  throw new PermanentError(
    `There is no file ${path}.${namesakes.length > 0 ? ` There is ${namesakes.join(", ")}.` : ""}`,
  );
}

/**
 * Shows numbered lines. It stops early where they are long, since a gap in the middle would be taken for the file's own
 * text.
 */
function read(text: string, from: number, to: number): string {
  const total = splitLines(text).length;
  if (from > total) return `The file has ${total} lines.`;
  const wanted = Math.min(Math.max(from, to), total);
  const lines = numberLines(text, [{ startLine: from, endLine: Math.min(wanted, from + MAX_LINES - 1) }]).split("\n");
  let room = MAX_TOOL_OUTPUT - 100;
  const shown = lines.filter((line) => {
    room -= line.length + 1;
    return room >= 0;
  });
  const next = from + shown.length;
  return [...shown, ...(next <= wanted ? [`[Read on from line ${next}. The file has ${total} lines.]`] : [])].join(
    "\n",
  );
}

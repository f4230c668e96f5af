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
    .optional()
    .describe(`A path prefix${folder && `; "${folder}" unless given, "." for all`}`);
  return [
    defineTool(
      "search",
      "Lists lines that contain a text, in any case.",
      z.object({
        text: z.string().min(2),
        regex: z.boolean().optional().describe("Case-sensitive"),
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
      "Lists files.",
      z.object({ under, named: z.string().optional().describe("Part of a path") }),
      async (input) => {
        const paths = (await files.list()).filter(pathPrefixFilter(input.under ?? folder));
        return renderFolderListing(
          paths.filter((path) => path.toLowerCase().includes(input.named?.toLowerCase() ?? "")),
        );
      },
    ),
    defineTool(
      "outline",
      "Lists a file's definitions.",
      z.object({ path: z.string(), containing: z.string().optional() }),
      async ({ path, containing }) => {
        const definitions = await outline(path, await readTextOrThrow(files, path));
        return renderOutline(definitions.filter(({ name }) => name.includes(containing ?? "")));
      },
    ),
    defineTool(
      "read",
      `Shows up to ${MAX_LINES} lines.`,
      z.object({ path: z.string(), from: z.int().min(0).optional(), to: z.int().min(1).optional() }),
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

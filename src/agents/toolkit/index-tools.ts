import { z } from "zod";
import { groupBy } from "../../base/collections.ts";
import type { CodeIndex, RelatedFile, RelatedOptions, SymbolLocation } from "../../domain/code-index.ts";
import type { Tool } from "../../domain/model.ts";
import { isHeader } from "../../search/file-roles.ts";
import { defineTool } from "./tool.ts";

const MAX_LOCATIONS = 40;
const MAX_RELATED = 12;
const MAX_RELATED_TO_ONE = 8;

/**
 * The model's tools that query the code index: `definition`, `callers`, `related` and `similar`. They see the code as
 * it was before any edit.
 */
export function indexTools(index: () => Promise<CodeIndex>): Tool[] {
  const named = z.object({ symbol: z.string().min(1) });
  return [
    defineTool("definition", "Finds a definition, as on the base.", named, async ({ symbol }) =>
      formatLocations(await (await index()).definition(symbol)),
    ),
    defineTool("callers", "Lists a name's users, as on the base.", named, async ({ symbol }) =>
      formatLocations(await (await index()).callers(symbol)),
    ),
    defineTool(
      "related",
      "Lists files that tend to change with this one.",
      z.object({ path: z.string() }),
      async ({ path }) => formatRelated(await (await index()).related([path], { limit: MAX_RELATED_TO_ONE })),
    ),
    defineTool(
      "similar",
      "Lists functions written like this one.",
      z.object({ path: z.string(), name: z.string() }),
      async (place) => formatLocations(await (await index()).similar(place)),
    ),
  ];
}

/**
 * Returns one line for each path, which is empty or names the files that a change to it may reach too. No file is named
 * twice.
 */
export async function describeRelated(
  index: CodeIndex,
  paths: readonly string[],
  options: RelatedOptions,
): Promise<string[]> {
  const related = await index.related(paths, { limit: MAX_RELATED, ...options });
  return paths.map((path) => formatRelated(related.filter(({ to }) => to === path)));
}

function formatRelated(files: readonly RelatedFile[]): string {
  return [...groupBy(files, labelOf)]
    .map(([label, group]) => `${label}: ${group.map(({ path }) => path).join(", ")}`)
    .join("; ");
}

function labelOf({ link, path }: RelatedFile): string {
  if (link === "counterpart") return isHeader(path) ? "header" : "source";
  return link === "caller" ? "used by" : "changes with";
}

function formatLocations(places: readonly SymbolLocation[]): string {
  const lines = places.map(({ path, name, startLine, endLine }) => `${path}:${startLine}-${endLine} ${name}`);
  const more = lines.length > MAX_LOCATIONS ? [`And ${lines.length - MAX_LOCATIONS} more.`] : [];
  return [...lines.slice(0, MAX_LOCATIONS), ...more].join("\n");
}

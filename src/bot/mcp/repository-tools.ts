import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { createMutex } from "../../base/mutex.ts";
import { truncate } from "../../base/truncate.ts";
import { type Modification, modificationSchema, type SourceText } from "../../domain/workspace.ts";
import { splitLines, withoutLineEnd } from "../../workspace/text/lines.ts";

/** Turns a tool's work into its result, and an error into a result that says so. */
export type Answer = (work: () => Promise<string>) => Promise<CallToolResult>;

/** The one working tree that the server was started for. No tool can name another. */
export interface ServedRepository {
  read(path: string): Promise<SourceText>;
  edit(modifications: readonly Modification[]): Promise<string>;
  check(request: z.infer<typeof checkRequestSchema>): Promise<string>;
}

const MAX_LINES = 2000;
const MAX_CHARACTERS = 60_000;

const checkRequestSchema = z.object({
  base: z.string().optional().describe("The revision to compare with. By default, HEAD."),
  ticket: z.string().optional().describe("The request in the user's own words. New numbers are looked for in it."),
  fix: z.boolean().optional().describe("First restore encodings and line ends that another tool harmed."),
  run_checks: z.boolean().optional().describe("Also run the repository's build and tests, which can take minutes."),
});

/** Adds the tools that read, edit and check a working tree without harm to its bytes. They run one at a time. */
export function registerRepositoryTools(server: McpServer, repository: ServedRepository, answer: Answer): void {
  const exclusively = createMutex();
  const inTurn: Answer = (work) => answer(() => exclusively(work));

  server.registerTool(
    "read_file",
    {
      title: "Read a file in its own encoding",
      description:
        "Reads a file of the repository, decoded from its own encoding. Use it for files that are not UTF-8, which other tools garble.",
      inputSchema: {
        path: z.string().describe("Relative to the repository's top."),
        line_start: z.int().min(1).optional(),
        line_end: z.int().min(1).optional(),
      },
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    ({ path, line_start = 1, line_end = Number.POSITIVE_INFINITY }) =>
      inTurn(async () => renderLines(path, await repository.read(path), line_start, line_end)),
  );
  server.registerTool(
    "edit_files",
    {
      title: "Edit files, keeping their bytes",
      description:
        "Edits or creates files, all or none, and keeps each file's encoding, line ends and untouched bytes. old_content must match in one place; line_start picks among several. replace puts new_content in its place, insert puts it after, and delete removes it.",
      inputSchema: { modifications: z.array(modificationSchema).min(1) },
      annotations: { destructiveHint: true, openWorldHint: false },
    },
    ({ modifications }) => inTurn(() => repository.edit(modifications)),
  );
  server.registerTool(
    "check_change",
    {
      title: "Check the uncommitted change",
      description:
        "Call this when you have finished editing. Checks the working tree for harmed encodings, syntax errors, placeholders, secrets, weakened tests and numbers that the request does not give.",
      inputSchema: checkRequestSchema.shape,
    },
    (request) => inTurn(() => repository.check(request)),
  );
}

function renderLines(path: string, { text, encoding, lineEnds }: SourceText, first: number, last: number): string {
  const lines = splitLines(text).map(withoutLineEnd);
  if (first > Math.min(last, Math.max(lines.length, 1)))
    throw new PermanentError(
      `${path} has ${lines.length} lines. Give a line_start that is within them and not past line_end.`,
    );
  const shown: string[] = [];
  let room = MAX_CHARACTERS;
  for (const line of lines.slice(first - 1, Math.min(last, first - 1 + MAX_LINES))) {
    room -= line.length;
    if (room < 0 && shown.length > 0) break;
    shown.push(`${first + shown.length}\t${truncate(line, MAX_CHARACTERS)}`);
  }
  const range = `lines ${first}-${first + shown.length - 1} of ${lines.length}`;
  return [`${path}: ${encoding}, ${lineEnds} line ends, ${lines.length > 0 ? range : "empty"}`, ...shown].join("\n");
}

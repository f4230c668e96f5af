import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import type { WriteGuard } from "../../domain/change-tester.ts";
import type { Tool } from "../../domain/model.ts";
import type { Workspace } from "../../domain/workspace.ts";
import { numberLines } from "../../syntax/focused-context.ts";
import { diffLines } from "../../workspace/diff/line-diff.ts";
import { validateRepositoryPath } from "../../workspace/edit/paths.ts";
import { splitLines } from "../../workspace/text/lines.ts";
import { readTextIfAny } from "./reading-tools.ts";
import { defineTool } from "./tool.ts";

const LINES_AROUND = 1;

/** The model's tools that change files: `edit`, `create`, `move` and `delete`. */
export function writingTools(workspace: Workspace, guard: WriteGuard): Tool[] {
  async function requireWritable(given: string, text: string): Promise<string> {
    const path = validateRepositoryPath(given);
    const reason = await guard(path, text);
    if (reason) throw new PermanentError(reason);
    return path;
  }

  return [
    defineTool(
      "edit",
      "Replaces one passage.",
      z.object({
        path: z.string(),
        old_content: z.string().describe("Without line numbers"),
        new_content: z.string(),
        line_start: z.int().optional().describe("Picks among several matches"),
        all: z.boolean().optional(),
      }),
      async ({ all, ...edit }) => {
        const path = await requireWritable(edit.path, edit.new_content);
        const before = (await readTextIfAny(workspace, path)) ?? "";
        if (all) return replaceAll(workspace, path, before, edit.old_content, edit.new_content);
        await workspace.apply([{ ...edit, path, action: "replace" }]);
        return describeEdit(path, before, (await readTextIfAny(workspace, path)) ?? "");
      },
    ),
    defineTool("create", "Writes a new file.", z.object({ path: z.string(), content: z.string() }), async (file) => {
      const path = await requireWritable(file.path, file.content);
      if (await workspace.bytes(path)) throw new PermanentError(`${path} exists already. Change it with edit.`);
      await workspace.apply([{ path, action: "create", new_content: file.content }]);
      return `Created ${path}.`;
    }),
    defineTool("move", "Moves a file or folder.", z.object({ from: z.string(), to: z.string() }), async (given) => {
      const from = validateRepositoryPath(given.from.replace(/\/$/, ""));
      const to = validateRepositoryPath(given.to.replace(/\/$/, ""));
      const moved = (await workspace.list()).filter((path) => path === from || path.startsWith(`${from}/`));
      for (const path of moved) {
        await requireWritable(path, "");
        await requireWritable(to + path.slice(from.length), "");
      }
      await workspace.move(from, to);
      return `Moved ${from} to ${to}.`;
    }),
    defineTool("delete", "Removes a file.", z.object({ path: z.string() }), async (file) => {
      const path = await requireWritable(file.path, "");
      await workspace.remove(path);
      return `Deleted ${path}.`;
    }),
  ];
}

async function replaceAll(
  workspace: Workspace,
  path: string,
  content: string,
  old: string,
  text: string,
): Promise<string> {
  // A model writes "\n" for whatever ends the file's lines.
  const lines = old.split(/\r?\n/).map((line) => line.replace(/\W/g, "\\$&"));
  const pattern = new RegExp(lines.join("(?:\\r\\n?|\\n)"), "g");
  const matches = old === "" ? [] : [...content.matchAll(pattern)];
  if (matches.length === 0) throw new PermanentError(`${path} does not contain that exact text.`);
  await workspace.splice(
    matches.map(({ index, 0: found }) => ({ path, start: index, end: index + found.length, text })),
  );
  return `Replaced ${matches.length === 1 ? "1 match" : `${matches.length} matches`} in ${path}.`;
}

/** Shows the edited lines. That saves the model a call, and shows it a doubled or lost line at once. */
function describeEdit(path: string, before: string, after: string): string {
  const ranges = diffLines(splitLines(before), splitLines(after)).map(({ afterStart, afterCount }) => ({
    startLine: afterStart + 1 - LINES_AROUND,
    endLine: afterStart + afterCount + LINES_AROUND,
  }));
  return ranges.length > 0 ? `${path} now reads:\n${numberLines(after, ranges)}` : `That left ${path} as it was.`;
}

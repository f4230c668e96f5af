import { z } from "zod";
import type { CommandEffect, CommandResult, CommandWorkspace, WriteGuard } from "../../domain/change-tester.ts";
import type { Tool } from "../../domain/model.ts";
import { defineTool } from "./tool.ts";

const MAX_LISTED_PATHS = 12;
const MAX_NOTES = 8;
const NO_FORMATTER = "No formatter ran: no file is changed, or none is known for these files or can be run here.";

/** The model's tools that run commands on its files: `run` and `format`. */
export function commandTools(workspace: CommandWorkspace, guard?: WriteGuard): Tool[] {
  return [
    defineTool(
      "run",
      "Runs a shell line in your files, offline. Dependencies are installed, and builds last. What it changes is kept. " +
        "Git has the history.",
      z.object({
        command: z.string().min(1),
        install: z.boolean().nullish().describe("Lets a package manager reach its registry"),
      }),
      async ({ command, install }) =>
        renderCommandResult(await workspace.run(command, { install: install ?? false, guard })),
    ),
    defineTool("format", "Runs the project's formatter on the changed files.", z.object({}), async () => {
      const effect = await workspace.format({ force: true, guard });
      return effect ? renderCommandResult(effect) : NO_FORMATTER;
    }),
  ];
}

export function renderCommandResult(result: CommandResult | CommandEffect): string {
  const { ok, output, problem } = result;
  const effects = "changed" in result ? describeEffects(result) : [];
  return [ok ? "The command succeeded." : "The command failed.", problem, ...effects, output]
    .filter(Boolean)
    .join("\n");
}

function describeEffects({ changed, notes }: CommandEffect): string[] {
  const lists = (["added", "changed", "deleted"] as const).flatMap((wanted) => {
    const paths = changed.filter(({ state }) => state === wanted).map(({ path }) => path);
    const more = paths.length > MAX_LISTED_PATHS ? ` and ${paths.length - MAX_LISTED_PATHS} more` : "";
    return paths.length > 0 ? [`It ${wanted} ${paths.slice(0, MAX_LISTED_PATHS).join(", ")}${more}.`] : [];
  });
  const more = notes.length > MAX_NOTES ? [`And ${notes.length - MAX_NOTES} more such notes.`] : [];
  return [...lists, ...notes.slice(0, MAX_NOTES), ...more];
}

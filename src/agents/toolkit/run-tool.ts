import { z } from "zod";
import { cutLog } from "../../base/cut-log.ts";
import { truncateMiddle } from "../../base/truncate-middle.ts";
import type { CommandEffect, CommandResult, CommandWorkspace, WriteGuard } from "../../domain/change-tester.ts";
import type { Tool } from "../../domain/model.ts";
import { defineTool } from "./tool.ts";

const LONGEST_OUTPUT = 10_000;
const MAX_LISTED_PATHS = 12;
const MAX_NOTES = 8;
const NO_FORMATTER = "No formatter ran: no file is changed, or none is known for these files or can be run here.";

/** The model's tools that run commands on its files: `run` and `format`. */
export function commandTools(workspace: CommandWorkspace, guard?: WriteGuard): Tool[] {
  return [
    defineTool(
      "run",
      "Runs a shell line, offline, with dependencies and git history. Its changes, builds and $HOME are kept; /tmp is not.",
      z.object({
        command: z.string().min(1),
        install: z.boolean().optional().describe("Allows package registries"),
      }),
      async ({ command, install }) => renderCommandResult(await workspace.run(command, { install, guard })),
    ),
    defineTool("format", "Runs the project's formatter on the changed files.", z.object({}), async () => {
      const effect = await workspace.format({ force: true, guard });
      return effect ? renderCommandResult(effect) : NO_FORMATTER;
    }),
  ];
}

/** Tells the model how a command ended and what it changed. Of a long output that failed, the errors are kept. */
export function renderCommandResult(result: CommandResult | CommandEffect): string {
  const { ok, problem } = result;
  const output = (ok ? truncateMiddle : cutLog)(result.output, LONGEST_OUTPUT);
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

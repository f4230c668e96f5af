import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { truncateMiddle } from "../../base/truncate-middle.ts";
import type { Tool } from "../../domain/model.ts";
import type { Change } from "../../domain/workspace.ts";
import type { StepContext } from "./step.ts";

/** More than other tools may give: a site that is cut out of it is forgotten. */
const LONGEST_REPORT = 30_000;

const DESCRIPTION =
  "To add one more of a kind (a language, protocol, provider), call this before plan. It registers the name wherever " +
  "the most similar sibling, or the one the ticket names, is registered, and lists the sites left to you.";

/** The `draft` tool. What it writes becomes part of what the plan builds on, so it counts towards approval. */
export function draftTool({ tester, workspace, progress }: StepContext): Tool<{ name: string; sibling: string }> {
  let last: { name: string; before: Change | undefined } | undefined;
  return {
    name: "draft",
    description: DESCRIPTION,
    input: z.object({ name: z.string(), sibling: z.string().describe("As the code spells it") }),
    async run({ name, sibling }) {
      if (progress.planned) throw new PermanentError("A draft comes before the plan. Write the sites yourself.");
      const before = last?.name === name ? last.before : progress.start;
      const { change, report } = await tester.draft(before, { name, sibling });
      await workspace.reset(change);
      progress.start = change;
      last = { name, before };
      const advice =
        "What is written is in your files, and may be wrong or incomplete. Line numbers are from before it. " +
        "Plan the rest, or call draft again to replace it.";
      return `${truncateMiddle(report, LONGEST_REPORT)}\n\n${advice}`;
    },
  };
}

import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { truncateMiddle } from "../../base/truncate-middle.ts";
import type { Tool } from "../../domain/model.ts";
import type { Change } from "../../domain/workspace.ts";
import { renderCommandResult } from "../toolkit/run-tool.ts";
import { phaseOf } from "./progress.ts";
import { defineStep, type StepContext } from "./step.ts";
import { findAlteredTests, fingerprintTest, sourcesCutByTest, testFingerprintSchema } from "./test-files.ts";

const MAX_UNLOCKS = 2;
const LINES_BEFORE = 4;
const LINES_AFTER = 6;
const LONGEST_FAILURE = 2000;

/** A test that AEA itself has seen fail before the fix. */
export const proofSchema = z.object({
  command: z.string(),
  /** The part of the output that shows the bug. */
  failure: z.string(),
  /** Empty if a test that was there already shows it. */
  files: z.array(testFingerprintSchema),
});
export type BugProof = z.infer<typeof proofSchema>;

/** How the attempt to reproduce a bug ended. `change` has the test, and nothing of the fix. */
export type Reproduction =
  | { readonly proof: BugProof; readonly change: Change; readonly notReproduced?: never }
  | { readonly proof?: never; readonly notReproduced: string };

const reproductionSchema = z.object({
  command: z.string().trim().optional().describe("Builds and runs only that test, in a clean copy. No pipes"),
  expect: z.string().trim().optional().describe("Text in its output that shows the bug"),
  cannot: z.string().trim().optional().describe("Instead: why no test can show it here"),
});

/** The `reproduce` step, which checks that the bug's test fails and then locks it, and the way back from it. */
export function reproductionTools(context: StepContext): Tool[] {
  const { progress, workspace, privacy, canRun } = context;
  return [
    defineStep(
      "reproduce",
      "Runs the bug's test, which must fail now and pass after the fix.",
      reproductionSchema,
      async ({ command, expect, cannot }) => {
        if (phaseOf(progress, canRun) !== "test") throw new PermanentError("This comes once, after a plan for a bug.");
        if (command && expect) {
          const reproduction = await proveBug(command, expect, context);
          progress.reproduction = reproduction;
          return `It fails, and is locked:\n${reproduction.proof.failure}${await restoreFix(context)}`;
        }
        if (!cannot) throw new PermanentError("Give command and expect, or else cannot.");
        privacy.refuseCopies([cannot]);
        progress.reproduction = { notReproduced: cannot };
        return `The pull request will say so. Remove any test of yours that shows nothing, and fix the bug.${await restoreFix(context)}`;
      },
    ),
    defineStep("unlock_test", "Unlocks the test files and sets your fix aside.", z.object({}), async () => {
      if (!progress.reproduction?.proof) throw new PermanentError("No test is locked.");
      if (progress.unlocks === MAX_UNLOCKS) throw new PermanentError("The test cannot be unlocked again.");
      progress.setAside = { from: progress.reproduction.change, to: await workspace.change() };
      await workspace.reset(progress.reproduction.change);
      progress.unlocks++;
      progress.warned = undefined;
      progress.reproduction = undefined;
      return "Your fix is set aside. Correct the test and call reproduce, which brings the fix back.";
    }),
  ];
}

/** Brings back the fix that `unlock_test` set aside, unless it clashes with the new test. Returns a line that says which. */
async function restoreFix({ tester, workspace, progress }: StepContext): Promise<string> {
  if (!progress.setAside) return "";
  const change = await tester.reapply(progress.setAside, await workspace.change());
  const locked = progress.reproduction?.proof?.files ?? [];
  if (!change || findAlteredTests(await tester.diff(change), locked).length > 0)
    return "\nYour fix clashes with the new test, so make it again.";
  await workspace.reset(change);
  return "\nYour fix is back in the files.";
}

/** Runs the test that the model has written, and refuses it unless it fails in the expected way. */
async function proveBug(
  command: string,
  expected: string,
  { tester, workspace, guard, progress }: StepContext,
): Promise<{ proof: BugProof; change: Change }> {
  const before = progress.start ? await tester.diff(progress.start) : [];
  await workspace.format({ guard });
  const change = await workspace.change();
  const after = await tester.diff(change);
  const cut = sourcesCutByTest(before, after);
  if (cut.length > 0)
    throw new PermanentError(`In ${cut.join(", ")} you may only add lines. Put the others back as they were.`);

  const result = await tester.run(change, command);
  const refusal = (why: string): PermanentError => new PermanentError(`${why}\n${renderCommandResult(result)}`);
  if (result.ok) throw refusal("The test passes without any fix, so it does not show the bug.");
  if (result.problem) throw refusal("The test did not run to its end. Give it a time limit of its own.");
  const lines = result.output.split("\n");
  const wanted = withoutSpaces(expected.split("\n")[0] ?? "");
  const at = lines.findIndex((line) => withoutSpaces(line).includes(wanted));
  if (at < 0) throw refusal("No line of the test's output has what you expect.");
  const shown = lines.slice(Math.max(0, at - LINES_BEFORE), at + 1 + LINES_AFTER).join("\n");
  const failure = truncateMiddle(shown, LONGEST_FAILURE);
  return { change, proof: { command, failure, files: fingerprintTest(before, after) } };
}

function withoutSpaces(text: string): string {
  return text.replace(/\s/g, "");
}

import { z } from "zod";
import { cutLog } from "../../base/cut-log.ts";
import { PermanentError } from "../../base/errors.ts";
import type { ChangeValidation, GateFault } from "../../domain/change-tester.ts";
import type { Tool } from "../../domain/model.ts";
import type { Change, Snapshot } from "../../domain/workspace.ts";
import { isAboutExistingTests } from "../../gate/checks/build-and-test.ts";
import { phaseOf } from "./progress.ts";
import { defineStep, type StepContext } from "./step.ts";
import { addedPassages, findAlteredTests } from "./test-files.ts";

export const MAX_TRIES = 4;
/** The model is asked for less, but a title that is a little long is not worth another turn. */
const LONGEST_TITLE = 100;
const LONGEST_OUTPUT = 3000;

const accountSchema = z.object({
  title: z.string().trim().min(1).max(LONGEST_TITLE).describe("A short commit subject, without the ticket's key"),
  summary: z.string().trim().min(1).describe("A bug's cause, or what differs for a user"),
  changes: z.array(z.string()).min(1),
  unchecked: z.array(z.string()).default([]).describe("What you could not check"),
});
/** What the model says of its work. */
export type ChangeAccount = z.infer<typeof accountSchema>;

/** The `finish` step. It ends the conversation if the change passes its checks, or has failed them too often. */
export function finishTool(context: StepContext): Tool {
  const { tester, workspace, guard, privacy, progress, canRun } = context;
  return defineStep("finish", "Checks the change and opens the pull request.", accountSchema, async (account) => {
    const { planned } = progress;
    if (!planned) throw new PermanentError("Call plan first.");
    if (phaseOf(progress, canRun) === "test") throw new PermanentError("Call reproduce first.");
    const told = [account.title, account.summary, ...account.changes, ...account.unchecked];
    privacy.refuseCopies(told);
    const formatted = await workspace.format({ guard });
    const change = await workspace.change();
    if (["", context.given?.patch].includes(change.patch))
      throw new PermanentError("You have changed no file. Make the change, or stop.");
    const listed = [...planned.plan.files, ...(progress.reproduction?.proof?.files ?? [])].map(
      ({ path }) => `\`${path}\``,
    );
    const objection = await tester.objectionToNewFiles(progress.start, change, [...listed, ...told]);
    if (objection) throw new PermanentError(objection);

    const { faults, weakenedTests, alerts = [] } = await checkChange(change, context);
    if (faults.length === 0) {
      const ending = { kind: "passed", planned, account, weakenedTests } as const;
      const warnings = alerts.filter((alert) => !isAboutExistingTests(alert));
      if (warnings.length > 0 && !progress.warned) {
        progress.warned = { change, ending };
        return `It passes, with warnings. Mend those that show a mistake, if any, and call finish again.\n${warnings.join("\n")}`;
      }
      progress.ending = ending;
      return "It passes.";
    }
    progress.failures = [...progress.failures, faults];
    if (progress.failures.length === MAX_TRIES) progress.ending = { kind: "failing" };
    const reformatted = formatted?.changed.map(({ path }) => path).join(", ");
    const heading = [
      `Try ${progress.failures.length} of ${MAX_TRIES} failed its checks.`,
      reformatted && `Formatting changed ${reformatted}.`,
      progress.reproduction?.proof && "If a test in a locked file is wrong, call unlock_test.",
    ];
    throw new PermanentError([heading.filter(Boolean).join(" "), ...faults.map(renderFault)].join("\n\n"));
  });
}

/** Checks a change, the cheap checks first: private wording, the draft, the bug's test, and then the gate. */
async function checkChange(change: Change, context: StepContext): Promise<ChangeValidation> {
  const { tester, privacy, progress } = context;
  const failed = (fault: GateFault): ChangeValidation => ({ faults: [fault], weakenedTests: [] });
  const files = await tester.diff(change);
  // The guard sees one edit at a time, and a passage can be put together from several.
  const copied = privacy.complaint(files.flatMap(({ diff }) => addedPassages(diff)));
  if (copied) return failed({ name: "Private background", detail: copied });
  const harm = await harmToDraft(context);
  if (harm.length > 0) return failed({ name: "The draft", detail: harm.join("\n") });
  const proof = progress.reproduction?.proof;
  if (proof) {
    const name = "The bug's test";
    const altered = findAlteredTests(files, proof.files);
    if (altered.length > 0) return failed({ name, detail: `The fix alters it, in ${altered.join(", ")}.` });
    const { ok, output, problem } = await tester.run(change, proof.command);
    if (!ok) return failed({ name, detail: `"${proof.command}" still fails. ${problem ?? ""}`.trim(), output });
  }
  return tester.validate(change);
}

/** Has the expert whose draft this is read the ticket's values back from the code, and lists what is newly wrong. */
async function harmToDraft({ task: { draft }, tester, workspace }: StepContext): Promise<string[]> {
  if (!draft) return [];
  const faultsIn = async (files: Snapshot): Promise<string[]> => {
    const { problems, deviations } = await draft.verify(files);
    const wrong = deviations.flatMap(({ subject, inCode, inTicket }) =>
      inTicket === undefined ? [] : [`${subject} is ${inCode}, and the ticket has ${inTicket}.`],
    );
    return [...problems, ...wrong];
  };
  const known = await tester.withWorkspace(draft.change, faultsIn);
  return (await faultsIn(workspace)).filter((fault) => !known.includes(fault));
}

function renderFault({ name, detail, output }: GateFault): string {
  return [`${name}: ${detail}`, output && cutLog(output, LONGEST_OUTPUT)].filter(Boolean).join("\n");
}

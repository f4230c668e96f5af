import { z } from "zod";
import { PermanentError } from "../../base/errors.ts";
import { triageSchema } from "../../domain/expert.ts";
import type { Tool } from "../../domain/model.ts";
import { validateRepositoryPath } from "../../workspace/edit/paths.ts";
import { footprintBeyondDraft, plannedFootprint, reasonsToApprovePlan } from "./approval.ts";
import { defineStep, type StepContext } from "./step.ts";

export const planSchema = z.object({
  summary: z.string().trim().min(1).describe("A bug's cause, and what will differ"),
  kind: triageSchema.shape.kind.exclude(["question"]).describe("bug only if a test could show it"),
  files: z.array(z.object({ path: z.string(), action: z.enum(["edit", "create", "delete"]) })).min(1),
  steps: z.array(z.string()).min(1),
  lines: z.int().min(0).describe("Added plus removed"),
  risk: triageSchema.shape.risk.describe(
    "high: data loss, security, money, a safety calculation, a broken public interface. medium: many callers rely on it",
  ),
  concerns: z.array(z.string()).default([]).describe("For the reviewer, such as choices the ticket left open"),
});
export type CoderPlan = z.infer<typeof planSchema>;

/** The `plan` step. It checks the plan, and ends the conversation if people must approve it. */
export function planTool(context: StepContext): Tool {
  const { task, privacy, settings, progress } = context;
  return defineStep("plan", "States your plan, with every file that it touches.", planSchema, async (given) => {
    if (progress.planned) throw new PermanentError("Your plan is accepted already. Go on.");
    const plan = { ...given, files: await validatePlannedFiles(given.files, context) };
    await privacy.exempt(plan.files.map(({ path }) => path));
    privacy.refuseCopies([plan.summary, ...plan.steps, ...plan.concerns]);

    const footprint = plannedFootprint(plan, await footprintBeyondDraft(context, progress.start));
    const reasons = await reasonsToApprovePlan(settings.approval, [plan.risk, task.triage?.risk ?? "low"], footprint);
    // Once people have been asked, only they can let the work go on.
    if (reasons.length === 0 && !task.plan) {
      progress.planned = { plan, footprint };
      return "Accepted.";
    }
    progress.ending = { kind: "needs-approval", planned: { plan, footprint }, reasons };
    return "It waits for approval.";
  });
}

export function planForPrompt({ summary, kind, files, steps, lines, concerns }: CoderPlan): string {
  return [
    summary,
    ...steps.map((step, index) => `${index + 1}. ${step}`),
    `Files: ${files.map(({ path, action }) => `${path} (${action})`).join(", ")}`,
    `Kind: ${kind}. About ${lines} changed lines.`,
    ...concerns.map((concern) => `Concern: ${concern}`),
  ].join("\n");
}

/** Returns the files with their paths normalized, or refuses all that are wrong at once. */
async function validatePlannedFiles(
  given: CoderPlan["files"],
  { tester, workspace }: StepContext,
): Promise<CoderPlan["files"]> {
  const files = given.map(({ path, action }) => ({ path: validateRepositoryPath(path), action }));
  const faults: string[] = [];
  for (const { path, action } of files) {
    const protection = await tester.protection(path);
    const exists = (await workspace.bytes(path)) !== undefined;
    if (protection) faults.push(`${protection} Plan without it and name that as a concern, or stop.`);
    else if (exists === (action === "create")) faults.push(`${path} ${exists ? "exists already" : "does not exist"}.`);
  }
  if (faults.length > 0) throw new PermanentError(faults.join("\n"));
  return files;
}

import type { Baseline, CommandWorkspace } from "../../domain/change-tester.ts";
import type { Tool } from "../../domain/model.ts";
import type { Change, Workspace } from "../../domain/workspace.ts";
import { commandTools } from "../toolkit/run-tool.ts";
import { writingTools } from "../toolkit/writing-tools.ts";
import { type CoderAssignment, readOnlyTools } from "./assignment.ts";
import { type CoderPlan, planForPrompt } from "./plan.ts";
import { checksForPrompt, diffForPrompt, filesForPrompt } from "./prompt-material.ts";

/** An assignment whose plan may be implemented. */
export interface Implementation extends CoderAssignment {
  readonly plan: CoderPlan;
  readonly baseline: Baseline;
  /** What the open pull request holds, if there is one. */
  readonly start: Change | undefined;
}

export function canRunCommands({ baseline }: Implementation): boolean {
  return "checks" in baseline;
}

/** Gives the model its tools to read, write and run. `objection` says why this step may not write to a path. */
export function implementationTools(
  implementation: Implementation,
  workspace: CommandWorkspace,
  objection: (path: string) => string | undefined,
): Tool[] {
  const { workshop: tester, privacy } = implementation;
  const guard = async (path: string, text: string): Promise<string | undefined> => {
    await privacy.exempt([path]);
    return (await tester.protection(path)) ?? objection(path) ?? privacy.complaint([path, text]);
  };
  return [
    ...readOnlyTools(implementation, workspace),
    ...writingTools(workspace, guard),
    ...(canRunCommands(implementation) ? commandTools(workspace, guard) : []),
  ];
}

/** Builds the variables that every prompt which writes code is given. */
export async function implementationVariables(
  implementation: Implementation,
  workspace: Workspace,
): Promise<Record<string, unknown>> {
  const { task, ticket, plan, baseline, workshop: tester } = implementation;
  return {
    ticket,
    asked: task.asked ?? [],
    plan: planForPrompt(plan),
    checks: checksForPrompt(baseline),
    files: await filesForPrompt(
      implementation,
      workspace,
      plan.files.map(({ path }) => path),
      planForPrompt(plan),
    ),
    diff: diffForPrompt(await tester.diff(await workspace.change())),
  };
}

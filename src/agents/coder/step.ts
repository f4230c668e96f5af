import type { ZodType } from "zod";
import type { CommandWorkspace, WriteGuard } from "../../domain/change-tester.ts";
import type { Tool } from "../../domain/model.ts";
import { defineTool } from "../toolkit/tool.ts";
import type { ConversationSetup } from "./conversation.ts";
import type { Progress } from "./progress.ts";

/** What the tools for the conversation's steps work on. */
export interface StepContext extends ConversationSetup {
  readonly workspace: CommandWorkspace;
  readonly guard: WriteGuard;
  readonly progress: Progress;
}

/**
 * Defines the tool for a step, such as `plan` or `finish`. A model sends a step in the same turn as the edits that it
 * rests on, so it is not taken if one of them has failed.
 */
export function defineStep<Input>(
  name: string,
  description: string,
  input: ZodType<Input>,
  run: Tool<Input>["run"],
): Tool<Input> {
  return { ...defineTool(name, description, input, run), isStep: true };
}

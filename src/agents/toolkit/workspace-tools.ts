import type { ChangeTester, CommandWorkspace, WriteGuard } from "../../domain/change-tester.ts";
import type { Tool } from "../../domain/model.ts";
import { indexTools } from "./index-tools.ts";
import { readingTools } from "./reading-tools.ts";
import { commandTools } from "./run-tool.ts";
import { writingTools } from "./writing-tools.ts";

export interface WorkspaceToolOptions {
  readonly tester: Pick<ChangeTester, "index" | "protection">;
  readonly workspace: CommandWorkspace;
  /** Where searches start. */
  readonly folder?: string;
  /** Asked about each write, by a tool or by a command. Protected paths are refused without it. */
  readonly guard?: WriteGuard;
}

/**
 * All the tools of a model that changes code. The list is the same in every phase, also with no sandbox, because a
 * provider's cache holds only while it is. What is not allowed is refused when it is called.
 */
export function workspaceTools({ tester, workspace, folder, guard }: WorkspaceToolOptions): Tool[] {
  return [
    ...readingTools(workspace, folder),
    ...indexTools(tester.index),
    ...writingTools(workspace, async (path, text) => (await tester.protection(path)) ?? guard?.(path, text)),
    ...commandTools(workspace, guard),
  ];
}

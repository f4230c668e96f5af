import { z } from "zod";
import type { CodeIndex } from "./code-index.ts";
import type { Change, Workspace } from "./workspace.ts";

/**
 * Lets an expert try changes out: workspaces, the repository's commands and the gate. Workspaces share one sandboxed
 * folder, which keeps its dependencies and build outputs for the whole attempt. Every `Change` here is on the task's base.
 */
export interface ChangeTester {
  index(): Promise<CodeIndex>;
  /** Opens a workspace with `start` applied. Its `original` is the base, and its `change()` includes `start`. */
  withWorkspace<T>(start: Change | undefined, use: (workspace: CommandWorkspace) => Promise<T>): Promise<T>;
  /** Rebases a change that was made on another commit onto the base. Undefined if it no longer applies. */
  carryOver(change: Change): Promise<Change | undefined>;
  /** Makes in `onto` the edits that lead from `from` to `to`. Undefined if they do not apply. */
  reapply(edits: { from: Change; to: Change }, onto: Change): Promise<Change | undefined>;
  /** Says which of the files that `change` adds to `start` are not named in `account`, or returns undefined if all are. */
  objectionToNewFiles(
    start: Change | undefined,
    change: Change,
    account: readonly string[],
  ): Promise<string | undefined>;
  /** Why only a person may change this path, as a sentence; undefined if it is not protected. */
  protection(path: string): Promise<string | undefined>;
  baseline(): Promise<Baseline>;
  /** Runs a command in a clean copy of a change, so that nothing which an earlier command left can sway it. */
  run(change: Change, command: string): Promise<CommandResult>;
  /** Runs the gate on a clean copy of a change. Delivery does not build the same tree again. */
  validate(change: Change): Promise<ChangeValidation>;
  diff(change: Change): Promise<readonly FileDiff[]>;
  /** Drafts one more member of a sibling's family on top of `start`, as `aea add` does. */
  draft(start: Change | undefined, names: MemberNames): Promise<MemberDraft>;
}

export interface MemberNames {
  readonly name: string;
  readonly sibling: string;
}

export interface MemberDraft {
  /** Includes what the draft started from. */
  readonly change: Change;
  /** Markdown: the open sites with the sibling's code, and what was written. */
  readonly report: string;
  /** Each open site's file, and a line of Markdown on it. */
  readonly open: readonly { readonly path: string; readonly line: string }[];
}

/** A workspace that commands can change too. */
export interface CommandWorkspace extends Workspace {
  /**
   * Runs a shell line. What it does to the files becomes part of the change, except for ignored files, build outputs,
   * protected paths and what `guard` refuses. `install` lets it reach the package registries.
   */
  run(command: string, options?: { readonly install?: boolean; readonly guard?: WriteGuard }): Promise<CommandEffect>;
  /**
   * Runs the project's formatter and lint fixes on the changed files. Undefined if there is nothing to run. A file that
   * was not kept formatted before the change is formatted only with `force`.
   */
  format(options?: { readonly force?: boolean; readonly guard?: WriteGuard }): Promise<CommandEffect | undefined>;
}

/** Says why this text may not be added to this path, or returns undefined if it may. A deletion has no text. */
export type WriteGuard = (path: string, text: string) => Promise<string | undefined>;

/**
 * The result of a command. The output has no timings, temporary paths or secrets, so that the same run reads the same
 * after a restart.
 */
export const commandResultSchema = z.object({
  ok: z.boolean(),
  output: z.string(),
  /** Why the command did not run to its own end, as a sentence. */
  problem: z.string().optional(),
});
export type CommandResult = z.infer<typeof commandResultSchema>;

/** A command's result, and what it did to the workspace. */
export interface CommandEffect extends CommandResult {
  readonly changed: readonly { readonly path: string; readonly state: "added" | "changed" | "deleted" }[];
  /** What was repaired, undone or left out of the change, a sentence each. */
  readonly notes: readonly string[];
}

/** How the repository's own checks fare on the base, or why no command may be run. */
export const baselineSchema = z.union([
  // A check has no result if one that it needs failed.
  z.object({
    checks: z.array(z.object({ name: z.string(), command: z.string(), result: commandResultSchema.optional() })),
  }),
  z.object({ skipped: z.string() }),
]);
export type Baseline = z.infer<typeof baselineSchema>;

/** What the gate found in a change. All of it is plain text. */
export const changeValidationSchema = z.object({
  /** What keeps the change from being pushed. What fails on the base too is not among them. */
  faults: z.array(z.object({ name: z.string(), detail: z.string(), output: z.string().optional() })),
  /** What a reviewer will be warned of, such as a number that has no source. */
  alerts: z.array(z.string()).optional(),
  /** Tests that the change deletes, skips or weakens, a sentence each. */
  weakenedTests: z.array(z.string()),
});
export type ChangeValidation = z.infer<typeof changeValidationSchema>;
export type GateFault = ChangeValidation["faults"][number];

export interface FileDiff {
  readonly path: string;
  readonly added: number;
  readonly removed: number;
  /** A unified diff of the decoded text, for reading. */
  readonly diff: string;
}

import { z } from "zod";
import type { Markdown } from "../base/markdown/markdown.ts";
import type { ChangeTester } from "./change-tester.ts";
import type { Model } from "./model.ts";
import type { Attachment, Ticket } from "./ticket.ts";
import type { Change, Snapshot, Workspace } from "./workspace.ts";

/**
 * An agent that turns a ticket into a change or an answer. It talks to neither the tracker nor the forge, so the bus
 * worker and `aea run` call the same functions.
 */
export interface Expert {
  readonly name: string;
  /** What the classifier's model reads to choose among the experts. */
  readonly description: string;
  /** Set if it runs the repository's commands through its `ChangeTester`, so that its process needs a sandbox. */
  readonly builds?: boolean;
  /** Why the ticket is clearly this expert's, decided with no model; undefined if it is not clear. */
  claim?(ticket: Ticket, files: Snapshot): Promise<string | undefined>;
  /** Like `claim`, for a ticket that it can do something for when there is no model and nobody has claimed it. */
  claimWithoutModel?(ticket: Ticket): Promise<string | undefined>;
  work(task: Task): Promise<Outcome>;
  /** Whether the expert's own invariants still hold on a revised tree. `base` is that tree without the change. */
  verify?(memo: ExpertMemo, trees: { base: Snapshot; revised: Snapshot }): Promise<ExpertVerdict>;
  /** Makes the same change on a newer base. */
  redo?(memo: ExpertMemo, bench: Pick<Task, "workspace" | "model">): Promise<Outcome>;
  /** Whether its `verify` or `redo` applies to one of its changes. By default they apply to all. */
  offers?(service: "verify" | "redo", made: ChangedOutcome): boolean;
}

/** Everything that an expert is given to work on one ticket. */
export interface Task {
  /** Its comments are those of people who may be obeyed: ours and other bots' are left out. */
  readonly ticket: Ticket;
  readonly workspace: Workspace;
  readonly model?: Model;
  download(attachment: Attachment): Promise<Uint8Array>;
  /** Builds and tests changes before the expert hands one in. */
  readonly tester?: ChangeTester;
  /** How the classifier's model saw the ticket, if it was asked. */
  readonly triage?: Triage;
  /** The folder that a `path:` label, or the repository's default, confines the search to. */
  readonly folder?: string;
  /** What the expert asked before. The answers are among the ticket's comments. */
  readonly asked?: readonly Markdown[];
  /** The last plan that was put to people. Unless it is approved, they have replied to it or edited the ticket. */
  readonly plan?: { readonly memo: ExpertMemo; readonly approved: boolean };
  /** The expert's own last change, if its pull request is open and the ticket has changed since. */
  readonly earlier?: ChangedOutcome;
  /** Another expert's partial change, whose open sites this one is to write. */
  readonly draft?: {
    readonly change: Change;
    readonly open: readonly Markdown[];
    /** That expert's `verify`. */
    verify(revised: Snapshot): Promise<ExpertVerdict>;
  };
  /** Background from sources that may be private. None of it may be copied into a change or a report. */
  readonly briefing?: Markdown;
}

export const triageSchema = z.object({
  kind: z.enum(["bug", "feature", "documentation", "question"]),
  risk: z.enum(["low", "medium", "high"]),
});
export type Triage = z.infer<typeof triageSchema>;

/** Whatever an expert wants back in `verify` and `redo`. It is stored as JSON, so later versions must still read it. */
export type ExpertMemo = unknown;

/**
 * The sites that are still unwritten and left to a person: one line of Markdown for each, without the bullet, that
 * gives its place, why it is open and its values. A change with any is partial.
 */
const openSitesSchema = z.array(z.string()).optional();

const changedSchema = z.object({
  status: z.literal("changed"),
  change: z.object({ base: z.string().regex(/^[0-9a-f]{40,64}$/), patch: z.string() }),
  /** One line of plain text for the commit and the pull request, without the ticket's key. */
  title: z.string(),
  /** What a reviewer must know before anything else, one sentence or two each. */
  alerts: z.array(z.string()),
  /** What was done. Its headings start at level 2. The checks and the diff are added by delivery. */
  report: z.string(),
  /** Delivery puts these first, so `report` and `alerts` need not repeat them. `redo` may give another list. */
  open: openSitesSchema,
  /** Code put every number in from the ticket, as a recipe does, so the gate need not trace them. */
  numbersTraced: z.boolean().optional(),
  memo: z.unknown().optional(),
});

/** The result of an expert's work. Every `report` and alert is Markdown. */
export const outcomeSchema = z.discriminatedUnion("status", [
  /** `fallback` is a partial draft, which is delivered instead if the change is refused. */
  changedSchema.extend({ fallback: changedSchema.optional() }),
  /** `memo` comes back as `Task.plan`. */
  z.object({ status: z.literal("needs-approval"), report: z.string(), memo: z.unknown().optional() }),
  /** `attempt` is a readable diff of what was tried, which is attached to the ticket. */
  z.object({ status: z.literal("failed"), report: z.string(), attempt: z.string().optional() }),
  z.object({ status: z.enum(["unchanged", "needs-answer", "answered", "declined"]), report: z.string() }),
]);
export type Outcome = z.infer<typeof outcomeSchema>;
export type ChangedOutcome = Extract<Outcome, { status: "changed" }>;

/** What an expert's `verify` found in a revised tree. */
export const expertVerdictSchema = z.object({
  /** Broken invariants, as Markdown sentences. A tree with any is not pushed. */
  problems: z.array(z.string()),
  /** Values in the code that are not the ticket's. They may be meant, so they are shown and not refused. */
  deviations: z.array(
    z.object({
      /** Plain text that is the same in every round, such as "Fu of S275JR". */
      subject: z.string(),
      /** Absent where the code was changed in a way that the ticket says nothing of. */
      inTicket: z.string().optional(),
      inCode: z.string(),
      /** The code could not be compared with the ticket here, and `inCode` says why. */
      isUnchecked: z.boolean().optional(),
      path: z.string(),
      line: z.int(),
    }),
  ),
  /** What is still open in the revised tree: empty or absent once all is written. An open site is not a problem. */
  open: openSitesSchema,
});
export type ExpertVerdict = z.infer<typeof expertVerdictSchema>;
export type Deviation = ExpertVerdict["deviations"][number];

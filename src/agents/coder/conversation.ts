import { PermanentError } from "../../base/errors.ts";
import type { WriteGuard } from "../../domain/change-tester.ts";
import { PicturesRefused, type Tool, type Transcript } from "../../domain/model.ts";
import type { Change } from "../../domain/workspace.ts";
import { workspaceTools } from "../toolkit/workspace-tools.ts";
import type { CoderAssignment } from "./assignment.ts";
import { draftTool } from "./draft.ts";
import { finishTool } from "./finish.ts";
import { planTool } from "./plan.ts";
import { type Candidate, objectionToWriting, type Progress, phaseOf } from "./progress.ts";
import { reproductionTools } from "./reproduce.ts";
import type { StepContext } from "./step.ts";
import { stopTool } from "./stop.ts";

const MAX_TURNS = 100;

/** A point from which the conversation can go on. */
export interface Checkpoint {
  readonly progress: Readonly<Progress>;
  /** What the workspace holds. */
  readonly change: Change | undefined;
  readonly transcript?: Transcript;
  /** What has happened since the transcript ended, for the model. */
  readonly news?: string;
}

export interface ConversationSetup extends CoderAssignment {
  /** For the prompt, if the conversation has to begin. */
  readonly variables: Readonly<Record<string, unknown>>;
  /** The open pull request's change, or another expert's draft, on the base. */
  readonly given: Change | undefined;
  /** Whether commands can be run here. */
  readonly canRun: boolean;
  /** People have approved the plan. */
  readonly approved: boolean;
}

/**
 * Holds the conversation to its end. For several candidates, it forks where the change itself begins, so that they
 * share the plan and the bug's test. They are made in turn, since they share one folder to build in.
 */
export async function makeCandidates(setup: ConversationSetup, from: Checkpoint): Promise<Candidate[]> {
  const count = setup.settings.candidates;
  const shared = await converse(setup, from, { stopAtFork: count > 1 });
  const ends = shared.progress.ending ? [shared] : [];
  for (let variant = 0; !shared.progress.ending && variant < count; variant++)
    ends.push(await converse(setup, shared, { variant }));

  const candidates: Candidate[] = [];
  for (const { progress, change, transcript } of ends) {
    const { ending } = progress;
    if (ending) candidates.push({ ...progress, ending, change, transcript, files: await setup.tester.diff(change) });
  }
  return candidates;
}

/** Lets the model work from a checkpoint, until a step ends the conversation or it is time to fork. */
function converse(
  setup: ConversationSetup,
  from: Checkpoint,
  { variant, stopAtFork = false }: { variant?: number; stopAtFork?: boolean },
): Promise<Checkpoint & { change: Change }> {
  const { model, tester, privacy, attachments, variables, canRun } = setup;
  const progress = { ...from.progress };
  const guard: WriteGuard = async (path, text) => {
    await privacy.exempt([path]);
    const objection = await objectionToWriting(path, setup.task.workspace.original, progress, canRun);
    return objection ?? privacy.complaint([path, text]);
  };

  return tester.withWorkspace(from.change, async (workspace) => {
    let transcript: Transcript | undefined;
    try {
      transcript = await model.converse({
        prompt: "coder",
        variables,
        pictures: attachments.pictures,
        tools: coderTools({ ...setup, workspace, guard, progress }),
        isOver: () => progress.ending !== undefined || (stopAtFork && phaseOf(progress, canRun) === "change"),
        transcript: from.transcript,
        news: from.news,
        maxTurns: MAX_TURNS,
        variant,
      });
    } catch (error) {
      if (!(error instanceof PermanentError) || error instanceof PicturesRefused) throw error;
      // A cap that is reached now must not cost a change that has passed.
      if (progress.warned) await workspace.reset(progress.warned.change);
      progress.ending = progress.warned?.ending ?? { kind: "refused", why: error.message };
    }
    return { progress, change: await workspace.change(), transcript };
  });
}

/** The list is the same in every phase, because a provider's cache holds only while it is. */
function coderTools(context: StepContext): Tool[] {
  // Each tool is paid for on every turn. `finish` formats, related files are shown at the start, and a shell lists files.
  const needless = ["format", "related", context.canRun ? "files" : "run"];
  return [
    ...workspaceTools(context).filter(({ name }) => !needless.includes(name)),
    ...context.attachments.tools,
    ...(context.task.draft || context.task.triage?.kind === "bug" ? [] : [draftTool(context)]),
    planTool(context),
    ...(context.canRun ? reproductionTools(context) : []),
    finishTool(context),
    stopTool(context),
  ];
}

import { joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import { type GateInput, runGate } from "../../gate/gate.ts";
import { renderGateChecks } from "../../gate/report.ts";
import type { GateResult } from "../../gate/result.ts";
import type { Scrub } from "../../telemetry/scrub.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { buildOutcomeSchema } from "../gate-result.ts";
import type { Policy } from "../policy.ts";
import { fillTitleTemplate } from "./naming.ts";
import type { StepRecorder } from "./step-recorder.ts";

// How a tree becomes a commit. None of it needs a bus, a store or a forge, so the service and `aea run` share it.

const SKIPPED_WHILE_PARTIAL = "The change is partial, so it may not compile until its open sites are written.";

export interface TreeToCheck extends GateInput {
  /** It still has open sites, so it is neither built nor tested. */
  readonly isPartial: boolean;
  readonly once: StepRecorder;
}

/** Runs the gate on a tree. The build is recorded, so that a tree which its expert has validated is not built again. */
export function checkTree({ isPartial, once, ...input }: TreeToCheck): Promise<GateResult> {
  return runGate({
    ...input,
    commands: isPartial ? { skipped: SKIPPED_WHILE_PARTIAL } : input.commands,
    listsChecked: isPartial || input.listsChecked,
    reuseBuild: (key, build) => once(`build:${key}`, buildOutcomeSchema, build),
  });
}

/** Tells people that a change failed the gate, with the table of its checks. */
export function describeFailedGate(gate: GateResult): Markdown {
  return joinBlocks("The change did not pass its checks.", renderGateChecks(gate));
}

export interface TreeToCommit {
  readonly tree: string;
  readonly parents: readonly string[];
  /** The ticket's key. It and `title` fill in the template of the commit message. */
  readonly key: string;
  readonly title: string;
  /** Removes secrets from the message. */
  readonly scrub?: Scrub;
  /** A git trailer that ends the message. */
  readonly trailer?: string;
}

/** Commits a tree with the message, author and signature that the `git` settings ask for. It moves no branch. */
export function commitTree(
  repository: Repository,
  { commitMessage, author, signing }: Policy["git"],
  { tree, parents, key, title, scrub = (text) => text, trailer }: TreeToCommit,
): Promise<string> {
  const text = fillTitleTemplate(commitMessage, key, scrub(title));
  return repository.commit({ tree, parents, message: trailer ? `${text}\n\n${trailer}\n` : text, author, signing });
}

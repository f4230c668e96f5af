import { z } from "zod";
import type { Validated } from "../../base/validate-json.ts";
import type { Model } from "../../domain/model.ts";
import { type Change, modificationSchema } from "../../domain/workspace.ts";
import type { JobBranch } from "../../jobs/changes/branch.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { findWhoAskedFor, type ThreadAnswer } from "./answers.ts";
import { gatherRevisionBackground, gatherThreadMaterial } from "./prompt-material.ts";
import { describeRefusal, MAX_REVISION_TURNS, type Revision, tryRevision, withRevisionWorkspace } from "./revision.ts";
import type { AppliedSuggestions } from "./suggestions.ts";
import type { AuthorizedThread } from "./threads.ts";

const answersSchema = z.object({
  answers: z.array(
    z.object({
      thread: z.int(),
      action: z.enum(["changed", "answered", "declined", "no-reply"]),
      reply: z.string(),
      modifications: z.array(modificationSchema).default([]),
    }),
  ),
});
type ModelAnswers = z.infer<typeof answersSchema>["answers"];

/** A round's replies, and the revision that goes with them if anything is to change. */
export interface AnsweredThreads {
  readonly answers: readonly ThreadAnswer[];
  readonly revision?: Revision;
}

export interface ThreadsToAnswer {
  /** The threads that the model must answer. */
  readonly asked: readonly AuthorizedThread[];
  /** The other open threads, which it only reads. */
  readonly others: readonly AuthorizedThread[];
  readonly suggested: AppliedSuggestions;
  /** The answers to the suggestions that were applied. */
  readonly done: readonly ThreadAnswer[];
  /** All that people have written on the pull request. */
  readonly comments: readonly string[];
}

/**
 * Has the model answer review comments. If it changes anything, the returned revision includes the applied suggestions
 * too. Whatever the editor, the gate or the expert rejects goes back to the model for repair.
 */
export async function answerThreads(
  leased: LeasedJob,
  branch: JobBranch,
  model: Model,
  { asked, others, suggested, done, comments }: ThreadsToAnswer,
): Promise<AnsweredThreads> {
  const files = branch.mirror.snapshot(suggested.commit);
  const describe = async (thread: AuthorizedThread) => ({
    ...(await gatherThreadMaterial(branch, files, thread)),
    applied: done.some((answer) => answer.thread === thread),
    refused: suggested.refused.get(thread.id) ?? "",
  });

  const variables = {
    ...(await gatherRevisionBackground(leased, branch, suggested.commit)),
    asked: await Promise.all(asked.map(describe)),
    others: await Promise.all(others.map(describe)),
  };

  async function evaluate(given: ModelAnswers, change: Change): Promise<Validated<AnsweredThreads>> {
    const modifications = given.flatMap((answer) => answer.modifications);
    // What it did with tools was only an experiment, unless it tells a reviewer of a change.
    const isRevised =
      modifications.length > 0 || (change.patch !== "" && given.some(({ action }) => action === "changed"));
    const complaint = validateThreadAnswers(given, asked.length, isRevised || done.length > 0);
    if (complaint) return { complaint };
    const answers = matchToThreads(given, asked);
    if (!isRevised) return { value: { answers } };
    const result = await tryRevision(leased, branch, {
      change,
      modifications,
      account: given.map(({ reply }) => reply),
      comments,
      askedBy: (found) => findWhoAskedFor([...done, ...answers], found),
    });
    return "why" in result ? { complaint: describeRefusal(result.why) } : { value: { answers, revision: result } };
  }

  return withRevisionWorkspace(leased, branch, suggested.commit, (workspace, tools) =>
    model.ask({
      prompt: "review",
      variables,
      schema: answersSchema,
      tools,
      maxTurns: MAX_REVISION_TURNS,
      evaluate: async ({ answers }) => evaluate(answers, await workspace.change()),
    }),
  );
}

/**
 * Returns what is wrong with the model's answers, if anything. Code enforces these rules, not the prompt: each thread
 * gets one answer, only "changed" may modify files, and "changed" is true.
 */
export function validateThreadAnswers(
  given: ModelAnswers,
  threads: number,
  anythingChanges: boolean,
): string | undefined {
  const numbers = given.map(({ thread }) => thread).toSorted((one, other) => one - other);
  if (numbers.length !== threads || numbers.some((number, index) => number !== index + 1)) {
    return `Give exactly one answer for each thread from 1 to ${threads}.`;
  }
  for (const { thread, action, reply, modifications } of given) {
    if (action !== "changed" && modifications.length > 0)
      return `Thread ${thread} is ${action}, so it must modify nothing.`;
    if (action === "changed" && !anythingChanges) return `Thread ${thread} is changed, but nothing is modified.`;
    if (action !== "no-reply" && reply.trim() === "") return `Thread ${thread} needs a reply.`;
  }
  return undefined;
}

function matchToThreads(given: ModelAnswers, asked: readonly AuthorizedThread[]): ThreadAnswer[] {
  return asked.flatMap((thread, index) =>
    given
      .filter((answer) => answer.thread === index + 1)
      .map(({ action, reply, modifications }) => ({
        thread,
        action,
        reply,
        written: modifications.map(({ path, new_content }) => ({ path, text: new_content ?? "" })),
      })),
  );
}

import { PermanentError } from "../../base/errors.ts";
import { escapeMarkdown, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import { truncateToLine } from "../../base/truncate.ts";
import type { JobBranch } from "../../jobs/changes/branch.ts";
import { type OutboxReply, requireJobField } from "../../jobs/job.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { modelForJob } from "../../jobs/services.ts";
import { escapeModelText } from "../toolkit/model-text.ts";
import { type AnsweredThreads, answerThreads, type ThreadsToAnswer } from "./answer-threads.ts";
import { declineThread, findWhoAskedFor, reviewerNamesIn, type ThreadAnswer } from "./answers.ts";
import { enqueueReplies } from "./outbox.ts";
import { beginRound, pushRound, tryRevision } from "./revision.ts";
import { applySuggestions } from "./suggestions.ts";
import { type AuthorizedThread, commentKeyOf, replyMark } from "./threads.ts";

const APPLIED = "Applied as suggested.";
const MOST_CHANGES_LISTED = 10;
const LONGEST_CHANGE = 300;

/** Answers all waiting review comments as one round, with at most one commit and with one reply for each thread. */
export async function runReviewRound(
  leased: LeasedJob,
  branch: JobBranch,
  threads: readonly AuthorizedThread[],
): Promise<void> {
  if (!(await beginRound(leased, "review"))) return;
  const waiting = threads.filter(({ fresh }) => fresh.length > 0);
  // A request for changes can come with no words of its own.
  const withText = waiting.filter(({ fresh }) => fresh.some(({ body }) => body.trim() !== ""));
  const { answers, revision } =
    withText.length > 0 ? await revise(leased, branch, withText, threads) : askForDetails(waiting);

  const replied = answers.filter(({ action }) => action !== "no-reply");
  const commit = requireJobField(leased.job, "work").commits.length;
  const handled = waiting.flatMap(({ fresh }) => fresh.map(commentKeyOf));
  const replies = replied.map((answer) => replyFor(answer, commit));
  const askAgain = revision ? [...new Set(waiting.flatMap(({ fresh }) => fresh.map(({ author }) => author.id)))] : [];
  const review = { ...enqueueReplies(leased.job.review, replies, handled), askAgain };
  const round = { cause: "review", summary: summaryOf(replied), changes: changesOf(replied) } as const;

  if (revision) await pushRound(leased, branch, revision, { ...round, title: "Revise after review", review });
  else
    await leased.update({
      review: { ...review, rounds: replied.length > 0 ? [...review.rounds, round] : review.rounds },
    });
}

/**
 * Applies the suggestion blocks, has the model answer the other threads, and returns the replies with their revision.
 */
async function revise(
  leased: LeasedJob,
  branch: JobBranch,
  withText: readonly AuthorizedThread[],
  all: readonly AuthorizedThread[],
): Promise<AnsweredThreads> {
  const suggested = await applySuggestions(branch, withText, leased.services.policy.git.author);
  let done = suggested.applied.map(
    ({ thread, path, text }): ThreadAnswer => ({
      thread,
      action: "changed",
      reply: APPLIED,
      written: [{ path, text }],
    }),
  );
  const asked = withText.filter((thread) => !done.some((answer) => answer.thread === thread));
  const others = all.filter((thread) => !thread.resolved && !asked.includes(thread));
  const comments = all.flatMap((thread) =>
    thread.comments.flatMap(({ author, body }) => (author.kind === "self" ? [] : [body])),
  );
  const prose = await askModel(leased, branch, { asked, others, suggested, done, comments });
  if (prose.revision || done.length === 0) return { answers: [...done, ...prose.answers], revision: prose.revision };

  const result = await tryRevision(leased, branch, {
    change: { base: suggested.commit, patch: "" },
    comments,
    askedBy: (found) => findWhoAskedFor(done, found),
  });
  done = [...done, ...prose.answers];
  if ("tree" in result) return { answers: done, revision: result };
  const why = joinBlocks("This round's suggestions were tried together, and none was pushed.", result.why);
  return { answers: done.map((answer) => (answer.action === "changed" ? declineThread(answer.thread, why) : answer)) };
}

async function askModel(leased: LeasedJob, branch: JobBranch, input: ThreadsToAnswer): Promise<AnsweredThreads> {
  const declineAll = (why: string): AnsweredThreads => ({
    answers: input.asked.map((thread) =>
      declineThread(thread, escapeMarkdown(input.suggested.refused.get(thread.id) ?? "") || why),
    ),
  });
  const model = modelForJob(leased.services, leased.job, "reviewer", branch.mirror.snapshot(branch.baseHead));
  if (!model || input.asked.length === 0) {
    return declineAll("No model is set up to read comments, so only suggestion blocks are applied.");
  }
  try {
    return await answerThreads(leased, branch, model, input);
  } catch (error) {
    if (error instanceof PermanentError) return declineAll(escapeMarkdown(error.message.slice(0, 600)));
    throw error;
  }
}

function askForDetails(threads: readonly AuthorizedThread[]): AnsweredThreads {
  const reply = "Changes were requested, but no new comment says which. Add one, and it will be worked on.";
  return { answers: threads.map((thread) => ({ thread, action: "answered", reply, written: [] })) };
}

function replyFor({ thread, action, reply }: ThreadAnswer, commit: number): OutboxReply {
  const common = { mark: replyMark(thread.fresh), thread: thread.id };
  if (action === "changed") return { ...common, body: reply, commit };
  return { ...common, body: action === "declined" ? `**Not changed.** ${reply}` : reply };
}

function summaryOf(answers: readonly ThreadAnswer[]): string {
  const counts = (["changed", "answered", "declined"] as const).flatMap((action) => {
    const count = answers.filter((answer) => answer.action === action).length;
    return count > 0 ? [`${count} ${action}`] : [];
  });
  return `Review by ${reviewerNamesIn(answers).map(escapeMarkdown).join(" and ")}: ${counts.join(", ")}.`;
}

function changesOf(answers: readonly ThreadAnswer[]): Markdown[] {
  const described = answers.filter(({ action, reply }) => action === "changed" && reply !== APPLIED);
  return described
    .slice(0, MOST_CHANGES_LISTED)
    .map(({ reply }) => escapeModelText(truncateToLine(reply, LONGEST_CHANGE)));
}

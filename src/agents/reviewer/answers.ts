import type { Markdown } from "../../base/markdown/markdown.ts";
import type { Deviation } from "../../domain/expert.ts";
import type { AuthorizedThread } from "./threads.ts";

/** A review round's reply to one thread. */
export interface ThreadAnswer {
  readonly thread: AuthorizedThread;
  readonly action: "changed" | "answered" | "declined" | "no-reply";
  readonly reply: Markdown;
  /** The code that was written in answer to this thread. */
  readonly written: readonly { readonly path: string; readonly text: string }[];
}

export function declineThread(thread: AuthorizedThread, reply: Markdown): ThreadAnswer {
  return { thread, action: "declined", reply, written: [] };
}

export function reviewerNamesIn(answers: readonly ThreadAnswer[]): string[] {
  return [...new Set(answers.flatMap(({ thread }) => thread.fresh.map(({ author }) => author.name)))];
}

/**
 * Names the reviewers who asked for a value that differs from the ticket: those whose edit or else whose comment holds
 * it, or failing that whose edit touched its file, or failing that all for whom something was changed.
 */
export function findWhoAskedFor(
  answers: readonly ThreadAnswer[],
  { path, inCode }: Pick<Deviation, "path" | "inCode">,
): string[] {
  const [value] = /\d[\d.]*/.exec(inCode) ?? [inCode];
  const changed = answers.filter(({ action }) => action === "changed");
  const inFile = changed.filter(({ written }) => written.some((edit) => edit.path === path));
  const exact = inFile.filter(({ written }) => written.some((edit) => edit.path === path && edit.text.includes(value)));
  const named = changed.filter(({ thread }) => thread.fresh.some(({ body }) => body.includes(value)));
  return reviewerNamesIn([exact, named, inFile, changed].find((found) => found.length > 0) ?? []);
}

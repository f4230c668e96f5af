import type { Deviation } from "../../domain/expert.ts";
import type { Markdown } from "../../domain/markdown.ts";
import type { HeardThread } from "./threads.ts";

/** What a round says to one thread. */
export interface Answer {
  readonly thread: HeardThread;
  readonly action: "changed" | "answered" | "declined" | "no-reply";
  readonly reply: Markdown;
  /** The text that was written on this thread's behalf. */
  readonly written: readonly { readonly path: string; readonly text: string }[];
}

export function declined(thread: HeardThread, reply: Markdown): Answer {
  return { thread, action: "declined", reply, written: [] };
}

export function namesIn(answers: readonly Answer[]): string[] {
  return [...new Set(answers.flatMap(({ thread }) => thread.fresh.map(({ author }) => author.name)))];
}

/** Who asked for a value: those whose edit holds it, or failing that touched its file, or failing that changed anything. */
export function whoAsked(answers: readonly Answer[], { path, inCode }: Pick<Deviation, "path" | "inCode">): string[] {
  const [value] = /\d[\d.]*/.exec(inCode) ?? [inCode];
  const changed = answers.filter(({ action }) => action === "changed");
  const inFile = changed.filter(({ written }) => written.some((edit) => edit.path === path));
  const exact = inFile.filter(({ written }) => written.some((edit) => edit.path === path && edit.text.includes(value)));
  return namesIn([exact, inFile, changed].find((found) => found.length > 0) ?? []);
}

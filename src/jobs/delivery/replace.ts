import { bullets, code, literal, type Markdown } from "../../domain/markdown.ts";
import { type Choose, type Conflict, mergeTrees } from "../../workspace/git/merge.ts";
import type { Made } from "../ask-expert.ts";
import type { Branch } from "./branch.ts";

const MOST_LISTED = 20;

/**
 * The branch with one change of the expert's swapped for another, perhaps on a newer base. With the old change as the
 * common ancestor, whatever reviews and people did on top of it is carried over to the new one.
 */
export async function replaceChange(
  { mirror, head }: Branch,
  old: Made,
  replacement: Made,
  choose?: Choose,
): ReturnType<typeof mergeTrees> {
  const ancestor = await mirror.treeOf(old.outcome.change);
  const theirs = await mirror.treeOf(replacement.outcome.change);
  return mergeTrees(mirror, { ancestor, ours: head, theirs }, choose);
}

export function listConflicts(conflicts: readonly Conflict[]): Markdown {
  return bullets(conflicts.slice(0, MOST_LISTED).map(({ path, reason }) => `${code(path)}: ${literal(reason)}`));
}

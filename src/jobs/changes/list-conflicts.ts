import { bulletList, escapeMarkdown, inlineCode, type Markdown } from "../../base/markdown/markdown.ts";
import type { MergeConflict } from "../../workspace/git/merge.ts";

const MOST_LISTED = 20;

export function listConflicts(conflicts: readonly MergeConflict[]): Markdown {
  return bulletList(
    conflicts.slice(0, MOST_LISTED).map(({ path, reason }) => `${inlineCode(path)}: ${escapeMarkdown(reason)}`),
  );
}

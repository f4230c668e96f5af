import { lazyAsync } from "../../base/memoize.ts";
import type { ChangedOutcome, Task } from "../../domain/expert.ts";
import { translatorFor } from "../../domain/language.ts";
import { addedLines, diffTrees } from "../../gate/difference.ts";
import type { GateInput } from "../../gate/gate.ts";
import { ticketTexts } from "../../gate/numbers/ticket-texts.ts";
import type { Repository } from "../../workspace/git/repository.ts";

const MAX_ATTACHMENTS = 20;
const MAX_KEPT_LINES = 300;
const MAX_KEPT_LINE_LENGTH = 1000;

type NumberSources = NonNullable<GateInput["numberSources"]>;

/** Reads the texts that a new number may come from: the attachments, the ticket and the reviewers' comments. */
export async function readNumberSources(
  { ticket, download }: Pick<Task, "ticket" | "download">,
  comments: readonly string[] = [],
): Promise<string[]> {
  const texts: string[] = [];
  for (const attachment of ticket.attachments.slice(-MAX_ATTACHMENTS)) {
    const { viewAttachment } = await import("../../attachments/view-attachment.ts");
    const view = await viewAttachment(attachment, download, translatorFor(ticket));
    if ("text" in view) texts.push(view.text);
  }
  return [...texts, ...ticketTexts(ticket), ...comments];
}

/**
 * Allows for an expert that has traced its own numbers, as a recipe does. Its own tree is not traced again, and in a
 * revision of it the lines that it wrote count as a source.
 */
export async function numberSourcesBeside(
  { change, numbersTraced }: ChangedOutcome,
  sources: NumberSources,
  { repository, tree }: { repository: Repository; tree: string },
): Promise<NumberSources | undefined> {
  if (!numbersTraced) return sources;
  const own = await repository.treeOf(change);
  if (own === tree) return undefined;
  return lazyAsync(async () => {
    const written = (await diffTrees(repository, change.base, own)).flatMap(addedLines);
    return [...(await sources()), written.map(({ text }) => text).join("")];
  });
}

/** Picks the latest lines of comments that hold a digit. A job keeps them, to trace numbers in its later rounds. */
export function linesWithNumbers(comments: readonly string[]): string[] {
  const lines = comments.flatMap((comment) => comment.split("\n")).filter((line) => /\d/.test(line));
  return [...new Set(lines.map((line) => line.slice(0, MAX_KEPT_LINE_LENGTH)))].slice(-MAX_KEPT_LINES);
}

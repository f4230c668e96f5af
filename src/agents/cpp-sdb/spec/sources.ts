import { Refusal } from "../../../domain/errors.ts";
import type { Task } from "../../../domain/expert.ts";
import { code, literal, type Markdown } from "../../../domain/markdown.ts";
import type { Attachment, Ticket } from "../../../domain/ticket.ts";
import { readAttachment } from "./documents/attachment.ts";
import { type Block, MOST_CHARACTERS } from "./documents/block.ts";
import { blocksOf, splitQuotes } from "./documents/markdown.ts";

/** One place where a ticket can give values. */
export interface Source {
  readonly kind: "description" | "comment" | "attachment";
  /** As a report names it in the middle of a sentence. */
  readonly title: Markdown;
  /** In milliseconds. The description as first written, and whatever has no date, is at 0. */
  readonly at: number;
  readonly blocks: readonly Block[];
  /** What a comment quotes is not its author's word. */
  readonly quoted?: readonly Block[];
  /** The description's earlier texts, newest first. */
  readonly earlier?: readonly { readonly text: Markdown; readonly replacedAt: number }[];
}

const MOST_ATTACHMENTS = 20;
/** Files that are uploaded together do not correct each other. */
const ONE_UPLOAD_MS = 60_000;

export async function sourcesOf(
  task: Pick<Task, "ticket" | "download">,
): Promise<{ sources: Source[]; skipped: Markdown[] }> {
  const sources = writtenSources(task.ticket);
  const skipped: Markdown[] = [];
  const attachments = task.ticket.attachments.toSorted((one, other) => timeOf(one) - timeOf(other));
  let at = 0;
  for (const [position, attachment] of attachments.entries()) {
    if (timeOf(attachment) - at > ONE_UPLOAD_MS) at = timeOf(attachment);
    const read =
      position < attachments.length - MOST_ATTACHMENTS
        ? { problem: `only the newest ${MOST_ATTACHMENTS} attachments are read` }
        : await readAttachment(attachment, (file) => task.download(file));
    if ("problem" in read) skipped.push(`${code(attachment.name)} was not read: ${literal(read.problem)}.`);
    else sources.push({ kind: "attachment", title: code(attachment.name), at, blocks: read.blocks });
  }
  return { sources, skipped };
}

function writtenSources({ description, earlierDescriptions, comments }: Ticket): Source[] {
  if (comments.reduce((sum, { body }) => sum + body.length, description.length) > MOST_CHARACTERS) {
    throw new Refusal(`The ticket has more than ${MOST_CHARACTERS} characters. Put the values in a new ticket.`);
  }
  const earlier = earlierDescriptions.map(({ text, replacedAt }) => ({ text, replacedAt: Date.parse(replacedAt) }));
  return [
    { kind: "description", title: "the description", at: 0, blocks: blocksOf(description), earlier: earlier.reverse() },
    ...comments.map((comment): Source => {
      const { own, quoted } = splitQuotes(comment.body);
      const title = `${literal(comment.author.name)}'s comment of ${comment.at.slice(0, 10)}`;
      return { kind: "comment", title, at: timeOf(comment), blocks: blocksOf(own), quoted: blocksOf(quoted) };
    }),
  ];
}

function timeOf({ at }: Pick<Attachment, "at">): number {
  return Date.parse(at ?? "") || 0;
}

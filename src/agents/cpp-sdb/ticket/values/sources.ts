import type { DocumentBlock } from "../../../../attachments/block.ts";
import { countTableCells, MAX_DOCUMENT_CELLS, MAX_DOCUMENT_CHARACTERS } from "../../../../attachments/limits.ts";
import { parseTicketMarkdown, splitQuotes } from "../../../../attachments/markdown.ts";
import { hasReader, readAttachment } from "../../../../attachments/read-attachment.ts";
import { PermanentError } from "../../../../base/errors.ts";
import { escapeMarkdown, inlineCode, type Markdown } from "../../../../base/markdown/markdown.ts";
import type { Task } from "../../../../domain/expert.ts";
import type { Translate } from "../../../../domain/language.ts";
import type { Attachment, Ticket } from "../../../../domain/ticket.ts";
import type { TableLayouts } from "./statements/read-document.ts";

/** A part of a ticket that can give values: the description, a comment or an attachment. */
export interface ValueSource {
  readonly kind: "description" | "comment" | "attachment";
  /** Its name in a report, worded for the middle of a sentence. */
  readonly title: Markdown;
  /** In milliseconds. The description as first written, and whatever has no date, is at 0. */
  readonly at: number;
  readonly blocks: readonly DocumentBlock[];
  readonly layouts?: TableLayouts;
  /** The lines that a comment quotes. They are kept apart, since they are not its author's own words. */
  readonly quoted?: readonly DocumentBlock[];
  /** The description's earlier texts, newest first. */
  readonly earlier?: readonly { readonly text: Markdown; readonly replacedAt: number }[];
}

/** An attachment, or a part of one, that was not read. */
export interface SkippedSource {
  /** Says what it is, and why. */
  readonly text: Markdown;
  readonly at: number;
  /** For a workbook, which is likely to hold values. */
  readonly question?: Markdown;
}

const WORKBOOK = /\.(?:xl[st][xmb]?|ods|[ct]sv|numbers|cell)$/i;
const MOST_ATTACHMENTS = 20;
/** Attachments this close in time count as one upload, so that neither overrides the other. */
const ONE_UPLOAD_MS = 60_000;

/** Parses a ticket's description, comments and attachments. */
export async function loadValueSources(
  task: Pick<Task, "ticket" | "download">,
  t: Translate,
): Promise<{ sources: ValueSource[]; skipped: SkippedSource[]; notes: Markdown[] }> {
  const sources = writtenSources(task.ticket, t);
  if (countTableCells(sources.flatMap(({ blocks, quoted = [] }) => [...blocks, ...quoted])) > MAX_DOCUMENT_CELLS) {
    throw new PermanentError(
      t({
        en: `The ticket's tables span more than ${MAX_DOCUMENT_CELLS} cells. Put the values in a new ticket.`,
        ko: `티켓의 표에 셀이 ${MAX_DOCUMENT_CELLS}개가 넘습니다. 값을 새 티켓에 적어 주세요.`,
      }),
    );
  }
  const skipped: SkippedSource[] = [];
  const notes: Markdown[] = [];
  const attachments = task.ticket.attachments.toSorted((one, other) => timeOf(one) - timeOf(other));
  const oldest = new Set(attachments.filter(hasReader).slice(0, -MOST_ATTACHMENTS));
  let at = 0;
  for (const attachment of attachments) {
    if (timeOf(attachment) - at > ONE_UPLOAD_MS) at = timeOf(attachment);
    const read = oldest.has(attachment)
      ? {
          problem: t({
            en: `only the newest ${MOST_ATTACHMENTS} attachments are read`,
            ko: `첨부 파일은 최근 ${MOST_ATTACHMENTS}개만 읽습니다`,
          }),
        }
      : await readAttachment(attachment, (file) => task.download(file), t);
    const title = inlineCode(attachment.name);
    if ("problem" in read) {
      const problem = escapeMarkdown(read.problem);
      const text = t({ en: `${title} was not read: ${problem}.`, ko: `${title} 파일은 읽지 못했습니다: ${problem}.` });
      const request = t({
        en: "Attach it as xlsx or CSV, or answer `No change` if it has no values to enter.",
        ko: "xlsx나 CSV로 첨부해 주세요. 반영할 값이 없으면 `변경 없음`이라고 답해 주세요.",
      });
      skipped.push({ text, at, question: WORKBOOK.test(attachment.name) ? `${text} ${request}` : undefined });
      continue;
    }
    sources.push({ kind: "attachment", title, at, blocks: read.blocks });
    if (read.codeLines) {
      notes.push(
        t({
          en: `${title} has ${read.codeLines} lines of source code, from which no value was taken.`,
          ko: `${title}에 있는 소스 코드 ${read.codeLines}줄에서는 값을 가져오지 않았습니다.`,
        }),
      );
    }
    if (read.hasPictures)
      notes.push(t({ en: `The pictures in ${title} were not read.`, ko: `${title} 안의 그림은 읽지 않았습니다.` }));
    for (const part of (read.omitted ?? []).map(escapeMarkdown))
      skipped.push({
        text: t({ en: `Not read in ${title}: ${part}.`, ko: `${title}에서 읽지 않은 부분: ${part}.` }),
        at,
      });
  }
  return { sources, skipped, notes };
}

function writtenSources({ description, earlierDescriptions, comments }: Ticket, t: Translate): ValueSource[] {
  if (comments.reduce((sum, { body }) => sum + body.length, description.length) > MAX_DOCUMENT_CHARACTERS) {
    throw new PermanentError(
      t({
        en: `The ticket has more than ${MAX_DOCUMENT_CHARACTERS} characters. Put the values in a new ticket.`,
        ko: `티켓이 ${MAX_DOCUMENT_CHARACTERS}자가 넘습니다. 값을 새 티켓에 적어 주세요.`,
      }),
    );
  }
  const earlier = earlierDescriptions.map(({ text, replacedAt }) => ({ text, replacedAt: Date.parse(replacedAt) }));
  return [
    {
      kind: "description",
      title: t({ en: "the description", ko: "티켓 설명" }),
      at: 0,
      blocks: parseTicketMarkdown(description),
      earlier: earlier.reverse(),
    },
    ...comments.map((comment): ValueSource => {
      const { own, quoted } = splitQuotes(comment.body);
      const [author, day] = [escapeMarkdown(comment.author.name), comment.at.slice(0, 10)];
      const title = t({ en: `${author}'s comment of ${day}`, ko: `${author} 님의 ${day} 댓글` });
      return {
        kind: "comment",
        title,
        at: timeOf(comment),
        blocks: parseTicketMarkdown(own),
        quoted: parseTicketMarkdown(quoted),
      };
    }),
  ];
}

function timeOf({ at }: Pick<Attachment, "at">): number {
  return Date.parse(at ?? "") || 0;
}

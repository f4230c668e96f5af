import { z } from "zod";
import type { UnreadAttachment } from "../../attachments/open-attachment.ts";
import { type AttachmentText, type AttachmentView, viewAttachment } from "../../attachments/view-attachment.ts";
import { cutLog } from "../../base/cut-log.ts";
import { PermanentError } from "../../base/errors.ts";
import { escapeMarkdown, fencedCode, inlineCode, type Markdown } from "../../base/markdown/markdown.ts";
import { truncateAtWord, truncateToLine } from "../../base/truncate.ts";
import type { Task } from "../../domain/expert.ts";
import { type Translate, translatorFor } from "../../domain/language.ts";
import type { Picture, Tool } from "../../domain/model.ts";
import { redactFoundSecrets } from "../../gate/secret-search.ts";
import { defineTool, MAX_TOOL_OUTPUT } from "./tool.ts";

const MAX_ATTACHMENTS = 20;
const MAX_PICTURES = 4;
/** No further attachment is opened once this much text is in memory. */
const MAX_HELD_CHARACTERS = 30_000_000;
const MAX_PROMPT_CHARACTERS = 24_000;
/** For one attachment in the prompt. */
const MAX_SHOWN_CHARACTERS = 12_000;
const MAX_LINE_CHARACTERS = 2000;

/** What a model is given of a ticket's attachments. The same ticket always gives the same, so that caches hit. */
export interface PromptAttachments {
  /** The text of each attachment, the name of each picture in order, and what was not read. */
  readonly text: string;
  readonly pictures: readonly Picture[];
  /** For people: one sentence for each attachment that was not read in full, with the reason. */
  readonly notRead: readonly Markdown[];
  /** `read_attachment`, if some text was cut. */
  readonly tools: readonly Tool[];
  /** All of the text, uncut. It is too long for a prompt. */
  readonly wholeText: string;
}

type Opened = { readonly name: string } & (AttachmentView | (UnreadAttachment & { readonly kind: "unread" }));
type OpenedText = Extract<Opened, AttachmentText>;

/** Reads a ticket's attachments for a model. A bad file is reported in the result; only an outage throws. */
export async function attachmentsForPrompt(
  task: Pick<Task, "ticket" | "download">,
  { takesPictures }: { readonly takesPictures: boolean },
): Promise<PromptAttachments> {
  const t = translatorFor(task.ticket);
  const files = await openAttachments(task, takesPictures ? MAX_PICTURES : 0, t);
  const texts = files.filter((file) => "text" in file);
  const share = fairShare(texts.map(({ text }) => text.length));
  return {
    text: files.map((file) => renderAttachment(file, share)).join("\n\n"),
    pictures: files.flatMap((file) => (file.kind === "picture" ? [file.picture] : [])),
    notRead: files.flatMap((file) => explainUnread(file, t)),
    tools: texts.some(({ text }) => text.length > share) ? [readAttachmentTool(texts)] : [],
    wholeText: texts.map(({ text }) => text).join("\n\n"),
  };
}

/** Opens the newest first, so that the limits fall on the oldest, and returns them oldest first. */
async function openAttachments(
  { ticket, download }: Pick<Task, "ticket" | "download">,
  maxPictures: number,
  t: Translate,
): Promise<Opened[]> {
  const tooMany = t({ en: "newer attachments took all the room", ko: "더 최근의 첨부 파일로 한도가 찼습니다" });
  const noPictures = t({ en: "the model does not take pictures", ko: "모델이 그림을 받지 않습니다" });
  const oldestFirst = ticket.attachments.toSorted((one, other) => (one.at ?? "").localeCompare(other.at ?? ""));
  const files: Opened[] = [];
  let [pictures, characters] = [0, 0];
  for (const attachment of oldestFirst.toReversed()) {
    // Jira lets several attachments have one name.
    const isTaken = files.some(({ name }) => name === attachment.name);
    const name = isTaken ? `${attachment.name} (older, id ${attachment.id})` : attachment.name;
    const hasRoom = files.length < MAX_ATTACHMENTS && characters < MAX_HELD_CHARACTERS;
    const view = hasRoom ? await viewAttachment(attachment, download, t) : { problem: tooMany };
    if ("problem" in view) files.push({ name, kind: "unread", ...view });
    else if (view.kind !== "picture") {
      characters += view.text.length;
      // Logs hold tokens. They go before the text is cut, because half a token is not recognized.
      files.push({ name, ...view, text: redactFoundSecrets(view.text, []) });
    } else if (++pictures <= maxPictures) files.push({ name, ...view });
    else files.push({ name, kind: "unread", problem: maxPictures > 0 ? tooMany : noPictures });
  }
  return files.reverse();
}

/** Returns how many characters each text may take. What a short one does not need goes to the longer ones. */
function fairShare(lengths: readonly number[]): number {
  let room = MAX_PROMPT_CHARACTERS;
  for (const [at, length] of lengths.toSorted((one, other) => one - other).entries()) {
    const share = Math.floor(room / (lengths.length - at));
    if (length > share) return Math.min(share, MAX_SHOWN_CHARACTERS);
    room -= length;
  }
  return MAX_SHOWN_CHARACTERS;
}

function renderAttachment(file: Opened, share: number): string {
  const title = `Attachment ${inlineCode(file.name)}`;
  if (file.kind === "unread") return `${title} was not read: ${file.problem}.`;
  if (file.kind === "picture") return `${title} is shown as a picture.`;
  const without = file.omitted.length > 0 ? `, without ${listOmitted(file)}` : "";
  if (file.text.length <= share) return `${title}${without}:\n${fencedCode(file.text)}`;
  const shown = file.kind === "plain" ? cutLog(file.text, share) : truncateAtWord(file.text, share);
  const lines = file.text.split("\n").length;
  const part = file.kind === "plain" ? "its ends and its errors" : `line ${shown.split("\n").length}`;
  return `${title}${without}, has ${lines} lines and is cut to ${part}. read_attachment shows the rest.\n${fencedCode(shown)}`;
}

function explainUnread(file: Opened, t: Translate): Markdown[] {
  const name = inlineCode(file.name);
  if (file.kind === "unread") {
    const problem = escapeMarkdown(file.problem);
    return [t({ en: `${name} was not read: ${problem}.`, ko: `${name} 파일은 읽지 못했습니다: ${problem}.` })];
  }
  if (file.kind === "picture" || file.omitted.length === 0) return [];
  const parts = escapeMarkdown(listOmitted(file));
  return [t({ en: `${name} was read without ${parts}.`, ko: `${name}에서 읽지 않은 부분: ${parts}.` })];
}

function listOmitted({ omitted }: AttachmentText): string {
  return truncateToLine(omitted.join(", "), 300);
}

function readAttachmentTool(files: readonly OpenedText[]): Tool {
  return defineTool(
    "read_attachment",
    "Shows an attachment's lines from line_start on, or only those that contain a text.",
    z.object({
      name: z.string(),
      containing: z.string().optional().describe("Plain text, in any case"),
      line_start: z.int().min(1).optional(),
      line_end: z.int().min(1).optional(),
    }),
    async ({ name, containing = "", line_start = 1, line_end = Number.POSITIVE_INFINITY }) => {
      const lines = files.find((file) => file.name === name)?.text.split("\n");
      if (!lines) throw new PermanentError(`Name one of these: ${files.map((file) => file.name).join(", ")}.`);
      let shown = "";
      for (let number = line_start; number <= Math.min(line_end, lines.length); number++) {
        const line = lines[number - 1] ?? "";
        const column = line.toLowerCase().indexOf(containing.toLowerCase());
        if (column < 0) continue;
        const next = `${number}: ${partAround(line, column)}\n`;
        if (shown.length + next.length > MAX_TOOL_OUTPUT / 2) return `${shown}There is more from line ${number} on.`;
        shown += next;
      }
      return shown || `No such line. The attachment has ${lines.length} lines.`;
    },
  );
}

/** Cuts a very long line, such as minified JSON, to the part around a column. */
function partAround(line: string, column: number): string {
  if (line.length <= MAX_LINE_CHARACTERS) return line;
  const start = Math.max(0, column - MAX_LINE_CHARACTERS / 4);
  const part = truncateAtWord(line.slice(start), MAX_LINE_CHARACTERS);
  return `${start > 0 ? "…" : ""}${part}${start + part.length < line.length ? "…" : ""}`;
}

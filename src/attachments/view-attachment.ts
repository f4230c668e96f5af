import { stripVTControlCharacters } from "node:util";
import { PermanentError } from "../base/errors.ts";
import type { Task } from "../domain/expert.ts";
import type { Translate } from "../domain/language.ts";
import type { Picture } from "../domain/model.ts";
import type { Attachment } from "../domain/ticket.ts";
import { type AttachmentContents, type DocumentBlock, hasPictures } from "./block.ts";
import { decodeText, extensionOf, openAttachment, type UnreadAttachment } from "./open-attachment.ts";
import { parsePicture } from "./picture.ts";

export interface AttachmentText {
  /** A document was written to be read from its start. Plain text may be a log. */
  readonly kind: "document" | "plain";
  readonly text: string;
  /** The parts that were not read, such as a hidden sheet. Each finishes the sentence "It was read without …". */
  readonly omitted: readonly string[];
}

export type AttachmentView = AttachmentText | { readonly kind: "picture"; readonly picture: Picture };

/** Above this share of control characters and invalid bytes, a file is not text. A crashed program's log has a few. */
const MAX_NOISE = 0.05;
const NOISE = /[^\t\n\r\f\P{Cc}]|\ufffd/gu;
const DOUBTS = {
  columns: "(A table whose columns are in doubt. Its empty cells are not shown.)",
  note: "(A note in the margin:)",
  covered: "(A picture is drawn over this text, and may strike it out or replace it:)",
};

/**
 * Downloads an attachment and returns it as a model can take it: as text or as a picture. Any file that holds text is
 * read, whatever its extension, and also from a zip or gzip archive.
 */
export function viewAttachment(
  attachment: Attachment,
  download: Task["download"],
  t: Translate,
): Promise<AttachmentView | UnreadAttachment> {
  return openAttachment(attachment, download, t, async (bytes): Promise<AttachmentView> => {
    switch (extensionOf(attachment)) {
      case "xlsx":
      case "xlsm":
        return viewDocument(await (await import("./workbook.ts")).parseWorkbook(bytes, t), bytes, t);
      case "docx":
        return viewDocument({ blocks: (await import("./docx.ts")).parseDocx(bytes, t) }, bytes, t);
      case "pdf":
        return viewDocument(await (await import("./pdf.ts")).parsePdf(bytes, t, "keep-code"), bytes, t);
      case "zip":
        return viewArchive((await import("./unzip.ts")).unzip(bytes, /[^/]$/, t), t);
      case "gz":
        return viewPlainText((await import("./unzip.ts")).gunzip(bytes, t), t);
      default: {
        const picture = parsePicture(bytes, t);
        return picture ? { kind: "picture", picture } : viewPlainText(bytes, t);
      }
    }
  });
}

function viewDocument(
  { blocks, omitted: parts = [] }: AttachmentContents,
  bytes: Buffer,
  t: Translate,
): AttachmentText {
  const omitted = [...parts, ...(hasPictures(bytes) ? [t({ en: "its pictures", ko: "문서 안의 그림" })] : [])];
  return { kind: "document", text: blocks.flatMap(linesOf).filter(Boolean).join("\n"), omitted };
}

function linesOf(block: DocumentBlock): string[] {
  if (block.kind === "table")
    return block.rows.map((row) =>
      row
        .slice(0, row.findLastIndex(Boolean) + 1)
        .join(" | ")
        .replaceAll("\n", " "),
    );
  if (block.doubt) return [DOUBTS[block.doubt], block.text];
  const marker = block.heading ? `${"#".repeat(block.heading)} ` : block.bullet ? "- " : "";
  return [block.text && marker + block.text];
}

async function viewPlainText(bytes: Buffer, t: Translate): Promise<AttachmentText> {
  const text = await readPlainText(bytes);
  if (text !== undefined) return { kind: "plain", text, omitted: [] };
  throw new PermanentError(
    t({
      en: "it is not text, a PDF, an xlsx or docx file, or a PNG, JPEG, GIF or WebP picture",
      ko: "텍스트, PDF, xlsx, docx 파일이나 PNG, JPEG, GIF, WebP 그림이 아닙니다",
    }),
  );
}

/** Joins the text files of an archive, each under its path. */
async function viewArchive(files: ReadonlyMap<string, Buffer>, t: Translate): Promise<AttachmentText> {
  const texts: string[] = [];
  const omitted: string[] = [];
  for (const [path, bytes] of files) {
    const text = await readPlainText(bytes);
    if (text === undefined) omitted.push(path);
    else texts.push(`==> ${path} <==\n${text}`);
  }
  if (texts.length === 0)
    throw new PermanentError(t({ en: "it holds no text file", ko: "텍스트 파일이 들어 있지 않습니다" }));
  return { kind: "plain", text: texts.join("\n"), omitted };
}

/** Returns the text without colour codes and with LF line ends, or undefined if the bytes are not text. */
async function readPlainText(bytes: Buffer): Promise<string | undefined> {
  const text = stripVTControlCharacters(await decodeText(bytes)).replace(/\r+\n?/g, "\n");
  const sample = text.slice(0, 8000);
  if ((sample.match(NOISE)?.length ?? 0) > MAX_NOISE * sample.length) return undefined;
  return text.replaceAll("\0", "").trimEnd();
}

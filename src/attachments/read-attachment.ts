import { PermanentError } from "../base/errors.ts";
import type { Task } from "../domain/expert.ts";
import type { Translate } from "../domain/language.ts";
import type { Attachment } from "../domain/ticket.ts";
import { bufferOf } from "../workspace/encoding/codec.ts";
import { type AttachmentContents, hasPictures } from "./block.ts";
import { countTableCells, enforceCellLimit, enforceCharacterLimit } from "./limits.ts";
import { parseTicketMarkdown } from "./markdown.ts";
import { decodeText, extensionOf, openAttachment, type UnreadAttachment } from "./open-attachment.ts";

type Reader = (bytes: Uint8Array, t: Translate) => Promise<AttachmentContents>;

const workbook: Reader = async (bytes, t) => (await import("./workbook.ts")).parseWorkbook(bytes, t);
const docx: Reader = async (bytes, t) => ({ blocks: (await import("./docx.ts")).parseDocx(bytes, t) });
const pdf: Reader = async (bytes, t) => (await import("./pdf.ts")).parsePdf(bytes, t, "skip-code");
const separated: Reader = async (bytes, t) => ({
  blocks: (await import("./csv.ts")).parseCsvDocument(await decodeAttachmentText(bytes, t), t),
});
/**
 * Reads a text file as Markdown, or as a table if every line has a tab. Excel saves "Unicode text" that way, and quotes
 * cells as it does in a CSV.
 */
const text: Reader = async (bytes, t) => {
  const written = await decodeAttachmentText(bytes, t);
  const isSheet = !/^[^\t\r\n]+$/m.test(written.replace(/"[^"]*"/g, ""));
  return isSheet ? separated(bytes, t) : { blocks: parseTicketMarkdown(written) };
};

const READERS = new Map(
  Object.entries({ xlsx: workbook, xlsm: workbook, docx, csv: separated, tsv: separated, pdf, md: text, txt: text }),
);

export function hasReader(attachment: Attachment): boolean {
  return READERS.has(extensionOf(attachment));
}

/** Downloads an attachment and parses it, by its file extension, into lines and tables from which values are read. */
export async function readAttachment(
  attachment: Attachment,
  download: Task["download"],
  t: Translate,
): Promise<(AttachmentContents & { readonly hasPictures: boolean }) | UnreadAttachment> {
  const read = READERS.get(extensionOf(attachment));
  if (!read)
    return {
      problem: t({
        en: "only xlsx, docx, CSV, PDF and text files are read",
        ko: "xlsx, docx, CSV, PDF, 텍스트 파일만 읽습니다",
      }),
    };
  return openAttachment(attachment, download, t, async (bytes) => {
    const contents = await read(bytes, t);
    enforceCellLimit(countTableCells(contents.blocks), t);
    return { ...contents, hasPictures: hasPictures(bytes) };
  });
}

async function decodeAttachmentText(bytes: Uint8Array, t: Translate): Promise<string> {
  const text = await decodeText(bufferOf(bytes));
  enforceCharacterLimit(text.length, t);
  if (!/[\0\ufffd]/.test(text)) return text;
  throw new PermanentError(
    t({
      en: "it is not text in a known encoding; save it as UTF-8 (in Excel, as CSV UTF-8 or xlsx)",
      ko: "알 수 있는 인코딩의 텍스트가 아닙니다. UTF-8로 저장해 주세요 (엑셀에서는 CSV UTF-8이나 xlsx)",
    }),
  );
}

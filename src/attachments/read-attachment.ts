import { messageOf, PermanentError, TransientError } from "../base/errors.ts";
import type { Task } from "../domain/expert.ts";
import type { Translate } from "../domain/language.ts";
import { type Attachment, MAX_ATTACHMENT_BYTES } from "../domain/ticket.ts";
import { bufferOf, decode } from "../workspace/encoding/codec.ts";
import { guessEncoding } from "../workspace/encoding/guess.ts";
import { nonAsciiWords, sniffEncoding } from "../workspace/encoding/sniff.ts";
import type { AttachmentContents } from "./block.ts";
import { countTableCells, enforceCellLimit, enforceCharacterLimit } from "./limits.ts";
import { parseTicketMarkdown } from "./markdown.ts";

type Reader = (bytes: Uint8Array, t: Translate) => Promise<AttachmentContents>;

const workbook: Reader = async (bytes, t) => (await import("./workbook.ts")).parseWorkbook(bytes, t);
const docx: Reader = async (bytes, t) => ({ blocks: (await import("./docx.ts")).parseDocx(bytes, t) });
const pdf: Reader = async (bytes, t) => (await import("./pdf.ts")).parsePdf(bytes, t);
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

/**
 * Downloads an attachment and parses it by its file extension. If it cannot be read, `problem` finishes the sentence
 * "It was not read: …". An outage of the tracker is not the file's problem, so it throws and is retried.
 */
export async function readAttachment(
  attachment: Attachment,
  download: Task["download"],
  t: Translate,
): Promise<AttachmentContents | { problem: string }> {
  const read = READERS.get(attachment.name.toLowerCase().split(".").at(-1) ?? "");
  if (!read)
    return {
      problem: t({
        en: "only xlsx, docx, CSV, PDF and text files are read",
        ko: "xlsx, docx, CSV, PDF, 텍스트 파일만 읽습니다",
      }),
    };
  const tooLarge = {
    problem: t({
      en: `it is larger than ${MAX_ATTACHMENT_BYTES / 2 ** 20} MB`,
      ko: `${MAX_ATTACHMENT_BYTES / 2 ** 20} MB가 넘습니다`,
    }),
  };
  if (attachment.bytes > MAX_ATTACHMENT_BYTES) return tooLarge;
  const bytes = await download(attachment).catch((error: unknown) => {
    if (error instanceof PermanentError) return error;
    throw error;
  });
  if (bytes instanceof PermanentError) return { problem: bytes.message.replace(/\.$/, "") };
  if (bytes.length > MAX_ATTACHMENT_BYTES) return tooLarge;
  try {
    const contents = await read(bytes, t);
    enforceCellLimit(countTableCells(contents.blocks), t);
    return contents;
  } catch (error) {
    if (error instanceof TransientError) throw error;
    if (error instanceof PermanentError) return { problem: error.message };
    const cause = messageOf(error).slice(0, 100);
    return { problem: t({ en: `it is damaged or locked (${cause})`, ko: `손상되었거나 잠겨 있습니다 (${cause})` }) };
  }
}

async function decodeAttachmentText(bytes: Uint8Array, t: Translate): Promise<string> {
  const buffer = bufferOf(bytes);
  const sniffed = sniffEncoding(buffer);
  const found = sniffed.kind === "legacy" ? await guessEncoding(nonAsciiWords(buffer)) : sniffed;
  const text = decode(buffer, "encoding" in found ? found.encoding : "utf-8").replace(/^\ufeff/, "");
  enforceCharacterLimit(text.length, t);
  if (!/[\0\ufffd]/.test(text)) return text;
  throw new PermanentError(
    t({
      en: "it is not text in a known encoding; save it as UTF-8 (in Excel, as CSV UTF-8 or xlsx)",
      ko: "알 수 있는 인코딩의 텍스트가 아닙니다. UTF-8로 저장해 주세요 (엑셀에서는 CSV UTF-8이나 xlsx)",
    }),
  );
}

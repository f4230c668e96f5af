import { messageOf, Refusal } from "../../../../domain/errors.ts";
import type { Task } from "../../../../domain/expert.ts";
import { type Attachment, MAX_ATTACHMENT_BYTES } from "../../../../domain/ticket.ts";
import type { Block } from "./block.ts";
import { blocksOf } from "./markdown.ts";

type Reader = (bytes: Uint8Array) => Promise<Block[]>;

const workbook: Reader = async (bytes) => (await import("./workbook.ts")).workbookBlocks(bytes);
const separated: Reader = async (bytes) => (await import("./csv.ts")).csvBlocks(new TextDecoder().decode(bytes));
const pdf: Reader = async (bytes) => (await import("./pdf.ts")).pdfBlocks(bytes);
const text: Reader = async (bytes) => blocksOf(new TextDecoder().decode(bytes));

const READERS = new Map(
  Object.entries({ xlsx: workbook, xlsm: workbook, csv: separated, tsv: separated, pdf, md: text, txt: text }),
);

/** `problem` finishes the sentence "It was not read: …". A tracker that is down is not the file's problem, and throws. */
export async function readAttachment(
  attachment: Attachment,
  download: Task["download"],
): Promise<{ blocks: Block[] } | { problem: string }> {
  const read = READERS.get(attachment.name.toLowerCase().split(".").at(-1) ?? "");
  if (!read) return { problem: "only xlsx, CSV, PDF and text files are read" };
  const tooLarge = { problem: `it is larger than ${MAX_ATTACHMENT_BYTES / 2 ** 20} MB` };
  if (attachment.bytes > MAX_ATTACHMENT_BYTES) return tooLarge;
  const bytes = await download(attachment).catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  if (bytes instanceof Refusal) return { problem: bytes.message.replace(/\.$/, "") };
  if (bytes.length > MAX_ATTACHMENT_BYTES) return tooLarge;
  try {
    return { blocks: await read(bytes) };
  } catch (error) {
    return {
      problem: error instanceof Refusal ? error.message : `it is damaged or locked (${messageOf(error).slice(0, 100)})`,
    };
  }
}

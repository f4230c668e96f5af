import { messageOf, PermanentError, TransientError } from "../base/errors.ts";
import type { Task } from "../domain/expert.ts";
import type { Translate } from "../domain/language.ts";
import { type Attachment, MAX_ATTACHMENT_BYTES } from "../domain/ticket.ts";
import { bufferOf, decode } from "../workspace/encoding/codec.ts";
import { guessEncoding } from "../workspace/encoding/guess.ts";
import { nonAsciiWords, sniffEncoding } from "../workspace/encoding/sniff.ts";

export interface UnreadAttachment {
  /** Finishes the sentence "It was not read: …". */
  readonly problem: string;
}

/**
 * Downloads an attachment and hands its bytes to `read`. Whatever is wrong with the file comes back as a problem. An
 * outage of the tracker is not the file's problem, so it throws and is retried.
 */
export async function openAttachment<Contents>(
  attachment: Attachment,
  download: Task["download"],
  t: Translate,
  read: (bytes: Buffer) => Promise<Contents>,
): Promise<Contents | UnreadAttachment> {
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
    return await read(bufferOf(bytes));
  } catch (error) {
    if (error instanceof TransientError) throw error;
    if (error instanceof PermanentError) return { problem: error.message };
    const cause = messageOf(error).slice(0, 100);
    return { problem: t({ en: `it is damaged or locked (${cause})`, ko: `손상되었거나 잠겨 있습니다 (${cause})` }) };
  }
}

export function extensionOf({ name }: Attachment): string {
  return name.toLowerCase().split(".").at(-1) ?? "";
}

/** Decodes text in the encoding that its bytes suggest. A byte that is not valid in it becomes U+FFFD. */
export async function decodeText(buffer: Buffer): Promise<string> {
  const sniffed = sniffEncoding(buffer);
  const found = sniffed.kind === "legacy" ? await guessEncoding(nonAsciiWords(buffer)) : sniffed;
  return decode(buffer, "encoding" in found ? found.encoding : "utf-8").replace(/^\ufeff/, "");
}

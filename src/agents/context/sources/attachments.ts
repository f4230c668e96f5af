import type { Statement } from "../../../domain/briefing.ts";
import { wordsFor } from "../../../domain/language.ts";
import type { Attachment } from "../../../domain/ticket.ts";
import type { Source } from "../gather.ts";
import type { ContextSite } from "../site.ts";
import type { Subject } from "../subject.ts";

const LATEST = 10;
const LARGEST_READ = 1024 * 1024;
const TEXT_FILE = /\.(?:txt|md|csv|tsv|log|json|ya?ml|xml|sql|diff|patch|feature)$/i;

/** A text file is shown by its start, and any other by its name. */
export function attachmentSource({ tracker }: ContextSite, subject: Subject): Source {
  const t = wordsFor(subject);

  async function describe(attachment: Attachment): Promise<Statement> {
    const { name, bytes } = attachment;
    const isRead = TEXT_FILE.test(name) && bytes <= LARGEST_READ;
    const content = isRead ? new TextDecoder().decode(await tracker.download(attachment)).trim() : "";
    const size = `${Math.ceil(bytes / 1024)} kB`;
    const unread = t({ en: `${size}, not read for this briefing.`, ko: `${size}, 이 브리핑에서는 읽지 않았습니다.` });
    // Text that is not UTF-8 would be quoted wrongly.
    const text = content === "" || content.includes("\ufffd") ? unread : content.replace(/[\r\n]+/g, " / ");
    return { text, source: { label: name, url: subject.url } };
  }

  return {
    name: "Attachments",
    fills: ["attachments"],
    read: async () => ({ attachments: await Promise.all(subject.attachments.slice(-LATEST).map(describe)) }),
  };
}

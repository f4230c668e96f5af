import { decodeText } from "../../../attachments/open-attachment.ts";
import type { BriefingStatement } from "../../../domain/briefing.ts";
import { translatorFor } from "../../../domain/language.ts";
import { type Attachment, projectOf } from "../../../domain/ticket.ts";
import { extractAcceptanceCriteria } from "../acceptance-criteria.ts";
import type { BriefingTicket } from "../briefing-ticket.ts";
import type { BriefingSource, ContextServices } from "../gather.ts";
import { markdownToPlainText } from "../plain-text.ts";

const MOST_CRITERIA = 30;
const LATEST_COMMENTS = 10;

export function ticketSource(subject: BriefingTicket): BriefingSource {
  const { key, url, summary, description, components, labels, comments } = subject;
  const t = translatorFor(subject);
  const cited = (text: string): BriefingStatement => ({ text, source: { label: key, url } });
  const listed = (name: string, items: readonly string[]): string => items.join(", ") && `${name}: ${items.join(", ")}`;

  /** Returns the criteria, and says how many were left out of a long list. */
  function criteria(): string[] {
    const all = extractAcceptanceCriteria(subject);
    const more = all.length - MOST_CRITERIA;
    const rest = t({ en: `The ticket has ${more} more.`, ko: `티켓에 ${more}개가 더 있습니다.` });
    return more > 0 ? [...all.slice(0, MOST_CRITERIA), rest] : all;
  }

  return {
    name: "Jira",
    fills: ["ticket", "criteria", "comments"],
    read: async () => ({
      ticket: [
        summary,
        markdownToPlainText(description),
        listed(t({ en: "Components", ko: "컴포넌트" }), components),
        listed(t({ en: "Labels", ko: "레이블" }), labels),
      ]
        .filter(Boolean)
        .map(cited),
      criteria: criteria().map(cited),
      comments: comments.slice(-LATEST_COMMENTS).map(({ id, author, body, at }) => ({
        text: markdownToPlainText(body),
        source: { label: `${author.name}, ${at.slice(0, 10)}`, url: url && `${url}?focusedCommentId=${id}` },
      })),
    }),
  };
}

const LATEST_ATTACHMENTS = 10;
const LARGEST_READ = 1024 * 1024;
const TEXT_FILE = /\.(?:txt|md|csv|tsv|log|json|ya?ml|xml|sql|diff|patch|feature)$/i;

/** Returns the source that lists the latest attachments: a text file by its start, and any other by its name. */
export function attachmentSource({ tracker }: ContextServices, subject: BriefingTicket): BriefingSource {
  const t = translatorFor(subject);

  async function describe(attachment: Attachment): Promise<BriefingStatement> {
    const { name, bytes } = attachment;
    const isRead = TEXT_FILE.test(name) && bytes <= LARGEST_READ;
    const content = isRead ? (await decodeText(Buffer.from(await tracker.download(attachment)))).trim() : "";
    const size = `${Math.ceil(bytes / 1024)} kB`;
    const unread = t({ en: `${size}, not read for this briefing.`, ko: `${size}, 이 브리핑에서는 읽지 않았습니다.` });
    // Text that is not UTF-8 would be quoted wrongly.
    const text = content === "" || content.includes("\ufffd") ? unread : content.replace(/[\r\n]+/g, " / ");
    return { text, source: { label: name, url: subject.url } };
  }

  return {
    name: "Attachments",
    fills: ["attachments"],
    read: async () => ({
      attachments: await Promise.all(subject.attachments.slice(-LATEST_ATTACHMENTS).map(describe)),
    }),
  };
}

const MOST_LINKS = 10;

/**
 * Returns the source that describes linked issues. Only those in AEA's own projects are read, or anyone who can link an
 * issue could have AEA's account read it out.
 */
export function linkSource(
  { tracker, policy, repositories, scrub }: ContextServices,
  subject: BriefingTicket,
): BriefingSource {
  const t = translatorFor(subject);
  const readable = new Set([...policy.context.projects, ...repositories.flatMap(({ projects }) => projects)]);

  async function describe({ relation, key }: BriefingTicket["links"][number]): Promise<BriefingStatement> {
    const lead = `${subject.key} ${relation} ${key}`;
    const isOurs = readable.has(projectOf(key) ?? "");
    const details = isOurs ? await tracker.details(key, policy.context.criteriaField) : undefined;
    const linked = details?.restricted === false ? await tracker.ticket(key) : undefined;
    if (!linked) {
      const unread = t({ en: "restricted, or in another project", ko: "접근이 제한되었거나 다른 프로젝트의 이슈" });
      return { text: `${lead} (${unread}).`, source: { label: subject.key, url: subject.url } };
    }
    const status = linked.status ? ` (${linked.status.name})` : "";
    const text = [`${lead}${status}: ${linked.summary}`, markdownToPlainText(scrub(linked.description))]
      .filter(Boolean)
      .join(" – ");
    return { text, source: { label: key, url: linked.url } };
  }

  return {
    name: "Linked issues",
    fills: ["links"],
    read: async () => ({ links: await Promise.all(subject.links.slice(0, MOST_LINKS).map(describe)) }),
  };
}

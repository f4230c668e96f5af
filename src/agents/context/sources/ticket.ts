import type { Statement } from "../../../domain/briefing.ts";
import { wordsFor } from "../../../domain/language.ts";
import { criteriaOf } from "../criteria.ts";
import type { Source } from "../gather.ts";
import type { Subject } from "../subject.ts";
import { plainText } from "../text.ts";

const MOST_CRITERIA = 30;
const LATEST_COMMENTS = 10;

export function ticketSource(subject: Subject): Source {
  const { key, url, summary, description, components, labels, comments } = subject;
  const t = wordsFor(subject);
  const cited = (text: string): Statement => ({ text, source: { label: key, url } });
  const listed = (name: string, items: readonly string[]): string => items.join(", ") && `${name}: ${items.join(", ")}`;

  /** The end of a long list is not dropped in silence. */
  function criteria(): string[] {
    const all = criteriaOf(subject);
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
        plainText(description),
        listed(t({ en: "Components", ko: "컴포넌트" }), components),
        listed(t({ en: "Labels", ko: "레이블" }), labels),
      ]
        .filter(Boolean)
        .map(cited),
      criteria: criteria().map(cited),
      comments: comments.slice(-LATEST_COMMENTS).map(({ id, author, body, at }) => ({
        text: plainText(body),
        source: { label: `${author.name}, ${at.slice(0, 10)}`, url: url && `${url}?focusedCommentId=${id}` },
      })),
    }),
  };
}

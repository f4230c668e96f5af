import type { Markdown } from "../base/markdown/markdown.ts";
import { translatorFor } from "../domain/language.ts";
import type { Ticket } from "../domain/ticket.ts";
import type { Scrub } from "../telemetry/scrub.ts";
import type { Policy } from "./policy.ts";

/**
 * Removes AEA's secrets from a ticket's text, since people paste tokens there. It must come before the text is stored
 * or truncated, because half a token is not recognised.
 */
export function scrubTicket<Kind extends Ticket>(ticket: Kind, scrub: Scrub): Kind {
  return {
    ...ticket,
    summary: scrub(ticket.summary),
    description: scrub(ticket.description),
    earlierDescriptions: ticket.earlierDescriptions.map((each) => ({ ...each, text: scrub(each.text) })),
    comments: ticket.comments.map((each) => ({ ...each, body: scrub(each.body) })),
  };
}

/**
 * Returns why nothing of the ticket may reach a forge, if it has a security level that the operator has not listed. An
 * open pull request repeats these words, so they do not name the level.
 */
export function securityLevelRefusal(ticket: Ticket, { jira }: Policy): Markdown | undefined {
  const level = ticket.securityLevel;
  if (level === undefined || jira.securityLevels.some((name) => name.toLowerCase() === level.toLowerCase()))
    return undefined;
  return translatorFor(ticket)({
    en: `This ticket has a security level, and a pull request would show it to people outside that level. Remove the level, or ask AEA's operator to list it in \`jira.securityLevels\`.`,
    ko: `이 티켓에는 보안 수준이 설정되어 있어, 풀 리퀘스트를 열면 권한이 없는 사람에게도 내용이 공개됩니다. 보안 수준을 해제하거나, AEA 운영자에게 \`jira.securityLevels\`에 추가해 달라고 요청하세요.`,
  });
}

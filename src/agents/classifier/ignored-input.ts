// What people do on a ticket and AEA does not follow. Each is answered once, so that nobody waits in vain.

import { digest } from "../../base/digest.ts";
import { inlineCode } from "../../base/markdown/markdown.ts";
import { labelsOfKind, RETRY_LABEL } from "../../domain/labels.ts";
import { translatorFor } from "../../domain/language.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { LeasedJob } from "../../jobs/lifecycle/leased-job.ts";
import { statusMark } from "../../jobs/lifecycle/status-text.ts";
import { hasEnded } from "../../jobs/states.ts";
import { answerOnce, type TicketViews } from "./ticket-commands.ts";

/** Comments that an edit by an unauthorized person is ignored, once for each version of the text that is worked on. */
export async function reportIgnoredEdit(
  leased: LeasedJob,
  { ticket, authorized, permissions }: TicketViews,
): Promise<void> {
  const isWhole = authorized.summary === ticket.summary && authorized.description === ticket.description;
  if (isWhole || hasEnded(leased.job.state)) return;
  const notice = translatorFor(ticket)({
    en: `The latest edit of this ticket is not followed. It will be once someone ${permissions.who} edits the same field.`,
    ko: `이 티켓의 최근 수정은 반영하지 않습니다. ${permissions.who}이 같은 필드를 수정하면 반영합니다.`,
  });
  await answerOnce(leased, ticket, { id: `edit-${digest([authorized.summary, authorized.description])}` }, notice);
}

/** Comments that a restricted comment is not read, if it mentions AEA or came while the job waits for a reply. */
export async function reportRestrictedComment(leased: LeasedJob, { ticket, permissions }: TicketViews): Promise<void> {
  const { job } = leased;
  const isWaiting =
    job.state === "awaiting-answer" || job.state === "awaiting-approval" || job.concerns.ticket !== undefined;
  const askedAt = isWaiting ? ticket.comments.find(({ mark }) => mark === statusMark(job))?.at : undefined;
  const last = ticket.restrictedComments?.findLast(({ at, mentionsAea }) => mentionsAea || (askedAt && at > askedAt));
  if (!last || hasEnded(job.state) || !(await permissions.isAuthorized(last.author))) return;
  const notice = translatorFor(ticket)({
    en: "AEA does not read a comment that is restricted to a role or group, since it may quote what it reads in a pull request. If one was meant for AEA, write it again without the restriction.",
    ko: "AEA는 읽은 내용을 풀 리퀘스트에 인용할 수 있으므로, 역할이나 그룹으로 제한된 댓글은 읽지 않습니다. AEA에게 쓴 댓글이라면 제한 없이 다시 작성해 주세요.",
  });
  await answerOnce(leased, ticket, last, notice);
}

/**
 * Comments that new `repo:` or `branch:` labels cannot move a change that has been pushed. It compares them with the
 * stored ticket's, and not only with the job's target, which people may have renamed or retargeted on the forge.
 */
export async function reportIgnoredLabels(leased: LeasedJob, ticket: Ticket): Promise<void> {
  const { services, job } = leased;
  if (!job.work || hasEnded(job.state)) return;
  const stored = await services.store.records.ticket(job.ticket);
  const expected = [...stored.labels, `repo:${job.repo}`, `branch:${job.base}`].map((label) => label.toLowerCase());
  const labels = [...labelsOfKind(ticket, "repo"), ...labelsOfKind(ticket, "branch")];
  const added = labels.filter((label) => !expected.includes(label.toLowerCase()));
  if (added.length === 0) return;
  const [named, repo, base] = [
    added.map(inlineCode).join(", "),
    inlineCode(job.repo ?? ""),
    inlineCode(job.base ?? ""),
  ];
  const notice = translatorFor(ticket)({
    en: `${named} is not followed, because the change has been pushed for ${base} in ${repo}. To move it, close the pull request and then add the label \`${RETRY_LABEL}\`.`,
    ko: `변경 사항이 이미 ${repo}의 ${base} 브랜치를 대상으로 푸시되어 ${named} 레이블은 반영하지 않습니다. 옮기려면 풀 리퀘스트를 닫은 뒤 \`${RETRY_LABEL}\` 레이블을 추가하세요.`,
  });
  await answerOnce(leased, ticket, { id: `labels-${digest([job.attempt, added])}` }, notice);
}

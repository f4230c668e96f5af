import { escapeMarkdown, inlineCode, joinBlocks, type Markdown, markdownLink } from "../../base/markdown/markdown.ts";
import { RETRY_LABEL } from "../../domain/labels.ts";
import { translatorIn } from "../../domain/language.ts";
import type { Notifier } from "../../domain/notifier.ts";
import { describeOpenSites } from "../changes/open-sites.ts";
import { isPartial, type Job } from "../job.ts";
import type { JobState } from "../states.ts";

const STOPPED = { en: "**Stopped.**", ko: "**중단했습니다.**" };
const HOW_TO_FINISH = {
  en: "Push the missing code to its branch. AEA checks each push and updates the list.",
  ko: "빠진 코드를 해당 브랜치에 푸시해 주세요. 푸시할 때마다 AEA가 다시 확인하고 목록을 갱신합니다.",
};

/** Returns the hidden mark by which the job's status comment is found on the ticket. */
export function statusMark(job: Pick<Job, "ticket" | "attempt">): string {
  return `status:${job.ticket}:${job.attempt}`;
}

export function parseStatusMark(mark: string | undefined): Pick<Job, "ticket" | "attempt"> | undefined {
  const [, ticket, attempt] = /^status:(.+):(\d+)$/.exec(mark ?? "") ?? [];
  return ticket === undefined ? undefined : { ticket, attempt: Number(attempt) };
}

/** Writes the job's one comment on the ticket, which is edited as the job moves on. */
export function renderStatusComment({ state, note, concerns, language, ...job }: Job): Markdown {
  const t = translatorIn(language);
  const repo = escapeMarkdown(job.repo ?? "");
  const pull =
    job.pull &&
    t({
      en: `${markdownLink(`Pull request ${job.pull.number}`, job.pull.url)} in ${repo}`,
      ko: `${repo}의 ${markdownLink(`${job.pull.number}번 풀 리퀘스트`, job.pull.url)}`,
    });
  const retry = t({
    en: `To start again, add the label \`${RETRY_LABEL}\`.`,
    ko: `다시 시작하려면 \`${RETRY_LABEL}\` 레이블을 추가하세요.`,
  });
  switch (state) {
    case "received":
    case "working":
      return (state === "working" && note) || t({ en: "Working on this ticket.", ko: "이 티켓을 처리하고 있습니다." });
    case "awaiting-approval":
      return joinBlocks(
        note,
        t({
          en: "Reply `approve` or `reject`. Any other reply revises the plan.",
          ko: "`approve`(승인) 또는 `reject`(반려)로 답해 주세요. 그 밖의 답변은 계획 수정에 반영됩니다.",
        }),
      );
    case "partial":
    case "in-review":
    case "revising": {
      const open = job.work?.open ?? [];
      const standing =
        open.length > 0
          ? joinBlocks(
              t({ en: `${pull} needs a person.`, ko: `${pull}에 사람의 작업이 필요합니다.` }),
              describeOpenSites(t, open),
              t(HOW_TO_FINISH),
            )
          : t({ en: `${pull} is open for review.`, ko: `${pull}가 리뷰를 기다리고 있습니다.` });
      return joinBlocks(standing, concerns.ticket, concerns.ci, note);
    }
    case "paused": {
      const open = pull && t({ en: `${pull} stays open.`, ko: `${pull}는 열려 있습니다.` });
      return joinBlocks(`${t(STOPPED)} ${note}`, open, retry);
    }
    case "merged":
      return joinBlocks(t({ en: `${pull} was merged.`, ko: `${pull}가 병합되었습니다.` }), note);
    case "closed":
      return joinBlocks(
        t({ en: `${pull} was closed without being merged.`, ko: `${pull}가 병합되지 않고 닫혔습니다.` }),
        retry,
      );
    case "declined":
      return `**${t({ en: "Not taken on.", ko: "처리하지 않습니다." })}** ${note}`;
    case "failed": {
      const failed = t({
        en: "Failed. No pull request was opened.",
        ko: "실패했습니다. 풀 리퀘스트는 열지 않았습니다.",
      });
      return joinBlocks(`**${failed}**`, note, retry);
    }
    default:
      return note;
  }
}

export function saysStopped(comment: Markdown): boolean {
  return Object.values(STOPPED).some((lead) => comment.startsWith(lead));
}

export function describeExpertDown({ expert = "", language }: Job): Markdown {
  return translatorIn(language)({
    en: `This ticket is for the expert ${inlineCode(expert)}, which is not running. It will be worked as soon as that is back.`,
    ko: `이 티켓을 맡을 ${inlineCode(expert)} 에이전트가 실행 중이 아닙니다. 복구되는 대로 처리합니다.`,
  });
}

/**
 * A message for the team's chat. The channel's readers may have no access to the ticket, so `detail` is fixed text.
 * `cause` is the full reason, which is not sent: it tells one notice from the next.
 */
type Notice = Parameters<Notifier>[0] & { readonly cause?: Markdown };

const WAITS_FOR: Partial<Record<JobState, string>> = {
  "awaiting-repo": "Its labels name no usable repository or branch.",
  "awaiting-answer": "AEA has asked a question on the ticket.",
  "awaiting-approval": "A plan waits for approval.",
  paused: "The job has stopped. The ticket says why.",
};

/** Why the job says that it needs a person, if it does. */
function reasonsToNeedPerson(job: Job): Pick<Notice, "detail" | "cause">[] {
  const { state, note, concerns, shown } = job;
  const isUnfinished = state === "merged" && isPartial(job) && shown.stage !== "done";
  // It leaves out the list, or the chat would be told again for every site that someone writes.
  const partial = "The change is partial. The pull request lists its open sites.";
  return [
    { detail: isUnfinished ? "It was merged with open sites." : WAITS_FOR[state], cause: note },
    { detail: partial, cause: state === "partial" ? partial : undefined },
    { detail: "An edit of the ticket could not be applied to the pull request.", cause: concerns.ticket },
    { detail: "CI has not passed. The pull request says why.", cause: concerns.ci },
  ].filter(({ detail, cause }) => detail !== undefined && cause !== undefined);
}

/** Whether the team or the operator must see to the job. */
export function needsPerson(job: Job): boolean {
  return !job.trimmed && (reasonsToNeedPerson(job).length > 0 || job.shown.refused !== undefined);
}

/** Lists the messages that the team's chat should have been sent about a job in this state. */
export function chatNoticesOf(job: Job): Notice[] {
  const { ticket, state, pull, note } = job;
  return [
    ...(pull ? [{ headline: `${ticket}: pull request ${pull.number} is open in ${job.repo}`, url: pull.url }] : []),
    ...(state === "failed" ? [{ headline: `${ticket} failed`, cause: note }] : []),
    ...reasonsToNeedPerson(job).map((why) => ({ headline: `${ticket} needs a person`, ...why, url: pull?.url })),
  ];
}

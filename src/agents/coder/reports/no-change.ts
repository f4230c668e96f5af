import { escapeMarkdown, fencedCode, inlineCode, joinBlocks, type Markdown } from "../../../base/markdown/markdown.ts";
import { markdownSection, numberedList } from "../../../base/markdown/sections.ts";
import { truncateMiddle } from "../../../base/truncate-middle.ts";
import type { Translate } from "../../../domain/language.ts";
import { escapeModelText } from "../../toolkit/model-text.ts";
import type { CoderAssignment } from "../assignment.ts";
import { MAX_TRIES } from "../finish.ts";
import type { Candidate, Ending } from "../progress.ts";

const LONGEST_OUTPUT = 3000;
const LONGEST_REASON = 1000;

export function coderQuestionsReport(t: Translate, summary: string, questions: readonly string[]): Markdown {
  const opening = t({
    en: "Work on this ticket needs an answer first.",
    ko: "이 티켓을 진행하려면 먼저 답변이 필요합니다.",
  });
  return joinBlocks(`${opening} ${escapeModelText(summary)}`, numberedList(questions.map(escapeModelText)));
}

export function declinedReport(t: Translate, summary: string): Markdown {
  return `${t({ en: "This ticket needs a person.", ko: "이 티켓은 사람이 처리해야 합니다." })} ${escapeModelText(summary)}`;
}

export function unneededReport(t: Translate, summary: string): Markdown {
  return `${t({ en: "No change is needed.", ko: "변경할 것이 없습니다." })} ${escapeModelText(summary)}`;
}

export function coderFailureReport(
  { t, task }: CoderAssignment,
  { ending, failures, reproduction }: Candidate,
  made: number,
): Markdown {
  const faults = (failures.at(-1) ?? []).map(({ name, detail, output }) =>
    joinBlocks(
      `**${escapeMarkdown(name)}**: ${escapeMarkdown(detail)}`,
      output && fencedCode(truncateMiddle(output, LONGEST_OUTPUT)),
    ),
  );
  // A draft is pushed all the same, as a partial change.
  const nothingPushed = t({ en: "No change was pushed.", ko: "변경을 푸시하지 않았습니다." });
  const command = reproduction?.proof && inlineCode(reproduction.proof.command);
  return joinBlocks(
    task.draft ? endText(t, ending) : `${nothingPushed} ${endText(t, ending)}`,
    made > 1 &&
      t({
        en: `None of ${made} candidates passed. This tells of one.`,
        ko: `후보 ${made}개가 모두 실패했습니다. 그중 하나의 결과입니다.`,
      }),
    command &&
      t({
        en: `The bug is reproduced: ${command} fails before the fix.`,
        ko: `버그는 재현했습니다. 수정 전에 ${command} 명령이 실패합니다.`,
      }),
    markdownSection(t({ en: "What failed last", ko: "마지막 실패 내용" }), ...faults),
  );
}

function endText(t: Translate, ending: Ending): Markdown {
  if (!("why" in ending)) {
    return t({
      en: `After ${MAX_TRIES} tries it still failed its checks.`,
      ko: `${MAX_TRIES}번 시도했지만 검사를 통과하지 못했습니다.`,
    });
  }
  const reason = escapeModelText(truncateMiddle(ending.why, LONGEST_REASON));
  if (ending.kind === "refused") return reason;
  return `${t({ en: "The model gave up:", ko: "모델이 작업을 중단했습니다:" })} ${reason}`;
}

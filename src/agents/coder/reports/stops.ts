import type { Words } from "../../../domain/language.ts";
import { blocks, code, fenced, literal, type Markdown } from "../../../domain/markdown.ts";
import { clip } from "../../../workspace/sandbox/clip.ts";
import { sentences } from "../../toolkit/model-text.ts";
import { type Dropped, MOST_RETRIES } from "../candidate.ts";
import type { Reproduction } from "../reproduce.ts";
import { numberedList, section } from "./parts.ts";

const LONGEST_OUTPUT = 3000;
const LONGEST_REASON = 1000;

export function questionsReport(t: Words, summary: string, questions: readonly string[]): Markdown {
  const opening = t({
    en: "Work on this ticket needs an answer first.",
    ko: "이 티켓을 진행하려면 먼저 답변이 필요합니다.",
  });
  return blocks(`${opening} ${sentences(summary)}`, numberedList(questions.map(sentences)));
}

export function declinedReport(t: Words, summary: string): Markdown {
  return `${t({ en: "This ticket needs a person.", ko: "이 티켓은 사람이 처리해야 합니다." })} ${sentences(summary)}`;
}

export function unneededReport(t: Words, summary: string): Markdown {
  return `${t({ en: "No change is needed.", ko: "변경할 것이 없습니다." })} ${sentences(summary)}`;
}

export function failureReport(
  t: Words,
  shown: Dropped,
  made: number,
  reproduction: Reproduction | undefined,
): Markdown {
  const faults = shown.faults.map(({ name, detail, output }) =>
    blocks(`**${literal(name)}**: ${literal(detail)}`, output && fenced(clip(output, LONGEST_OUTPUT))),
  );
  const command = reproduction && "proof" in reproduction && code(reproduction.proof.command);
  return blocks(
    `${t({ en: "No change was pushed.", ko: "변경을 푸시하지 않았습니다." })} ${endText(t, shown)}`,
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
    section(t({ en: "What failed last", ko: "마지막 실패 내용" }), ...faults),
  );
}

function endText(t: Words, { end, why }: Dropped): Markdown {
  const tries = MOST_RETRIES + 1;
  const reason = sentences(clip(why, LONGEST_REASON));
  if (end === "refused") return reason;
  if (end === "failing") {
    return t({
      en: `After ${tries} tries it still failed its checks.`,
      ko: `${tries}번 시도했지만 검사를 통과하지 못했습니다.`,
    });
  }
  return `${t({ en: "The model gave up:", ko: "모델이 작업을 중단했습니다:" })} ${reason}`;
}

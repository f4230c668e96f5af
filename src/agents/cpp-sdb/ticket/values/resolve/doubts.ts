import type { Markdown } from "../../../../../base/markdown/markdown.ts";
import type { Language, Translate } from "../../../../../domain/language.ts";
import type { UnreadStatement } from "../statements/statement.ts";
import { quoteTicketText } from "./findings.ts";

const MOST_QUOTED = 10;

type Doubt = NonNullable<UnreadStatement["doubt"]>;

/** For each doubt: its cause, how to settle it, and what becomes of the text if nobody does. */
const WORDING: Record<Doubt, Record<Language, readonly [cause: string, remedy: string, outcome: string]>> = {
  columns: {
    en: [
      "is a table in which neither borders nor alignment show which heading each number is under",
      "Attach the workbook or a print with all borders, or type the values",
      "it is not read",
    ],
    ko: [
      "테두리나 정렬로는 각 숫자가 어느 항목의 값인지 알 수 없는 표입니다",
      "엑셀 파일이나 모든 테두리를 넣은 PDF를 첨부하거나 값을 직접 적어 주세요",
      "이 표는 읽지 않습니다",
    ],
  },
  merged: {
    en: [
      "has no borders to show whether a number is merged over several cells",
      "Attach the workbook or a print with all borders, or type the values",
      "the row is read as it stands here",
    ],
    ko: [
      "테두리가 없어 숫자가 여러 칸에 병합된 것인지 알 수 없습니다",
      "엑셀 파일이나 모든 테두리를 넣은 PDF를 첨부하거나 값을 직접 적어 주세요",
      "여기 적힌 대로 읽습니다",
    ],
  },
  hidden: {
    en: ["is hidden, wholly or in part", "Show or delete those cells and replace the file", "it is read like the rest"],
    ko: ["숨겨진 칸이 있습니다", "그 칸을 표시하거나 지운 파일로 바꿔 주세요", "숨겨진 칸도 그대로 읽습니다"],
  },
  stale: {
    en: [
      "has a formula, and the workbook may have been saved without working it out",
      "Turn on automatic calculation, save it again and replace the file",
      "the stored result is read",
    ],
    ko: [
      "수식이 있는데, 다시 계산하지 않고 저장한 파일일 수 있습니다",
      "자동 계산을 켜고 다시 저장한 파일로 바꿔 주세요",
      "저장된 계산 결과를 읽습니다",
    ],
  },
  covered: {
    en: [
      "is under a picture, which may strike it out or replace it",
      "Attach the workbook, or type the values",
      "the text is read and the picture is not",
    ],
    ko: [
      "그림에 덮여 있어, 지우거나 고친 내용일 수 있습니다",
      "엑셀 파일을 첨부하거나 값을 직접 적어 주세요",
      "글자만 읽고 그림은 읽지 않습니다",
    ],
  },
  note: {
    en: ["is a note in the margin", "Write in a comment any value that it corrects", "it changes nothing"],
    ko: ["메모에 적힌 내용입니다", "고칠 값이 있으면 댓글로 적어 주세요", "메모는 반영하지 않습니다"],
  },
  quoted: {
    en: ["is quoted, and is not what the ticket says", "Write it again outside the quote", "it changes nothing"],
    ko: ["티켓 내용과 다른 인용문입니다", "인용하지 말고 다시 적어 주세요", "인용문은 반영하지 않습니다"],
  },
};

/** Words the question about some text that is in doubt, and the alert that replaces it once it needs no answer. */
export function describeDoubt(
  doubt: Doubt,
  text: Markdown,
  t: Translate,
  alike: readonly { readonly text: string }[] = [],
): Record<"question" | "alert", Markdown> {
  const { en, ko } = WORDING[doubt];
  const more = alike.length > MOST_QUOTED ? `, … (${alike.length})` : "";
  const others =
    alike
      .slice(0, MOST_QUOTED)
      .map((each) => quoteTicketText(each.text))
      .join(", ") + more;
  const also = others && t({ en: ` The same goes for ${others}.`, ko: ` 다음 행도 같습니다: ${others}.` });
  return {
    question: t({
      en: `${text} ${en[0]}.${also} ${en[1]}. If you answer \`No change\`, ${en[2]}.`,
      ko: `${text}: ${ko[0]}.${also} ${ko[1]}. \`변경 없음\`이라고 답하면 ${ko[2]}.`,
    }),
    alert: t({
      en: `${text} ${en[0]}.${also} Check it: ${en[2]}.`,
      ko: `${text}: ${ko[0]}.${also} ${ko[2]}. 맞는지 확인해 주세요.`,
    }),
  };
}

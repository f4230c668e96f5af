import {
  bulletList,
  escapeMarkdown,
  fencedCode,
  inlineCode,
  joinBlocks,
  type Markdown,
} from "../../../base/markdown/markdown.ts";
import { markdownSection } from "../../../base/markdown/sections.ts";
import type { Translate } from "../../../domain/language.ts";
import { escapeModelText } from "../../toolkit/model-text.ts";
import type { ConversationSetup } from "../conversation.ts";
import type { CandidateChoice } from "../pick-candidate.ts";
import type { BugProof } from "../reproduce.ts";
import { concernsSection } from "./approval.ts";

export interface ChangeReportInput extends CandidateChoice {
  readonly proof: BugProof | undefined;
  /** How many candidates there were, and how many of them passed. */
  readonly made: number;
  readonly passed: number;
}

export function coderAlerts({ t }: ConversationSetup, { chosen }: ChangeReportInput): Markdown[] {
  const { planned, weakenedTests } = chosen.ending;
  const weakened = t({ en: "**Tests are weakened.**", ko: "**테스트가 약화되었습니다.**" });
  const unproven = t({
    en: "**The bug was not reproduced**, so no test has shown that this fixes it.",
    ko: "**버그를 재현하지 못했습니다.** 이 변경으로 해결되는지 테스트로 확인하지 못했습니다.",
  });
  const isUnproven = planned.plan.kind === "bug" && !chosen.reproduction?.proof;
  return [
    ...weakenedTests.map((sentence) => `${weakened} ${escapeMarkdown(sentence)}`),
    ...(isUnproven ? [unproven] : []),
  ];
}

export function coderChangeReport({ t, task, canRun }: ConversationSetup, input: ChangeReportInput): Markdown {
  const { chosen, proof } = input;
  const { summary, changes, unchecked } = chosen.ending.account;
  const { plan } = chosen.ending.planned;
  const notReproduced = chosen.reproduction?.notReproduced;
  const ranNothing = t({
    en: "The model could run no command while it completed the draft, so it neither built nor tested its part.",
    ko: "모델은 초안을 완성하는 동안 명령을 실행할 수 없어, 작성한 부분을 직접 빌드하거나 테스트하지 못했습니다.",
  });
  const gaps = [
    ...(task.draft && !canRun ? [ranNothing] : []),
    ...(notReproduced === undefined
      ? []
      : [`${t({ en: "Not reproduced:", ko: "재현 실패:" })} ${escapeModelText(notReproduced)}`]),
    ...unchecked.map(escapeModelText),
  ];
  return joinBlocks(
    markdownSection(
      plan.kind === "bug" ? t({ en: "Cause", ko: "원인" }) : t({ en: "Summary", ko: "요약" }),
      escapeModelText(summary),
    ),
    markdownSection(
      t({ en: "What changed", ko: "변경 내용" }),
      bulletList(changes.map(escapeModelText)),
      input.made > 1 && choiceText(t, input),
    ),
    proof && markdownSection(t({ en: "Proof", ko: "검증" }), proofText(t, proof)),
    // Concerns are where a model is likeliest to retell its notes from a briefing.
    !task.briefing && concernsSection(t, plan),
    markdownSection(t({ en: "Not checked", ko: "확인하지 못한 것" }), bulletList(gaps)),
  );
}

function proofText(t: Translate, { command, failure, files }: BugProof): Markdown {
  const paths = files.map(({ path }) => inlineCode(path)).join(", ");
  return joinBlocks(
    paths
      ? t({
          en: `The test in ${paths} was written first, and the fix did not alter it. It passes now:`,
          ko: `${paths}의 테스트를 먼저 작성했고, 수정 과정에서 바꾸지 않았습니다. 지금은 통과합니다:`,
        })
      : t({
          en: "No test was added first, because this command showed the bug. It passes now:",
          ko: "다음 명령으로 버그가 드러나 테스트를 먼저 추가하지 않았습니다. 지금은 통과합니다:",
        }),
    fencedCode(command, "sh"),
    t({ en: "Before the fix it failed:", ko: "수정 전에는 다음과 같이 실패했습니다:" }),
    fencedCode(failure),
  );
}

function choiceText(t: Translate, { made, passed, reason }: ChangeReportInput): Markdown {
  const count = t({
    en: `Of ${made} candidate patches, ${passed} passed.`,
    ko: `후보 패치 ${made}개 중 ${passed}개가 통과했습니다.`,
  });
  return reason ? `${count} ${escapeModelText(reason)}` : count;
}

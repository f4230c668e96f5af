import { bulletList, inlineCode, joinBlocks, type Markdown } from "../../../base/markdown/markdown.ts";
import { markdownSection, numberedList } from "../../../base/markdown/sections.ts";
import type { FileDiff } from "../../../domain/change-tester.ts";
import type { ChangedOutcome, Triage } from "../../../domain/expert.ts";
import type { Translate } from "../../../domain/language.ts";
import { escapeModelText } from "../../toolkit/model-text.ts";
import type { ApprovalReason } from "../approval.ts";
import type { CoderPlan } from "../plan.ts";
import type { Planned } from "../progress.ts";

const RISKS = {
  low: { en: "low", ko: "낮음" },
  medium: { en: "medium", ko: "보통" },
  high: { en: "high", ko: "높음" },
} satisfies Record<Triage["risk"], unknown>;

const ACTIONS = {
  edit: { en: "edit", ko: "수정" },
  create: { en: "new", ko: "생성" },
  delete: { en: "delete", ko: "삭제" },
} satisfies Record<CoderPlan["files"][number]["action"], unknown>;

export function planApprovalReport(
  t: Translate,
  { plan, footprint }: Planned,
  reasons: readonly ApprovalReason[],
): Markdown {
  const others = footprint.paths
    .filter((path) => !plan.files.some((file) => file.path === path))
    .map(inlineCode)
    .join(", ");
  const risk = t(RISKS[plan.risk]);
  return joinBlocks(
    reasons.length > 0
      ? t({
          en: "This plan needs approval before any code is written.",
          ko: "코드를 작성하기 전에 이 계획의 승인이 필요합니다.",
        })
      : t({ en: "The plan is revised, and needs approval again.", ko: "계획을 수정했으며 다시 승인이 필요합니다." }),
    bulletList(reasons.map((reason) => reasonText(t, reason))),
    markdownSection(
      t({ en: "Plan", ko: "계획" }),
      escapeModelText(plan.summary),
      numberedList(plan.steps.map(escapeModelText)),
    ),
    markdownSection(
      t({ en: "Files", ko: "파일" }),
      bulletList(plan.files.map(({ path, action }) => `${inlineCode(path)} (${t(ACTIONS[action])})`)),
      others && t({ en: `It builds on changes to ${others}.`, ko: `이미 변경된 파일: ${others}` }),
      t({ en: `About ${plan.lines} changed lines. Risk: ${risk}.`, ko: `약 ${plan.lines}줄 변경. 위험도: ${risk}.` }),
    ),
    concernsSection(t, plan),
  );
}

export function outgrownReport(
  t: Translate,
  {
    plan,
    reasons,
    files,
    made,
  }: { plan: CoderPlan; reasons: readonly ApprovalReason[]; files: readonly FileDiff[]; made: ChangedOutcome },
): Markdown {
  return joinBlocks(
    t({
      en: "The change is written, but it goes beyond its plan. It needs approval before it is pushed.",
      ko: "변경을 작성했지만 계획의 범위를 넘었습니다. 푸시하기 전에 승인이 필요합니다.",
    }),
    bulletList([...reasons.map((reason) => reasonText(t, reason)), ...made.alerts]),
    made.report,
    markdownSection(
      t({ en: "Files", ko: "파일" }),
      bulletList(files.map(({ path, added, removed }) => `${inlineCode(path)} (+${added} −${removed})`)),
    ),
    concernsSection(t, plan),
  );
}

export function concernsSection(t: Translate, plan: CoderPlan): Markdown {
  return markdownSection(t({ en: "Concerns", ko: "우려 사항" }), bulletList(plan.concerns.map(escapeModelText)));
}

function reasonText(t: Translate, reason: ApprovalReason): Markdown {
  if (reason.rule === "risk") {
    const risk = t(RISKS[reason.risk]);
    return t({ en: `The risk is rated ${risk}.`, ko: `위험도가 ${risk}으로 평가되었습니다.` });
  }
  if ("paths" in reason) {
    const paths = reason.paths.map(inlineCode).join(", ");
    if (reason.rule === "unplanned")
      return t({ en: `The plan did not name ${paths}.`, ko: `계획에 없던 파일: ${paths}` });
    const glob = inlineCode(reason.glob);
    return t({ en: `The rule ${glob} covers ${paths}.`, ko: `${glob} 규칙에 해당하는 파일: ${paths}` });
  }
  const { rule, count, limit } = reason;
  const wordings = {
    files: {
      en: `It touches ${count} files; the limit without approval is ${limit}.`,
      ko: `파일 ${count}개를 변경합니다. 승인 없이는 ${limit}개까지 가능합니다.`,
    },
    lines: {
      en: `It changes ${count} lines; the limit without approval is ${limit}.`,
      ko: `${count}줄을 변경합니다. 승인 없이는 ${limit}줄까지 가능합니다.`,
    },
    larger: {
      en: `It changes ${count} lines; the plan said about ${limit}.`,
      ko: `${count}줄을 변경합니다. 계획은 약 ${limit}줄이었습니다.`,
    },
  };
  return t(wordings[rule]);
}

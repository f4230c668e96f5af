import type { Changed, Triage } from "../../../domain/expert.ts";
import type { Words } from "../../../domain/language.ts";
import { blocks, bullets, code, type Markdown } from "../../../domain/markdown.ts";
import type { FileDiff } from "../../../domain/workshop.ts";
import { sentences } from "../../toolkit/model-text.ts";
import type { Reason } from "../approval.ts";
import type { Plan } from "../plan.ts";
import { numberedList, section } from "./parts.ts";

const RISKS = {
  low: { en: "low", ko: "낮음" },
  medium: { en: "medium", ko: "보통" },
  high: { en: "high", ko: "높음" },
} satisfies Record<Triage["risk"], unknown>;

const ACTIONS = {
  edit: { en: "edit", ko: "수정" },
  create: { en: "new", ko: "생성" },
  delete: { en: "delete", ko: "삭제" },
} satisfies Record<Plan["files"][number]["action"], unknown>;

export function planReport(t: Words, plan: Plan, reasons: readonly Reason[]): Markdown {
  const risk = t(RISKS[plan.risk]);
  return blocks(
    reasons.length > 0
      ? t({
          en: "This plan needs approval before any code is written.",
          ko: "코드를 작성하기 전에 이 계획의 승인이 필요합니다.",
        })
      : t({ en: "The plan is revised, and needs approval again.", ko: "계획을 수정했으며 다시 승인이 필요합니다." }),
    bullets(reasons.map((reason) => reasonText(t, reason))),
    section(t({ en: "Plan", ko: "계획" }), sentences(plan.summary), numberedList(plan.steps.map(sentences))),
    section(
      t({ en: "Files", ko: "파일" }),
      bullets(plan.files.map(({ path, action }) => `${code(path)} (${t(ACTIONS[action])})`)),
      t({ en: `About ${plan.lines} changed lines. Risk: ${risk}.`, ko: `약 ${plan.lines}줄 변경. 위험도: ${risk}.` }),
    ),
    concerns(t, plan),
  );
}

export function outgrownReport(
  t: Words,
  { plan, reasons, files, made }: { plan: Plan; reasons: readonly Reason[]; files: readonly FileDiff[]; made: Changed },
): Markdown {
  return blocks(
    t({
      en: "The change is written, but it goes beyond its plan. It needs approval before it is pushed.",
      ko: "변경을 작성했지만 계획의 범위를 넘었습니다. 푸시하기 전에 승인이 필요합니다.",
    }),
    bullets([...reasons.map((reason) => reasonText(t, reason)), ...made.alerts]),
    made.report,
    section(
      t({ en: "Files", ko: "파일" }),
      bullets(files.map(({ path, added, removed }) => `${code(path)} (+${added} −${removed})`)),
    ),
    concerns(t, plan),
  );
}

export function concerns(t: Words, plan: Plan): Markdown {
  return section(t({ en: "Concerns", ko: "우려 사항" }), bullets(plan.concerns.map(sentences)));
}

function reasonText(t: Words, reason: Reason): Markdown {
  if (reason.rule === "risk") {
    const risk = t(RISKS[reason.risk]);
    return t({ en: `The risk is rated ${risk}.`, ko: `위험도가 ${risk}으로 평가되었습니다.` });
  }
  if ("paths" in reason) {
    const paths = reason.paths.map(code).join(", ");
    if (reason.rule === "unplanned")
      return t({ en: `The plan did not name ${paths}.`, ko: `계획에 없던 파일: ${paths}` });
    const glob = code(reason.glob);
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

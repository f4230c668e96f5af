import { escapeMarkdown, joinBlocks, type Markdown, markdownLink } from "../../base/markdown/markdown.ts";
import { type Translate, translatorIn } from "../../domain/language.ts";
import { areChecksOff } from "../../gate/checks/build-and-test.ts";
import type { RecordedChange } from "../changes/ask-expert.ts";
import type { JobBranch } from "../changes/branch.ts";
import { describeDeviation, renderChangeReport } from "../changes/change-report.ts";
import { forgeScrubber } from "../changes/ticket-passwords.ts";
import { type Job, type JobWork, requireJobField } from "../job.ts";
import type { LeasedJob } from "../lifecycle/leased-job.ts";
import { configuredRepoOf } from "../services.ts";

const NO_TEST_RAN = { en: "**No test ran.**", ko: "**테스트를 실행하지 않았습니다.**" };

const NOT_BUILT = {
  en: "**Not built here.** Only CI can show that this compiles: see the checks below.",
  ko: "**여기서는 빌드하지 못했습니다.** 컴파일 여부는 CI로만 확인할 수 있습니다. 아래 검사 결과를 보세요.",
};

const CHECKS_FAIL = {
  en: "**The finished change fails its checks.** See them below.",
  ko: "**완성된 변경이 검사를 통과하지 못했습니다.** 아래 검사 결과를 보세요.",
};

export function shortCommitId(commit: string): string {
  return commit.slice(0, 12);
}

/** Writes the pull request's description: warnings, the ticket, the expert's report, the revisions and the checks. */
export async function describePull(
  leased: LeasedJob,
  branch: JobBranch,
  { outcome }: RecordedChange,
): Promise<Markdown> {
  const { services, job } = leased;
  const work = requireJobField(job, "work");
  const t = translatorIn(job.language);
  const ticket = await services.store.records.ticket(job.ticket);
  const named = ticket.url ? markdownLink(ticket.key, ticket.url) : escapeMarkdown(ticket.key);
  const judged = work.gated ?? work.commits.at(-1) ?? work.head;
  const builds = work.passedBuilds ? ` (${work.passedBuilds})` : "";
  const report = await renderChangeReport({
    open: work.open,
    alerts: [
      ...work.deviations.map((deviation) => describeDeviation(t, deviation)),
      ...work.problems.map((problem) => `**${t({ en: "Inconsistent:", ko: "불일치:" })}** ${problem}`),
      ...[job.concerns.ticket, job.concerns.ci].filter((concern) => concern !== undefined),
      ...outcome.alerts,
      ...buildAlerts(t, work),
    ],
    body: joinBlocks(
      `${t({ en: "For", ko: "티켓" })} ${named}: ${escapeMarkdown(ticket.summary)}`,
      approval(t, job),
      outcome.report,
      revisions(t, job),
    ),
    gate: work.gate,
    gateNote: joinBlocks(
      work.passedCi === work.head &&
        t({
          en: `CI passed on ${shortCommitId(work.head)}${builds}.`,
          ko: `${shortCommitId(work.head)}에서 CI를 통과했습니다${builds}.`,
        }),
      judged !== work.head &&
        t({
          en: `The checks below ran on ${shortCommitId(judged)}, before the latest push.`,
          ko: `아래 검사는 최근 푸시 이전의 ${shortCommitId(judged)}에서 실행했습니다.`,
        }),
      countsNote(t, job, work),
    ),
    t,
    repository: branch.mirror,
    from: (await branch.mirror.mergeBase(work.head, branch.baseHead)) ?? branch.fork,
    to: work.head,
    limit: configuredRepoOf(services, job).forge.bodyLimit,
  });
  return forgeScrubber(leased)(report);
}

function approval(t: Translate, { plan }: Job): Markdown | undefined {
  if (plan?.approvedBy === undefined) return undefined;
  const name = escapeMarkdown(plan.approvedBy);
  return t({ en: `The plan was approved by ${name}.`, ko: `${name} 님이 계획을 승인했습니다.` });
}

/**
 * Warns if the change fails its checks or was never built. Only people's commits can have failed the gate, since AEA's
 * are not pushed then.
 */
function buildAlerts(t: Translate, { gate, open, head, passedCi }: JobWork): Markdown[] {
  if (open.length > 0) return [];
  if (!gate.passed) return [t(CHECKS_FAIL)];
  if (gate.built || passedCi === head) return [];
  return [areChecksOff(gate) ? `${t(NO_TEST_RAN)} ${t(NOT_BUILT)}` : t(NOT_BUILT)];
}

function revisions(t: Translate, { review, work }: Job): Markdown | undefined {
  const lines = review.rounds.map(({ summary, changes = [], commit }, index) => {
    const made = commit === undefined ? undefined : work?.commits[commit];
    const head = `${index + 1}. ${summary}${made ? ` (${shortCommitId(made)})` : ""}`;
    return [head, ...changes.map((change) => `    - ${change}`)].join("\n");
  });
  if (lines.length === 0) return undefined;
  return joinBlocks(
    t({ en: "## Revisions", ko: "## 수정 내역" }),
    review.rounds.some(({ commit }) => commit !== undefined) &&
      t({
        en: "The text above may be older than these.",
        ko: "위의 설명은 아래 수정보다 먼저 작성되었을 수 있습니다.",
      }),
    lines.join("\n"),
  );
}

/**
 * Says that the gate's counts cover only the last revision. For a review or a CI fix, the gate compares with the commit
 * before.
 */
function countsNote(t: Translate, { review }: Job, { commits, gated }: JobWork): Markdown | undefined {
  if (gated) return undefined;
  const index = review.rounds.findLastIndex(({ commit }) => commit === commits.length - 1);
  const cause = review.rounds[index]?.cause;
  if (cause !== "review" && cause !== "ci") return undefined;
  return t({
    en: `Files and lines are counted for revision ${index + 1} alone.`,
    ko: `파일 수와 줄 수는 수정 ${index + 1}만 센 것입니다.`,
  });
}

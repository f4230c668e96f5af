import { escapeMarkdown, fencedCode, inlineCode, joinBlocks, type Markdown } from "../../base/markdown/markdown.ts";
import type { Deviation } from "../../domain/expert.ts";
import type { Translate } from "../../domain/language.ts";
import { readableDiff } from "../../gate/readable-diff.ts";
import { renderGateAlerts, renderGateChecks } from "../../gate/report.ts";
import type { GateResult } from "../../gate/result.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { describeOpenSites } from "./open-sites.ts";

/** Leaves room for what a connector adds to keep text inert. */
const MARGIN = 1500;

export interface PullReportInput {
  /** The sites that are unwritten. They come before everything else. */
  readonly open: readonly Markdown[];
  readonly alerts: readonly Markdown[];
  /** Between the alerts and the checks. */
  readonly body: Markdown;
  readonly gate: GateResult;
  readonly gateNote?: Markdown;
  readonly repository: Repository;
  readonly from: string;
  readonly to: string;
  readonly limit: number;
  readonly t: Translate;
}

/**
 * Writes the report of a change, which is a pull request's description and what `aea run` prints. Only the readable
 * diff is cut to fit `limit`.
 */
export async function renderChangeReport(input: PullReportInput): Promise<Markdown> {
  const { open, body, gate, gateNote, repository, from, to, limit, t } = input;
  const alerts = [...(open.length > 0 ? [describeOpenSites(t, open)] : []), ...input.alerts];
  alerts.push(...renderGateAlerts(gate, alerts));
  const quoted = alerts.map((alert) => alert.replace(/^/gm, "> ")).join("\n>\n");
  const report = joinBlocks(quoted, body, t({ en: "## Checks", ko: "## 검사" }), gateNote, renderGateChecks(gate));
  const garbled = (await readableDiff(repository, from, to)).filter((file) => file.garbled);
  if (garbled.length === 0) return report;

  let room = limit - report.length - MARGIN - garbled.reduce((sum, file) => sum + file.path.length + 100, 0);
  const fitting = new Set(
    garbled
      .toSorted((one, other) => one.diff.length - other.diff.length)
      .filter((file) => {
        room -= file.diff.length;
        return room >= 0;
      }),
  );
  return joinBlocks(
    report,
    t({ en: "## Readable diff", ko: "## 읽을 수 있는 diff" }),
    t({
      en: "A forge shows these files as garbled or binary. Here they are decoded.",
      ko: "저장소 화면에서는 깨지거나 바이너리로 보이는 파일을 디코딩했습니다.",
    }),
    ...garbled.map((file) => {
      const heading = `${inlineCode(file.path)} (${file.encoding}, +${file.added} −${file.removed})`;
      return fitting.has(file)
        ? joinBlocks(heading, fencedCode(file.diff, "diff"))
        : heading + t({ en: " is too long to show here.", ko: ": 너무 길어 생략합니다." });
    }),
  );
}

/** Writes the warning for code that differs from the ticket, goes beyond it, or could not be compared with it. */
export function describeDeviation(
  t: Translate,
  deviation: Deviation & { readonly askedBy?: readonly string[] },
): Markdown {
  const [subject, inCode] = [escapeMarkdown(deviation.subject), escapeMarkdown(deviation.inCode)];
  const place = inlineCode(`${deviation.path}:${deviation.line}`);
  if (deviation.isUnchecked) {
    return t({
      en: `**Check by eye:** ${subject} in ${place}: ${inCode}.`,
      ko: `**직접 확인해 주세요:** ${subject} (${place}): ${inCode}.`,
    });
  }
  const names = (deviation.askedBy ?? []).map(escapeMarkdown);
  const who =
    names.length > 0 ? t({ en: ` Asked for by ${names.join(" and ")}.`, ko: ` 요청자: ${names.join(", ")}` }) : "";
  if (deviation.inTicket === undefined) {
    return t({
      en: `**Beyond the ticket:** ${subject} is ${inCode} in ${place}.${who}`,
      ko: `**티켓에 없는 변경:** ${subject}: ${inCode} (${place}).${who}`,
    });
  }
  const inTicket = escapeMarkdown(deviation.inTicket);
  return t({
    en: `**Differs from the ticket:** ${subject} is ${inCode} in ${place}, and ${inTicket} in the ticket.${who}`,
    ko: `**티켓과 다릅니다:** ${subject}: 코드는 ${inCode} (${place}), 티켓은 ${inTicket}입니다.${who}`,
  });
}

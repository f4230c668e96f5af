import { wordsFor } from "../../domain/language.ts";
import { code, type Markdown } from "../../domain/markdown.ts";
import type { Ticket } from "../../domain/ticket.ts";
import type { Served } from "../../jobs/site.ts";
import { labelsOf } from "../../jobs/target.ts";
import type { Authority } from "./authority.ts";

/** What to say if the target was chosen by someone outside `group`. With no `repo:` label, the reporter chose it. */
export async function unauthorised(
  ticket: Ticket,
  served: Served,
  authority: Authority,
  group: string,
): Promise<Markdown | undefined> {
  const t = wordsFor(ticket);
  for (const label of [...labelsOf(ticket, "repo"), ...labelsOf(ticket, "branch")]) {
    if (await authority.obeysLabel(label)) continue;
    return t({
      en: `The label ${code(label)} counts only when someone in ${code(group)} adds it. Ask a member to remove it and add it again.`,
      ko: `${code(label)} 레이블은 ${code(group)} 그룹의 구성원이 추가해야 유효합니다. 구성원에게 삭제 후 다시 추가해 달라고 요청하세요.`,
    });
  }
  if (labelsOf(ticket, "repo").length > 0 || (await authority.obeys(ticket.reporter))) return undefined;
  const label = code(`repo:${served.name}`);
  return t({
    en: `Work starts when someone in ${code(group)} adds the label ${label}.`,
    ko: `${code(group)} 그룹의 구성원이 ${label} 레이블을 추가하면 작업을 시작합니다.`,
  });
}

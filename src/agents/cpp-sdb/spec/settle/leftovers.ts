import type { Words } from "../../../../domain/language.ts";
import { textOf } from "../documents/block.ts";
import { type Fact, only } from "../facts.ts";
import type { Source } from "../sources.ts";
import { type Finding, quote } from "./findings.ts";

const NO_CHANGE = /^(?:no changes?|변경 ?없음|변경 ?없습니다)[.!]?$/im;

/** Accounts for what was written and not used, so that nothing is dropped in silence. */
export function leftovers(facts: readonly Fact[], sources: readonly Source[], t: Words): Finding[] {
  const values = only("value", facts);
  const known = new Set(values.map((fact) => fact.text));
  const dismissals = sources.filter((source) => source.kind === "comment" && NO_CHANGE.test(textOf(source.blocks)));
  const answers = [...values, ...only("units", facts), ...dismissals.map((source) => ({ source, at: source.at }))];
  const answeredAt = answers.reduce((latest, { at }) => Math.max(latest, at), 0);

  const unread = only("unread", facts).flatMap((fact): Finding[] => {
    const [words, where] = [quote(fact.text), fact.source.title];
    const corrects = fact.seems === "correction" || fact.numbers?.some((number) => !known.has(number));
    const matters = fact.seems === "data" || fact.seems === "band" || (fact.source.kind === "comment" && corrects);
    if (matters && answeredAt <= fact.at) {
      const text = t({
        en: `${words} in ${where} was not understood. Give the values again in full, or answer ${quote("No change")}.`,
        ko: `${where}에 있는 ${words} 부분을 이해하지 못했습니다. 값을 빠짐없이 다시 적거나 ${quote("변경 없음")}이라고 답해 주세요.`,
      });
      return [{ weight: "question", text }];
    }
    const text = t({
      en: `${words} in ${where} was not understood and changed nothing. Check that it should not have.`,
      ko: `${where}에 있는 ${words} 부분은 이해하지 못해 반영하지 않았습니다. 반영할 내용인지 확인해 주세요.`,
    });
    return [{ weight: fact.seems === "mention" ? "note" : "unread", text }];
  });

  const labels = [...new Set(only("unused", facts).map((fact) => fact.label))].filter(Boolean);
  const listed = labels.slice(0, 20).map(quote).join(", ");
  const unused = t({
    en: `The code has no place for the numbers under ${listed}.`,
    ko: `${listed} 항목의 숫자는 코드에 넣을 자리가 없습니다.`,
  });
  return [...unread, ...(labels.length > 0 ? [{ weight: "note", text: unused } as const] : [])];
}

export function irrelevantAttachments(facts: readonly Fact[], sources: readonly Source[], t: Words): string[] {
  const useful = new Set(facts.filter(({ kind }) => kind !== "unused" && kind !== "unread").map((fact) => fact.source));
  return sources
    .filter((source) => source.kind === "attachment" && !useful.has(source))
    .map((source) =>
      t({ en: `No values were found in ${source.title}.`, ko: `${source.title}에서는 값을 찾지 못했습니다.` }),
    );
}

import { textOf } from "../documents/block.ts";
import { type Fact, only } from "../facts.ts";
import type { Source } from "../sources.ts";
import { type Finding, NOT_UNDERSTOOD, quote } from "./findings.ts";

const NO_CHANGE = /^(?:no changes?|ignore (?:it|that)|변경 ?없음|변경 ?없습니다)[.!]?$/im;

/** Accounts for what was written and not used, so that nothing is dropped in silence. */
export function leftovers(facts: readonly Fact[], sources: readonly Source[]): Finding[] {
  const values = only("value", facts);
  const known = new Set(values.map((fact) => fact.text));
  const dismissals = sources.filter((source) => source.kind === "comment" && NO_CHANGE.test(textOf(source.blocks)));
  const answers = [...values, ...only("units", facts), ...dismissals.map((source) => ({ source, at: source.at }))];
  const answeredAt = answers.reduce((latest, { at }) => Math.max(latest, at), 0);

  const unread = only("unread", facts).flatMap((fact): Finding[] => {
    if (dismissals.includes(fact.source)) return [];
    const text = `${quote(fact.text)} in ${fact.source.title} ${NOT_UNDERSTOOD}`;
    const corrects = fact.seems === "correction" || fact.numbers?.some((number) => !known.has(number));
    const isOpen = answeredAt <= fact.at && (fact.seems === "data" || (fact.source.kind === "comment" && corrects));
    if (!isOpen) return [{ weight: "alert", text: `${text} and changed nothing. Check that it should not have.` }];
    return [{ weight: "question", text: `${text}. Give the values again in full, or answer ${quote("No change")}.` }];
  });

  const labels = [...new Set(only("unused", facts).map((fact) => fact.label))].filter(Boolean);
  const unused = `The code has no place for the numbers under ${labels.slice(0, 20).map(quote).join(", ")}.`;
  return [...unread, ...(labels.length > 0 ? [{ weight: "note", text: unused } as const] : [])];
}

export function irrelevantAttachments(facts: readonly Fact[], sources: readonly Source[]): string[] {
  const useful = new Set(facts.filter(({ kind }) => kind !== "unused" && kind !== "unread").map((fact) => fact.source));
  return sources
    .filter((source) => source.kind === "attachment" && !useful.has(source))
    .map((source) => `No values were found in ${source.title}.`);
}

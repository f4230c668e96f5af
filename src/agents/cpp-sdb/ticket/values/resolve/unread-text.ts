import { documentText } from "../../../../../attachments/block.ts";
import { groupBy } from "../../../../../base/collections.ts";
import type { Markdown } from "../../../../../base/markdown/markdown.ts";
import type { Translate } from "../../../../../domain/language.ts";
import { itemNameKey } from "../../notation/characters.ts";
import { isBlankValue } from "../../notation/numbers.ts";
import { factsOfKind, type TicketFact, type TicketFacts } from "../facts.ts";
import { primaryLabel, type ValuesShape } from "../shape.ts";
import type { SkippedSource, ValueSource } from "../sources.ts";
import type { SpecificationItem } from "../specification.ts";
import { strengthsOf } from "../statements/stray-numbers.ts";
import { bandAnswerForm, valueAnswerForm } from "./answer-forms.ts";
import { describeDoubt } from "./doubts.ts";
import { quoteTicketText, type ValueFinding } from "./findings.ts";

const NO_CHANGE = /^(?:no changes?|변경 ?없음|변경 ?없습니다)[.!]?$/im;
const MOST_HEADINGS = 40;

/** `alike` are the other rows of its file that are in the same doubt. */
type UnreadFact = TicketFact<"unread"> & { readonly alike?: readonly { readonly text: string }[] };

/** A summary of the values that the ticket gives, for deciding whether text that was not understood still matters. */
interface Given {
  /** By `itemNameKey`. */
  readonly items: ReadonlyMap<string, GivenItem>;
  /** Every value as written. */
  readonly texts: ReadonlySet<string>;
  /** When someone last gave values or units. */
  readonly answeredAt: number;
  /** When someone last said "No change". */
  readonly dismissedAt: number;
}

/** The values given for one item, and when. A time is infinite if there is no such value. */
interface GivenItem {
  readonly name: string;
  readonly texts: ReadonlySet<string>;
  readonly lastStrengthAt: number;
  readonly firstBandAt: number;
  readonly lastBandAt: number;
}

/**
 * Reports the text and numbers that were not used, as questions, alerts or notes, so that nothing is dropped silently.
 */
export function reportUnreadText(
  { facts, sources, vocabulary: { shape } }: TicketFacts,
  skipped: readonly SkippedSource[],
  names: readonly string[],
  settled: readonly SpecificationItem[],
  t: Translate,
): ValueFinding[] {
  const given = givenIn(facts, sources, shape, names);
  const unused = factsOfKind("unused", facts);
  const limits = unused.flatMap(({ mayLimit, texts, ...fact }): TicketFact<"unread">[] => {
    const items = mayLimit.filter((item) => (given.items.get(itemNameKey(item))?.firstBandAt ?? Infinity) > fact.at);
    return items.length > 0 ? [{ ...fact, kind: "unread", seems: "limit", text: texts.join(", "), items }] : [];
  });
  const useful = usefulSources(facts);
  // A file that gives no value and names no item is on another subject.
  const isElsewhere = ({ source, seems, items = [] }: TicketFact<"unread">): boolean =>
    source.kind === "attachment" &&
    !useful.has(source) &&
    names.length > 0 &&
    items.length === 0 &&
    seems === "strength";
  const offered = new Set<GivenItem>();
  const byDoubt = groupBy(factsOfKind("unread", facts), (fact) =>
    fact.doubt && fact.table !== undefined ? `${fact.doubt} ${sources.indexOf(fact.source)}` : fact,
  );
  const distinct = [...byDoubt.values()].flatMap(([first, ...alike]) => (first ? [{ ...first, alike }] : []));
  const unread = [...distinct, ...limits].flatMap((fact): ValueFinding[] => {
    if (isElsewhere(fact) || isKept(fact, settled) || !isOpen(fact, given)) return unreadAlert(fact, t);
    const question = unreadQuestion(fact, shape, t);
    const items = itemsToRestate(fact, given).filter((item) => !offered.has(item));
    for (const item of items) offered.add(item);
    return [question, ...items.map(({ name }) => ({ ...question, answer: strengthsForm(name, shape) }))];
  });
  // A workbook that came after the last values may well correct them.
  const files = skipped.map(
    ({ text, at, question }): ValueFinding =>
      question && at >= Math.max(given.answeredAt, given.dismissedAt)
        ? { weight: "question", text: question }
        : { weight: "unread", text },
  );
  return [
    ...files,
    ...factsOfKind("interpreted", facts).map((fact) => interpreted(fact, t)),
    ...unread,
    ...listUnusedNumbers(unused, t),
  ];
}

/** Whether every item's last band ends at the only limit in a sentence, so that no value holds beyond it. */
function isKept({ seems, numbers, lengths = [] }: TicketFact<"unread">, items: readonly SpecificationItem[]): boolean {
  const [limit] = lengths;
  if (seems !== "limit" || numbers?.length !== 0 || limit === undefined || new Set(lengths).size > 1) return false;
  return items.length > 0 && items.every(({ bands }) => bands.at(-1)?.upTo === limit);
}

function givenIn(
  facts: readonly TicketFact[],
  sources: readonly ValueSource[],
  shape: ValuesShape,
  names: readonly string[],
): Given {
  const values = factsOfKind("value", facts).filter((fact) => !isBlankValue(fact.text));
  const byItem = groupBy(values, (fact) => itemNameKey(fact.item ?? ""));
  const latest = (dated: readonly { at: number }[]): number =>
    dated.reduce((most, { at }) => Math.max(most, at), -Infinity);
  const itemOf = (name: string): GivenItem => {
    const own = [...(byItem.get(itemNameKey(name)) ?? []), ...(byItem.get("") ?? [])];
    const strengths = own.filter(({ key }) => strengthsOf(shape)[key]);
    const banded = strengths.filter(({ range }) => range);
    return {
      name,
      texts: new Set(own.map(({ text }) => text)),
      lastStrengthAt: latest(strengths),
      firstBandAt: banded.reduce((first, { at }) => Math.min(first, at), Infinity),
      lastBandAt: latest(banded),
    };
  };
  return {
    items: new Map(names.map((name) => [itemNameKey(name), itemOf(name)])),
    texts: new Set(values.map(({ text }) => text)),
    answeredAt: latest([...values, ...factsOfKind("units", facts)]),
    dismissedAt: latest(
      sources.filter((source) => source.kind === "comment" && NO_CHANGE.test(documentText(source.blocks))),
    ),
  };
}

function itemsNamedIn({ items = [] }: TicketFact<"unread">, given: Given): GivenItem[] {
  return items.flatMap((item) => given.items.get(itemNameKey(item)) ?? []);
}

/**
 * Tells whether unread text still needs a question: it could change a value, and no later answer has given that value.
 */
function isOpen(fact: TicketFact<"unread">, given: Given): boolean {
  const { seems, at, source, numbers } = fact;
  if (given.dismissedAt > at) return false;
  const named = itemsNamedIn(fact, given);
  const hasNewNumber = numbers?.some(
    (number) => !(named.length > 0 ? named : [given]).some(({ texts }) => texts.has(number)),
  );
  if (seems !== "limit" && seems !== "strength") {
    const corrects = source.kind === "comment" && (seems === "correction" || hasNewNumber === true);
    return (seems === "data" || corrects) && given.answeredAt <= at;
  }
  if (seems === "strength" && hasNewNumber === false) return false;

  // A strength with no band does not answer a question about a limit: it would hold at every thickness.
  const answeredAt = (item: GivenItem): number => (seems === "limit" ? item.lastBandAt : item.lastStrengthAt);
  if (named.length > 0) return named.some((item) => answeredAt(item) <= at);
  const times = [...given.items.values()].map(answeredAt);
  return times.includes(-Infinity) || times.every((time) => time <= at);
}

/**
 * Returns the items whose values must be given again because of unread text. A limit that names no item may apply to
 * any of them.
 */
function itemsToRestate(fact: TicketFact<"unread">, given: Given): GivenItem[] {
  const named = itemsNamedIn(fact, given);
  if (fact.seems === "limit") return named.length > 0 ? named : [...given.items.values()];
  return fact.seems === "strength" ? named : [];
}

function strengthsForm(item: string, shape: ValuesShape): string {
  return shape.bands
    ? bandAnswerForm(item, shape.bands)
    : valueAnswerForm(item, undefined, Object.entries(strengthsOf(shape)).slice(0, 1));
}

function unreadQuestion(fact: UnreadFact, { bands }: ValuesShape, t: Translate): ValueFinding {
  if (fact.doubt)
    return { weight: "question", text: describeDoubt(fact.doubt, cited(fact, t), t, fact.alike).question };
  const over = fact.seems === "limit" && bands ? primaryLabel(bands.over) : undefined;
  const text = t({
    en: `${cited(fact, t)} was not understood${over ? `, and may limit the ${over}` : ""}. Give the values again in full, or answer ${quoteTicketText("No change")}.`,
    ko: `${cited(fact, t)} 부분을 이해하지 못했습니다.${over ? ` ${over} 범위일 수 있습니다.` : ""} 값을 빠짐없이 다시 적거나 ${quoteTicketText("변경 없음")}이라고 답해 주세요.`,
  });
  return { weight: "question", text, isOnProse: fact.numbers !== undefined };
}

function interpreted({ text, as }: TicketFact<"interpreted">, t: Translate): ValueFinding {
  return {
    weight: "alert",
    text: t({
      en: `${quoteTicketText(text)} was read as ${quoteTicketText(as)}. Check that, and any footnote to it.`,
      ko: `${quoteTicketText(text)} 부분은 ${quoteTicketText(as)}(으)로 읽었습니다. 맞는지, 딸린 각주는 없는지 확인해 주세요.`,
    }),
  };
}

function unreadAlert(fact: UnreadFact, t: Translate): ValueFinding[] {
  const text = fact.doubt
    ? describeDoubt(fact.doubt, cited(fact, t), t, fact.alike).alert
    : t({
        en: `${cited(fact, t)} was not understood and changed nothing. Check that it should not have.`,
        ko: `${cited(fact, t)} 부분은 이해하지 못해 반영하지 않았습니다. 반영할 내용인지 확인해 주세요.`,
      });
  return [{ weight: fact.seems === "mention" ? "note" : "unread", text }];
}

function cited({ text, heading, source }: TicketFact<"unread">, t: Translate): Markdown {
  return t({
    en: `${heading ? `The heading ${quoteTicketText(heading)}, over ${quoteTicketText(text)}` : quoteTicketText(text)} in ${source.title}${heading ? "," : ""}`,
    ko: `${source.title}에 있는 ${heading ? `${quoteTicketText(heading)} 항목(${quoteTicketText(text)})` : quoteTicketText(text)}`,
  });
}

/**
 * Lists the unused numbers in two findings: those under unknown headings, which may explain a question, and the rest.
 */
function listUnusedNumbers(unused: readonly TicketFact<"unused">[], t: Translate): ValueFinding[] {
  return [...groupBy(unused, (fact) => fact.isUnknown)].map(([isUnknown, facts]) => {
    const entries = [...groupBy(facts, (fact) => fact.heading)].map(([heading, alike]) => {
      const texts = quoteTicketText([...new Set(alike.flatMap((fact) => fact.texts))].join(", "));
      return heading ? `${quoteTicketText(heading)}: ${texts}` : texts;
    });
    const list = [...entries.slice(0, MOST_HEADINGS), ...(entries.length > MOST_HEADINGS ? ["…"] : [])].join("; ");
    const text = isUnknown
      ? t({
          en: `These numbers were not used, because their headings are not known. ${list}.`,
          ko: `다음 숫자는 항목 이름을 알 수 없어 쓰지 않았습니다. ${list}.`,
        })
      : t({
          en: `These numbers were not used, because the code has no place for them. ${list}.`,
          ko: `다음 숫자는 코드에 넣을 자리가 없어 쓰지 않았습니다. ${list}.`,
        });
    return { weight: "unused", text };
  });
}

function usefulSources(facts: readonly TicketFact[]): Set<ValueSource> {
  return new Set(facts.filter(({ kind }) => kind !== "unused" && kind !== "unread").map((fact) => fact.source));
}

export function reportAttachmentsWithoutValues(
  facts: readonly TicketFact[],
  sources: readonly ValueSource[],
  t: Translate,
): string[] {
  const useful = usefulSources(facts);
  return sources
    .filter((source) => source.kind === "attachment" && !useful.has(source))
    .map((source) =>
      t({ en: `No values were found in ${source.title}.`, ko: `${source.title}에서는 값을 찾지 못했습니다.` }),
    );
}

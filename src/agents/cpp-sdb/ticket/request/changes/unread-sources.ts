import { isDeepStrictEqual } from "node:util";
import { documentText } from "../../../../../attachments/block.ts";
import { splitQuotes } from "../../../../../attachments/markdown.ts";
import { groupBy } from "../../../../../base/collections.ts";
import { memoize } from "../../../../../base/memoize.ts";
import type { Ticket } from "../../../../../domain/ticket.ts";
import { catchReasonSync } from "../../../catch-reason.ts";
import { itemNameKey } from "../../notation/characters.ts";
import { numbersIn, parseAmount } from "../../notation/numbers.ts";
import { extractFacts, type TicketFact } from "../../values/facts.ts";
import { describeDoubt } from "../../values/resolve/doubts.ts";
import { quoteTicketText } from "../../values/resolve/findings.ts";
import { loadValueSources, type ValueSource } from "../../values/sources.ts";
import type { Specification } from "../../values/specification.ts";
import type { PartContext } from "../request.ts";
import { fitsAnyQuantity, sameNumber } from "../text/amounts.ts";
import { splitIntoPassages } from "../text/passages.ts";
import { parseSentences, type RequestSentence } from "../text/sentences.ts";
import { hasToken } from "../text/tokenize.ts";
import { applyRequestedEdits, type ChangeSet, editResult, editTargetKey, type RequestedEdit } from "./edits.ts";
import { readRequestedChanges } from "./read-changes.ts";

/*
 * Changes are taken only from what people write in the ticket. A file or a quotation may as well hold old values, or a
 * whole standard. So one that disagrees with the result is neither followed nor passed over: it is asked about.
 */

const MOST_QUOTED = 30_000;

/** Asks about each file, attached after `since`, that gives an item a value which neither the code nor the ticket does. */
export async function askAboutAttachments(
  { before, edits }: ChangeSet,
  after: Specification,
  since: number,
  { task, shape, t }: PartContext,
): Promise<string[]> {
  // The list makes the items' names known, wherever a file has them.
  const description = `${shape.items?.listLabels[0]}: ${before.items.map(({ name }) => name).join(", ")}`;
  const ticket = { ...task.ticket, description, earlierDescriptions: [], comments: [] };
  const { sources, skipped } = await loadValueSources({ ...task, ticket }, t);
  const read = catchReasonSync(() => extractFacts(sources, shape, t));
  // A file with too many values to compare is a whole catalogue, and no list of corrections.
  if (typeof read === "string") return [];
  const { facts, vocabulary } = read;
  const versions = [before, after, ...edits.map((edit) => applyRequestedEdits(before, [edit]))];
  const items = groupBy([...new Set(versions.flatMap((version) => version.items))], ({ name }) => itemNameKey(name));

  const isHeld = (text: string, name: string, key?: string, range = ""): boolean => {
    const own = items.get(itemNameKey(name)) ?? [];
    const bands = own.flatMap((item) => item.bands);
    const end = vocabulary.ranges.whole(range)?.upper?.amount.readings[0]?.value;
    const band = bands.filter(({ upTo }) => sameNumber(upTo ?? undefined, end));
    const held = [...own, ...(band.length > 0 ? band : bands)].flatMap(({ values }) =>
      key ? (values[key] ?? []) : [...Object.values(values), ...bands.flatMap(({ upTo }) => upTo ?? [])],
    );
    // A value may be in another unit, such as GPa, or be the lower end of a span.
    const digits = (number: number): string => number.toExponential(5).split("e")[0] ?? "";
    const readings = parseAmount(text.replace(/ ?[-~] ?\d{3,}$/, ""))?.readings ?? [];
    return (
      readings.every(({ value }) => !value) || readings.some(({ value }) => held.map(digits).includes(digits(value)))
    );
  };
  const written = numbersWrittenIn(task.ticket);
  const namesItem = memoize(({ blocks }: ValueSource) => {
    const text = itemNameKey(documentText(blocks));
    return [...items.keys()].some((name) => text.includes(name));
  });
  const differenceIn = (fact: TicketFact): string | undefined => {
    if (fact.kind === "unread") {
      const { text, source, table, items: named = [] } = fact;
      // In a table that is not understood, a number that the item has may stand for another band.
      const isKnown = (number: string): boolean =>
        written.has(number) || (table === undefined && named.some((name) => isHeld(number, name)));
      const isNew = (number: string): boolean =>
        number.length > 2 && fitsAnyQuantity({ readings: [{ value: Number(number) }] }, shape) && !isKnown(number);
      return namesItem(source) && numbersIn(text).some(isNew) ? text : undefined;
    }
    if (fact.kind !== "value") return undefined;
    const { item, key, text, range } = fact;
    const names = item === undefined ? [...items.keys()] : [item];
    return names.some((name) => isHeld(text, name, key, range))
      ? undefined
      : [item, range, `${key} = ${text}`].filter(Boolean).join(": ");
  };
  const unread = skipped.flatMap(({ at, question }) => (at >= since && question) || []);
  const differing = sources.flatMap((source) => {
    if (source.kind !== "attachment" || source.at < since) return [];
    const [first, ...others] = facts.flatMap((fact) => (fact.source === source && differenceIn(fact)) || []);
    if (first === undefined) return [];
    const quoted = [first, ...others.slice(0, 4)].map(quoteTicketText).join(", ") + (others.length > 4 ? ", …" : "");
    return t({
      en: `${source.title} has ${quoted}, which is neither in the code nor asked for in the ticket's text. Changes are not taken from a file: list them all below, or answer ${quoteTicketText("No change")} if it asks for nothing more.`,
      ko: `${source.title}에 있는 ${quoted} 값은 코드에도, 티켓 본문의 요청에도 없습니다. 수정 내용은 파일에서 읽지 않으니 아래에 모두 적어 주세요. 더 바꿀 것이 없으면 ${quoteTicketText("변경 없음")}이라고 답해 주세요.`,
    });
  });
  return [...unread, ...differing];
}

/** Asks about a change that a comment after `since` only quotes, unless the ticket itself has it or has overruled it. */
export function askAboutQuotations(
  changeSet: ChangeSet,
  after: Specification,
  since: number,
  { task: { ticket }, tokenizer, t }: PartContext,
): string[] {
  const comments = ticket.comments.map((comment) => ({
    ...comment,
    body: splitQuotes(comment.body)
      .quoted.slice(0, MOST_QUOTED / ticket.comments.length)
      .replace(/^[> ]+/gm, ""),
  }));
  const tokenize = tokenizer(changeSet.before.items.map(({ name }) => name));
  const sentences = splitIntoPassages({ ...ticket, description: "", earlierDescriptions: [], comments })
    .filter(({ origin, at }) => origin === "summary" || at > since)
    .flatMap((passage) => parseSentences(passage, tokenize));
  const quoted: ChangeSet = { ...changeSet, edits: [], questions: [] };
  readRequestedChanges(sentences, [], quoted);
  const isSettled = (edit: RequestedEdit): boolean =>
    edit.passage.origin === "summary" ||
    isDeepStrictEqual(applyRequestedEdits(after, [edit]), after) ||
    changeSet.edits.some(
      (own) =>
        editTargetKey(own) === editTargetKey(edit) &&
        (own.passage.at >= edit.passage.at || editResult(own) === editResult(edit)),
    );
  // A sentence that is not understood may be one of our own questions, whose numbers are the ticket's or the code's.
  const known = new Set([...numbersWrittenIn(ticket), ...numbersIn(JSON.stringify(changeSet.before))]);
  const isNews = ({ passage, tokens, text }: RequestSentence): boolean =>
    passage.origin !== "summary" &&
    !changeSet.edits.some((edit) => edit.passage.at >= passage.at) &&
    hasToken(tokens, "item") &&
    numbersIn(text).some((number) => !known.has(number));
  return [...quoted.edits.filter((edit) => !isSettled(edit)), ...sentences.filter(isNews)].map(
    ({ passage }) => describeDoubt("quoted", quoteTicketText(passage.text), t).question,
  );
}

function numbersWrittenIn(ticket: Ticket): Set<string> {
  return new Set(splitIntoPassages(ticket).flatMap(({ text }) => numbersIn(text)));
}

import { z } from "zod";
import { documentText } from "../../../../../attachments/block.ts";
import { PermanentError } from "../../../../../base/errors.ts";
import { escapeRegExp } from "../../../../../base/escape-regexp.ts";
import { escapeMarkdown } from "../../../../../base/markdown/markdown.ts";
import type { Translate } from "../../../../../domain/language.ts";
import type { Model } from "../../../../../domain/model.ts";
import { itemNameKey } from "../../notation/characters.ts";
import { isBlankValue, parseAmount } from "../../notation/numbers.ts";
import { factsOfKind, type TicketFact, type TicketFacts } from "../facts.ts";
import { quoteTicketText, type ValueFinding } from "../resolve/findings.ts";
import { quantitiesOf } from "../shape.ts";
import type { ValueSource } from "../sources.ts";
import { stripBrackets, tokenizeValueText } from "../statements/tokenize.ts";
import { findInventedBound } from "./invented-bounds.ts";

const pointerSchema = z.object({
  key: z.string(),
  item: z.string().nullable(),
  range: z.string().nullable(),
  value: z.string(),
  quote: z.string(),
});
const answerSchema = z.object({ found: z.array(pointerSchema), unrelated: z.array(z.string()) });
type Pointer = z.infer<typeof pointerSchema>;

const MOST_PROMPT_CHARACTERS = 24_000;
const MOST_DOUBTS = 20;
const LINES_BEFORE = 3;

/**
 * Asks a model to find values in the ticket's prose, and returns all facts with those added, plus an alert. The model
 * only quotes the ticket: code reads each number from the ticket itself, so the model cannot invent a digit.
 */
export async function findProseValuesWithModel(
  model: Model,
  reading: TicketFacts,
  { missing, summary }: { missing: readonly string[]; summary: string },
  t: Translate,
): Promise<{ facts: TicketFact[]; findings: ValueFinding[] }> {
  const { shape } = reading.vocabulary;
  const texts = new Map(
    reading.sources.map((source) => [
      source,
      `${source.kind === "description" ? `${summary}\n` : ""}${documentText(source.blocks)}`,
    ]),
  );
  const described = (entries: object): string[] =>
    Object.entries(entries).map(([key, { labels }]) => `${key}: ${labels.slice(0, 3).join(", ")}`);
  // A comment is written to change something, so the model may not dismiss one as unrelated. Only its author can.
  const doubts = factsOfKind("unread", reading.facts).filter(
    ({ seems, heading, source }) =>
      (seems === "limit" || seems === "strength") && heading === undefined && source.kind !== "comment",
  );
  let found: Pointer[] = [];
  let unrelated: string[] = [];
  try {
    ({ found, unrelated } = await model.ask({
      prompt: "read-values",
      variables: {
        fields: described(shape.fields),
        values: described(quantitiesOf(shape)),
        banded: Object.keys(shape.bands?.values ?? {}),
        over: shape.bands?.over.labels[0] ?? "",
        missing,
        doubts: [...new Set(doubts.map((fact) => fact.text))].slice(0, MOST_DOUBTS),
        ticket: [...texts.values()].join("\n\n").slice(0, MOST_PROMPT_CHARACTERS),
      },
      schema: answerSchema,
      check: (answer) =>
        answer.found
          .map((pointer) => verifyPointer(pointer, texts, reading))
          .filter((result) => typeof result === "string")
          .join("\n") || undefined,
    }));
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error;
  }

  const accepted = found.flatMap((pointer) => {
    const fact = verifyPointer(pointer, texts, reading);
    return typeof fact === "string" || isGiven(fact, reading) ? [] : [{ pointer, fact }];
  });
  const isExplained = (fact: TicketFact): boolean => {
    if (fact.kind !== "unread" || fact.heading !== undefined || (fact.seems === "data" && !fact.numbers)) return false;
    const own = accepted.filter(
      ({ pointer }) => fact.text.includes(pointer.quote) || pointer.quote.includes(fact.text),
    );
    const isTaken = (number: string): boolean =>
      own.some(({ pointer }) => pointer.value === number || wholeToken(number).test(pointer.range ?? ""));
    const isOld = (number: string): boolean =>
      own.some((one) => factsReplacedBy(one.fact, reading).some(({ text }) => text === number));
    return (
      own.length > 0 &&
      [...(fact.numbers ?? []), ...(fact.limits ?? [])].every((number) => isTaken(number) || isOld(number))
    );
  };
  // Text that the model calls unrelated is no longer a question, but is still shown in an alert.
  const setAside = new Set<TicketFact>(doubts.filter((fact) => unrelated.includes(fact.text)));
  const kept = reading.facts
    .filter((fact) => !isExplained(fact))
    .map((fact): TicketFact => (fact.kind === "unread" && setAside.has(fact) ? { ...fact, seems: "remark" } : fact));
  const facts = [...kept, ...accepted.map(({ fact }) => fact)];
  const list = accepted.map(({ pointer: { item, key, range, value } }) =>
    [
      item && escapeMarkdown(item),
      key,
      range && t({ en: `for ${quoteTicketText(range)}`, ko: `(${quoteTicketText(range)})` }),
      "=",
      quoteTicketText(value),
    ]
      .filter(Boolean)
      .join(" "),
  );
  const text = t({
    en: `A model found these in the ticket's prose. Each is quoted from it, but check that it means this: ${list.join("; ")}.`,
    ko: `다음 값은 모델이 티켓의 문장에서 찾았습니다. 모두 티켓에 적힌 그대로이지만, 뜻이 맞는지 확인해 주세요: ${list.join("; ")}.`,
  });
  return {
    facts: facts.sort((one, other) => one.at - other.at),
    findings: list.length > 0 ? [{ weight: "alert", text }] : [],
  };
}

/** Checks a model's quote against the ticket. Returns the fact that it supports, or an error message for the model. */
function verifyPointer(
  pointer: Pointer,
  texts: ReadonlyMap<ValueSource, string>,
  { facts, vocabulary }: TicketFacts,
): TicketFact<"field" | "value"> | string {
  const { key, value, item, range } = pointer;
  const [source, text] = [...texts].findLast(([, text]) => pointer.quote !== "" && text.includes(pointer.quote)) ?? [];
  if (!source || text === undefined) return `"${pointer.quote}" is not in the ticket. Copy it exactly, from one line.`;
  const start = text.indexOf(pointer.quote);
  const at = [...text.matchAll(wholeToken(value))].find(
    ({ index }) => index >= start && index + value.length <= start + pointer.quote.length,
  )?.index;
  if (at === undefined || value === "") return `"${value}" is not a whole word or number of "${pointer.quote}".`;
  const origin = { source, at: source.at };
  if (Object.hasOwn(vocabulary.shape.fields, key)) return { kind: "field", key, text: value, ...origin };
  if (!Object.hasOwn(quantitiesOf(vocabulary.shape), key)) return `"${key}" is not one of the keys.`;
  if (!parseAmount(value)) return `"${value}" is not a number.`;
  const isInTicket = (words: string): boolean => [...texts.values()].some((other) => wholeToken(words).test(other));
  if (item !== null && !isInTicket(item)) return `"${item}" is not in the ticket. Copy it exactly.`;
  // A band is spelt out near its value, or is one that the ticket has already.
  const near = [...text.slice(0, start).split("\n").slice(-LINES_BEFORE), text.slice(start).split("\n")[0] ?? ""];
  const bands = factsOfKind("value", facts).flatMap((fact) => fact.range ?? []);
  const problem = range === null ? undefined : findInventedBound(range, [...near, ...bands], vocabulary);
  if (problem) return problem;
  const [next] = tokenizeValueText(
    text.slice(at + value.length, at + value.length + 40).split("\n")[0] ?? "",
    vocabulary,
  );
  return {
    kind: "value",
    key,
    text: value,
    unit: next?.type === "unit" ? stripBrackets(next.text) : undefined,
    item: item ?? undefined,
    forAll: item === null,
    range: vocabulary.shape.bands?.values[key] && (range ?? undefined),
    place: { sentence: pointer.quote },
    ...origin,
  };
}

/**
 * Builds a pattern that matches the text only as a whole word or number: 35 is not found in 355, S35, 35.5, 1,35, 35
 * 000 or 35×10^3.
 */
function wholeToken(text: string): RegExp {
  const notBefore = String.raw`(?<![A-Za-z\d^.]|\d[,']|[\d ]e[+-]|\^-|[×] ?|[ =(]-)`;
  const notAfter = /\d$/.test(text)
    ? String.raw`(?![\d^]|[.,'/]\d| \d{3}(?!\d)|[eE][+-]?\d| ?[x×*·] ?10)`
    : String.raw`(?![A-Za-z\d])`;
  return new RegExp(`${notBefore}(?!(?<=\\d )\\d{3}(?!\\d))${escapeRegExp(text)}${notAfter}`, "g");
}

/**
 * Tells whether the rules have already read this value. A model may not override it, except with a later comment that
 * corrects it.
 */
function isGiven(fact: TicketFact<"field" | "value">, reading: TicketFacts): boolean {
  const isCorrection = (other: TicketFact): boolean => fact.source.kind === "comment" && other.at < fact.at;
  return !factsReplacedBy(fact, reading).every(isCorrection);
}

/** Returns the facts that the rules have read for the same field, or for the same value, item and band. */
function factsReplacedBy(
  fact: TicketFact<"field" | "value">,
  { facts, vocabulary }: TicketFacts,
): TicketFact<"field" | "value">[] {
  const endOf = (range = ""): number | undefined => vocabulary.ranges.whole(range)?.upper?.amount.readings[0]?.value;
  if (fact.kind === "field") return factsOfKind("field", facts).filter(({ key }) => key === fact.key);
  return factsOfKind("value", facts).filter(
    (other) =>
      other.key === fact.key &&
      !isBlankValue(other.text) &&
      (other.item === undefined || fact.item === undefined || itemNameKey(other.item) === itemNameKey(fact.item)) &&
      (fact.range === undefined || other.range === undefined || endOf(other.range) === endOf(fact.range)),
  );
}

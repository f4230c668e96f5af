import { z } from "zod";
import { Refusal } from "../../../domain/errors.ts";
import type { Words } from "../../../domain/language.ts";
import { literal } from "../../../domain/markdown.ts";
import type { Model } from "../../../domain/model.ts";
import { exactly } from "../sites/patterns.ts";
import { textOf } from "./documents/block.ts";
import { type Fact, only } from "./facts.ts";
import { nameKey } from "./notation/characters.ts";
import { isBlank, parseAmount } from "./notation/numbers.ts";
import { type Finding, quote } from "./settle/findings.ts";
import { quantitiesOf } from "./shape.ts";
import type { Source } from "./sources.ts";
import { tokensOf, unbracketed } from "./statements/tokens.ts";
import type { Vocabulary } from "./statements/vocabulary.ts";

const pointerSchema = z.object({
  key: z.string(),
  item: z.string().nullable(),
  range: z.string().nullable(),
  value: z.string(),
  quote: z.string(),
});
const answerSchema = z.object({ found: z.array(pointerSchema) });
type Pointer = z.infer<typeof pointerSchema>;

export interface Reading {
  readonly facts: readonly Fact[];
  readonly sources: readonly Source[];
  readonly vocabulary: Vocabulary;
}

const MOST_PROMPT_CHARACTERS = 24_000;

/** Lets a model point at values in prose. It supplies no digit: what it points at is read from the ticket by code. */
export async function pointedAt(
  model: Model,
  reading: Reading,
  { missing, summary }: { missing: readonly string[]; summary: string },
  t: Words,
): Promise<{ facts: Fact[]; findings: Finding[] }> {
  const { shape } = reading.vocabulary;
  const texts = new Map(
    reading.sources.map((source) => [
      source,
      `${source.kind === "description" ? `${summary}\n` : ""}${textOf(source.blocks)}`,
    ]),
  );
  const described = (entries: object): string[] =>
    Object.entries(entries).map(([key, { labels }]) => `${key}: ${labels.slice(0, 3).join(", ")}`);
  let found: Pointer[];
  try {
    ({ found } = await model.ask({
      prompt: "read-values",
      variables: {
        fields: described(shape.fields),
        values: described(quantitiesOf(shape)),
        banded: Object.keys(shape.bands?.values ?? {}),
        over: shape.bands?.over.labels[0] ?? "",
        missing,
        ticket: [...texts.values()].join("\n\n").slice(0, MOST_PROMPT_CHARACTERS),
      },
      schema: answerSchema,
      check: (answer) =>
        answer.found
          .map((pointer) => located(pointer, texts, reading.vocabulary))
          .filter((result) => typeof result === "string")
          .join("\n") || undefined,
    }));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    found = [];
  }

  const accepted = found.flatMap((pointer) => {
    const fact = located(pointer, texts, reading.vocabulary);
    return typeof fact === "string" || isGiven(fact, reading) ? [] : [{ pointer, fact }];
  });
  const isExplained = (fact: Fact): boolean =>
    fact.kind === "unread" &&
    fact.seems !== "data" &&
    accepted.some(({ pointer }) => fact.text.includes(pointer.quote) || pointer.quote.includes(fact.text)) &&
    (fact.numbers ?? []).every((number) => accepted.some(({ pointer }) => pointer.value === number));
  const facts = [...reading.facts.filter((fact) => !isExplained(fact)), ...accepted.map(({ fact }) => fact)];
  const list = accepted.map(({ pointer: { item, key, range, value } }) =>
    [item && literal(item), key, range && t({ en: `for ${quote(range)}`, ko: `(${quote(range)})` }), "=", quote(value)]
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

/** The fact that the ticket's own text bears out, or what is wrong, in words for the model. */
function located(
  pointer: Pointer,
  texts: ReadonlyMap<Source, string>,
  vocabulary: Vocabulary,
): Fact<"field" | "value"> | string {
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
  const absent = [item, range].find(
    (words) => words !== null && ![...texts.values()].some((other) => wholeToken(words).test(other)),
  );
  if (absent !== undefined) return `"${absent}" is not in the ticket. Copy it exactly.`;
  if (range !== null && !vocabulary.ranges.whole(range))
    return `"${range}" is not a range. Copy only its bounds and their words.`;
  const [next] = tokensOf(text.slice(at + value.length, at + value.length + 40).split("\n")[0] ?? "", vocabulary);
  return {
    kind: "value",
    key,
    text: value,
    unit: next?.type === "unit" ? unbracketed(next.text) : undefined,
    item: item ?? undefined,
    forAll: item === null,
    range: vocabulary.shape.bands?.values[key] && (range ?? undefined),
    ...origin,
  };
}

/** 35 is not in 355, S35, 35.5, 1,35, 35 000 or 35×10^3. */
function wholeToken(text: string): RegExp {
  const notBefore = String.raw`(?<![A-Za-z\d^.]|\d[,']|[\d ]e[+-]|\^-|[×] ?|[ =(]-)`;
  const notAfter = /\d$/.test(text)
    ? String.raw`(?![\d^]|[.,'/]\d| \d{3}(?!\d)|[eE][+-]?\d| ?[x×*·] ?10)`
    : String.raw`(?![A-Za-z\d])`;
  return new RegExp(`${notBefore}(?!(?<=\\d )\\d{3}(?!\\d))${exactly(text)}${notAfter}`, "g");
}

/** What code has read stays as code read it. */
function isGiven(fact: Fact<"field" | "value">, { facts, vocabulary }: Reading): boolean {
  const endOf = (range = ""): number | undefined => vocabulary.ranges.whole(range)?.upper?.amount.readings[0]?.value;
  if (fact.kind === "field") return only("field", facts).some(({ key }) => key === fact.key);
  return only("value", facts).some(
    (other) =>
      other.key === fact.key &&
      !isBlank(other.text) &&
      (other.item === undefined || nameKey(other.item) === nameKey(fact.item ?? "")) &&
      (fact.range === undefined || other.range === undefined || endOf(other.range) === endOf(fact.range)),
  );
}

import { normalizeCharacters } from "../../../../../attachments/characters.ts";
import { chunkWhile } from "../../../../../base/chunks.ts";
import { escapeMarkdown, inlineCode, type Markdown } from "../../../../../base/markdown/markdown.ts";
import type { Translate } from "../../../../../domain/language.ts";
import { searchWithDeadline } from "../../../source/patterns.ts";
import { itemNameKey } from "../../notation/characters.ts";
import { factsOfKind, newestFacts, type TicketFact } from "../facts.ts";
import { type FieldDeclaration, primaryLabel, type ValuesShape } from "../shape.ts";
import { quoteTicketText, type ReportFinding } from "./findings.ts";
import { describeContradiction, describeOverride, weightOfOverride } from "./value.ts";

const LONGEST_TEXT = 200;

/**
 * Resolves each of the recipe's fields from the facts. One that the ticket does not give takes its fallback; without a
 * fallback, an optional field takes its default or stays empty.
 */
export function resolveFields(
  shape: ValuesShape,
  facts: readonly TicketFact[],
  names: readonly string[],
  { fallbacks, summary }: { fallbacks: Readonly<Record<string, string>>; summary: string },
  report: ReportFinding,
  t: Translate,
): Record<string, string> {
  const choices = Object.values(shape.fields).filter((field) => field.type === "item").length;
  return Object.fromEntries(
    Object.entries(shape.fields).map(([key, field]) => {
      const given = factsOfKind("field", facts).filter((fact) => fact.key === key);
      const answers = field.type === "item" && choices === 1 ? bareAnswer(key, given, facts, names) : [];
      const stated = withoutLegends(withoutOtherColumns([...given, ...answers], field, report, t));
      if (stated.length > 0) return [key, resolveField(field, stated, names, report, t)];
      const found = fallbacks[key] ?? (field.inSummary ? nameInSummary(summary, field, names, report, t) : undefined);
      return [key, found ?? resolveField(field, [], names, report, t)];
    }),
  );
}

/**
 * Drops the text with which a ticket template explains a label before giving an example, as in "Standard: the name of
 * the national code".
 */
function withoutLegends(facts: readonly TicketFact<"field">[]): readonly TicketFact<"field">[] {
  const numbered = new Set(facts.filter(({ text }) => /\d/.test(text)).map(({ source }) => source));
  return facts.filter(({ text, source }) => !numbered.has(source) || /\d/.test(text) || text.split(" ").length < 4);
}

/**
 * Drops the values that a table's column gives for a field, with an alert, if none of them is the one that the ticket
 * states. Such a column only says which product standard each row is from.
 */
function withoutOtherColumns(
  facts: readonly TicketFact<"field">[],
  field: FieldDeclaration,
  report: ReportFinding,
  t: Translate,
): readonly TicketFact<"field">[] {
  const stated = facts.filter((fact) => !fact.isColumn);
  const inColumns = new Map(facts.flatMap((fact) => (fact.isColumn ? [[itemNameKey(fact.text), fact.text]] : [])));
  if (stated.length === 0 || inColumns.size === 0 || stated.some((fact) => inColumns.has(itemNameKey(fact.text))))
    return facts;
  const [label, listed] = [escapeMarkdown(primaryLabel(field)), quoteTicketText([...inColumns.values()].join(", "))];
  const text = t({
    en: `A table has ${listed} under ${label}. All its rows were entered under the ${label} that the ticket states.`,
    ko: `표의 ${label} 열에는 ${listed} 값이 있습니다. 모든 행을 티켓에 적힌 ${label} 아래에 넣었습니다.`,
  });
  report({ weight: "alert", text });
  return stated;
}

/**
 * Treats a comment that is only an item's name as the answer for a field that is still undecided, such as the default.
 */
function bareAnswer(
  key: string,
  given: readonly TicketFact<"field">[],
  facts: readonly TicketFact[],
  names: readonly string[],
): TicketFact<"field">[] {
  const latest = newestFacts(given);
  const chosen = new Set(latest.map((fact) => itemNamed(fact.text, names)));
  if (chosen.size === 1 && !chosen.has(undefined)) return [];
  return factsOfKind("name", facts)
    .filter((fact) => itemNamed(fact.name, names) !== undefined)
    .map(({ name, source, at }) => ({ kind: "field", key, text: name, source, at }));
}

function resolveField(
  field: FieldDeclaration,
  given: readonly TicketFact<"field">[],
  names: readonly string[],
  report: ReportFinding,
  t: Translate,
): string {
  const label = escapeMarkdown(primaryLabel(field));
  const answer = `${primaryLabel(field)}: …`;
  const meant = (fact: TicketFact<"field">): string =>
    (field.type === "item" && itemNamed(fact.text, names)) || fact.text;
  const [winner, ...others] = newestFacts(given);
  if (!winner) {
    if (field.default !== undefined || field.optional) return field.default ?? "";
    report({
      weight: "missing",
      text: t({ en: `${label} is missing.`, ko: `${label} 값이 없습니다.` }) + hintFor(field, names, t),
      answer,
    });
    return "";
  }
  const rival = others.find((fact) => meant(fact) !== meant(winner));
  const problem = validateFieldText(winner.text, field, names, t);
  const text = rival ? describeContradiction(label, winner, rival, t) : problem && `${label} ${problem}`;
  if (text) report({ weight: "question", text, answer });
  const older = given.findLast((fact) => fact.at < winner.at && meant(fact) !== meant(winner));
  if (older)
    report({
      weight: weightOfOverride(winner, older),
      text: describeOverride(label, winner, older, t),
    });
  return meant(winner);
}

function validateFieldText(
  text: string,
  field: FieldDeclaration,
  names: readonly string[],
  t: Translate,
): Markdown | undefined {
  if (/[\p{C}\p{Zl}\p{Zp}\ufffd]/u.test(text))
    return t({
      en: "holds a control character or a damaged one. Type it again.",
      ko: "값에 제어 문자나 깨진 문자가 있습니다. 다시 적어 주세요.",
    });
  if (text.length > LONGEST_TEXT)
    return t({ en: `is longer than ${LONGEST_TEXT} characters.`, ko: `값이 ${LONGEST_TEXT}자가 넘습니다.` });
  const unfit = t({ en: `is ${quoteTicketText(text)}, which`, ko: `값(${quoteTicketText(text)})이` });
  if (text.includes("…")) return t({ en: `${unfit} is not filled in.`, ko: `${unfit} 채워지지 않았습니다.` });
  if (field.type === "item" && names.length > 0 && !itemNamed(text, names))
    return t({ en: `${unfit} is not being added.`, ko: `${unfit} 추가할 목록에 없습니다.` }) + hintFor(field, names, t);
  if (field.type === "number" && !/^-?(?:0|[1-9]\d*)(?:\.\d+)?$|^0x[\da-f]+$/i.test(text)) {
    return t({
      en: `${unfit} is not a plain number such as 1250 or 0.5.`,
      ko: `${unfit} 1250이나 0.5 같은 숫자가 아닙니다.`,
    });
  }
  if (field.pattern !== undefined && !searchWithDeadline(`^(?:${field.pattern})$`, "u", (whole) => whole.test(text))) {
    return (
      t({
        en: `${unfit} does not have the form ${inlineCode(field.pattern)}.`,
        ko: `${unfit} ${inlineCode(field.pattern)} 형식에 맞지 않습니다.`,
      }) + hintFor(field, names, t)
    );
  }
  return undefined;
}

function hintFor(field: FieldDeclaration, names: readonly string[], t: Translate): Markdown {
  if (field.type === "item" && names.length > 0)
    return t({
      en: ` Which of ${names.map(escapeMarkdown).join(", ")} is it?`,
      ko: ` ${names.map(escapeMarkdown).join(", ")} 중 어느 것입니까?`,
    });
  return field.example === undefined
    ? ""
    : t({ en: ` An example is ${inlineCode(field.example)}.`, ko: ` 예: ${inlineCode(field.example)}` });
}

function itemNamed(text: string, names: readonly string[]): string | undefined {
  return names.find((name) => itemNameKey(name) === itemNameKey(text));
}

const LONGEST_SUMMARY = 300;
/**
 * Matches each word of a name such as `KS D 3503:2018` or `SP 16_2025 (L.B9)`: capitals and digits, or a remark in
 * brackets.
 */
const CODE_WORD = /^(?:[\p{Lu}\d][\p{Lu}\d_.:/-]*|\(\S*\d\S*\))$/u;

/**
 * Finds a name like `EN 10025-2` in the ticket's summary, if there is exactly one, and reports an alert that it was
 * taken from there.
 */
function nameInSummary(
  summary: string,
  field: FieldDeclaration,
  items: readonly string[],
  report: ReportFinding,
  t: Translate,
): string | undefined {
  const others = new Set(["DB", ...items.map(itemNameKey)]);
  const words = normalizeCharacters(summary.slice(0, LONGEST_SUMMARY))
    .replace(/\[[^[\]]*\]|,|[:.;](?= |$)|\p{sc=Hangul}+/gu, " , ")
    .split(/ +/);
  const isCode = (word: string): boolean => CODE_WORD.test(word) && !others.has(itemNameKey(word));
  const [name, ...rivals] = chunkWhile(words, (word, next) => isCode(word) && isCode(next))
    .filter(([first = ""]) => isCode(first))
    .map((run) => run.join(" "))
    .filter((run) => /^\p{Lu}{2}.*\d/u.test(run));
  if (name === undefined || rivals.length > 0) return undefined;
  const label = escapeMarkdown(primaryLabel(field));
  const text = t({
    en: `${label} was taken from the ticket's summary: ${quoteTicketText(name)}.`,
    ko: `${label} 값은 티켓 제목에서 가져왔습니다: ${quoteTicketText(name)}.`,
  });
  report({ weight: "alert", text });
  return name;
}

import { documentText } from "../../../../attachments/block.ts";
import { countTableCells, enforceCellLimit } from "../../../../attachments/limits.ts";
import { parseTicketMarkdown } from "../../../../attachments/markdown.ts";
import { groupBy } from "../../../../base/collections.ts";
import { PermanentError } from "../../../../base/errors.ts";
import type { Translate } from "../../../../domain/language.ts";
import { itemNameKey } from "../notation/characters.ts";
import { numbersIn } from "../notation/numbers.ts";
import type { ValuesShape } from "./shape.ts";
import type { ValueSource } from "./sources.ts";
import { enforceValueLimit, readStatements } from "./statements/read-document.ts";
import type { TicketStatement } from "./statements/statement.ts";
import { strengthsOf } from "./statements/stray-numbers.ts";
import { buildLabelVocabulary, type LabelVocabulary, MAX_ITEM_NAME_LENGTH } from "./statements/vocabulary.ts";

/** A statement together with its source and the time when it was written. */
export type TicketFact<Kind extends TicketStatement["kind"] = TicketStatement["kind"]> = Extract<
  TicketStatement,
  { kind: Kind }
> &
  FactOrigin;

export interface FactOrigin {
  readonly source: ValueSource;
  readonly at: number;
}

/** The facts of a ticket, with the sources and the vocabulary that they were read from. */
export interface TicketFacts {
  readonly facts: readonly TicketFact[];
  readonly sources: readonly ValueSource[];
  readonly vocabulary: LabelVocabulary;
}

export function factsOfKind<Kind extends TicketStatement["kind"]>(
  kind: Kind,
  facts: readonly TicketFact[],
): TicketFact<Kind>[] {
  return facts.filter((fact): fact is TicketFact & TicketFact<Kind> => fact.kind === kind);
}

/** Returns the facts with the latest time. There may be several, and they may disagree. */
export function newestFacts<Dated extends FactOrigin>(facts: readonly Dated[]): Dated[] {
  const latest = facts.reduce((most, fact) => Math.max(most, fact.at), Number.NEGATIVE_INFINITY);
  return facts.filter((fact) => fact.at === latest);
}

/**
 * Extracts the facts from all sources, oldest first. It reads them twice: the first pass finds the items' names, which
 * help the second to read headings and sentences.
 */
export function extractFacts(sources: readonly ValueSource[], shape: ValuesShape, t: Translate): TicketFacts {
  const nameless = buildLabelVocabulary(shape);
  const names = readWithinLimit(
    sources,
    (source) =>
      readStatements(source.blocks, nameless, t, source.layouts).filter((statement) => namesIn(statement).length > 0),
    t,
  );
  const vocabulary = buildLabelVocabulary(shape, names.flatMap(namesIn));
  const isItem = itemLikeness(names.flatMap(namesIn));
  const dated = (source: ValueSource): TicketFact[] => {
    const statements = ownStatements(source, vocabulary, isItem, t);
    const since = sources.length > 1 ? dateStatements(statements, source, vocabulary, t) : undefined;
    return statements.map((statement) => ({ ...statement, source, at: since?.get(statement) ?? source.at }));
  };
  const facts = readWithinLimit(sources, dated, t);
  facts.push(...quotedFacts(sources, facts, vocabulary, t));
  return { facts: facts.sort((one, other) => one.at - other.at), sources, vocabulary };
}

function readWithinLimit<Read extends TicketStatement>(
  sources: readonly ValueSource[],
  read: (source: ValueSource) => Read[],
  t: Translate,
): Read[] {
  let count = 0;
  return sources.flatMap((source) => {
    const statements = read(source);
    count += statements.filter(({ kind }) => kind !== "unused").length;
    enforceValueLimit(count, t);
    return statements;
  });
}

function namesIn(statement: TicketStatement): readonly string[] {
  if (statement.kind === "list") return statement.names;
  return statement.kind === "value" && statement.item !== undefined ? [statement.item] : [];
}

/** Tells whether a name with no values is one more item. It begins as others do, and is not the heading of their group. */
function itemLikeness(names: readonly string[]): (name: string) => boolean {
  const startOf = (key: string): string => (key.length <= 2 ? "" : key.replace(/\d.*/, "0"));
  const keys = [...new Set(names)].map(itemNameKey);
  const starts = new Set(keys.map(startOf));
  const groups = new Set(
    keys.flatMap((key) => [...key.slice(0, MAX_ITEM_NAME_LENGTH)].map((_, at) => key.slice(0, at + 1))),
  );
  return (name) => starts.has(startOf(itemNameKey(name))) && !groups.has(itemNameKey(name));
}

function ownStatements(
  source: ValueSource,
  vocabulary: LabelVocabulary,
  isItem: (name: string) => boolean,
  t: Translate,
): TicketStatement[] {
  const all = readStatements(source.blocks, vocabulary, t, source.layouts);
  const own = all.filter((statement) => !isMention(statement));
  // A name is an answer only where it is all that a comment says; elsewhere it is a heading.
  const isAnswer = source.kind === "comment" && own.length === 1;
  // A description names its items in passing. A comment that names one may want something of it.
  return (source.kind === "comment" ? all : own).flatMap((statement): TicketStatement[] => {
    if (isAnswer || statement.kind !== "name") return [statement];
    // An item under a merged cell has no values of its own. With a blank one it is asked about, and not dropped.
    const [key] = Object.keys(strengthsOf(vocabulary.shape));
    return key && isItem(statement.name) ? [{ kind: "value", key, text: "", item: statement.name }] : [];
  });
}

/**
 * Flags what a comment quotes and the ticket does not say anywhere, as from an e-mail. It is asked about, unless the
 * comment goes on to give values in its own words.
 */
function quotedFacts(
  sources: readonly ValueSource[],
  own: readonly TicketFact[],
  vocabulary: LabelVocabulary,
  t: Translate,
): TicketFact[] {
  const gistOf = (statement: TicketStatement): string | undefined => {
    if (statement.kind === "field") return `${statement.key} ${itemNameKey(statement.text)}`;
    if (statement.kind === "unread") return statement.text;
    if (statement.kind !== "value") return undefined;
    const { item = "", key, text, range = "" } = statement;
    return [itemNameKey(item), key, numbersIn(text)[0], numbersIn(range).at(-1)].join(" ");
  };
  const known = new Set(own.map(gistOf)).add(undefined);
  const written = new Set(factsOfKind("value", own).flatMap(({ text, range }) => numbersIn(`${text} ${range}`)));
  const isNews = (statement: TicketStatement): boolean => {
    if (known.has(gistOf(statement)) || !("text" in statement) || /…|^$/.test(statement.text)) return false;
    if (statement.kind !== "unread") return true;
    return numbersIn(`${statement.numbers ?? ""} ${statement.limits ?? ""}`).some((number) => !written.has(number));
  };
  const answering = new Set(own.filter(({ kind }) => kind === "value" || kind === "field").map(({ source }) => source));
  return sources.flatMap((source): TicketFact[] => {
    const { quoted = [], at } = source;
    if (!readStatements(quoted, vocabulary, t).some(isNews)) return [];
    const seems = answering.has(source) ? "remark" : "data";
    return [{ kind: "unread", text: documentText(quoted), seems, doubt: "quoted", source, at }];
  });
}

function isMention(statement: TicketStatement): boolean {
  return statement.kind === "unread" && statement.seems === "mention";
}

/** Dates each statement of the description by the edit that last added it. One that was always there gets no date. */
function dateStatements(
  statements: readonly TicketStatement[],
  source: ValueSource,
  vocabulary: LabelVocabulary,
  t: Translate,
): Map<TicketStatement, number> {
  const dates = new Map<TicketStatement, number>();
  if (!source.earlier) return dates;
  const undated = groupBy(statements, statementKey);
  for (const { text, replacedAt } of source.earlier) {
    const before = statementKeysIn(text, source, vocabulary, t);
    for (const [key, alike] of undated) {
      if (before.has(key)) continue;
      for (const statement of alike) dates.set(statement, replacedAt);
      undated.delete(key);
    }
    if (undated.size === 0) break;
  }
  return dates;
}

/**
 * Returns the keys of the statements in an earlier description. One that exceeds a size limit counts as empty, so that
 * it cannot block the edit that shortened it.
 */
function statementKeysIn(
  text: string,
  { layouts }: ValueSource,
  vocabulary: LabelVocabulary,
  t: Translate,
): Set<string> {
  try {
    const blocks = parseTicketMarkdown(text);
    enforceCellLimit(countTableCells(blocks), t);
    return new Set(readStatements(blocks, vocabulary, t, layouts).map(statementKey));
  } catch (error) {
    if (error instanceof PermanentError) return new Set();
    throw error;
  }
}

/** Returns a key that identifies a statement across edits which change only the layout. */
function statementKey(statement: TicketStatement): string {
  if (statement.kind !== "value") return JSON.stringify({ ...statement, table: undefined });
  const { item = "", key, text, range } = statement;
  return [itemNameKey(item), key, text, range].join("|").replaceAll(" ", "").replaceAll("<=", "≤");
}

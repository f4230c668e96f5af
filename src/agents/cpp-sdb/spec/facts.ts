import { Refusal } from "../../../domain/errors.ts";
import type { Words } from "../../../domain/language.ts";
import { blocksOf } from "./documents/markdown.ts";
import { nameKey } from "./notation/characters.ts";
import type { Shape } from "./shape.ts";
import type { Source } from "./sources.ts";
import { statementsIn } from "./statements/document.ts";
import type { Statement } from "./statements/statement.ts";
import { type Vocabulary, vocabularyOf } from "./statements/vocabulary.ts";

/** A statement, where it stands, and since when. */
export type Fact<Kind extends Statement["kind"] = Statement["kind"]> = Extract<Statement, { kind: Kind }> & Origin;

export interface Origin {
  readonly source: Source;
  readonly at: number;
}

const MOST_FACTS = 5000;

export function only<Kind extends Statement["kind"]>(kind: Kind, facts: readonly Fact[]): Fact<Kind>[] {
  return facts.filter((fact): fact is Fact & Fact<Kind> => fact.kind === kind);
}

/** Those of the latest time. More than one may disagree. */
export function newest<Dated extends Origin>(facts: readonly Dated[]): Dated[] {
  const latest = facts.reduce((most, fact) => Math.max(most, fact.at), Number.NEGATIVE_INFINITY);
  return facts.filter((fact) => fact.at === latest);
}

export function grouped<Key, Member>(members: readonly Member[], keyOf: (member: Member) => Key): Map<Key, Member[]> {
  const groups = new Map<Key, Member[]>();
  for (const member of members) {
    const key = keyOf(member);
    if (!groups.get(key)?.push(member)) groups.set(key, [member]);
  }
  return groups;
}

/** Reads twice: the items' names, once known, help to read headings and sentences. Oldest first. */
export function factsOf(sources: readonly Source[], shape: Shape, t: Words): { facts: Fact[]; vocabulary: Vocabulary } {
  const nameless = vocabularyOf(shape);
  const names = sources.flatMap((source) => statementsIn(source.blocks, nameless)).flatMap(namesIn);
  const vocabulary = vocabularyOf(shape, names);
  const isDiscussed = sources.length > 1;
  const facts = sources.flatMap((source) => {
    const statements = ownStatements(source, vocabulary);
    const since = isDiscussed ? datesOf(statements, source, vocabulary) : new Map<Statement, number>();
    return statements.map((statement) => ({ ...statement, source, at: since.get(statement) ?? source.at }));
  });
  if (facts.filter(({ kind }) => kind !== "unused").length > MOST_FACTS) {
    throw new Refusal(
      t({
        en: `The ticket and its attachments give more than ${MOST_FACTS} values. Split the ticket.`,
        ko: `티켓과 첨부 파일의 값이 ${MOST_FACTS}개가 넘습니다. 티켓을 나눠 주세요.`,
      }),
    );
  }
  return { facts: facts.sort((one, other) => one.at - other.at), vocabulary };
}

function namesIn(statement: Statement): readonly string[] {
  if (statement.kind === "list") return statement.names;
  return statement.kind === "value" && statement.item !== undefined ? [statement.item] : [];
}

function ownStatements(source: Source, vocabulary: Vocabulary): Statement[] {
  const all = statementsIn(source.blocks, vocabulary);
  const own = all.filter((statement) => !isMention(statement));
  const quoted =
    own.length > 0 ? undefined : statementsIn(source.quoted ?? [], vocabulary).find(({ kind }) => kind === "value");
  if (quoted?.kind === "value") return [{ kind: "unread", text: `> ${quoted.key} ${quoted.text}`, seems: "remark" }];
  // A name is an answer only where it is all that a comment says; elsewhere it is a heading.
  const isAnswer = source.kind === "comment" && own.length === 1;
  // A description names its items in passing. A comment that names one may want something of it.
  return (source.kind === "comment" ? all : own).filter((statement) => isAnswer || statement.kind !== "name");
}

function isMention(statement: Statement): boolean {
  return statement.kind === "unread" && statement.seems === "mention";
}

/** A statement of the description dates from the last edit before which it was not there. */
function datesOf(statements: readonly Statement[], source: Source, vocabulary: Vocabulary): Map<Statement, number> {
  const dates = new Map<Statement, number>();
  for (const { text, replacedAt } of source.earlier ?? []) {
    const before = new Set(statementsIn(blocksOf(text), vocabulary).map(gist));
    for (const statement of statements) {
      if (!dates.has(statement) && !before.has(gist(statement))) dates.set(statement, replacedAt);
    }
  }
  return dates;
}

/** The same when only the layout was edited. */
function gist(statement: Statement): string {
  if (statement.kind !== "value") return JSON.stringify(statement);
  const { item = "", key, text, range } = statement;
  return [nameKey(item), key, text, range].join("|").replaceAll(" ", "").replaceAll("<=", "≤");
}

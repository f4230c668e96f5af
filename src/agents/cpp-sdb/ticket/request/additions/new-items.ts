import { escapeRegExp } from "../../../../../base/escape-regexp.ts";
import { escapeMarkdown } from "../../../../../base/markdown/markdown.ts";
import type { FamilyMember } from "../../../names/family.ts";
import { itemNameKey } from "../../notation/characters.ts";
import type { SpecificationReading } from "../../values/read-specification.ts";
import type { Specification, SpecificationItem } from "../../values/specification.ts";
import { renderChangesTable } from "../changes/changes-table.ts";
import { changeRoleOf } from "../changes/old-or-new.ts";
import { NO_CHANGE_PATTERN, renderRequestQuestions } from "../questions.ts";
import type { PartContext } from "../request.ts";
import { sameNumber } from "../text/amounts.ts";
import { memberDisplayName } from "../text/name-finders.ts";
import {
  createImpliedPassage,
  isCommentPassage,
  isHeadingPassage,
  rewritePassage,
  type TicketPassage,
} from "../text/passages.ts";
import {
  type Clause,
  hasOnlyKnownWords,
  parseSentences,
  type RequestSentence,
  textWithoutClauses,
} from "../text/sentences.ts";
import { hasToken, type RequestToken, type RequestTokenizer, tokensOfKind } from "../text/tokenize.ts";
import { extractBorrowings, readWithBorrowedValues } from "./borrowed-values.ts";

/** Whether a ticket about an existing standard adds items to it. */
export function addsItems(sentences: readonly RequestSentence[], { task }: PartContext): boolean {
  const tokens = sentences.flatMap((sentence) => sentence.tokens);
  const isNamed = sentences.some(
    ({ passage, tokens: own }) =>
      hasToken(own, "name") &&
      (hasToken(own, "add") || passage.block.kind === "table" || isHeadingPassage(passage) || own[0]?.kind === "name"),
  );
  const hasData = task.ticket.attachments.length > 0 || sentences.some(({ passage }) => passage.block.kind === "table");
  const asksForOne = sentences.some(
    ({ passage, tokens: own }) => passage.origin === "summary" && hasToken(own, "add") && !hasToken(own, "change"),
  );
  return (
    hasToken(tokens, "add") &&
    (isNamed ||
      (asksForOne &&
        !hasToken(tokens, "item") &&
        (hasData || !hasToken(tokens, "quantity", "range") || hasToken(tokens, "name"))))
  );
}

/**
 * Reads the items that a ticket adds to an existing standard, in the same way as those of a new standard. `rest` is the
 * passages that remain once their values are taken out.
 */
export async function readNewItems(
  passages: readonly TicketPassage[],
  { member, before, tokenize }: { member: FamilyMember; before: Specification; tokenize: RequestTokenizer },
  context: PartContext,
): Promise<{ reading: SpecificationReading; rest: TicketPassage[] }> {
  const { rest: unborrowed, borrowings } = extractBorrowings(passages, tokenize, context);
  const { values, rest } = separateNewValues(unborrowed, tokenize, context);
  const fields = { ...before.fields, [context.key]: memberDisplayName(member) };
  const reading = await readWithBorrowedValues(values, borrowings, { fields, own: member }, context);
  return { reading: reading.status === "read" ? withoutKnown(reading, before, context) : reading, rest };
}

/**
 * Separates the values of new items from what is said about the existing standard. A clause is about the existing
 * standard if it names one of its items or a field, or follows a clause that does.
 */
function separateNewValues(
  passages: readonly TicketPassage[],
  tokenize: RequestTokenizer,
  { shape }: PartContext,
): { values: TicketPassage[]; rest: TicketPassage[] } {
  const listLabels = shape.items?.listLabels ?? [];
  const listLine = new RegExp(`^(?:${listLabels.map(escapeRegExp).join("|")}) ?[:=]`, "i");
  const [values, rest]: [TicketPassage[], TicketPassage[]] = [[], []];
  const isListed = passages.some((passage) => !isCommentPassage(passage) && listLine.test(passage.text));
  const named = new Set<string>();
  let isTabled = false;
  let isOld = false;
  const belongs = (tokens: readonly RequestToken[]): boolean => {
    const corrects =
      hasToken(tokens, "allItems") && tokensOfKind(tokens, "number").some((number) => changeRoleOf(number, tokens));
    if (hasToken(tokens, "name", "item", "allItems"))
      isOld = corrects || (hasToken(tokens, "item") && !hasToken(tokens, "field") && !isListed);
    return isOld || hasToken(tokens, "field", "remove");
  };

  for (const [at, passage] of passages.entries()) {
    if (
      passage.origin !== passages[at - 1]?.origin ||
      (!passage.continues && !isHeadingPassage(passages[at - 1] ?? passage) && passage.block.kind === "table")
    )
      isOld = false;
    const sentences = parseSentences(passage, tokenize);
    const tokens = sentences.flatMap((sentence) => sentence.tokens);
    const [sentence] = sentences;
    if (!sentence) continue;
    if (passage.block.kind === "table" || listLine.test(passage.text)) {
      const isOwn = passage.block.kind === "line" || hasToken(tokens, "name") || !belongs(tokens);
      (isOwn ? values : rest).push(passage);
      isTabled ||= hasToken(tokens, "name") || passage.block.kind === "line";
      continue;
    }
    const old = sentence.clauses.filter(belongs);
    const own = sentence.clauses.filter((clause) => !old.includes(clause));
    for (const { name } of tokensOfKind(own.flat(), "name"))
      if (hasToken(tokens, "add") || tokens[0]?.kind === "name") named.add(name);
    const givesValues =
      passage.origin !== "summary" &&
      (hasToken(own.flat(), "number", "range", "unit") || (old.length === 0 && isCaption(passage, tokens)));
    if (givesValues)
      values.push(
        old.length === 0 && !hasToken(tokens, "add", "member", "allItems")
          ? passage
          : stripRequestWords(passage, textWithoutClauses(sentence, old), tokenize),
      );
    if (!givesValues || NO_CHANGE_PATTERN.test(passage.text)) rest.push(passage);
    else if (old.length > 0)
      rest.push(
        rewritePassage(
          passage,
          textWithoutClauses(
            sentence,
            own.filter((clause: Clause) => hasToken(clause, "number", "range", "unit")),
          ),
        ),
      );
  }
  const isNeeded = !isTabled && named.size > 0;
  return {
    values: isNeeded ? [createImpliedPassage(`${listLabels[0]}: ${[...named].join(", ")}`), ...values] : values,
    rest,
  };
}

/** Tells whether a line says what the values below it are, or answers one of our questions. */
function isCaption(passage: TicketPassage, tokens: readonly RequestToken[]): boolean {
  const isShort =
    hasOnlyKnownWords(tokens) && !hasToken(tokens, "keep", "negation", "not", "hold", "involved", "add", "member");
  return (
    isHeadingPassage(passage) ||
    passage.text.endsWith(":") ||
    NO_CHANGE_PATTERN.test(passage.text) ||
    (isShort && hasToken(tokens, "name"))
  );
}

/**
 * Strips the request and the standard's name from a sentence such as "Add S460 to KS22 with Fy = 460", so that the rest
 * can be read as values.
 */
function stripRequestWords(passage: TicketPassage, text: string, tokenize: RequestTokenizer): TicketPassage {
  const tokens = tokenize(text);
  const isRequest = (token: RequestToken, at: number): boolean =>
    token.kind === "add" ||
    token.kind === "member" ||
    token.kind === "also" ||
    (tokens[at + 1]?.kind === "member" && /^(?:to|in|under)$/i.test(token.text));
  const kept = tokens.flatMap((token, at) =>
    isRequest(token, at) ? [] : text.slice(token.start, tokens[at + 1]?.start),
  );
  return rewritePassage(
    passage,
    kept
      .join("")
      .replace(/^전 ?(?=\p{sc=Hangul})/u, "모든 ")
      .trim(),
  );
}

/**
 * Drops the items that the standard already has, which a table may list beside the new ones. It asks if their values
 * differ from the code's.
 */
function withoutKnown(
  reading: SpecificationReading & { status: "read" },
  before: Specification,
  { shape, t }: PartContext,
): SpecificationReading {
  const known = new Map(before.items.map((item) => [itemNameKey(item.name), item]));
  const { items } = reading.specification;
  const fresh = items.filter(({ name }) => !known.has(itemNameKey(name)));
  const differing = items.flatMap((item) => {
    const held = known.get(itemNameKey(item.name));
    return held && !isSameItem(held, item) ? [{ held, item: { ...item, name: held.name } }] : [];
  });
  if (differing.length === 0) return { ...reading, specification: { ...reading.specification, items: fresh } };

  const names = escapeMarkdown(differing.map(({ held }) => held.name).join(", "));
  const question = t({
    en: `**${names}**: the code has it already, with other values. List only what is to be added, and ask for a correction in a line of its own, such as \`Change ${differing[0]?.held.name} … from … to …\`.`,
    ko: `**${names}**: 코드에 이미 있고 값이 다릅니다. 목록에는 추가할 것만 적고, 수정은 \`${differing[0]?.held.name} …: … → …\`처럼 별도의 줄로 요청해 주세요.`,
  });
  const form = [`${shape.items?.listLabels[0]}: ${fresh.map(({ name }) => name).join(", ") || "…"}`];
  const [old, wanted] = [differing.map(({ held }) => held), differing.map(({ item }) => item)];
  const table = renderChangesTable(shape, { fields: {}, items: old }, { fields: {}, items: wanted }, t);
  return { status: "questions", report: `${renderRequestQuestions([question], form, t)}\n\n${table}` };
}

function isSameItem(held: SpecificationItem, item: SpecificationItem): boolean {
  const agrees = (one: SpecificationItem["values"], other: SpecificationItem["values"] | undefined): boolean =>
    Object.entries(one).every(([key, value]) => sameNumber(value, other?.[key]));
  return (
    agrees(held.values, item.values) &&
    held.bands.length === item.bands.length &&
    held.bands.every(({ upTo, inclusive, values }, at) => {
      const band = item.bands[at];
      return (
        agrees(values, band?.values) &&
        (upTo === null ? band?.upTo === null : sameNumber(upTo, band?.upTo) && inclusive === band?.inclusive)
      );
    })
  );
}

import { isDeepStrictEqual } from "node:util";
import { PermanentError } from "../../../../../base/errors.ts";
import { bulletList, escapeMarkdown, joinBlocks, type Markdown } from "../../../../../base/markdown/markdown.ts";
import { catchReason } from "../../../catch-reason.ts";
import type { FamilyMember } from "../../../names/family.ts";
import { quoteTicketText } from "../../values/resolve/findings.ts";
import type { Specification, SpecificationItem } from "../../values/specification.ts";
import { formatNumber } from "../../values/values-table.ts";
import { addsItems, readNewItems } from "../additions/new-items.ts";
import { ALL_CHANGES_PATTERN, NO_CHANGE_PATTERN, renderRequestQuestions } from "../questions.ts";
import type { PartContext, PartReading } from "../request.ts";
import { sameNumber } from "../text/amounts.ts";
import { memberDisplayName } from "../text/name-finders.ts";
import { isCommentPassage, rewritePassage, type TicketPassage } from "../text/passages.ts";
import { parseSentences, type RequestSentence } from "../text/sentences.ts";
import { hasToken, tokensOfKind } from "../text/tokenize.ts";
import { bandSymbolOf } from "./band-lookup.ts";
import {
  applyRequestedEdits,
  type ChangeQuestion,
  type ChangeSet,
  formatChoiceLine,
  formatEditLines,
  type RequestedEdit,
} from "./edits.ts";
import { readRequestedChanges } from "./read-changes.ts";
import { resolveEdits } from "./resolve-edits.ts";
import { askAboutAttachments, askAboutQuotations } from "./unread-sources.ts";
import { findTrendAlerts, validateChangedValues } from "./validate.ts";

const MOST_CHARACTERS = 30_000;

/** Reads what a ticket asks of a standard that the code has: first the items that it adds, then every other change. */
export async function readExistingStandard(
  member: FamilyMember,
  passages: readonly TicketPassage[],
  context: PartContext,
): Promise<PartReading> {
  const { shape, t } = context;
  const name = memberDisplayName(member);
  if (passages.reduce((sum, { text }) => sum + text.length, 0) > MOST_CHARACTERS) {
    throw new PermanentError(
      t({
        en: `A ticket can say ${MOST_CHARACTERS} characters about a standard that exists, and this one says more. Split it.`,
        ko: `기존 규격에 대한 내용은 티켓 하나에 ${MOST_CHARACTERS}자까지 적을 수 있습니다. 티켓을 나눠 주세요.`,
      }),
    );
  }
  const before = await catchReason(context.catalogue.valuesOf(member));
  if (typeof before === "string") {
    const report = t({
      en: `${escapeMarkdown(name)} cannot be changed by a recipe, because its values cannot be read from the code: ${before}. Make the change by hand.`,
      ko: `${escapeMarkdown(name)} 항목은 코드에서 값을 읽을 수 없어 레시피로 변경할 수 없습니다(${before}). 직접 수정해 주세요.`,
    });
    return { status: "declined", report };
  }

  const tokenize = context.tokenizer(namesOf(before.items));
  const isAdding = addsItems(
    passages.flatMap((passage) => parseSentences(passage, tokenize)),
    context,
  );
  const addition = isAdding ? await readNewItems(passages, { member, before, tokenize }, context) : undefined;
  if (addition?.reading.status === "questions") return { status: "needs-answer", report: addition.reading.report };
  const read = addition?.reading;
  const added = read?.specification.items ?? [];

  const grown = { ...before, items: [...before.items, ...added] };
  const said = sinceLastList(addition?.rest ?? passages);
  const dismissedAt = said.reduce(
    (latest, each) =>
      isCommentPassage(each) && NO_CHANGE_PATTERN.test(each.text) ? Math.max(latest, each.at) : latest,
    -1,
  );
  const tokenizeGrown = context.tokenizer(namesOf(grown.items));
  const sentences = said
    .filter(({ text }) => !NO_CHANGE_PATTERN.test(text))
    .flatMap((passage) => parseSentences(passage, tokenizeGrown));
  const changeSet: ChangeSet = { shape, name, before: grown, t, edits: [], questions: [] };
  const isOwn = (sentence: RequestSentence): boolean => keepsToMember(sentence, member, changeSet);
  const unused = readRequestedChanges(sentences.filter(isOwn), namesOf(added), changeSet);
  const { edits, questions, notes } = resolveEdits(changeSet, sentences, dismissedAt);

  const after = applyRequestedEdits(grown, edits);
  const effective = edits.filter((edit) => !isDeepStrictEqual(applyRequestedEdits(grown, [edit]), grown));
  const listedAt = passages.findLast((each) => isCommentPassage(each) && ALL_CHANGES_PATTERN.test(each.text))?.at;
  const since = Math.max(dismissedAt, listedAt ?? -1);
  const unasked = [
    ...(isAdding ? [] : await askAboutAttachments(changeSet, after, since, context)),
    ...askAboutQuotations(changeSet, after, since, context),
  ].map((text) => ({ text }));
  const faults = [...unasked, ...(questions.length > 0 ? [] : validateChangedValues(shape, before, after, t))];
  if (questions.length + faults.length > 0) return needsAnswer([...questions, ...faults], effective, changeSet);
  if (isDeepStrictEqual(before, after)) {
    const isAccountedFor = edits.length > 0 || isAdding || dismissedAt >= 0;
    return isAccountedFor ? unchanged(edits, changeSet) : nothingFound(sentences, changeSet);
  }

  const unread = isAdding ? [] : context.task.ticket.attachments.map((file) => quoteTicketText(file.name));
  return {
    status: "read",
    request: { kind: "change", member, before, after },
    alerts: [
      ...(read?.alerts ?? []),
      ...findTrendAlerts(shape, before, after, t),
      ...alertOnDifferingConstants(added, after, context),
      ...(unread.length > 0
        ? [
            t({
              en: `No change was taken from ${unread.join(", ")}, since corrections come from the ticket's text.`,
              ko: `수정 내용은 티켓 본문에서만 읽으므로 다음 파일은 반영하지 않았습니다: ${unread.join(", ")}.`,
            }),
          ]
        : []),
    ],
    notes: [...(read?.notes ?? []), ...notes, ...unused],
    origins: read?.origins,
  };
}

function namesOf(items: readonly SpecificationItem[]): string[] {
  return items.map(({ name }) => name);
}

/** Drops the passages before the last comment that starts with "Changes:", because that comment replaces them. */
function sinceLastList(passages: readonly TicketPassage[]): readonly TicketPassage[] {
  const start = passages.findLastIndex(
    (passage) => isCommentPassage(passage) && ALL_CHANGES_PATTERN.test(passage.text),
  );
  const list = passages[start];
  if (!list) return passages;
  const edited = passages.slice(0, start).filter(({ at }) => at > list.at);
  return [rewritePassage(list, list.text.replace(ALL_CHANGES_PATTERN, "")), ...passages.slice(start + 1), ...edited];
}

/**
 * Tells whether a sentence names no other standard. One that does may be about that standard, so it changes nothing
 * here, and is asked about if it seems to be a request.
 */
function keepsToMember(sentence: RequestSentence, member: FamilyMember, { questions, t }: ChangeSet): boolean {
  const { passage, tokens, text } = sentence;
  const other = tokensOfKind(tokens, "member").find((token) => token.member !== member);
  const asks =
    isCommentPassage(passage) ||
    hasToken(tokens, "number", "range", "item", "name", "field", "also", "same", "remove", "change");
  if (other && asks && !hasToken(tokens, "keep")) {
    const name = escapeMarkdown(memberDisplayName(other.member));
    questions.push({
      passage,
      text: t({
        en: `${quoteTicketText(text)} names ${name} too. To change that as well, list its changes after a line ${quoteTicketText(`${memberDisplayName(other.member)}:`)}. If it asks for nothing, answer ${quoteTicketText("No change")}.`,
        ko: `${quoteTicketText(text)} 부분에 ${name} 항목도 나옵니다. 함께 바꾸려면 ${quoteTicketText(`${memberDisplayName(other.member)}:`)} 줄 아래에 변경 내용을 적어 주세요. 바꿀 내용이 아니라면 ${quoteTicketText("변경 없음")}이라고 답해 주세요.`,
      }),
    });
  }
  return !other;
}

/**
 * Builds the report of questions. Its answer lines also list the edits that were understood, so that the answer is
 * complete in itself.
 */
function needsAnswer(
  questions: readonly Pick<ChangeQuestion, "text" | "line">[],
  edits: readonly RequestedEdit[],
  changeSet: ChangeSet,
): PartReading {
  const { t } = changeSet;
  const lines = [...formatEditLines(edits, changeSet), ...questions.flatMap(({ line }) => line ?? [])];
  const form = [t({ en: "Changes:", ko: "변경 사항:" }), ...(lines.length > 0 ? lines : examples(changeSet))];
  return {
    status: "needs-answer",
    report: renderRequestQuestions(
      questions.map(({ text }) => text),
      form,
      t,
    ),
  };
}

/** Returns one blank answer line for each kind of change. */
function examples({ shape, before, t }: ChangeSet): string[] {
  const [own] = Object.keys(shape.items?.values ?? {});
  const [banded] = Object.keys(shape.bands?.values ?? {});
  const range = `${bandSymbolOf(shape)} ≤ …`;
  const choices = Object.entries(shape.fields).filter(([key, { type }]) => type === "item" && key in before.fields);
  return [
    ...(banded ? [`…: ${range}: ${banded} = …`, `…: ${range} → ${range}`] : []),
    ...(own ? [`…: ${own} = …`] : []),
    ...choices.map(([key]) => formatChoiceLine(shape, key)),
    t({ en: "Withdraw …", ko: "… 삭제" }),
  ];
}

function unchanged(edits: readonly RequestedEdit[], changeSet: ChangeSet): PartReading {
  const { name, t } = changeSet;
  const lead = t({
    en: `Nothing was changed: ${escapeMarkdown(name)} has what the ticket asks for already.`,
    ko: `${escapeMarkdown(name)} 항목은 이미 티켓의 요청과 같아 아무것도 변경하지 않았습니다.`,
  });
  const lines = formatEditLines(edits, changeSet).slice(0, 20).map(quoteTicketText);
  return { status: "unchanged", report: joinBlocks(lead, lines.length > 0 && bulletList(lines)) };
}

function nothingFound(sentences: readonly RequestSentence[], changeSet: ChangeSet): PartReading {
  const { name, t } = changeSet;
  const text = t({
    en: `The ticket names ${escapeMarkdown(name)}, but no change of its values was found in it.`,
    ko: `티켓에 ${escapeMarkdown(name)} 항목이 있지만 어떤 값을 바꿔야 하는지 찾지 못했습니다.`,
  });
  const isAboutValues = sentences.some(({ tokens }) =>
    hasToken(tokens, "quantity", "field", "over", "noun", "allItems", "change"),
  );
  return isAboutValues ? needsAnswer([{ text }], [], changeSet) : { status: "declined", report: text };
}

/**
 * Alerts if an added item differs in a value that all existing items share. In a ticket that adds items, "for all
 * grades" means the new ones, and leaves the others as they are.
 */
function alertOnDifferingConstants(
  added: readonly SpecificationItem[],
  { items }: Specification,
  { shape, t }: PartContext,
): Markdown[] {
  const old = items.filter(({ name }) => !added.some((item) => item.name === name));
  return Object.keys(shape.items?.values ?? {}).flatMap((key) => {
    const [held, ...others] = new Set(old.map(({ values }) => values[key]));
    const odd = added.filter(
      ({ values }) => held !== undefined && others.length === 0 && !sameNumber(values[key], held),
    );
    if (odd.length === 0) return [];
    const [names, value] = [escapeMarkdown(namesOf(odd).join(", ")), formatNumber(held ?? 0)];
    return t({
      en: `**${names}**: ${key} is not the ${value} that all the others have. They keep theirs.`,
      ko: `**${names}**: ${key} 값이 기존 항목의 공통 값(${value})과 다릅니다. 기존 항목의 값은 그대로 두었습니다.`,
    });
  });
}

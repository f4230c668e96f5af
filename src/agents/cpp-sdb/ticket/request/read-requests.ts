import { MAX_DOCUMENT_CHARACTERS } from "../../../../attachments/limits.ts";
import { PermanentError } from "../../../../base/errors.ts";
import { escapeMarkdown, inlineCode, joinBlocks, type Markdown } from "../../../../base/markdown/markdown.ts";
import type { Task } from "../../../../domain/expert.ts";
import { detectTicketLanguage, translatorIn } from "../../../../domain/language.ts";
import type { Attachment, Ticket } from "../../../../domain/ticket.ts";
import type { FamilyMember } from "../../names/family.ts";
import type { Recipe } from "../../recipe/load.ts";
import { foldName } from "../../recipe/spelling.ts";
import { readSpecification, type SpecificationReading } from "../values/read-specification.ts";
import { quoteTicketText } from "../values/resolve/findings.ts";
import { primaryLabel } from "../values/shape.ts";
import type { Specification } from "../values/specification.ts";
import { extractBorrowings, readWithBorrowedValues } from "./additions/borrowed-values.ts";
import { readExistingStandard } from "./changes/read-existing.ts";
import { renderRequestQuestions } from "./questions.ts";
import type { MemberCatalog, PartContext, PartReading, RequestReading } from "./request.ts";
import {
  findStandardDeclarations,
  MAX_STANDARDS,
  namingField,
  newestDeclaration,
  type StandardDeclaration,
} from "./standards/declarations.ts";
import { checkNewStandardName, decideNewOrExisting } from "./standards/new-or-existing.ts";
import { splitByStandard, type TicketPart } from "./standards/split-by-standard.ts";
import { createMemberFinder, memberDisplayName } from "./text/name-finders.ts";
import { createImpliedPassage, rewritePassage, splitIntoPassages, type TicketPassage } from "./text/passages.ts";
import { createRequestTokenizer } from "./text/tokenize.ts";

export type { MemberCatalog, RequestReading, TicketRequest } from "./request.ts";

/**
 * Reads what a ticket asks for: to add standards, to change existing ones, or both. The ticket is split by the
 * standards that it names, and each part becomes one request. No request is returned unless every part is clear.
 */
export async function readRequests(
  recipe: Pick<Recipe, "shape" | "family" | "match">,
  task: Pick<Task, "ticket" | "download" | "model">,
  catalogue: MemberCatalog,
): Promise<RequestReading> {
  const { shape } = recipe;
  const { ticket } = task;
  const language = detectTicketLanguage(ticket);
  const t = translatorIn(language);
  const [key, field] = namingField(shape) ?? [];
  const length = ticket.comments.reduce((sum, { body }) => sum + body.length, ticket.description.length);
  // `readSpecification` rejects a ticket that is too long, and says why.
  if (!recipe.family || !shape.items || !key || !field || length > MAX_DOCUMENT_CHARACTERS) {
    const reading = asAddition(await readSpecification(shape, task));
    return reading.status === "read" ? { ...reading, requests: [reading.request], language } : reading;
  }

  const members = createMemberFinder(catalogue.members);
  const passages = splitIntoPassages(ticket);
  const { parts, unplaced } = splitByStandard(passages, findStandardDeclarations(passages, field), members);
  if (parts.length > MAX_STANDARDS) {
    throw new PermanentError(
      t({
        en: `One ticket can be about ${MAX_STANDARDS} standards, and this one names more. Split it.`,
        ko: `티켓 하나에는 규격을 ${MAX_STANDARDS}개까지 적을 수 있습니다. 티켓을 나눠 주세요.`,
      }),
    );
  }
  const isOneOfSeveral = parts.length > 1;
  const shared = {
    shape,
    key,
    field,

    isOneOfSeveral,
    catalogue: memoizeCatalogue(catalogue),
    members,
    tokenizer: (items: readonly string[]) => createRequestTokenizer(recipe, members, items),
    t,
  };
  const readings: [name: string, reading: PartReading][] = [];
  for (const part of parts) {
    const attachments = ticket.attachments.filter((file) => !isOneOfSeveral || isFor(part.name ?? "", file));
    const context = { ...shared, task: { ...task, ticket: { ...ticket, attachments } } };
    readings.push([part.name ?? "", await readPart(part, context)]);
  }
  const [[, only] = []] = readings;
  if (only && !isOneOfSeveral) return only.status === "read" ? { ...only, requests: [only.request], language } : only;
  const reading = combineReadings(readings, unplaced, ticket, shared);
  return reading.status === "read" ? { ...reading, language } : reading;
}

async function readPart(part: TicketPart, context: PartContext): Promise<PartReading> {
  const declarations = findStandardDeclarations(part.passages, context.field);
  const declared = newestDeclaration(declarations);
  const target = decideNewOrExisting(part, declared, context);
  if (target.kind === "unclear") return { status: "needs-answer", report: target.report };
  if (target.kind === "existing") {
    const passages = withoutDeclarations(part.passages, declarations);
    return readExistingStandard(
      target.member,
      declared?.says ? replaceNearNames(passages, target.member, context) : passages,
      context,
    );
  }

  const { rest, borrowings } = extractBorrowings(
    withOneName(part, declarations, context),
    context.tokenizer([]),
    context,
  );
  const reading = asAddition(await readWithBorrowedValues(rest, borrowings, {}, context));
  if (reading.status !== "read" || reading.request.kind !== "add") return reading;
  const report = checkNewStandardName(reading.request.specification.fields[context.key] ?? "", declared, context);
  return report ? { status: "needs-answer", report } : reading;
}

function asAddition(reading: SpecificationReading): PartReading {
  if (reading.status === "questions") return { status: "needs-answer", report: reading.report };
  const { specification, language: _, ...rest } = reading;
  return { ...rest, request: { kind: "add", specification } };
}

function withoutDeclarations(
  passages: readonly TicketPassage[],
  declarations: readonly StandardDeclaration[],
): TicketPassage[] {
  const rests = new Map(declarations.map(({ passage, rest }) => [passage, rest]));
  return passages.flatMap((passage) => {
    const rest = rests.get(passage);
    return rest === undefined ? passage : rest === "" ? [] : rewritePassage(passage, rest);
  });
}

/**
 * Replaces names that are only close to a standard's with its real name, once an answer has said which one is meant.
 */
function replaceNearNames(
  passages: readonly TicketPassage[],
  member: FamilyMember,
  { members }: PartContext,
): TicketPassage[] {
  const [letters] = /^[A-Za-z]{2,}/.exec(memberDisplayName(member)) ?? [];
  const close = new RegExp(`\\b${letters}[ _.:-]?\\d(?:\\w|[.:-]\\w)*`, "gi");
  return passages.map((passage) => {
    const text = passage.text.replace(close, (name) => (members.whole(name) ? name : memberDisplayName(member)));
    return passage.block.kind === "line" && text !== passage.text ? rewritePassage(passage, text) : passage;
  });
}

/**
 * Reduces a part's declarations to one plain `Standard:` line for `readSpecification`. That is needed if the ticket
 * names several standards, or calls one new or existing.
 */
function withOneName(
  { name, passages }: TicketPart,
  declarations: readonly StandardDeclaration[],
  context: PartContext,
): readonly TicketPassage[] {
  if (!context.isOneOfSeveral && !declarations.some(({ says }) => says)) return passages;
  const declared = newestDeclaration(declarations);
  const line = createImpliedPassage(
    `${primaryLabel(context.field)}: ${declared?.name ?? name}`,
    declared?.passage.origin,
  );
  return [line, ...withoutDeclarations(passages, declarations)];
}

/**
 * Tells whether an attachment belongs to one of several standards, which it does if its file name contains the
 * standard's.
 */
function isFor(name: string, file: Attachment): boolean {
  return foldName(file.name).includes(foldName(name));
}

function combineReadings(
  readings: readonly (readonly [string, PartReading])[],
  unplaced: TicketPassage | undefined,
  ticket: Ticket,
  { field, t }: Pick<PartContext, "field" | "t">,
): Exclude<RequestReading, { status: "read" }> | Omit<Extract<RequestReading, { status: "read" }>, "language"> {
  const address = (name: string): string => `${primaryLabel(field)}: ${name}`;
  const under = (name: string, text: Markdown): Markdown => `**${escapeMarkdown(name)}**: ${text}`;
  const reports = (status: PartReading["status"]): Markdown[] =>
    readings.flatMap(([name, reading]) => {
      if (reading.status !== status || reading.status === "read") return [];
      const hint = t({
        en: `Start the answer with the line ${inlineCode(address(name))}.`,
        ko: `답의 첫 줄에 ${inlineCode(address(name))}(이)라고 적어 주세요.`,
      });
      return joinBlocks(`### ${escapeMarkdown(name)}`, reading.report, status === "needs-answer" && hint);
    });
  const unread = ticket.attachments
    .filter((file) => !readings.some(([name]) => isFor(name, file)))
    .map(({ name }) =>
      t({
        en: `${inlineCode(name)} was not read: its name does not say which standard it is for.`,
        ko: `${inlineCode(name)} 파일은 어느 규격의 것인지 이름으로 알 수 없어 읽지 않았습니다.`,
      }),
    );

  if (unplaced) {
    const question = t({
      en: `Which standard is ${quoteTicketText(unplaced.text)} for? Write it again under its name.`,
      ko: `${quoteTicketText(unplaced.text)} 부분은 어느 규격에 대한 것입니까? 규격 이름 아래에 다시 적어 주세요.`,
    });
    return {
      status: "needs-answer",
      report: renderRequestQuestions(
        [question],
        readings.map(([name]) => address(name)),
        t,
      ),
    };
  }
  if (reports("needs-answer").length > 0)
    return { status: "needs-answer", report: joinBlocks(...reports("needs-answer"), ...unread) };
  if (reports("declined").length > 0) return { status: "declined", report: joinBlocks(...reports("declined")) };
  const read = readings.flatMap(([name, reading]) => (reading.status === "read" ? [{ name, ...reading }] : []));
  if (read.length === 0) return { status: "unchanged", report: joinBlocks(...reports("unchanged"), ...unread) };

  const names = read.map(({ name, request }) => foldName(request.kind === "change" ? request.member.name : name));
  if (new Set(names).size < names.length) {
    const question = t({
      en: "Two of the ticket's names are the same standard. List all its changes under one name.",
      ko: "티켓의 두 이름이 같은 규격입니다. 한 이름 아래에 변경 내용을 모두 적어 주세요.",
    });
    return { status: "needs-answer", report: renderRequestQuestions([question], [], t) };
  }
  return {
    status: "read",
    requests: read.map(({ request }) => request),
    alerts: [...read.flatMap(({ name, alerts }) => alerts.map((alert) => under(name, alert))), ...unread],
    notes: [
      ...read.flatMap(({ name, notes }) => notes.map((note) => under(name, note))),
      ...readings.flatMap(([, reading]) => (reading.status === "unchanged" ? reading.report : [])),
    ],
    origins:
      joinBlocks(...read.map(({ name, origins }) => origins && joinBlocks(`**${escapeMarkdown(name)}**`, origins))) ||
      undefined,
  };
}

/** Memoizes `valuesOf`, so that each member is read from the code once, however many values are borrowed from it. */
function memoizeCatalogue(catalogue: MemberCatalog): MemberCatalog {
  const known = new Map<FamilyMember, Promise<Specification>>();
  return {
    members: catalogue.members,
    valuesOf(member) {
      const values = known.get(member) ?? catalogue.valuesOf(member);
      known.set(member, values);
      return values;
    },
  };
}

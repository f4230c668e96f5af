import { escapeRegExp } from "../../../../../base/escape-regexp.ts";
import { escapeMarkdown, inlineCode, type Markdown } from "../../../../../base/markdown/markdown.ts";
import { LANGUAGES, translatorIn } from "../../../../../domain/language.ts";
import type { FamilyMember } from "../../../names/family.ts";
import { isSameFoldedName } from "../../../recipe/spelling.ts";
import { quoteTicketText } from "../../values/resolve/findings.ts";
import { primaryLabel } from "../../values/shape.ts";
import { itemNounOf, renderRequestQuestions } from "../questions.ts";
import type { PartContext } from "../request.ts";
import { createYearVariantFinder, findSimilarMembers, memberDisplayName } from "../text/name-finders.ts";
import { isCommentPassage, isHeadingPassage, type TicketPassage } from "../text/passages.ts";
import { hasToken, type RequestToken, tokensOfKind } from "../text/tokenize.ts";
import { parseStandardList, type StandardDeclaration } from "./declarations.ts";
import type { TicketPart } from "./split-by-standard.ts";

/** Whether a part of a ticket adds a standard or changes one. If that is unclear, the question to ask. */
export type PartTarget =
  | { readonly kind: "new" }
  | { readonly kind: "existing"; readonly member: FamilyMember }
  | { readonly kind: "unclear"; readonly report: Markdown };

const DATA_FILE = /\.(xlsx|xlsm|csv|tsv|pdf|docx|txt|md)$/i;
const EXISTING = /\bexisting\b|\balready\b|기존|이미/i;
const LONGEST_HEADLINE = 300;

/** Decides whether a part of a ticket adds a new standard or changes an existing one. */
export function decideNewOrExisting(
  part: TicketPart,
  declared: StandardDeclaration | undefined,
  context: PartContext,
): PartTarget {
  const name = declared?.name ?? part.name;
  const member = name === undefined ? undefined : context.members.whole(name);
  const isNew = declared?.says ? declared.says === "new" : addsStandard(part, name, member, context);
  if (!isNew)
    return member
      ? { kind: "existing", member }
      : { kind: "unclear", report: askWhichStandard(part, declared, context) };
  const report = declared && checkNewStandardName(declared.name, declared, context);
  return report ? { kind: "unclear", report } : { kind: "new" };
}

/**
 * Validates the name of a new standard. Returns a question if the name is taken, is a list of names, or is an existing
 * one with its year written differently.
 */
export function checkNewStandardName(
  name: string,
  declared: StandardDeclaration | undefined,
  context: PartContext,
): Markdown | undefined {
  const { t, field } = context;
  const member = context.members.whole(name);
  if (member) {
    const text = t({
      en: `${escapeMarkdown(member.label ?? name)} is there already, as ${inlineCode(member.name)}. If this is another edition, give a name that tells the two apart. If the ticket is to add to the existing one or to change it, say so.`,
      ko: `${escapeMarkdown(member.label ?? name)} 항목은 이미 있습니다(${inlineCode(member.name)}). 다른 판이라면 둘을 구별할 수 있는 이름을 알려 주세요. 기존 항목에 추가하거나 값을 바꾸려는 것이라면 그렇게 답해 주세요.`,
    });
    return renderRequestQuestions(
      [text],
      [answer("new", "…", context), answer("existing", memberDisplayName(member), context)],
      t,
    );
  }
  if (declared?.says === "new") return undefined;
  const listed = [name, ...(declared && isCommentPassage(declared.passage) ? [] : [context.task.ticket.summary])]
    .map(parseStandardList)
    .find(
      (names) =>
        parseStandardList(name).length > 0 ||
        (!context.isOneOfSeveral && names.some((each) => isSameFoldedName(each, name))),
    );
  if (listed) {
    const text = t({
      en: `The ticket names ${listed.map(quoteTicketText).join(" and ")}, and gives one set of values. Under each name that is to be added, give the values that are its own.`,
      ko: `티켓에 ${listed.map(quoteTicketText).join(", ")} 항목이 있는데 값은 한 벌뿐입니다. 추가할 이름을 적고, 그 아래에 해당 항목만의 값을 적어 주세요.`,
    });
    return renderRequestQuestions(
      [text],
      listed.map((each) => `${primaryLabel(field)}: ${each}`),
      t,
    );
  }
  const yearVariant = createYearVariantFinder(context.catalogue.members).whole(name);
  return yearVariant && askAboutSimilarName(name, [yearVariant], context);
}

/**
 * Tells whether a ticket adds a whole standard. It does, unless its wording is that of a change or of an addition to an
 * existing one.
 */
function addsStandard(
  { passages }: TicketPart,
  name: string | undefined,
  member: FamilyMember | undefined,
  context: PartContext,
): boolean {
  const { shape, task } = context;
  const tokenize = context.tokenizer([]);
  const lines = passages.filter((passage) => passage.block.kind === "line" && !isCommentPassage(passage));
  const headline = lines.filter(
    (line) =>
      line.origin === "summary" || (context.isOneOfSeveral && isHeadingPassage(line) && line.text.includes(name ?? "")),
  );
  const text = headline
    .map((line) => line.text)
    .join(" ")
    .slice(0, LONGEST_HEADLINE);
  // The standard's own name is not that of an item.
  const tokens = tokenize(
    name && !member ? text.replace(new RegExp(escapeRegExp(name), "gi"), (own) => " ".repeat(own.length)) : text,
  );

  const startsWith = (labels: readonly string[]): boolean => {
    const pattern = new RegExp(`^(?:${labels.map(escapeRegExp).join("|") || "(?!)"})(?: ?[:=|]|$)`, "im");
    return passages.some((passage) => pattern.test(passage.text));
  };
  const hasData =
    passages.some(({ block }) => block.kind === "table") ||
    task.ticket.attachments.some((file) => DATA_FILE.test(file.name));
  const choices = Object.values(shape.fields).flatMap((field) => (field.type === "item" ? field.labels : []));
  const isWhole = startsWith(shape.items?.listLabels ?? []) || (hasData && startsWith(choices));
  const changes = hasToken(tokens, "change", "remove", "field", "quantity", "upper", "lower", "arrow");
  const adds = hasToken(tokens, "add");
  const noun = new RegExp(
    `(?:${LANGUAGES.map((language) => escapeRegExp(itemNounOf(shape, translatorIn(language)))).join("|")})(?!s (?:of|for)\\b)`,
    "i",
  );
  const isOfItems = noun.test(text) && !/\bwith\b/i.test(text);

  if (EXISTING.test(text) && !isWhole) return false;
  const isOfOneItem = tokensOfKind(tokens, "name").some(
    (token) =>
      !isSameFoldedName(token.name, name ?? "") &&
      passages.some(({ block }) => block.kind === "table" && block.rows.some((row) => row.includes(token.name))),
  );
  if (!member && isWhole) return !(isOfItems && (EXISTING.test(text) || (isOfOneItem && !/standard|규격/i.test(text))));
  if (!member) return !changes && !(adds && isInto(tokens, text, isOfItems));
  if (!adds) return isWhole && !changes;
  const isIntoMember = (line: TicketPassage): boolean =>
    context.members.all(line.text).some(({ named, start, end }) => {
      const [before, after] = [line.text.slice(Math.max(0, start - 40), start), line.text.slice(end, end + 6)];
      return (
        named === member &&
        (/\b(?:to|into|under|in|from|existing)(?: (?!as\b)[a-z]+){0,4} $|(?:기존|등록된) $/i.test(before) ||
          /^ ?(?:규격)?에/.test(after))
      );
    });
  return !(
    changes ||
    isOfItems ||
    hasToken(tokens, "name") ||
    (!isWhole && lines.some(isIntoMember)) ||
    headline.some(isIntoMember)
  );
}

/**
 * Tells whether the summary adds items into a standard, like "add S460 to KS20" and "add a grade". "Add the grades of
 * KS26" adds the standard itself.
 */
function isInto(tokens: readonly RequestToken[], text: string, isOfItems: boolean): boolean {
  const [item, standard] = tokensOfKind(tokens, "name");
  const between = text.slice(item?.end, standard?.start);
  if (standard && /\b(?:to|into|under|from)\b|^에/i.test(between)) return true;
  return isOfItems && (item !== undefined || /\ba (?:new )?(?:\w+ )?grade\b|missing|누락/i.test(text));
}

function askWhichStandard(
  { passages }: TicketPart,
  declared: StandardDeclaration | undefined,
  context: PartContext,
): Markdown {
  const { t, field, catalogue } = context;
  const text =
    declared?.name ??
    passages
      .filter(({ block }) => block.kind === "line")
      .slice(0, 20)
      .map((passage) => passage.text)
      .join("\n");
  const yearVariants = createYearVariantFinder(catalogue.members).all(text);
  const [yearVariant] = yearVariants;
  if (yearVariant)
    return askAboutSimilarName(
      text.slice(yearVariant.start, yearVariant.end),
      yearVariants.map(({ named }) => named),
      context,
    );
  const similar = findSimilarMembers(text, catalogue.members);
  if (declared) return askAboutSimilarName(declared.name, similar, context);
  const label = escapeMarkdown(primaryLabel(field).toLowerCase());
  const question = t({
    en: `The ticket names no ${label} that the code has. Which is it about?`,
    ko: "티켓에 적힌 이름 중 코드에 있는 규격이 없습니다. 어느 것에 대한 요청입니까?",
  });
  return renderRequestQuestions(
    [question + shownMembers(similar, context)],
    [answer("existing", "…", context), answer("new", "…", context)],
    t,
  );
}

function askAboutSimilarName(name: string, similar: readonly FamilyMember[], context: PartContext): Markdown {
  const [sole, ...others] = new Set(similar);
  const text = context.t({
    en: `The code has nothing called ${quoteTicketText(name)}. Is it one that the code has, or a new one?`,
    ko: `코드에 ${quoteTicketText(name)} 항목은 없습니다. 코드에 있는 항목입니까, 아니면 새 항목입니까?`,
  });
  const existing = sole && others.length === 0 ? memberDisplayName(sole) : "…";
  return renderRequestQuestions(
    [text + shownMembers(similar, context)],
    [answer("existing", existing, context), answer("new", name, context)],
    context.t,
  );
}

function shownMembers(members: readonly FamilyMember[], { t }: PartContext): Markdown {
  const names = [...new Set(members)]
    .slice(0, 20)
    .map((member) => `${escapeMarkdown(member.label ?? member.name)}`)
    .join(", ");
  return names && t({ en: ` The nearest: ${names}.`, ko: ` 비슷한 항목: ${names}.` });
}

function answer(says: "existing" | "new", name: string, { field, t }: PartContext): string {
  const en = `${says === "new" ? "New" : "Existing"} ${primaryLabel(field).toLowerCase()}: ${name}`;
  const korean = field.labels.find((label) => /\p{sc=Hangul}/u.test(label));
  return t({ en, ko: korean ? `${says === "new" ? "신규" : "기존"} ${korean}: ${name}` : en });
}

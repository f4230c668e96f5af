import type { DocumentBlock, LineBlock } from "../../../../../attachments/block.ts";
import { PermanentError } from "../../../../../base/errors.ts";
import type { Translate } from "../../../../../domain/language.ts";
import { trimValue, truncateLongText } from "../../notation/characters.ts";
import { classifyCell } from "../tables/cells.ts";
import type { TableRegion } from "../tables/model-regions.ts";
import { readValueTable } from "../tables/read-table.ts";
import { type LabelledText, readLabelledText, splitLabelledLine } from "./labelled-lines.ts";
import { readValueSentence, standaloneRange } from "./read-sentence.ts";
import type { CaptionSubject, TicketStatement } from "./statement.ts";
import { flagSuspiciousText, OTHER_VALUES_PATTERN } from "./suspicious-text.ts";
import {
  hasLabelToken,
  stripBrackets,
  tokenizeValueText,
  tokenTextsOfType,
  type ValueToken,
  valueKeysIn,
} from "./tokenize.ts";
import type { LabelVocabulary } from "./vocabulary.ts";

const BELOW_ALL_HEADINGS = 7;
const MOST_VALUES = 5000;
const EXCEPTS = /^(?:except|excluding|others?|not|but)$|^(?:제외|외|나머지)/i;

/** The layouts that a model gave for a document's tables, by the table's index. */
export type TableLayouts = ReadonlyMap<number, readonly TableRegion[]>;

/**
 * Reads the statements of one description, comment or attachment, in order. Headings and captions set the subject of
 * the lines and tables below them.
 */
export function readStatements(
  blocks: readonly DocumentBlock[],
  vocabulary: LabelVocabulary,
  t: Translate,
  layouts?: TableLayouts,
): TicketStatement[] {
  const statements: TicketStatement[] = [];
  let values = 0;
  let subjects: { level: number; subject: CaptionSubject }[] = [];
  const rangeLines = new Map<string, string>();
  /** The ranges, and their captions' units, that values came under. */
  const heeded = new Set<string | undefined>();
  /** A caption that says that the values below it may not be the ones to enter. */
  let doubt: string | undefined;
  /** The last value was a band's, and named none. */
  let hasLoose = false;
  const subject = (): CaptionSubject => subjects.at(-1)?.subject ?? {};
  const add = (more: readonly TicketStatement[]): void => {
    if (doubt && more.some(({ kind }) => kind === "value")) {
      statements.push({ kind: "unread", text: doubt, seems: "data" });
      doubt = undefined;
    }
    for (const statement of more) {
      // One cell may stand for hundreds of items, so they are counted as they come.
      if (statement.kind === "value") enforceValueLimit(++values, t);
      if (statement.kind === "name") hasLoose = false;
      if (statement.kind === "value" && vocabulary.shape.bands?.values[statement.key]) hasLoose = !statement.range;
      if (statement.kind === "value" && statement.range) {
        heeded.add(statement.range);
        heeded.add(subject().rangeUnit);
      }
      statements.push(withRangeUnit(statement, subject().rangeUnit, vocabulary));
    }
  };

  function readLine(text: string, heading?: number): void {
    const labelled = splitLabelledLine(text, vocabulary);
    if (heading !== undefined) subjects = subjects.filter(({ level }) => level < heading);
    if (labelled.length > 0) {
      add(labelled.flatMap((part) => readHeadline(part, vocabulary)));
      return;
    }
    const isNumbered = heading !== undefined && !vocabulary.ranges.at(text, 0);
    const sentences = sentencesOf(isNumbered ? text.replace(/^[\d.]+ (?=\D)/, "") : text);
    const followsLoose = hasLoose;
    for (const sentence of sentences) add(readValueSentence(sentence, subject(), vocabulary));
    const last = sentences.at(-1) ?? "";
    const introduces = heading !== undefined || last.endsWith(":");
    if (introduces && OTHER_VALUES_PATTERN.test(last)) doubt = last;
    const caption = captionOf(tokenizeValueText(last, vocabulary), introduces);
    if (!caption) return;
    // Right after values that have no band, a range may as well be theirs.
    if (caption.range !== undefined && (introduces || !followsLoose)) rangeLines.set(last, caption.range);
    else if (caption.rangeUnit && !/\d/.test(last)) rangeLines.set(last, caption.rangeUnit);
    const level = heading ?? BELOW_ALL_HEADINGS;
    subjects = [...subjects.filter((outer) => outer.level < level), { level, subject: { ...subject(), ...caption } }];
  }

  function readTableLine(text: string): boolean {
    const before = statements.length;
    readLine(text);
    return statements.slice(before).some(({ kind }) => kind !== "unread");
  }

  let table = 0;
  for (const block of withAnswersJoined(blocks, vocabulary)) {
    if (block.kind === "line" && block.doubt) add(doubtfulLineStatements(block, vocabulary));
    else if (block.kind === "line") readLine(block.text, block.heading);
    else
      readValueTable(
        block,
        { regions: layouts?.get(table) ?? [], table: table++, subject, readLine: readTableLine, add },
        vocabulary,
      );
  }
  // A line that is only a range, or gives their unit, has been understood if values came under it.
  return statements.filter(
    (statement) => statement.kind !== "unread" || !heeded.has(rangeLines.get(statement.text) ?? ""),
  );
}

/** Flags text that no value may be taken from, as seriously as what it seems to say deserves. */
function doubtfulLineStatements({ text, doubt }: LineBlock, vocabulary: LabelVocabulary): TicketStatement[] {
  const unread = { kind: "unread", text: truncateLongText(text.replace(/\s+/g, " ")), doubt } as const;
  if (doubt === "columns") {
    // A table that names no value and no item is on another subject.
    const cells = text.split(/\n| {2}/).map((cell) => classifyCell(cell, vocabulary));
    return [{ ...unread, seems: cells.some(({ keys, items }) => keys || items) ? "data" : "remark" }];
  }
  const [flagged] = flagSuspiciousText(unread.text, vocabulary);
  if (!/\d/.test(text)) return flagged ? [{ ...flagged, doubt }] : [];
  const isData = doubt === "covered" || flagged?.seems === "correction";
  return [isData ? { ...unread, seems: "data" } : { seems: "remark", ...flagged, ...unread }];
}

export function enforceValueLimit(count: number, t: Translate): void {
  if (count <= MOST_VALUES) return;
  throw new PermanentError(
    t({
      en: `The ticket and its attachments give more than ${MOST_VALUES} values. Split the ticket.`,
      ko: `티켓과 첨부 파일의 값이 ${MOST_VALUES}개가 넘습니다. 티켓을 나눠 주세요.`,
    }),
  );
}

/** Gives a range that has no unit the one from its caption, such as "by thickness in mm". */
function withRangeUnit(
  statement: TicketStatement,
  unit: string | undefined,
  { ranges }: LabelVocabulary,
): TicketStatement {
  if (!unit || statement.kind !== "value" || !statement.range) return statement;
  const { lower, upper } = ranges.whole(statement.range) ?? {};
  const isBare = (lower || upper) && !lower?.amount.unit && !upper?.amount.unit;
  return isBare ? { ...statement, range: `${statement.range} (${unit})` } : statement;
}

function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[!?]|(?<!\b(?:gr|min|max|incl|no))\.) /i)
    .map((sentence) => trimValue(truncateLongText(sentence)));
}

/** Reads a `Label: text` line. A field that names an item may come with other words, as in `Default: X, thanks`. */
function readHeadline(part: LabelledText, vocabulary: LabelVocabulary): TicketStatement[] {
  const isChoice = part.meaning.role === "field" && vocabulary.shape.fields[part.meaning.key]?.type === "item";
  if (!isChoice || vocabulary.isName(part.text)) return readLabelledText(part, vocabulary);
  const [sentence = "", ...later] = sentencesOf(part.text);
  const [choice] = readValueSentence(sentence, {}, vocabulary);
  if (choice?.kind !== "name") return readLabelledText(part, vocabulary);
  const rest = later.flatMap((text) => readValueSentence(text, {}, vocabulary));
  return [...readLabelledText({ ...part, text: choice.name }, vocabulary), ...rest];
}

/** Reads a heading or a short line as the subject of the text below it. Returns undefined if it is not a caption. */
function captionOf(tokens: readonly ValueToken[], introduces: boolean): CaptionSubject | undefined {
  const names = tokens.filter((token) => token.type === "name");
  const others = tokens.filter(({ type }) => type === "word" || type === "number");
  const keys = valueKeysIn(tokens);
  if (!introduces && keys.length > 0 && tokens.some(({ type }) => type === "number")) {
    const [name] = names;
    return name && name === tokens[0] && names.length === 1
      ? { items: [name.text], forBandsOnly: true, range: undefined }
      : undefined;
  }
  const isSentence = others.length > 0 && tokens.some(({ text }) => /^(?:[!?]|is|are|입니다)$/.test(text));
  if (!introduces && (others.length > 3 || isSentence || hasLabelToken(tokens, "field"))) return undefined;
  if (tokens.some(({ text }) => EXCEPTS.test(text))) return { items: undefined, forAll: false };

  const items = names.filter((name) => name.known || others.length === 0).map((name) => name.text);
  const forAll = names.length === 0 && tokens.some(({ type }) => type === "all") && !hasLabelToken(tokens, "over");
  const range = standaloneRange(tokens.filter(({ type }) => type !== "label"));
  const worded = tokens.filter(({ type }) => type !== "filler");
  const rangeUnit = worded.find(({ type }, at) => type === "unit" && hasLabelToken(worded.slice(at - 1, at), "over"));
  const [unit] = tokenTextsOfType(
    tokens.filter((token) => token !== rangeUnit),
    "unit",
  );
  const whose = { items: items.length > 0 ? items : undefined, forAll, forBandsOnly: false, range: undefined };
  return {
    ...((names.length > 0 || forAll) && whose),
    ...(keys.length > 0 && { keys, unit: unit && stripBrackets(unit) }),
    ...(range !== undefined && { range }),
    ...(rangeUnit && { rangeUnit: stripBrackets(rangeUnit.text) }),
  };
}

/**
 * Joins a label that stands alone on its line, as in a form, with the next line. A list's label takes all the bullets
 * below it.
 */
function withAnswersJoined(blocks: readonly DocumentBlock[], vocabulary: LabelVocabulary): DocumentBlock[] {
  const joined: DocumentBlock[] = [];
  for (let at = 0; at < blocks.length; at++) {
    const block = blocks[at];
    if (!block) break;
    const [part] = block.kind === "line" && !block.doubt ? splitLabelledLine(block.text, vocabulary) : [];
    if (block.kind === "table" || part?.text !== "") {
      joined.push(block);
      continue;
    }
    const answers: string[] = [];
    for (let next = blocks[at + 1]; isAnswer(next, block, part, vocabulary); next = blocks[at + 1]) {
      if (answers.length > 0 && (!next.bullet || part.meaning.role === "field")) break;
      answers.push(next.text);
      at++;
    }
    joined.push({ ...block, text: `${block.text.replace(/ ?[:=]$/, "")}: ${answers.join("; ")}` });
  }
  return joined;
}

function isAnswer(
  next: DocumentBlock | undefined,
  label: LineBlock,
  part: LabelledText,
  vocabulary: LabelVocabulary,
): next is LineBlock {
  if (next?.kind !== "line" || next.heading !== undefined || next.doubt) return false;
  if (label.bullet !== undefined && (next.bullet ?? 0) <= label.bullet) return false;
  if (splitLabelledLine(next.text, vocabulary).length > 0) return false;
  if (part.meaning.role === "units") return true;
  return !/: |:$|=/.test(next.text) && !hasLabelToken(tokenizeValueText(next.text, vocabulary), "value");
}

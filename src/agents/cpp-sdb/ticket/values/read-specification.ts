import { documentText } from "../../../../attachments/block.ts";
import { MAX_DOCUMENT_CHARACTERS } from "../../../../attachments/limits.ts";
import { parseTicketMarkdown } from "../../../../attachments/markdown.ts";
import { escapeRegExp } from "../../../../base/escape-regexp.ts";
import type { Markdown } from "../../../../base/markdown/markdown.ts";
import type { Task } from "../../../../domain/expert.ts";
import { detectTicketLanguage, type Language, type Translate, translatorIn } from "../../../../domain/language.ts";
import type { Ticket } from "../../../../domain/ticket.ts";
import { extractFacts, type TicketFact, type TicketFacts } from "./facts.ts";
import { findProseValuesWithModel } from "./model/prose-values.ts";
import { layOutTablesWithModel } from "./model/table-layouts.ts";
import { renderOriginsTable } from "./origins-table.ts";
import { resolveFields } from "./resolve/fields.ts";
import { renderFindings, renderValueQuestions, type ValueFinding } from "./resolve/findings.ts";
import { resolveItemNames } from "./resolve/item-names.ts";
import { resolveItems } from "./resolve/items.ts";
import { reportAttachmentsWithoutValues, reportUnreadText } from "./resolve/unread-text.ts";
import { quantitiesOf, type ValuesShape } from "./shape.ts";
import { loadValueSources, type SkippedSource } from "./sources.ts";
import type { Specification, ValueFallbacks } from "./specification.ts";

export type SpecificationReading =
  | {
      status: "read";
      specification: Specification;
      alerts: Markdown[];
      notes: Markdown[];
      /** A table of where in the ticket each value stood. */
      origins: Markdown;
      language: Language;
    }
  | { status: "questions"; report: Markdown };

/**
 * Reads the values that a ticket gives for something new, such as a steel standard. The description, comments and
 * attachments are parsed into documents, the documents into dated facts, and the facts are resolved into one
 * specification. Whatever is missing, contradictory or implausible is asked about, all at once.
 */
export async function readSpecification(
  shape: ValuesShape,
  task: Pick<Task, "ticket" | "download" | "model">,
  given: ValueFallbacks = {},
): Promise<SpecificationReading> {
  const language = detectTicketLanguage(task.ticket);
  const t = translatorIn(language);
  const { sources, skipped, notes } = await loadValueSources(task, t);
  const { summary } = task.ticket;
  let reading = extractFacts(sources, shape, t);
  let result = resolveSpecification(reading, skipped, given, summary, t);
  const byModel: ValueFinding[] = [];
  const open = (): Markdown[] => renderFindings(result.findings, "question", "missing");

  if (task.model && open().length > 0 && shape.items) {
    const laidOut = await layOutTablesWithModel(task.model, reading, t);
    if (laidOut.findings.length > 0) {
      reading = extractFacts(laidOut.sources, shape, t);
      result = resolveSpecification(reading, skipped, given, summary, t);
      byModel.push(...laidOut.findings);
    }
  }
  if (task.model && result.findings.some(({ weight, isOnProse }) => weight === "missing" || isOnProse)) {
    const pointed = await findProseValuesWithModel(task.model, reading, { missing: open(), summary }, t);
    reading = { ...reading, facts: pointed.facts };
    result = resolveSpecification(reading, skipped, given, summary, t);
    byModel.push(...pointed.findings);
  }

  const findings = [...result.findings, ...byModel];
  const passedOver = reportAttachmentsWithoutValues(reading.facts, reading.sources, t);
  const report = renderValueQuestions(findings, passedOver, t);
  if (report) return { status: "questions", report };
  return {
    status: "read",
    specification: result.specification,
    alerts: renderFindings(findings, "conversion", "alert", "unread"),
    notes: [...renderFindings(findings, "note", "unused"), ...passedOver, ...notes],
    origins: renderOriginsTable(result.entered, t),
    language,
  };
}

function resolveSpecification(
  reading: TicketFacts,
  skipped: readonly SkippedSource[],
  given: ValueFallbacks,
  summary: string,
  t: Translate,
): { specification: Specification; findings: ValueFinding[]; entered: TicketFact<"value">[] } {
  const { facts, vocabulary } = reading;
  const { shape } = vocabulary;
  const findings: ValueFinding[] = [];
  const entered: TicketFact<"value">[] = [];
  const report = (finding: ValueFinding): void => void findings.push(finding);
  const enter = (fact: TicketFact<"value">): void => void entered.push(fact);
  const names = shape.items ? resolveItemNames(facts, shape.items, report, t) : [];
  const fields = resolveFields(shape, facts, names, { fallbacks: given.fields ?? {}, summary }, report, t);
  const items = resolveItems(names, facts, vocabulary, { fallbacks: given.values ?? {}, report, enter, t });
  const rest = reportUnreadText(reading, skipped, names, items, t);
  return { specification: { fields, items }, findings: [...findings, ...rest], entered };
}

/**
 * Returns the share, from 0 to 1, of the recipe's required fields and values whose labels appear in the ticket's text.
 * Attachments are not opened.
 */
export function shareOfLabelsFound(shape: ValuesShape, ticket: Ticket): number {
  const written = [ticket.summary, ticket.description, ...ticket.comments.map((comment) => comment.body)].join("\n\n");
  const text = documentText(parseTicketMarkdown(written.slice(0, MAX_DOCUMENT_CHARACTERS)));
  const labelSets = [
    ...Object.values(shape.fields)
      .filter((field) => !field.optional)
      .map((field) => field.labels),
    ...Object.entries(quantitiesOf(shape)).map(([key, quantity]) => [key, ...quantity.labels]),
  ];
  const isNamed = (labels: readonly string[]): boolean =>
    new RegExp(`(?<![a-z\\d'])(?:${labels.map(escapeRegExp).join("|")})(?![a-z])`, "i").test(text);
  return labelSets.length === 0 ? 0 : labelSets.filter(isNamed).length / labelSets.length;
}

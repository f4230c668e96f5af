import { z } from "zod";
import { documentText, type TableBlock } from "../../../../../attachments/block.ts";
import { groupBy } from "../../../../../base/collections.ts";
import { PermanentError } from "../../../../../base/errors.ts";
import type { Translate } from "../../../../../domain/language.ts";
import type { Model } from "../../../../../domain/model.ts";
import { itemNameKey } from "../../notation/characters.ts";
import { isBlankValue, parseAmount } from "../../notation/numbers.ts";
import { parseUnit } from "../../notation/units.ts";
import { factsOfKind, type TicketFact, type TicketFacts } from "../facts.ts";
import type { ValueFinding } from "../resolve/findings.ts";
import { primaryLabel, quantitiesOf } from "../shape.ts";
import type { ValueSource } from "../sources.ts";
import { parseNameList } from "../statements/name-lists.ts";
import { isUnusedAxis, type RegionAxis, type TableRegion, UNUSED_KEY } from "../tables/model-regions.ts";
import { findInventedBound } from "./invented-bounds.ts";

const axisSchema = z.object({
  number: z.int(),
  keys: z.array(z.string()),
  items: z.array(z.string()),
  range: z.string().nullable(),
  unit: z.string().nullable(),
});
const partSchema = z.object({
  table: z.int(),
  headerRows: z.array(z.int()),
  rows: z.array(axisSchema),
  columns: z.array(axisSchema),
});
const answerSchema = z.object({ parts: z.array(partSchema) });
type Part = z.infer<typeof partSchema>;

/** A table that the rules did not understand. */
interface UnreadTable {
  readonly source: ValueSource;
  readonly position: number;
  readonly rows: TableBlock["rows"];
  /** The lines before and after it, which may name its item, its units or its band. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  /** The facts that the rules read from it. */
  readonly facts: readonly TicketFact[];
}

const MOST_PROMPT_CHARACTERS = 24_000;
const LINES_AROUND = 3;
const LONGEST_TEXT = 300;

/**
 * Asks a model what the rows and columns mean in the tables that the rules did not understand. Returns the sources with
 * those layouts, and an alert for each table. The cells are still read by code.
 */
export async function layOutTablesWithModel(
  model: Model,
  reading: TicketFacts,
  t: Translate,
): Promise<{ sources: ValueSource[]; findings: ValueFinding[] }> {
  const unreadTables = withinBudget(findUnreadTables(reading));
  const parts = unreadTables.length > 0 ? await askForParts(model, unreadTables, reading) : [];
  const partsByTable = groupBy(parts, (part) => unreadTables[part.table - 1]);
  // A table is laid out wholly or not at all.
  const solved = unreadTables.filter((unreadTable) =>
    partsByTable.get(unreadTable)?.every((part) => validateLayout(part, unreadTable, reading).length === 0),
  );
  const sources = reading.sources.map((source) => {
    const own = solved.filter((unreadTable) => unreadTable.source === source);
    return {
      ...source,
      layouts: new Map(
        own.map((unreadTable) => [unreadTable.position, (partsByTable.get(unreadTable) ?? []).map(regionOf)]),
      ),
    };
  });
  const findings = solved.map(({ source, position }): ValueFinding => {
    const text = t({
      en: `A model said what the rows and columns of table ${position + 1} in ${source.title} mean, and code read the cells. Check where each value stood, and the numbers that were not used.`,
      ko: `${source.title}의 표 ${position + 1}은(는) 모델이 행과 열의 뜻을 판단하고 코드가 셀을 읽었습니다. 각 값의 위치와 쓰지 않은 숫자를 확인해 주세요.`,
    });
    return { weight: "alert", text };
  });
  return { sources, findings };
}

async function askForParts(model: Model, unreadTables: readonly UnreadTable[], reading: TicketFacts): Promise<Part[]> {
  const { shape } = reading.vocabulary;
  const problems = (part: Part): string[] => {
    const unreadTable = unreadTables[part.table - 1];
    return unreadTable ? validateLayout(part, unreadTable, reading) : [`There is no table ${part.table}.`];
  };
  try {
    const { parts } = await model.ask({
      prompt: "read-layout",
      variables: {
        item: shape.items ? primaryLabel(shape.items).toLowerCase() : "",
        values: Object.entries(quantitiesOf(shape)).map(
          ([key, { labels }]) => `${key}: ${labels.slice(0, 3).join(", ")}`,
        ),
        over: shape.bands ? primaryLabel(shape.bands.over) : "",
        names: [...new Set(factsOfKind("list", reading.facts).flatMap((fact) => fact.names))],
        tables: unreadTables.map(renderTableForPrompt),
      },
      schema: answerSchema,
      check: (answer) => [...new Set(answer.parts.flatMap(problems))].slice(0, 20).join("\n") || undefined,
    });
    return parts;
  } catch (error) {
    if (error instanceof PermanentError) return [];
    throw error;
  }
}

function findUnreadTables(reading: TicketFacts): UnreadTable[] {
  const bySource = groupBy(reading.facts, (fact) => fact.source);
  return reading.sources.flatMap((source) => {
    const byTable = groupBy(bySource.get(source) ?? [], tableOf);
    const linesIn = (from: number, to: number): string[] =>
      source.blocks
        .slice(Math.max(0, from), to)
        .flatMap((block) => (block.kind === "line" && block.text ? [block.text] : []));
    return [...source.blocks.entries()]
      .flatMap(([at, block]) => (block.kind === "table" ? [{ at, rows: block.rows }] : []))
      .flatMap(({ at, rows }, position): UnreadTable[] => {
        const facts = byTable.get(position) ?? [];
        if (isUnderstood(facts, reading)) return [];
        return [
          {
            source,
            position,
            rows,
            facts,
            before: linesIn(at - LINES_AROUND, at),
            after: linesIn(at + 1, at + 1 + LINES_AROUND),
          },
        ];
      });
  });
}

function tableOf(fact: TicketFact): number | undefined {
  if (fact.kind === "value") return fact.place && "table" in fact.place ? fact.place.table : undefined;
  return fact.kind === "unread" || fact.kind === "unused" ? fact.table : undefined;
}

/**
 * Tells whether the rules read a table fully: every number has a known heading, every value is a number with an item
 * and a readable band, and no two values conflict.
 */
function isUnderstood(facts: readonly TicketFact[], { vocabulary: { ranges, shape } }: TicketFacts): boolean {
  if (
    facts.some((fact) => (fact.kind === "unread" ? fact.seems !== "mention" : fact.kind === "unused" && fact.isUnknown))
  )
    return false;
  const values = factsOfKind("value", facts).filter((fact) => !isBlankValue(fact.text));
  const isClear = ({ key, text, unit, range, item }: TicketFact<"value">): boolean =>
    Boolean(parseAmount(text) || (quantitiesOf(shape)[key]?.lowerOfSpan && ranges.whole(text))) &&
    (unit === undefined || parseUnit(unit) !== undefined) &&
    (range === undefined || ranges.whole(range) !== undefined) &&
    (item === undefined ? !shape.bands?.values[key] : !item.includes(", "));
  const rivals = groupBy(values, ({ item, key, range }) => [item, key, range].join("|"));
  return (
    values.every(isClear) && [...rivals.values()].every((alike) => alike.every(({ text }) => text === alike[0]?.text))
  );
}

function withinBudget(unreadTables: readonly UnreadTable[]): UnreadTable[] {
  let left = MOST_PROMPT_CHARACTERS;
  return unreadTables.filter((unreadTable) => {
    const { length } = renderTableForPrompt(unreadTable, 0);
    if (length > left) return false;
    left -= length;
    return true;
  });
}

/** Renders a table for the prompt. Each cell carries its column's number, since a model counts badly. */
function renderTableForPrompt({ rows, before, after }: UnreadTable, at: number): string {
  const short = (text: string): string => text.replace(/\s+/g, " ").slice(0, LONGEST_TEXT);
  const lines = rows.flatMap((row, number) => {
    const cells = row.flatMap((text, column) => (text.trim() === "" ? [] : [`[${column + 1}] ${short(text)}`]));
    return cells.length > 0 ? [`Row ${number + 1}: ${cells.join(" ")}`] : [];
  });
  const around = (label: string, texts: readonly string[]): string[] => texts.map((text) => `${label}: ${short(text)}`);
  return [`Table ${at + 1}`, ...around("Text before it", before), ...lines, ...around("Text after it", after)].join(
    "\n",
  );
}

function regionOf({ headerRows, rows, columns }: Part): TableRegion {
  const axisOf = ({ number, keys, items, range, unit }: Part["rows"][number]): RegionAxis => ({
    at: number - 1,
    keys,
    items,
    range: range ?? undefined,
    unit: unit ?? undefined,
  });
  return { headerRows: headerRows.map((number) => number - 1), rows: rows.map(axisOf), columns: columns.map(axisOf) };
}

/** Validates a model's layout against the table, and returns error messages for the model. */
function validateLayout(part: Part, unreadTable: UnreadTable, { vocabulary }: TicketFacts): string[] {
  const { headerRows, rows, columns } = regionOf(part);
  const valueColumns = new Set(columns.map((column) => column.at));
  const headers = headerRows.flatMap((at) => unreadTable.rows[at] ?? []);
  const remarks = new Set(columns.filter(isUnusedAxis).map((column) => column.at));
  const stubs = rows.flatMap(
    (row) =>
      unreadTable.rows[row.at]?.filter((_, at) => isUnusedAxis(row) || remarks.has(at) || !valueColumns.has(at)) ?? [],
  );
  const laidOut = new Set(rows.map((row) => row.at));
  const others = unreadTable.rows.filter((_, at) => !laidOut.has(at)).flat();
  const labels = [...headers, ...stubs, ...others, ...unreadTable.before, ...unreadTable.after];
  const spelt = itemNameKey(documentText(unreadTable.source.blocks));
  const expanded = new Set(labels.flatMap((text) => parseNameList(text).names).map(itemNameKey));
  const axisProblems = ({ keys, items, range, unit }: RegionAxis): (string | undefined | false)[] => [
    ...keys.map(
      (key) =>
        key !== UNUSED_KEY && !Object.hasOwn(quantitiesOf(vocabulary.shape), key) && `"${key}" is not one of the keys.`,
    ),
    ...items.map(
      (item) =>
        (itemNameKey(item) === "" || !(spelt.includes(itemNameKey(item)) || expanded.has(itemNameKey(item)))) &&
        `"${item}" is not in the table or near it. Copy each name exactly.`,
    ),
    range !== undefined && findInventedBound(range, labels, vocabulary),
    unit !== undefined &&
      !isUnusedAxis({ keys }) &&
      !parseUnit(unit) &&
      `"${unit}" is not a known unit. Write it like MPa, N/mm2, ksi, kgf/mm2 or 10^-6/K.`,
  ];
  const [byRow, byColumn] = [rows, columns].map((axes) => new Map(axes.map((axis) => [axis.at, axis])));
  const contradicted = factsOfKind("value", unreadTable.facts).map(({ key, place, text }) => {
    if (!place || !("row" in place) || !parseAmount(text)) return undefined;
    const keys = [byColumn?.get(place.column), byRow?.get(place.row)].flatMap((axis) => axis?.keys ?? []);
    const isOther =
      byColumn?.has(place.column) && byRow?.has(place.row) && !keys.includes(key) && !keys.includes(UNUSED_KEY);
    return isOther && `Row ${place.row + 1}, column ${place.column + 1} is headed "${place.heading}", which is ${key}.`;
  });
  const forgotten = rows.flatMap(({ at, items, range }) =>
    (unreadTable.rows[at] ?? []).map((text, column) => {
      const isLabel = range !== undefined || items.some((item) => itemNameKey(item) === itemNameKey(text));
      const isForgotten = !valueColumns.has(column) && !isLabel && parseAmount(text);
      return (
        isForgotten &&
        `Column ${column + 1} holds numbers. List it in "columns", or give the ranges that it stands for.`
      );
    }),
  );
  const lacksKeys = rows.some((row) => row.keys.length === 0) && columns.some((column) => column.keys.length === 0);
  const absent = [...headerRows, ...laidOut].find((at) => !unreadTable.rows[at]);
  return [
    absent !== undefined && `There is no row ${absent + 1}.`,
    lacksKeys && "Either every column or every row must have keys.",
    ...[...rows, ...columns].flatMap(axisProblems),
    ...contradicted,
    ...forgotten,
  ].flatMap((problem) => (problem ? [`Table ${part.table}: ${problem}`] : []));
}

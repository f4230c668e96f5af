import type { CellDoubt } from "../../../../../attachments/block.ts";
import { isBlankValue, parseAmount } from "../../notation/numbers.ts";
import { parseNameList, stripFootnoteMark } from "../statements/name-lists.ts";
import type { CaptionSubject, TicketStatement, ValueStatement } from "../statements/statement.ts";
import type { LabelVocabulary } from "../statements/vocabulary.ts";
import { splitByBands } from "./banded-cell.ts";
import { isLabelCell, type TableCell } from "./cells.ts";
import type { TableColumn } from "./columns.ts";
import type { CellRow } from "./row-kinds.ts";
import { NO_ROW_LABELS, type RowLabels, readRowLabels } from "./row-labels.ts";
import type { ParsedTableRow } from "./unaccounted-numbers.ts";

export interface DataRowContext {
  readonly table: number;
  readonly columns: readonly TableColumn[];
  readonly subject: CaptionSubject;
  readonly above: RowLabels;
  readonly vocabulary: LabelVocabulary;
}

const TICK = /^(?:y|yes|x|o|true|1|[*✓✔●○]|예|default)$/i;

const TOTAL = /^(?:(?:sub|grand )?total|sum|average|mean|합계|소계|총계|평균|계)$/i;

/**
 * Reads a data row, giving each number its meaning from the labels beside it and above it. `findUnaccountedNumbers`
 * later finds what is left.
 */
export function readDataRow(row: CellRow, context: DataRowContext): { record: ParsedTableRow; stub: RowLabels } {
  const { columns, above, subject, vocabulary, table } = context;
  const label = row.find((cell) => cell.text !== "");
  if (TOTAL.test(label?.text ?? ""))
    return {
      record: { cells: row, statements: [], items: [], names: new Set(), label: label?.text, isUnused: true },
      stub: NO_ROW_LABELS,
    };
  const stub = readRowLabels(row, columns, above, vocabulary);
  const statements: TicketStatement[] = [];
  const names = new Set<number>();
  for (let at = 0; at < Math.max(row.length, columns.length); at++) {
    const [cell, role] = [row[at], columns[at]?.role];
    if (!stub.positions.has(at)) statements.push(...readCell(row, at, stub, context));
    else if (cell && !cell.range && (cell.items || role === "item" || role === "list")) {
      names.add(at);
      if (!vocabulary.isName(cell.text) && !cell.keys) statements.push(...parseNameList(cell.text).notes);
    }
  }
  const isLabelled = label !== undefined && !label.isNumber && !stub.positions.has(row.indexOf(label));
  const record: ParsedTableRow = {
    cells: row,
    statements: isShifted(row, stub, columns) ? [unreadRowStatement(row, table)] : statements,
    items: stub.items ?? subject.items ?? [],
    names,
    label: isLabelled || label?.keys ? label?.text : undefined,
    isUnused: isLabelled && label.isUnused && !columns.some((column) => column.keys && !column.index),
  };
  return { record, stub };
}

/** Detects a row with a cell too many or too few, which would put numbers under the wrong labels. */
function isShifted(row: CellRow, stub: RowLabels, columns: readonly TableColumn[]): boolean {
  const last = columns.findLastIndex((column) => column.text !== "" || column.keys || column.range);
  const spills = !stub.keys && columns.some((column) => column.keys) && row[last + 1]?.isNumber;
  return Boolean(spills) || row.some((cell, at) => columns[at]?.role === "item" && cell.range && !cell.items);
}

function readCell(
  row: CellRow,
  at: number,
  stub: RowLabels,
  { columns, subject, vocabulary, table }: DataRowContext,
): TicketStatement[] {
  const cell: TableCell = row[at] ?? { text: "" };
  const column: TableColumn = columns[at] ?? { text: "" };
  if (column.field !== undefined) return fieldIn(cell, column.field, stub, vocabulary);

  const range = column.range ?? stub.ranges.get(column.index ?? "") ?? stub.ranges.get("") ?? subject.range;
  const items = column.items ?? stub.items ?? (stub.forAll ? undefined : subject.items);
  const isCrossing = column.range !== undefined || column.items !== undefined;
  const isUnlabelled = !stub.keys && Boolean(row[0]?.text) && !stub.positions.has(0);
  const takesCaption = !isUnlabelled && (isCrossing || (range !== undefined && (!column.text || column.unit)));
  const keys = keysFor(column, stub, isUnlabelled) ?? (takesCaption ? subject.keys : undefined);

  const expectsNumber = isCrossing || (column.keys && (stub.items || range));
  if (column.role === "aside" || column.isUnused || !keys || isLabelCell(cell)) return [];
  if (!expectsNumber && !/\d/.test(cell.text)) return [];
  const written = parseAmount(cell.text) ? cell.text : stripFootnoteMark(cell.text);
  const texts = keys.length > 1 && !isBlankValue(written) ? written.split("/") : keys.map(() => written);
  if (keys.length === 0 || texts.length !== keys.length || column.contradictory) {
    return isBlankValue(cell.text) ? [] : [unreadRowStatement([column, ...row], table)];
  }

  // In a table of items against ranges, a blank is a band that the item does not have, unless bands stand around it.
  const isMatrix = column.items
    ? column.range === undefined
    : column.range !== undefined && !column.index && stub.items;
  const isSibling = (other: TableCell, position: number): boolean =>
    other.isNumber === true &&
    columns[position]?.range !== undefined &&
    columns[position]?.keys?.[0] === column.keys?.[0];
  const mayBeBlank = isMatrix && !(row.findIndex(isSibling) < at && at < row.findLastIndex(isSibling));
  const heading = (stub.keys && row.find((other) => other.keys)?.text) || column.text;
  const place = { table, row: row[0]?.row ?? 0, column: (row[0]?.column ?? 0) + at, heading };
  const values = keys.flatMap((key, position): TicketStatement[] => {
    const text = texts[position]?.trim() ?? "";
    const band = vocabulary.shape.bands?.values[key] && range;
    if (isBlankValue(text) && (isBlankValue(band ?? "") || mayBeBlank)) return [];
    const unit = stub.unit ?? column.unit ?? (subject.keys?.includes(key) ? subject.unit : undefined);
    const value: ValueStatement = {
      kind: "value",
      key,
      text,
      unit,
      forAll: stub.forAll || subject.forAll,
      range: band,
      place,
    };
    return (items ?? [undefined]).flatMap((item) => splitByBands({ ...value, item }, vocabulary));
  });
  return written === cell.text ? values : [...values, { kind: "interpreted", text: cell.text, as: written }];
}

/**
 * Returns the keys that both the column's and the row's labels allow. If the row has a label of its own, a heading such
 * as `x1 / y1` only numbers a band.
 */
function keysFor(column: TableColumn, stub: RowLabels, isUnlabelled: boolean): readonly string[] | undefined {
  if (column.keys && stub.keys) return stub.keys.filter((key) => column.keys?.includes(key));
  return isUnlabelled && column.range !== undefined && column.index ? undefined : (column.keys ?? stub.keys);
}

function fieldIn(cell: TableCell, key: string, stub: RowLabels, vocabulary: LabelVocabulary): TicketStatement[] {
  const field = vocabulary.shape.fields[key];
  // Beside an item, a column such as "Label" is that item's.
  if (isBlankValue(cell.text) || (field?.optional && stub.items)) return [];
  if (field?.type !== "item") return [{ kind: "field", key, text: cell.text, isColumn: stub.items !== undefined }];
  if (cell.items) return [{ kind: "field", key, text: cell.text }];
  return TICK.test(cell.text) ? (stub.items ?? []).map((text) => ({ kind: "field", key, text })) : [];
}

export function unreadRowStatement(row: CellRow, table: number, doubt?: CellDoubt): TicketStatement {
  const texts = row.map((cell) => cell.text).filter(Boolean);
  return { kind: "unread", text: texts.join(" | "), seems: "data", table, doubt };
}

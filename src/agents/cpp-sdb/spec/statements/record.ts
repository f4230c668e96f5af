import { isBlank } from "../notation/numbers.ts";
import { type Cell, isLabel } from "./cells.ts";
import type { Column } from "./columns.ts";
import type { Row } from "./rows.ts";
import type { Statement, Subject, Value } from "./statement.ts";
import { type Stub, stubOf } from "./stub.ts";
import { suspicionOf } from "./suspicion.ts";
import { tokensOf } from "./tokens.ts";
import type { Vocabulary } from "./vocabulary.ts";

export interface Place {
  readonly columns: readonly Column[];
  readonly subject: Subject;
  readonly above: Stub;
  readonly vocabulary: Vocabulary;
}

const TICK = /^(?:y|yes|x|o|true|1|[*✓✔●○]|예|default)$/i;

/** Places each number of a row by the labels beside it and above it. A row that does not fit its header is reported. */
export function readRecord(row: Row, place: Place): { statements: Statement[]; stub: Stub } {
  const stub = stubOf(row, place.columns, place.above, place.vocabulary);
  const statements: Statement[] = [];
  for (let at = 0; at < Math.max(row.length, place.columns.length); at++) {
    if (!stub.positions.has(at)) statements.push(...readCell(row, at, stub, place));
  }
  const placed = statements.some((statement) => statement.kind === "value" && !isBlank(statement.text));
  const isAdrift = !placed && stub.ranges.size > 0 && row.some((cell, at) => cell.isNumber && !place.columns[at]?.text);
  return { statements: isAdrift || isShifted(row, stub, place.columns) ? [unread(row)] : statements, stub };
}

/** A cell too many or too few puts numbers under the wrong labels. */
function isShifted(row: Row, stub: Stub, columns: readonly Column[]): boolean {
  const last = columns.findLastIndex((column) => column.text !== "" || column.keys || column.range);
  const spills = !stub.keys && columns.some((column) => column.keys) && row[last + 1]?.isNumber;
  return Boolean(spills) || row.some((cell, at) => columns[at]?.role === "item" && cell.range && !cell.items);
}

function readCell(row: Row, at: number, stub: Stub, { columns, subject, vocabulary }: Place): Statement[] {
  const cell: Cell = row[at] ?? { text: "" };
  const column: Column = columns[at] ?? { text: "" };
  if (column.field !== undefined) return fieldIn(cell, column.field, stub, vocabulary);

  const range = column.range ?? stub.ranges.get(column.index ?? "") ?? stub.ranges.get("") ?? subject.range;
  const items = column.items ?? stub.items ?? (stub.forAll ? undefined : subject.items);
  const isCrossing = column.range !== undefined || column.items !== undefined;
  const isUnlabelled = !stub.keys && Boolean(row[0]?.text) && !stub.positions.has(0);
  const takesCaption = !isUnlabelled && (isCrossing || (range !== undefined && (!column.text || column.unit)));
  const keys = keysFor(column, stub, isUnlabelled) ?? (takesCaption ? subject.keys : undefined);

  const expectsNumber = isCrossing || (column.keys && (stub.items || range));
  if (column.role === "aside" || !keys || isLabel(cell) || !(expectsNumber || /\d/.test(cell.text))) {
    if (cell.isNumber)
      return column.role ? [] : [{ kind: "unused", label: (isCrossing ? row[0] : column)?.text ?? "" }];
    // It may be the row's band, under a label that is not known or among the remarks.
    if (cell.range && stub.ranges.size === 0 && !columns.some((other) => other.range))
      return [{ kind: "unread", text: `${(isCrossing ? row[0] : column)?.text}: ${cell.text}`, seems: "remark" }];
    return cell.text.includes(" ") ? suspicionOf(cell.text, tokensOf(cell.text, vocabulary), vocabulary.shape) : [];
  }
  const texts = keys.length > 1 && !isBlank(cell.text) ? cell.text.split("/") : keys.map(() => cell.text);
  if (keys.length === 0 || texts.length !== keys.length || column.contradictory) {
    return isBlank(cell.text) ? [] : [unread([column, ...row])];
  }

  // In a table of items against ranges, a blank is a band that the item does not have, unless bands stand around it.
  const isMatrix = column.items
    ? column.range === undefined
    : column.range !== undefined && !column.index && stub.items;
  const isSibling = (other: Cell, position: number): boolean =>
    other.isNumber === true &&
    columns[position]?.range !== undefined &&
    columns[position]?.keys?.[0] === column.keys?.[0];
  const mayBeBlank = isMatrix && !(row.findIndex(isSibling) < at && at < row.findLastIndex(isSibling));
  return keys.flatMap((key, position) => {
    const text = texts[position]?.trim() ?? "";
    const band = vocabulary.shape.bands?.values[key] && range;
    if (isBlank(text) && (isBlank(band ?? "") || mayBeBlank)) return [];
    const unit = stub.unit ?? column.unit ?? (subject.keys?.includes(key) ? subject.unit : undefined);
    const value: Value = { kind: "value", key, text, unit, forAll: stub.forAll || subject.forAll, range: band };
    return (items ?? [undefined]).map((item) => ({ ...value, item }));
  });
}

/** What both labels allow. A heading such as `x1 / y1` only numbers a band if the row has a label of its own. */
function keysFor(column: Column, stub: Stub, isUnlabelled: boolean): readonly string[] | undefined {
  if (column.keys && stub.keys) return stub.keys.filter((key) => column.keys?.includes(key));
  return isUnlabelled && column.range !== undefined && column.index ? undefined : (column.keys ?? stub.keys);
}

function fieldIn(cell: Cell, key: string, stub: Stub, vocabulary: Vocabulary): Statement[] {
  if (isBlank(cell.text)) return [];
  if (vocabulary.shape.fields[key]?.type !== "item" || cell.items) return [{ kind: "field", key, text: cell.text }];
  return TICK.test(cell.text) ? (stub.items ?? []).map((text) => ({ kind: "field", key, text })) : [];
}

export function unread(row: Row): Statement {
  const texts = row.map((cell) => cell.text).filter(Boolean);
  return { kind: "unread", text: texts.join(" | "), seems: "data" };
}

import { trimmed } from "../notation/characters.ts";
import { type Cell, cellOf, isLabel } from "./cells.ts";
import { type Column, columnsOf } from "./columns.ts";
import { labelledIn } from "./labelled.ts";
import { panelsOf } from "./panels.ts";
import { readRecord, type Stub, signed } from "./record.ts";
import type { Statement, Subject } from "./statement.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** The text around a table. A sheet has titles and `Label | value` rows between its tables, and they go here. */
export interface Surroundings {
  subject(): Subject;
  readLine(text: string): void;
  add(statements: readonly Statement[]): void;
}

const NO_STUB: Stub = { ranges: new Map() };

/** Reads tables either way round: a number takes its meaning from the labels of its row and of its column. */
export function readTable(grid: readonly (readonly string[])[], around: Surroundings, vocabulary: Vocabulary): void {
  const seen = new Map<string, Cell>();
  const cells = grid.map((row) =>
    row.map((text) => {
      const cell = seen.get(text) ?? cellOf(text === '"' ? text : trimmed(text), vocabulary);
      seen.set(text, cell);
      return cell;
    }),
  );
  readRows(panelsOf(cells), around, vocabulary);
}

function readRows(rows: readonly (readonly Cell[])[], around: Surroundings, vocabulary: Vocabulary): void {
  let headers: (readonly Cell[])[] = [];
  let columns: Column[] = [];
  let above = NO_STUB;
  for (const [at, row] of rows.entries()) {
    const filled = row.filter(
      (cell, position) => cell.text !== "" && (cell.isNumber || cell.text !== row[position - 1]?.text),
    );
    const line = asLine(row, filled, { columns, inHeader: headers.length > 0, next: rows[at + 1] }, vocabulary);
    const lead = row.findIndex((cell, position) => governsRow(cell, row.slice(position + 1)));
    if (line !== undefined) {
      around.readLine(line);
      if (filled.some((cell) => cell.items)) above = NO_STUB;
      headers = [];
    } else if (lead >= 0 && row[lead]?.role === "over") {
      columns = withRanges(columns, row, lead);
      const items = row.slice(0, lead).find((cell) => cell.items)?.items;
      if (items) columns = columns.map((column, position) => (position > lead ? { ...column, items } : column));
      headers = [columns];
    } else if (lead >= 0 || isHeader(filled, row, columns)) {
      const header = lead >= 0 ? asNames(row, lead) : row;
      headers = [...headers.slice(-3), header];
      columns = columnsOf(headers);
      above = NO_STUB;
    } else if (headers.length > 0 && !filled.some(isData)) {
      headers = [...headers.slice(-3), row.map(asDescription)];
      columns = columnsOf(headers);
      if (columns.some((column) => column.field))
        around.add(readRecord(row, { columns, above, subject: {}, vocabulary }).statements);
    } else {
      const record = readRecord(row, { columns, above, subject: around.subject(), vocabulary });
      around.add(record.statements.map((statement) => named(statement, filled)));
      above = record.stub;
      headers = [];
    }
  }
}

function isData(cell: Cell): boolean {
  return Boolean(cell.isNumber || cell.items || cell.range || cell.keys || /^\W?\d/.test(cell.text));
}

/** Words under a header explain it. They are passed over, unless they look like a unit that is not known. */
function asDescription(cell: Cell): Cell {
  return /^[^ =]+\/[^ =]+$/.test(cell.text) && !/^(?:F\/L|n\/a)/i.test(cell.text) ? { ...cell, unit: cell.text } : cell;
}

function named(statement: Statement, filled: readonly Cell[]): Statement {
  if (statement.kind !== "unused" || statement.label !== "") return statement;
  return { kind: "unused", label: filled.find((cell) => !cell.isNumber)?.text ?? "" };
}

interface Position {
  readonly columns: readonly Column[];
  readonly inHeader: boolean;
  readonly next: readonly Cell[] | undefined;
}

/** A title, or a row such as `Label | value`, as the line that it stands for. */
function asLine(
  row: readonly Cell[],
  filled: readonly Cell[],
  position: Position,
  vocabulary: Vocabulary,
): string | undefined {
  const [first, second] = filled;
  if (!first) return undefined;
  if (!second) {
    const column = position.columns[row.indexOf(first)];
    const belongsToTable =
      first.isNumber || first.range || column?.field || (position.inHeader && first.unit && !isLabel(first));
    const isEmptyRecord = first.keys && position.columns.some((other) => other.range);
    return belongsToTable || isEmptyRecord ? undefined : first.text;
  }
  if (/[:=]./.test(first.text) && labelledIn(first.text, vocabulary).length > 0)
    return filled.map((cell) => cell.text).join(", ");
  if (first.role === "item" && filled.length === 2 && second.items && !second.keys) return second.text;
  const headsValues =
    position.next?.find((cell) => cell.text !== "")?.keys && position.next.some((cell) => cell.isNumber);
  const isHeadline =
    first.role === "field" ||
    (first.role === "list" && !(headsValues && filled.length > 2) && !second.range) ||
    (first.role === "units" && !(position.inHeader && position.columns.some((column) => column.keys || column.role)));
  if (!isHeadline || (isLabel(second) && second.role !== "aside" && !second.items)) return undefined;
  const end = filled.findIndex((cell) => cell.role === "aside");
  const joint = (cell: Cell, at: number): string =>
    (at > 0 && isHeadlineCell(filled[at - 1]) ? ": " : at > 0 ? ", " : "") + cell.text.replace(/:$/, "");
  return filled
    .slice(0, end > 1 ? end : undefined)
    .map(joint)
    .join("");
}

function isHeadlineCell(cell: Cell | undefined): boolean {
  return cell?.role === "field" || cell?.role === "list" || (cell?.role === "units" && !cell.unit);
}

/** Whether a label names the cells to its right, and not those below it. */
function governsRow(label: Cell, right: readonly Cell[]): boolean {
  if (label.role === "over") {
    const hasRanges = right.some((cell) => cell.range || cell.isNumber || cell.forAll);
    const isLoneBand = right.length === 1 && !right[0]?.items && right[0]?.text !== "";
    return (hasRanges || isLoneBand) && !right.some(isLabel);
  }
  if (label.role !== "item" && label.role !== "list") return false;
  return right.some((cell) => cell.items || cell.isNumber) && !right.some((cell) => cell.keys || cell.range);
}

function withRanges(columns: readonly Column[], row: readonly Cell[], lead: number): Column[] {
  const label = row[lead] ?? { text: "" };
  return Array.from({ length: Math.max(columns.length, row.length) }, (_, at) => {
    const [column = { text: "" }, cell = { text: "" }] = [columns[at], row[at]];
    if (at <= lead) return { text: column.text, role: at < lead ? column.role : undefined };
    if (column.role === "aside" || column.role === "units") return column;
    const isSecondBound = label.sign === "≤" && /^(?:from|[>≥]) [^~≤]*$/.test(column.range ?? "");
    const range = isSecondBound ? `${column.range}${cell.text && ` ~ ${signed(cell, label)}`}` : signed(cell, label);
    // Labels over the columns hold only if they are for bands; others are left from an earlier table of a sheet.
    const isBandHeader = column.index !== undefined || (column.keys?.length ?? 0) > 1;
    return {
      text: column.text,
      keys: isBandHeader ? column.keys : undefined,
      items: column.items,
      index: column.index ?? "",
      range,
    };
  });
}

function asNames(row: readonly Cell[], lead: number): Cell[] {
  return row.map((cell, at) => {
    if (at === lead) return { text: cell.text };
    return at < lead || cell.text === "" || cell.role || cell.forAll
      ? cell
      : { text: cell.text, items: cell.items ?? [cell.text] };
  });
}

function isHeader(filled: readonly Cell[], row: readonly Cell[], columns: readonly Column[]): boolean {
  const [first, ...rest] = filled;
  if (!first || filled.some((cell) => cell.isNumber)) return false;
  if (first.role && first.role !== "aside") return true;
  const hasCrossings = columns.some((column) => column.range !== undefined || column.items);
  if (first.keys && hasCrossings && !rest.some(isLabel)) return false;
  const isRecord = row.some(
    (cell, at) =>
      (cell.items && !cell.keys && (at === 0 || columns[at]?.role === "item")) ||
      (cell.range && columns[at]?.role === "over" && columns.some((column) => column.keys)),
  );
  if (isRecord && !rest.some((cell) => cell.keys && columns[row.indexOf(cell)]?.keys) && columns.length > 0)
    return false;
  return (row[0] === first ? rest : filled).some((cell) => isLabel(cell) || cell.range || cell.items);
}

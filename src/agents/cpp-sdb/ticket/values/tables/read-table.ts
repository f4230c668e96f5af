import { cellKey, type TableBlock } from "../../../../../attachments/block.ts";
import { tableWidth } from "../../../../../attachments/limits.ts";
import { trimValue, truncateLongText } from "../../notation/characters.ts";
import type { ValuesShape } from "../shape.ts";
import { parseNameList } from "../statements/name-lists.ts";
import type { CaptionSubject, TicketStatement } from "../statements/statement.ts";
import { RETRACTION_PATTERN } from "../statements/suspicious-text.ts";
import type { LabelVocabulary } from "../statements/vocabulary.ts";
import { classifyCell, isLabelCell, MAX_CELL_LENGTH, type TableCell } from "./cells.ts";
import { describeColumns, type TableColumn, withColumnRanges, withItemColumn } from "./columns.ts";
import { readDataRow, unreadRowStatement } from "./data-row.ts";
import { findDoubtfulRows } from "./doubtful-rows.ts";
import { readTableRegion, rowsOfRegion, type TableRegion } from "./model-regions.ts";
import { type CellRow, classifyRow } from "./row-kinds.ts";
import { NO_ROW_LABELS } from "./row-labels.ts";
import { findUnaccountedNumbers, type TableSection } from "./unaccounted-numbers.ts";

/**
 * A table's link to the document around it. A sheet has titles and `Label | value` rows between its tables, and those
 * go to `readLine`.
 */
export interface TableSurroundings {
  /** The table's position among those of its document. */
  readonly table: number;
  /** The parts of it that a model has laid out. */
  readonly regions: readonly TableRegion[];
  subject(): CaptionSubject;
  /** Returns whether anything was taken from the line. */
  readLine(text: string): boolean;
  add(statements: readonly TicketStatement[]): void;
}

const MOST_COLUMNS = 256;
const MOST_HEADER_ROWS = 4;
const SAMPLE_ROWS = 20;
const DITTO = /^(?:["〃″]|same|same as above|ditto|상동|동일)$/i;

/**
 * Reads the values of a table, whether its items are in rows or in columns. Each number takes its meaning from the
 * labels of its row and its column.
 */
export function readValueTable(
  { rows: grid, doubts = {} }: TableBlock,
  around: TableSurroundings,
  vocabulary: LabelVocabulary,
): void {
  if (grid.some((row) => row.length > MOST_COLUMNS)) {
    around.add([{ kind: "unread", text: `A table of more than ${MOST_COLUMNS} columns`, seems: "remark" }]);
    return;
  }
  const { table, regions } = around;
  const cells = cellsOf(grid, vocabulary);
  const laidOut = new Set(regions.flatMap(rowsOfRegion));
  const sections = readRows(panelsOf(cells.map((row, at) => (laidOut.has(at) ? [] : row))), doubts, around, vocabulary);
  for (const region of regions) {
    const section = readTableRegion(region, cells.map(shortened), table, vocabulary);
    for (const record of section.records) around.add([...record.statements, ...retractionsIn(record.cells, table)]);
    sections.push(section);
  }
  around.add(findUnaccountedNumbers(sections, table, vocabulary));
  around.add(findDoubtfulRows(sections, doubts, table, vocabulary.shape));
}

function readRows(
  rows: readonly CellRow[],
  doubts: NonNullable<TableBlock["doubts"]>,
  around: TableSurroundings,
  vocabulary: LabelVocabulary,
): TableSection[] {
  const { table } = around;
  const sections: TableSection[] = [];
  let section: TableSection = { headers: [], columns: [], records: [] };
  /** The header rows that the next one is stacked on. */
  let stack: CellRow[] = [];
  let above = NO_ROW_LABELS;
  const head = (row: CellRow, columns: TableColumn[]): void => {
    const goesOn = stack.length > 0;
    if (!goesOn) sections.push(section);
    section = { headers: [...(goesOn ? section.headers : []), row].slice(-2 * MOST_HEADER_ROWS), columns, records: [] };
  };
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] ?? [];
    const { columns } = section;
    const found = classifyRow(row, { columns, inHeader: stack.length > 0, next: rows[at + 1] ?? [] }, vocabulary);
    if (found.kind === "lines") {
      const isTaken = found.lines.filter((line) => around.readLine(line)).length > 0;
      const cells = [...row, ...(found.takesNext ? (rows[at + 1] ?? []) : [])].filter(({ text }) => text !== "");
      const doubt = cells.map((cell) => doubts[cellKey(cell.row ?? 0, cell.column ?? 0)]).find(Boolean);
      if (isTaken && doubt) around.add([unreadRowStatement(cells, table, doubt)]);
      if (found.takesNext) at++;
      if (row.some((cell) => cell.items)) above = NO_ROW_LABELS;
      stack = [];
    } else if (found.kind === "ranges") {
      const ranged = withColumnRanges(columns, shortened(row), found.label, stack.length > 0);
      head(shortened(row), ranged);
      stack = [ranged];
    } else if (found.kind === "header") {
      if (found.title) around.readLine(found.title);
      const stacked = [...stack, shortened(found.cells)].slice(-MOST_HEADER_ROWS);
      head(shortened(found.cells), withItemColumn(describeColumns(stacked), recordsAfter(rows, at)));
      around.add(
        row.flatMap((cell, column) =>
          found.cells[column]?.items && !cell.keys && !vocabulary.isName(cell.text)
            ? parseNameList(cell.text).notes
            : [],
        ),
      );
      stack = stacked;
      above = NO_ROW_LABELS;
    } else {
      const { record, stub } = readDataRow(shortened(row), {
        table,
        columns,
        above,
        subject: around.subject(),
        vocabulary,
      });
      around.add(record.statements);
      if (record.statements.some(({ kind }) => kind === "value")) around.add(retractionsIn(row, table));
      section.records.push(record);
      above = stub;
      stack = [];
    }
  }
  return [...sections, section];
}

/**
 * Returns a sample of the data rows under a header, up to the next title or header. A few are enough to see what a
 * column holds.
 */
function recordsAfter(rows: readonly CellRow[], header: number): CellRow[] {
  const next = rows.slice(header + 1, header + 1 + SAMPLE_ROWS);
  const end = next.findIndex((row) => !row.some((cell) => cell.isNumber || cell.range));
  return end < 0 ? next : next.slice(0, end);
}

/** Truncates long cells, because a heading or a name is processed again for each cell that it applies to. */
function shortened(row: CellRow): CellRow {
  return row.map((cell) =>
    cell.text.length > MAX_CELL_LENGTH ? { ...cell, text: truncateLongText(cell.text) } : cell,
  );
}

/** Flags a row that a remark withdraws, such as "on hold". Other remarks are ignored. */
function retractionsIn(row: CellRow, table: number): TicketStatement[] {
  return row.some(({ text }) => RETRACTION_PATTERN.test(text)) ? [unreadRowStatement(row, table)] : [];
}

function cellsOf(grid: readonly (readonly string[])[], vocabulary: LabelVocabulary): CellRow[] {
  const seen = new Map<string, TableCell>();
  const rows: CellRow[] = [];
  for (const texts of grid) {
    const row = texts.map((text, at) => {
      const cell = seen.get(text) ?? classifyCell(trimValue(text), vocabulary);
      seen.set(text, cell);
      const above = rows.at(-1)?.[at];
      const meant = DITTO.test(cell.text) && above && above.text.length <= MAX_CELL_LENGTH ? above : cell;
      return { ...meant, row: rows.length, column: at };
    });
    rows.push(row);
  }
  const doubtful = doubtfulSymbols([...seen.values()], vocabulary.shape);
  return rows.map((row) => row.map((cell) => (doubtful.has(cell.text) ? { ...cell, keys: undefined } : cell)));
}

/**
 * Finds one-letter labels that cannot be trusted: `v` may be Poisson's ratio or vanadium, and a pure number has no unit
 * or size to confirm it. Such a label counts only in a table that has another of the item's own values.
 */
function doubtfulSymbols(cells: readonly TableCell[], { items }: ValuesShape): Set<string> {
  const own = cells.filter((cell) => cell.keys?.some((key) => items?.values[key]));
  const isDoubtful = ({ text, keys: [key = ""] = [] }: TableCell): boolean =>
    /^[A-Za-z](?!\p{L})\P{L}*$/u.test(text) && !items?.values[key]?.unit && key.length > 1;
  return new Set(own.every(isDoubtful) ? own.map((cell) => cell.text) : []);
}

type Rows = readonly (readonly TableCell[])[];

/**
 * Returns a sheet's rows in reading order, without the empty ones. Tables that stand side by side come one after the
 * other.
 */
function panelsOf(rows: Rows): Rows {
  const groups: (readonly TableCell[])[][] = [[]];
  for (const row of rows) {
    if (row.some((cell) => cell.text !== "")) groups.at(-1)?.push(row);
    else groups.push([]);
  }
  return groups.flatMap(sideBySide).filter((row) => row.some((cell) => cell.text !== ""));
}

function sideBySide(rows: Rows): Rows {
  const width = tableWidth(rows);
  const strips: { start: number; end: number }[] = [];
  for (let at = 0; at < width; at++) {
    if (!rows.some((row) => row[at]?.text)) continue;
    const last = strips.at(-1);
    if (last?.end === at) last.end++;
    else strips.push({ start: at, end: at + 1 });
  }
  const [, ...starts] = strips
    .filter(({ start, end }) => standsAlone(rows.flatMap((row) => row.slice(start, end))))
    .map((strip) => strip.start);
  return [0, ...starts].flatMap((start, at) => rows.map((row) => row.slice(start, starts[at])));
}

/**
 * Tells whether the cells between empty columns are a table of their own. A mere spacer column leaves one side without
 * labels or without data.
 */
function standsAlone(cells: readonly TableCell[]): boolean {
  const hasStub = cells.some((cell) => cell.role === "item" || cell.role === "over");
  const isTable = hasStub && cells.some((cell) => cell.keys) && cells.some((cell) => cell.isNumber);
  return (
    isTable || (cells.some((cell) => cell.role === "field") && cells.some((cell) => cell.text && !isLabelCell(cell)))
  );
}

import { clipped, trimmed } from "../notation/characters.ts";
import { type Cell, cellOf, LONGEST_CELL } from "./cells.ts";
import { type Column, columnsOf, withRanges } from "./columns.ts";
import { panelsOf } from "./panels.ts";
import { readRecord, unread } from "./record.ts";
import { kindOf, type Row, withRangesFirst } from "./rows.ts";
import type { Statement, Subject } from "./statement.ts";
import { NO_STUB } from "./stub.ts";
import { RETRACTS } from "./suspicion.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** The text around a table. A sheet has titles and `Label | value` rows between its tables, and they go here. */
export interface Surroundings {
  subject(): Subject;
  readLine(text: string): void;
  add(statements: readonly Statement[]): void;
}

const MOST_COLUMNS = 256;
const MOST_HEADER_ROWS = 4;
const DITTO = /^(?:["〃″]|same|same as above|ditto|상동|동일)$/i;

/** Reads tables either way round: a number takes its meaning from the labels of its row and of its column. */
export function readTable(grid: readonly (readonly string[])[], around: Surroundings, vocabulary: Vocabulary): void {
  if (grid.some((row) => row.length > MOST_COLUMNS)) {
    around.add([{ kind: "unread", text: `A table of more than ${MOST_COLUMNS} columns`, seems: "remark" }]);
    return;
  }
  const { rows, strays } = withRangesFirst(panelsOf(cellsOf(grid, vocabulary)));
  around.add(strays.map(unread));
  let headers: Row[] = [];
  let columns: Column[] = [];
  let above = NO_STUB;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] ?? [];
    const found = kindOf(row, { columns, inHeader: headers.length > 0, next: rows[at + 1] ?? [] }, vocabulary);
    if (found.kind === "lines") {
      for (const line of found.lines) around.readLine(line);
      if (found.takesNext) at++;
      if (row.some((cell) => cell.items)) above = NO_STUB;
      headers = [];
    } else if (found.kind === "ranges") {
      columns = withRanges(columns, shortened(row), found.label, headers.length > 0);
      headers = [columns];
    } else if (found.kind === "header") {
      if (found.title) around.readLine(found.title);
      headers = [...headers, shortened(found.cells)].slice(-MOST_HEADER_ROWS);
      columns = columnsOf(headers);
      above = NO_STUB;
    } else {
      const record = readRecord(shortened(row), { columns, above, subject: around.subject(), vocabulary });
      around.add(record.statements);
      if (record.statements.some(({ kind }) => kind === "value")) around.add(retractionsIn(row));
      above = record.stub;
      headers = [];
    }
  }
}

/** A heading or a name is handled again for each cell that it stands for. */
function shortened(row: Row): Row {
  return row.map((cell) => (cell.text.length > LONGEST_CELL ? { text: clipped(cell.text) } : cell));
}

/** A column of remarks is passed over, unless a remark takes its row back. */
function retractionsIn(row: Row): Statement[] {
  return row.some(({ text }) => RETRACTS.test(text)) ? [unread(row)] : [];
}

function cellsOf(grid: readonly (readonly string[])[], vocabulary: Vocabulary): Row[] {
  const seen = new Map<string, Cell>();
  const rows: Row[] = [];
  for (const texts of grid) {
    const row = texts.map((text, at) => {
      const cell = seen.get(text) ?? cellOf(trimmed(text), vocabulary);
      seen.set(text, cell);
      const above = rows.at(-1)?.[at];
      return DITTO.test(cell.text) && above && above.text.length <= LONGEST_CELL ? above : cell;
    });
    rows.push(row);
  }
  return rows;
}

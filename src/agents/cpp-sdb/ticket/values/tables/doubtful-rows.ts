import { type CellDoubt, cellKey } from "../../../../../attachments/block.ts";
import type { ValuesShape } from "../shape.ts";
import type { TicketStatement } from "../statements/statement.ts";
import type { TableColumn } from "./columns.ts";
import type { ParsedTableRow, TableSection } from "./unaccounted-numbers.ts";

/**
 * Flags the rows in which a cell that the file leaves in doubt matters: it gave a value, a name or a range, or it is
 * empty where a value could stand. Like the search for unused numbers, this looks only at the results of the reading.
 */
export function findDoubtfulRows(
  sections: readonly TableSection[],
  doubts: Readonly<Record<string, CellDoubt>>,
  table: number,
  { bands }: ValuesShape,
): TicketStatement[] {
  function flag(record: ParsedTableRow, columns: readonly TableColumn[]): TicketStatement[] {
    const { cells, statements, names, isUnused } = record;
    const { row = 0, column: first = 0 } = cells[0] ?? {};
    const keys = new Map(
      statements.flatMap((each) =>
        each.kind === "value" && each.place && "column" in each.place ? [[each.place.column - first, each.key]] : [],
      ),
    );
    const isAboutValues = !isUnused && (keys.size > 0 || names.size > 0 || cells.some(({ range }) => range));
    const matters = (doubt: CellDoubt, at: number): boolean => {
      const [cell, column, key] = [cells[at], columns[at], keys.get(at)];
      if (doubt !== "merged")
        return keys.size > 0 && Boolean(key || names.has(at) || column?.role === "over" || cell?.range);
      // It makes no difference how many bands a value reaches over, if the code holds it once.
      if (cell?.text) return key !== undefined && !bands?.heldOnce?.includes(key);
      // An empty cell that was read is asked about as missing.
      return isAboutValues && !key && Boolean(column?.range || column?.items) && !column?.isUnused;
    };
    const texts = Array.from({ length: Math.max(cells.length, columns.length) }, (_, at) => cells[at]?.text ?? "");
    const doubt = texts.map((_, at) => doubts[cellKey(row, first + at)]).find((each, at) => each && matters(each, at));
    return doubt ? [{ kind: "unread", text: `| ${texts.join(" | ")} |`, seems: "data", table, doubt }] : [];
  }

  return sections.flatMap(({ records, columns }) => records.flatMap((record) => flag(record, columns)));
}

import { widthOf } from "../documents/limits.ts";
import { type Cell, isLabel } from "./cells.ts";

type Rows = readonly (readonly Cell[])[];

/** A sheet's rows in reading order, without the empty ones. Tables that stand side by side come one after the other. */
export function panelsOf(rows: Rows): Rows {
  const groups: (readonly Cell[])[][] = [[]];
  for (const row of rows) {
    if (row.some((cell) => cell.text !== "")) groups.at(-1)?.push(row);
    else groups.push([]);
  }
  return groups.flatMap(sideBySide).filter((row) => row.some((cell) => cell.text !== ""));
}

function sideBySide(rows: Rows): Rows {
  const width = widthOf(rows);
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

/** A mere spacer column leaves one side without the labels or the data that a table needs. */
function standsAlone(cells: readonly Cell[]): boolean {
  const hasStub = cells.some((cell) => cell.role === "item" || cell.role === "over");
  const isTable = hasStub && cells.some((cell) => cell.keys) && cells.some((cell) => cell.isNumber);
  return isTable || (cells.some((cell) => cell.role === "field") && cells.some((cell) => cell.text && !isLabel(cell)));
}

import type { Cell } from "./cells.ts";

/** What the header rows say about a column. `text` is its first heading. */
export type Column = Cell & { readonly contradictory?: boolean };

/** Stacks header rows into one description of each column. */
export function columnsOf(headers: readonly (readonly Cell[])[]): Column[] {
  const rows = headers.map((row, at) => spread(row, headers[at + 1] ?? []));
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const columns = Array.from({ length: width }, (_, at) => rows.map((row) => row[at] ?? { text: "" }).reduce(stacked));
  const [corner, ...rest] = columns;
  const isMatrix =
    rest.length > 0 && rest.every((column) => !column.keys && (column.range || column.items || !column.text));
  if (!corner?.keys || !isMatrix) return columns;
  return [{ text: corner.text }, ...rest.map((column) => ({ ...column, keys: corner.keys, unit: corner.unit }))];
}

export function stacked(upper: Column, lower: Cell): Column {
  const contradictory = upper.keys && lower.keys?.some((key) => !upper.keys?.includes(key));
  const namesWhatIsBelow = lower.range !== undefined || lower.items !== undefined || lower.keys !== undefined;
  return {
    text: upper.text || lower.text,
    keys: lower.keys ?? upper.keys,
    index: lower.index ?? upper.index,
    role: namesWhatIsBelow ? undefined : (upper.role ?? (upper.keys ? undefined : lower.role)),
    field: upper.field ?? lower.field,
    sign: lower.sign ?? upper.sign,
    items: lower.items ?? upper.items,
    range: lower.range === undefined ? upper.range : withUnitOf(upper, lower.range),
    unit: lower.range !== undefined && upper.role === "over" ? undefined : (lower.unit ?? upper.unit),
    contradictory: upper.contradictory || contradictory,
  };
}

/** A range under a label such as `t (mm)` is in that unit. */
export function withUnitOf(label: Cell, range: string): string {
  return label.role === "over" && label.unit && /\d/.test(range) ? `${range} (${label.unit})` : range;
}

/** An export writes a merged heading in its first column only. */
function spread(row: readonly Cell[], below: readonly Cell[]): Cell[] {
  const filled: Cell[] = [];
  for (let at = 0; at < Math.max(row.length, below.length); at++) {
    const [cell = { text: "" }, left, under] = [row[at], filled[at - 1], below[at]];
    const spans =
      (under?.range && (left?.keys || left?.items || left?.role === "over")) ||
      (under?.keys && (left?.items || left?.range)) ||
      (under?.items && (left?.keys || left?.range)) ||
      (under?.sign && left?.role === "over");
    filled.push(cell.text === "" && left && spans ? left : cell);
  }
  return filled;
}

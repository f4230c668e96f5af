import { tableWidth } from "../../../../../attachments/limits.ts";
import { isBlankValue } from "../../notation/numbers.ts";
import { isLengthUnit, parseUnit } from "../../notation/units.ts";
import type { LabelVocabulary } from "../statements/vocabulary.ts";
import { isLabelCell, type TableCell } from "./cells.ts";

/** What the header rows say about a column. `text` is all its headings. */
export type TableColumn = TableCell & { readonly contradictory?: boolean };

const GREATEST = /^(?:max(?:imum|\.)?|최대)$/i;

/** Stacks header rows into one description of each column. */
export function describeColumns(headers: readonly (readonly TableCell[])[]): TableColumn[] {
  const rows: TableCell[][] = [];
  for (const row of headers.toReversed()) rows.unshift(spread(withUnitOfUnknownLabel(row), rows[0] ?? []));
  const columns = Array.from({ length: tableWidth(rows) }, (_, at) =>
    rows.map((row) => row[at] ?? { text: "" }).reduce(stacked),
  );
  const [corner, ...rest] = columns;
  const isMatrix =
    rest.length > 0 && rest.every((column) => !column.keys && (column.range || column.items || !column.text));
  if (!corner?.keys || !isMatrix) return columns;
  return [
    { text: corner.text },
    ...rest.map((column) => ({ ...column, keys: corner.keys, unit: column.unit ?? corner.unit })),
  ];
}

/**
 * Marks the column of the items' names if no heading does: it is the first in which something looks like a name.
 * Otherwise a row with an unusual name would be assigned to the item above it.
 */
export function withItemColumn(
  columns: readonly TableColumn[],
  below: readonly (readonly TableCell[])[],
): TableColumn[] {
  const isGiven = columns.some((column) => column.items || column.role === "item" || column.role === "list");
  const holdsNames = (column: TableColumn, at: number): boolean =>
    !(isLabelCell(column) || column.range || column.isUnused) &&
    below.some((row) => row[at]?.items) &&
    !below.some((row) => row[at]?.keys);
  const found = isGiven ? -1 : columns.findIndex(holdsNames);
  return columns.map((column, at) => (at === found ? { ...column, role: "item" } : column));
}

function stacked(upper: TableColumn, lower: TableCell): TableColumn {
  const text = upper.text.includes(lower.text) ? upper.text : `${upper.text} ${lower.text}`.trim();
  // Standards specify the minimum, so a column of maximums is unused.
  if (upper.keys && GREATEST.test(lower.text)) return { text, isUnused: true };
  if (upper.isUnused || (lower.isUnused && !lower.unit)) return { text, isUnused: true };
  const isOverBelow = upper.keys !== undefined && lower.role === "over";
  const rangeUnit = (isOverBelow ? lower.unit : lower.rangeUnit) ?? upper.rangeUnit;
  const contradictory = upper.keys && lower.keys?.some((key) => !upper.keys?.includes(key));
  const namesWhatIsBelow = lower.range !== undefined || lower.items !== undefined || lower.keys !== undefined;
  return {
    text,
    rangeUnit,
    keys: lower.keys ?? upper.keys,
    index: lower.index ?? upper.index,
    role: namesWhatIsBelow ? undefined : (upper.role ?? (upper.keys ? undefined : lower.role)),
    field: upper.field ?? lower.field,
    sign: lower.sign ?? upper.sign,
    items: lower.items ?? upper.items,
    range: lower.range === undefined ? upper.range : withLabelUnit(upper, lower.range),
    unit:
      lower.range !== undefined && upper.role === "over"
        ? undefined
        : ((isOverBelow ? undefined : lower.unit) ?? upper.unit),
    contradictory: upper.contradictory || contradictory,
  };
}

/** Gives each column the range that a row such as `t | ≤ 16 | ≤ 40` has for it. */
export function withColumnRanges(
  columns: readonly TableColumn[],
  row: readonly TableCell[],
  at: number,
  isHeader: boolean,
): TableColumn[] {
  const unit = row[at + 1]?.range || row[at + 1]?.keys ? undefined : row[at + 1]?.unit;
  const label = { text: "", ...row[at], ...(unit && { unit }) };
  const items = row.slice(0, at).find((cell) => cell.items)?.items;
  return Array.from({ length: Math.max(columns.length, row.length) }, (_, position) => {
    const [column = { text: "" }, cell = { text: "" }] = [columns[position], row[position]];
    if (position <= at) return { text: column.text, role: position < at ? column.role : undefined };
    if (unit && position === at + 1) return { text: column.text, role: "units" };
    if (column.role === "aside" || column.role === "units") return column;
    // Any other label over the column is left from an earlier table of the sheet.
    const numbersBands = column.index !== undefined || (column.keys?.length ?? 0) > 1;
    return {
      text: column.text,
      keys: numbersBands ? column.keys : undefined,
      items: items ?? (isHeader ? column.items : undefined),
      index: column.index ?? "",
      range: rangeUnderLabel(label, cell, isHeader && label.sign ? column.range : undefined),
    };
  });
}

/**
 * Builds a range from a cell and its label, as `≤ 16` from `16` under `t max`. `lower` is the other bound, if each
 * bound has its own cell.
 */
export function rangeUnderLabel(label: TableCell, cell: TableCell, lower = ""): string {
  if (label.sign === undefined || cell.range) return withLabelUnit(label, cell.text);
  if (isBlankValue(cell.text) || /^(?:∞|inf\w*|open)$/i.test(cell.text)) return lower;
  const bound = `${label.sign} ${cell.text}${label.unit && /\d$/.test(cell.text) ? ` ${label.unit}` : ""}`;
  return [lower, bound].filter(Boolean).join(lower.startsWith("from") ? " ~ " : " ");
}

/** Appends a label's unit to a range. The unit counts even if the recipe does not know the label. */
export function withLabelUnit(label: TableCell, range: string): string {
  const unit = label.role === "over" ? label.unit : (label.rangeUnit ?? unitOfUnknown(label));
  return unit && /\d/.test(range) && !range.endsWith(`(${unit})`) ? `${range} (${unit})` : range;
}

/**
 * Finds the unit of an unknown label: any unit in brackets at its end, or a length as its last word or in a row of
 * units.
 */
function unitOfUnknown({ text, keys, items, unit = "" }: TableCell): string | undefined {
  if (keys) return undefined;
  const bracketed = parseUnit(/[([]([^()[\]]+)[)\]]$/.exec(text)?.[1] ?? "");
  const lastWord = (items ? undefined : /[ ,_/](\p{L}{2,}\.?)$/u.exec(text)?.[1]) ?? "";
  return bracketed?.name ?? [unit, lastWord].find(isLengthUnit);
}

/**
 * Tells whether the ranges under an unknown label are bands. They could limit anything, so the label must be empty or
 * name the bands' quantity, or the range must have a unit.
 */
export function headsBands(label: TableCell, range: string, { ranges }: LabelVocabulary): boolean {
  const { lower, upper } = ranges.whole(withLabelUnit(label, range)) ?? {};
  return label.text === "" || ranges.isNamedIn(`${label.text} ${range}`) || (upper ?? lower)?.amount.unit !== undefined;
}

function withUnitOfUnknownLabel(row: readonly TableCell[]): TableCell[] {
  const [label] = row;
  if (!label || label.role) return [...row];
  return row.map((cell) => (cell.range ? { ...cell, range: withLabelUnit(label, cell.range) } : cell));
}

/** Repeats a merged heading across the blank cells to its right, since an export writes it in its first column only. */
function spread(row: readonly TableCell[], below: readonly TableCell[]): TableCell[] {
  const filled: TableCell[] = [];
  for (let at = 0; at < Math.max(row.length, below.length); at++) {
    const [cell = { text: "" }, left, under] = [row[at], filled[at - 1], below[at]];
    const spans =
      (under?.range && (left?.keys || left?.items || left?.role === "over")) ||
      (left?.isUnused && under?.text && !under.keys && !under.role) ||
      (left?.keys && under?.role === "over" && under === below[at - 1]) ||
      (under?.keys && (left?.items || left?.range)) ||
      (under?.items && (left?.keys || left?.range)) ||
      (under?.sign && left?.role === "over") ||
      (left?.keys && isWords(under) && isWords(below[at - 1]));
    filled.push(cell.text === "" && left && spans ? left : cell);
  }
  return filled;
}

function isWords(cell: TableCell | undefined): boolean {
  return (
    cell !== undefined && /\p{L}/u.test(cell.text) && !isLabelCell(cell) && !cell.unit && !cell.range && !cell.items
  );
}

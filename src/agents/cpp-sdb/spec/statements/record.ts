import { isBlank } from "../notation/numbers.ts";
import { parseUnit } from "../notation/units.ts";
import { type Cell, isLabel } from "./cells.ts";
import { type Column, withUnitOf } from "./columns.ts";
import { namesIn } from "./labelled.ts";
import { suspicionOf } from "./sentence.ts";
import type { Statement, Subject, Value } from "./statement.ts";
import { tokensOf } from "./tokens.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** What a row's own labels say. Blank cells below carry it on, as merged cells do. */
export interface Stub {
  readonly items?: readonly string[];
  readonly forAll?: boolean;
  readonly keys?: readonly string[];
  readonly unit?: string;
  /** By band index; a row with one band has it under "". */
  readonly ranges: ReadonlyMap<string, string>;
}

export interface Place {
  readonly columns: readonly Column[];
  readonly subject: Subject;
  readonly above: Stub;
  readonly vocabulary: Vocabulary;
}

const DITTO = /^(?:["〃″]|same|ditto|상동|동일)$/i;
const TICK = /^(?:y|yes|x|o|true|1|[*✓✔●○]|예|default)$/i;

/** Places each number of a row by the labels beside it and above it. One that cannot be placed is reported. */
export function readRecord(row: readonly Cell[], place: Place): { statements: Statement[]; stub: Stub } {
  const { stub, data } = stubOf(row, place);
  const width = Math.max(row.length, place.columns.length);
  const read: Statement[] = [];
  for (let at = 0; at < width; at++) {
    if (at >= row.length || data.has(at)) read.push(...readCell(row[at] ?? { text: "" }, at, stub, place));
  }
  const placed = read.some((statement) => statement.kind === "value" && !isBlank(statement.text));
  const hasHeader = place.columns.some((column) => column.keys);
  const isShifted = row.some((cell, at) => {
    const column = place.columns[at];
    return (hasHeader && !column && cell.isNumber && !stub.keys) || (column?.role === "item" && cell.range);
  });
  const isAdrift =
    !placed && stub.ranges.size > 0 && [...data].some((at) => row[at]?.isNumber && !place.columns[at]?.text);
  const statements = isShifted || isAdrift ? [unread(row)] : read;
  return { statements, stub };
}

function stubOf(row: readonly Cell[], { columns, above, vocabulary }: Place): { stub: Stub; data: Set<number> } {
  const data = new Set<number>();
  const ranges = new Map<string, string>();
  let own: Omit<Stub, "ranges"> = {};
  for (const [at, cell] of row.entries()) {
    const column: Column = columns[at] ?? { text: "" };
    const leads = !column.keys && !column.range && !column.items && !column.role && !cell.isNumber;
    if (column.role === "item" || column.role === "list") {
      if (cell.forAll) own = { ...own, forAll: true };
      else if (cell.keys) own = { ...own, keys: cell.keys, unit: cell.unit, items: cell.items };
      else if (cell.text && !DITTO.test(cell.text)) own = { ...own, items: itemsIn(cell, vocabulary) };
    } else if (column.role === "over" && !cell.keys) {
      const index = column.index ?? "";
      const bound = column.sign && isOpen(cell.text) ? "" : signed(cell, column);
      ranges.set(
        index,
        [ranges.get(index), bound].filter(Boolean).join(ranges.get(index)?.startsWith("from") ? " ~ " : " "),
      );
    } else if (column.role === "units") {
      if (/[/^]/.test(cell.text) ? !/F\/L/i.test(cell.text) : parseUnit(cell.text)) own = { ...own, unit: cell.text };
    } else if (
      (leads || column.role === "over") &&
      (cell.keys || cell.items || cell.unit || cell.forAll) &&
      !cell.role
    ) {
      const items = own.items ?? (own.keys && !vocabulary.isName(cell.text) ? undefined : cell.items);
      own = { items, keys: cell.keys ?? own.keys, unit: cell.unit ?? own.unit, forAll: cell.forAll || own.forAll };
      if (cell.range) ranges.set("", cell.range);
    } else if (leads && cell.range && !ranges.has("") && !(own.keys && at === row.length - 1))
      ranges.set("", cell.range);
    else data.add(at);
  }
  const continues = !own.forAll && (!own.items || own.items.join() === above.items?.join());
  const sameBand = continues && own.keys && ranges.get("") === "";
  const stub = {
    ...own,
    items: own.items ?? (continues ? above.items : undefined),
    ranges: sameBand ? above.ranges : ranges,
  };
  return { stub, data };
}

function itemsIn(cell: Cell, vocabulary: Vocabulary): readonly string[] {
  return vocabulary.isName(cell.text) ? [cell.text] : namesIn(cell.text);
}

function isOpen(text: string): boolean {
  return isBlank(text) || /^(?:∞|inf\w*|open)$/i.test(text);
}

export function signed(cell: Cell, label: Cell): string {
  const isBare = label.sign !== undefined && /^[\d.]/.test(cell.text) && !cell.range;
  const unit = isBare && label.unit && /\d$/.test(cell.text) ? ` ${label.unit}` : "";
  return isBare ? `${label.sign} ${cell.text}${unit}` : withUnitOf(label, cell.text);
}

function readCell(cell: Cell, at: number, stub: Stub, place: Place): Statement[] {
  const { subject, vocabulary } = place;
  const column: Column = place.columns[at] ?? { text: "" };
  if (column.field !== undefined) return fieldIn(cell, column.field, stub, vocabulary);
  const range = column.range ?? stub.ranges.get(column.index ?? "") ?? stub.ranges.get("");
  const items = column.items ?? stub.items ?? (stub.forAll ? undefined : subject.items);
  const isCrossing = column.range !== undefined || column.items !== undefined;
  const paired = column.keys && column.keys.length > 1 ? stub.keys : undefined;
  const takesCaption = isCrossing || (range !== undefined && (column.text === "" || column.unit !== undefined));
  const keys = paired ?? column.keys ?? stub.keys ?? (takesCaption ? subject.keys : undefined);

  const isText = !/\d/.test(cell.text) && !isCrossing && !(column.keys && (stub.items || range));
  if (column.role === "aside" || !keys || isText || isLabel(cell)) {
    if (cell.isNumber && !column.role) return [{ kind: "unused", label: isCrossing ? "" : column.text }];
    return cell.text.includes(" ") ? suspicionOf(cell.text, tokensOf(cell.text, vocabulary), vocabulary.shape) : [];
  }
  const texts = keys.length > 1 && !isBlank(cell.text) ? cell.text.split("/") : keys.map(() => cell.text);
  const disagree = column.contradictory || (stub.keys && !stub.keys.every((key) => keys.includes(key)));
  if (texts.length !== keys.length || (disagree && !isBlank(cell.text))) {
    return [unread([{ text: stub.keys?.join("/") ?? "" }, column, cell])];
  }

  // In a table of items against ranges, a blank is a band that the item does not have.
  const isMatrix =
    (column.range !== undefined && !column.items && !column.index && stub.items) || (column.items && !column.range);
  return keys.flatMap((key, position) => {
    const text = texts[position]?.trim() ?? "";
    const band = vocabulary.shape.bands?.values[key] && range;
    if (isBlank(text) && (isBlank(band ?? "") || isMatrix)) return [];
    const unit = stub.unit ?? column.unit ?? (subject.keys?.includes(key) ? subject.unit : undefined);
    const value: Value = { kind: "value", key, text, unit, forAll: stub.forAll || subject.forAll, range: band };
    return (items ?? [undefined]).map((item) => ({ ...value, item }));
  });
}

function fieldIn(cell: Cell, key: string, stub: Stub, vocabulary: Vocabulary): Statement[] {
  if (isBlank(cell.text)) return [];
  if (vocabulary.shape.fields[key]?.type !== "item" || cell.items) return [{ kind: "field", key, text: cell.text }];
  return TICK.test(cell.text) ? (stub.items ?? []).map((text) => ({ kind: "field", key, text })) : [];
}

function unread(row: readonly Cell[]): Statement {
  const text = row.map((cell) => cell.text).filter(Boolean);
  return { kind: "unread", text: text.join(" | "), seems: "data" };
}

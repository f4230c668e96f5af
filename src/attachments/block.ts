/** A line or a table of plain text. Every description, comment and attachment is parsed into a list of these. */
export type DocumentBlock = LineBlock | TableBlock;

export interface LineBlock {
  readonly kind: "line";
  readonly text: string;
  /** A heading's level. */
  readonly heading?: number;
  /** A list item's indentation, from 1. */
  readonly bullet?: number;
  /**
   * Why no value may be taken from it: it is a table whose `columns` cannot be told apart, a `note` in the margin, or
   * text that is `covered` by a picture.
   */
  readonly doubt?: "columns" | "note" | "covered";
}

export interface TableBlock {
  readonly kind: "table";
  readonly rows: string[][];
  /** By `cellKey`. */
  readonly doubts?: Readonly<Record<string, CellDoubt>>;
}

/**
 * Why a cell may not say what its author meant: it is `hidden`, it is a formula whose result may be `stale`, or
 * nothing shows whether a number beside it is `merged` over it.
 */
export type CellDoubt = "hidden" | "stale" | "merged";

export function cellKey(row: number, column: number): string {
  return `${row} ${column}`;
}

/** The parsed contents of an attachment. */
export interface AttachmentContents {
  readonly blocks: DocumentBlock[];
  /** The parts that were left out, such as "the hidden sheet Old". */
  readonly omitted?: readonly string[];
  /** How many lines of source code were left out. */
  readonly codeLines?: number;
}

export function documentText(blocks: readonly DocumentBlock[]): string {
  return blocks
    .flatMap((block) => (block.kind === "line" ? [block.text] : block.rows.map((row) => row.join(" | "))))
    .join("\n");
}

/**
 * Tells from its bytes whether a PDF, a workbook or a Word document has pictures, which are not read. Neither the names
 * in a zip archive nor the header of a PDF's picture is ever compressed.
 */
export function hasPictures(bytes: Buffer): boolean {
  return /(?:word|xl)\/media\/\w|\/Subtype\s*\/Image\b/.test(bytes.toString("latin1"));
}

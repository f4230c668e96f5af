/** A line or a table of plain text. Every description, comment and attachment is parsed into a list of these. */
export type DocumentBlock = LineBlock | TableBlock;

export interface LineBlock {
  readonly kind: "line";
  readonly text: string;
  /** A heading's level. */
  readonly heading?: number;
  /** A list item's indentation, from 1. */
  readonly bullet?: number;
  /** It is all the text of a table whose columns could not be told apart, so no value may be taken from it. */
  readonly isUnalignedTable?: boolean;
}

export interface TableBlock {
  readonly kind: "table";
  readonly rows: string[][];
}

/** The parsed contents of an attachment. */
export interface AttachmentContents {
  readonly blocks: DocumentBlock[];
  /** The names of the sheets that were left out. */
  readonly hiddenSheets?: readonly string[];
  /** How many lines of source code were left out. */
  readonly codeLines?: number;
}

export function documentText(blocks: readonly DocumentBlock[]): string {
  return blocks
    .flatMap((block) => (block.kind === "line" ? [block.text] : block.rows.map((row) => row.join(" | "))))
    .join("\n");
}

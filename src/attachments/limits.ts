import { PermanentError } from "../base/errors.ts";
import type { Translate } from "../domain/language.ts";
import type { DocumentBlock } from "./block.ts";

/** These limits apply to each attachment, and to the description and the comments together. */
export const MAX_DOCUMENT_CELLS = 200_000;
export const MAX_DOCUMENT_CHARACTERS = 1_000_000;

// Each refusal finishes the sentence "It was not read: …".

export function enforceCellLimit(cells: number, t: Translate): void {
  if (cells <= MAX_DOCUMENT_CELLS) return;
  throw new PermanentError(
    t({ en: `its tables span more than ${MAX_DOCUMENT_CELLS} cells`, ko: `셀이 ${MAX_DOCUMENT_CELLS}개가 넘습니다` }),
  );
}

export function enforceCharacterLimit(characters: number, t: Translate): void {
  if (characters <= MAX_DOCUMENT_CHARACTERS) return;
  throw new PermanentError(
    t({ en: `it has more than ${MAX_DOCUMENT_CHARACTERS} characters`, ko: `${MAX_DOCUMENT_CHARACTERS}자가 넘습니다` }),
  );
}

/** Counts the cells of all tables. Every row counts as wide as its table's widest, because it costs as much to read. */
export function countTableCells(blocks: readonly DocumentBlock[]): number {
  return blocks.reduce(
    (sum, block) => sum + (block.kind === "table" ? block.rows.length * tableWidth(block.rows) : 0),
    0,
  );
}

export function tableWidth(rows: readonly (readonly unknown[])[]): number {
  return rows.reduce((most, row) => Math.max(most, row.length), 0);
}

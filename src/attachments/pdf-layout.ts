import { chunkWhile } from "../base/chunks.ts";
import { type CellDoubt, cellKey, type DocumentBlock } from "./block.ts";
import { tableWidth } from "./limits.ts";
import { findPdfCells, hasBorderBetween, type PdfBorders } from "./pdf-borders.ts";
import { isNumber, type PdfTextRun } from "./pdf-cells.ts";
import { countColumns, placeInColumns } from "./pdf-columns.ts";
import { NARROWEST_GAP, type PdfPageText } from "./pdf-page.ts";
import { withoutStruckText } from "./pdf-strikes.ts";

/** The text of a PDF, and what was left out of it: a count of lines of source code, and the numbers of scanned pages. */
export interface PdfText {
  readonly blocks: DocumentBlock[];
  readonly codeLines: number;
  readonly scans: number[];
}

/**
 * What becomes of source code, and of the text that a program made of a scan. No value of a ticket may be taken from
 * either, but the coder must see them.
 */
export type PdfCode = "keep-code" | "skip-code";

const STATEMENT = /\);|\w = [^ ]+;$|^[{}];?$|#(?:define|include) /;
/** Programs set a formula's signs, bullets and East Asian letters apart from their neighbours without drawing a space. */
const LONE_SIGN = /^[<>≤≥=×~+•\uf000-\uf0ff]$/;
const EAST_ASIAN = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;

/**
 * Turns the positioned text of a PDF's pages into rows of cells, without page numbers. A PDF has no
 * tables, so lines come from baselines, and cells from borders and gaps.
 */
export function layOutPdfPages(pages: readonly PdfPageText[], code: PdfCode): PdfText {
  const read = pages.filter(({ isScan, runs }) => !isScan || (code === "keep-code" && runs.length > 0));
  const lines = withoutRunningTitles(read.map(linesOfPage)).filter((line) => !isPageNumber(line));
  const passages = chunkWhile(lines, (line, next) => line[0]?.isMonospace === next[0]?.isMonospace);
  const kept = passages.filter((passage) => code === "keep-code" || !isListing(passage)).flat();
  return {
    blocks: [...blocksOf(withListsJoined(kept)), ...read.flatMap(({ asides }) => asides)],
    codeLines: lines.length - kept.length,
    scans: pages.flatMap((page, at) => (read.includes(page) ? [] : [at + 1])),
  };
}

function linesOfPage({ runs, borders }: PdfPageText): PdfTextRun[][] {
  const texts = chunkWhile(runs, continuesLine).flatMap((line) => cellsOf(line, borders));
  return linesOf(findPdfCells(texts, borders)).map((line) => cellsOf(line, borders));
}

/** Drops a page's first line if the page before starts with it too, so that a sheet's name does not cut its table. */
function withoutRunningTitles(pages: readonly PdfTextRun[][][]): PdfTextRun[][] {
  const titles = pages.map(([first]) => first?.length === 1 && first[0]?.text);
  return pages.flatMap((lines, at) => (titles[at] && titles[at] === titles[at - 1] ? lines.slice(1) : lines));
}

/** Makes one table of all the lines, but for those of a table whose numbers could stand under other headings. */
function blocksOf(lines: readonly PdfTextRun[][]): DocumentBlock[] {
  const placed = new Map<readonly PdfTextRun[], string[] | undefined>();
  for (const table of tablesOf(lines)) {
    const rows = placeInColumns(table);
    if (rows || table.flat().some(isNumber)) for (const [at, line] of table.entries()) placed.set(line, rows?.[at]);
  }
  const isInDoubt = (line: PdfTextRun[] = []): boolean => placed.has(line) && !placed.get(line);
  return chunkWhile(lines, (line, next) => isInDoubt(line) === isInDoubt(next)).map((part) => {
    const cells = part.map((line) => placed.get(line) ?? line.map(({ text }) => text));
    const rows = cells.map((row) => row.map(withoutStruckText));
    if (!isInDoubt(part[0])) return { kind: "table", rows, doubts: possiblyMergedCells(part, cells) };
    return { kind: "line", text: rows.map((row) => row.join("  ")).join("\n"), doubt: "columns" };
  });
}

/**
 * Finds the cells that a number may or may not be merged over. It may stand anywhere in its merged cell, so only borders show
 * how far it reaches: along its row those at its sides, and along its column those above and below it too.
 */
function possiblyMergedCells(lines: readonly PdfTextRun[][], rows: readonly string[][]): Record<string, CellDoubt> {
  const doubts: Record<string, CellDoubt> = {};
  const numbers = lines.map((line) => line.filter(isNumber));
  const width = tableWidth(rows);
  for (const [row, texts] of rows.entries()) {
    const isOpenAtSides = numbers[row]?.some(({ isBordered }) => !isBordered);
    const isOpenIn = (other: number, column: number): boolean | undefined =>
      numbers[other]?.some(({ text, isEnclosed }) => !isEnclosed && text === rows[other]?.[column]);
    for (let column = 0; column < width; column++) {
      const isInDoubt = texts[column]
        ? numbers[row]?.some(({ text, isGuessed }) => isGuessed && text === texts[column])
        : isOpenAtSides || isOpenIn(row - 1, column) || isOpenIn(row + 1, column);
      if (isInDoubt) doubts[cellKey(row, column)] = "merged";
    }
  }
  return doubts;
}

/**
 * Tells whether the lines are source code. A table may use a monospace font too, so they must also contain a statement.
 */
function isListing(lines: readonly PdfTextRun[][]): boolean {
  return lines[0]?.[0]?.isMonospace === true && lines.some((line) => line.some(({ text }) => STATEMENT.test(text)));
}

/** Joins a line that ends in a comma or a slash with the next one. */
function withListsJoined(lines: readonly PdfTextRun[][]): PdfTextRun[][] {
  const goesOnIn = ([run, ...cells]: PdfTextRun[], next: PdfTextRun[]): boolean =>
    cells.length === 0 && next.length === 1 && /[,/]$/.test(run?.text ?? "") && !next[0]?.text.includes(":");
  return chunkWhile(lines, goesOnIn).map(([first = [], ...rest]) =>
    first.map((run) => ({ ...run, text: [run, ...rest.flat()].map(({ text }) => text).join(" ") })),
  );
}

function continuesLine(run: PdfTextRun, next: PdfTextRun): boolean {
  return next.left >= run.left && Math.abs(run.baseline - next.baseline) < 0.6 * Math.max(run.size, next.size);
}

function linesOf(runs: readonly PdfTextRun[]): PdfTextRun[][] {
  const lines: { anchor: PdfTextRun; runs: PdfTextRun[] }[] = [];
  for (const run of runs.toSorted((one, other) => other.baseline - one.baseline)) {
    const line = lines.at(-1);
    if (line && line.anchor.baseline - run.baseline < 0.6 * Math.max(run.size, line.anchor.size)) {
      line.runs.push(run);
      if (run.size > line.anchor.size) line.anchor = run;
    } else lines.push({ anchor: run, runs: [run] });
  }
  return lines.map((line) => line.runs.sort((one, other) => one.left - other.left));
}

function cellsOf(line: readonly PdfTextRun[], borders: PdfBorders): PdfTextRun[] {
  const cells: PdfTextRun[] = [];
  for (const [at, run] of line.entries()) {
    const cell = cells.at(-1);
    const gap = cell ? (run.left - cell.right) / cell.size : 0;
    const widest = run.isBordered ? 0 : mayBeSpace(line[at - 1]?.text ?? "", run) ? 0.7 : NARROWEST_GAP;
    if (!cell || gap > widest || hasBorderBetween(cell.right, run.left, run, borders)) {
      cells.push(run);
      continue;
    }
    // A cell that was repeated in two rows of one line, or text that is printed twice to look bold: 16 is not 1616.
    if (run.text === cell.text && run.left - cell.left < 0.1 * cell.size) continue;
    const isRaised = run.baseline - cell.baseline > 0.2 * cell.size && !cell.text.endsWith("^-");
    const joint = isRaised ? "^" : gap > 0.15 ? " " : "";
    cells[cells.length - 1] = { ...cell, text: cell.text + joint + run.text, right: run.right };
  }
  return cells;
}

/** Any other gap in a line, however narrow, is between two cells. */
function mayBeSpace(before: string, { text, isWordStart }: PdfTextRun): boolean {
  return isWordStart || LONE_SIGN.test(before) || LONE_SIGN.test(text) || EAST_ASIAN.test(before.slice(-1) + text[0]);
}

function isPageNumber(line: readonly PdfTextRun[]): boolean {
  return (
    line.length === 1 &&
    (line[0]?.baseline ?? 0) < 72 &&
    /^(?:page |- )?\d+(?: ?(?:\/|of) ?\d+| -)?$/i.test(line[0]?.text ?? "")
  );
}

/**
 * Groups the lines that share columns. A title, a wide gap or a heading on a new page starts another table. Numbers that
 * come with no heading are read under the last one, so they join its table unless they have as many columns.
 */
function tablesOf(lines: readonly PdfTextRun[][]): PdfTextRun[][][] {
  const isRow = (line: PdfTextRun[]): boolean =>
    line.length > 1 || line.some((cell) => cell.isBordered || /^[\d.,]+$/.test(cell.text));
  const isNear = ([above]: PdfTextRun[], [here]: PdfTextRun[]): boolean =>
    !above || !here || (above.baseline > here.baseline && above.bottom - here.baseline < 3 * here.size);
  const tables: { lines: PdfTextRun[][]; columns: number }[] = [];
  for (const part of chunkWhile(lines, (line, next) => isRow(line) && isRow(next) && isNear(line, next))) {
    const [first = [], last, columns] = [part[0], tables.at(-1), countColumns(part)];
    if (!isRow(first)) continue;
    if (last && first.some(isNumber) && columns !== last.columns) last.lines.push(...part);
    else tables.push({ lines: part, columns });
  }
  return tables.map((table) => table.lines);
}

import { chunkWhile } from "../base/chunks.ts";
import { alignIntoColumns } from "./align-columns.ts";
import { type PdfTextRun, rebuildPdfCells } from "./pdf-cells.ts";
import { withoutStruckText } from "./pdf-strikes.ts";

/** The text of a PDF, and how many lines of source code were left out of it. */
export interface PdfText {
  readonly rows: string[][];
  readonly codeLines: number;
}

/** What becomes of source code. Its numbers are no values of a ticket, but the coder must see it. */
export type PdfCode = "keep-code" | "skip-code";

const STATEMENT = /\);|\w = [^ ]+;$|^[{}];?$|#(?:define|include) /;

/**
 * Turns the positioned text of a PDF's pages into rows of cells, without page numbers. A PDF has no
 * tables, so lines come from baselines and cells from wide gaps.
 */
export function layOutPdfPages(pages: readonly (readonly PdfTextRun[])[], code: PdfCode): PdfText {
  const lines = pages
    .flatMap((runs) => linesOf(rebuildPdfCells(chunkWhile(runs, continuesLine).flatMap(cellsOf))).map(cellsOf))
    .filter((line) => !isPageNumber(line));
  const passages = chunkWhile(lines, (line, next) => line[0]?.isMonospace === next[0]?.isMonospace);
  const kept = passages.filter((passage) => code === "keep-code" || !isListing(passage)).flat();
  return {
    rows: splitIntoTables(withListsJoined(kept))
      .flatMap(alignIntoColumns)
      .map((row) => row.map(withoutStruckText)),
    codeLines: lines.length - kept.length,
  };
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

function cellsOf(line: readonly PdfTextRun[]): PdfTextRun[] {
  const cells: PdfTextRun[] = [];
  for (const run of line) {
    const cell = cells.at(-1);
    const gap = cell ? (run.left - cell.right) / cell.size : 0;
    if (!cell || gap > 0.7) {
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

function isPageNumber(line: readonly PdfTextRun[]): boolean {
  return (
    line.length === 1 &&
    (line[0]?.baseline ?? 0) < 72 &&
    /^(?:page |- )?\d+(?: ?(?:\/|of) ?\d+| -)?$/i.test(line[0]?.text ?? "")
  );
}

/** Groups the lines that share columns. A title or a wide gap ends a group; a page break does not. */
function splitIntoTables(lines: readonly PdfTextRun[][]): PdfTextRun[][][] {
  const stretches: PdfTextRun[][][] = [];
  for (const [at, line] of lines.entries()) {
    const [above, here] = [lines[at - 1]?.[0], line[0]];
    const isNear = above && here && above.bottom - here.baseline < 3 * here.size;
    if (isNear && line.length > 1 && (lines[at - 1]?.length ?? 0) > 1) stretches.at(-1)?.push(line);
    else stretches.push([line]);
  }
  return stretches;
}

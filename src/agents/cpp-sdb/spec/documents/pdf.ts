import { getDocumentProxy } from "unpdf";
import { Refusal } from "../../../../domain/errors.ts";
import type { Words } from "../../../../domain/language.ts";
import { plainCharacters } from "../notation/characters.ts";
import { aligned } from "./align.ts";
import type { Block } from "./block.ts";
import { chains, type Run, unwrapped } from "./wrapped.ts";

const MOST_PAGES = 50;

/** A PDF has no tables, only text at positions: lines come from baselines and cells from wide gaps. */
export async function pdfBlocks(bytes: Uint8Array, t: Words): Promise<Block[]> {
  const document = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    if (document.numPages > MOST_PAGES)
      throw new Refusal(t({ en: `it has more than ${MOST_PAGES} pages`, ko: `${MOST_PAGES}쪽이 넘습니다` }));
    const lines: Run[][] = [];
    for (let number = 1; number <= document.numPages; number++) {
      const { items } = await (await document.getPage(number)).getTextContent();
      const runs = items.flatMap((item): Run[] => {
        if (!("str" in item) || item.str.trim() === "") return [];
        const [, , , , left, baseline] = item.transform;
        return [
          {
            text: plainCharacters(item.str),
            left,
            right: left + item.width,
            baseline,
            bottom: baseline,
            size: item.height,
          },
        ];
      });
      lines.push(
        ...linesOf(unwrapped(chains(runs, goesOn).flatMap(cellsOf)))
          .map(cellsOf)
          .filter((line) => !isPageNumber(line)),
      );
    }
    if (lines.length === 0)
      throw new Refusal(
        t({
          en: "it has no text, as a scan has none; attach the workbook or type the values",
          ko: "스캔본처럼 글자 정보가 없습니다. 엑셀 파일을 첨부하거나 값을 직접 적어 주세요",
        }),
      );
    return [{ kind: "table", rows: stretchesOf(lines).flatMap(aligned) }];
  } finally {
    await document.loadingTask.destroy();
  }
}

function goesOn(run: Run, next: Run): boolean {
  return next.left >= run.left && Math.abs(run.baseline - next.baseline) < 0.6 * Math.max(run.size, next.size);
}

function linesOf(runs: readonly Run[]): Run[][] {
  const lines: { anchor: Run; runs: Run[] }[] = [];
  for (const run of runs.toSorted((one, other) => other.baseline - one.baseline)) {
    const line = lines.at(-1);
    if (line && line.anchor.baseline - run.baseline < 0.6 * Math.max(run.size, line.anchor.size)) {
      line.runs.push(run);
      if (run.size > line.anchor.size) line.anchor = run;
    } else lines.push({ anchor: run, runs: [run] });
  }
  return lines.map((line) => line.runs.sort((one, other) => one.left - other.left));
}

function cellsOf(line: readonly Run[]): Run[] {
  const cells: Run[] = [];
  for (const run of line) {
    const cell = cells.at(-1);
    const gap = cell ? (run.left - cell.right) / cell.size : 0;
    if (!cell || gap > 0.7) {
      cells.push(run);
      continue;
    }
    const isRaised = run.baseline - cell.baseline > 0.2 * cell.size && !cell.text.endsWith("^-");
    const joint = isRaised ? "^" : gap > 0.15 ? " " : "";
    cells[cells.length - 1] = { ...cell, text: cell.text + joint + run.text, right: run.right };
  }
  return cells;
}

function isPageNumber(line: readonly Run[]): boolean {
  return (
    line.length === 1 &&
    (line[0]?.baseline ?? 0) < 72 &&
    /^(?:page |- )?\d+(?: ?(?:\/|of) ?\d+| -)?$/i.test(line[0]?.text ?? "")
  );
}

/** Lines that share columns. A title or a wide gap ends them; the end of a page does not. */
function stretchesOf(lines: readonly Run[][]): Run[][][] {
  const stretches: Run[][][] = [];
  for (const [at, line] of lines.entries()) {
    const [above, here] = [lines[at - 1]?.[0], line[0]];
    const isNear = above && here && above.bottom - here.baseline < 3 * here.size;
    if (isNear && line.length > 1 && (lines[at - 1]?.length ?? 0) > 1) stretches.at(-1)?.push(line);
    else stretches.push([line]);
  }
  return stretches;
}

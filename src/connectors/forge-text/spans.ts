import type { Block } from "./blocks.ts";

type Rewrite = (prose: string, isBeforeSpan?: boolean) => string;

const TABLE_RULE = /^(?=.*\|)(?=.*-)[ \t>|:-]+$/m;

/** Rewrites what lies outside code blocks and code spans. */
export function outsideCode(blocks: readonly Block[], rewrite: Rewrite): string {
  return blocks.map(({ kind, text }) => (kind === "code" ? text : outsideSpans(text, rewrite))).join("");
}

/** Rewrites what lies outside the code spans of one paragraph, heading or table. */
export function outsideSpans(block: string, rewrite: Rewrite): string {
  if (!block.includes("`")) return rewrite(block);
  // A table is cut into cells before its spans are looked for.
  const cells = TABLE_RULE.test(block) ? block.split(/(?<=\n|(?<!\\)\|)/) : [block];
  return cells.map((cell) => rewriteCell(cell, rewrite)).join("");
}

function rewriteCell(text: string, rewrite: Rewrite): string {
  const runs = [...text.matchAll(/`+/g)].map((run) => ({ start: run.index, length: run[0].length }));
  const startsByLength = new Map<number, number[]>();
  for (const { start, length } of runs.toReversed()) {
    const starts = startsByLength.get(length) ?? [];
    starts.push(start);
    startsByLength.set(length, starts);
  }

  let result = "";
  let done = 0;
  for (const run of runs) {
    startsByLength.get(run.length)?.pop();
    if (run.start < done) continue;
    const escaped = isEscaped(text, run.start) ? 1 : 0;
    const length = run.length - escaped;
    const closer = startsByLength.get(length)?.at(-1);
    if (closer === undefined) continue;
    result += rewrite(text.slice(done, run.start + escaped), true) + text.slice(run.start + escaped, closer + length);
    done = closer + length;
  }
  return result + rewrite(text.slice(done));
}

function isEscaped(text: string, index: number): boolean {
  let start = index;
  while (text[start - 1] === "\\") start--;
  return (index - start) % 2 === 1;
}

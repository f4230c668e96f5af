import { splitAtCodeSpans } from "../../domain/code-spans.ts";
import type { Block } from "../../domain/markdown-blocks.ts";

type Rewrite = (prose: string, isBeforeSpan?: boolean) => string;

/** Rewrites what lies outside code blocks and code spans. */
export function outsideCode(blocks: readonly Block[], rewrite: Rewrite): string {
  return blocks.map((block) => (block.kind === "code" ? block.text : outsideSpans(block, rewrite))).join("");
}

/** Rewrites what lies outside the code spans of one paragraph, heading or table. */
export function outsideSpans({ kind, text }: Block, rewrite: Rewrite): string {
  // A table is cut into cells before its spans are looked for.
  const cells = kind === "table" ? text.split(/(?<=\n|(?<!\\)\|)/) : [text];
  let result = "";
  let prose = "";
  for (const [index, part] of cells.flatMap((cell) => [...splitAtCodeSpans(cell).entries()])) {
    if (index % 2 === 0) prose += part;
    else {
      result += rewrite(prose, true) + part;
      prose = "";
    }
  }
  return result + rewrite(prose);
}

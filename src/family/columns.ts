import { indentationOf } from "./source.ts";

const PADDING = /(?<=\S) {2,}(?=\S)/g;

/**
 * Lines up renamed lines as their models were: padded columns stay where they are, and a continued line stays under its
 * opening bracket.
 */
export function keepColumns(models: readonly string[], renamed: readonly string[]): string[] {
  /** For each column after a bracket, how far it has moved. */
  const moved = new Map<number, number>();
  return renamed.map((whole, index) => {
    const model = (models[index] ?? "").trimEnd();
    const indent = indentationOf(model);
    const shift = indent.includes("\t") ? 0 : (moved.get(indent.length) ?? 0);
    const starts = [...model.matchAll(PADDING)].map((found) => found.index + found[0].length);
    const [first = "", ...cells] = whole.trimEnd().split(PADDING);
    let line = shift === 0 ? first : " ".repeat(Math.max(0, indent.length + shift)) + first.trimStart();
    for (const [at, cell] of cells.entries()) {
      // Two spaces before a comment are a style, and no column.
      const isColumn = !/\S {2}$/.test(model.slice(0, starts[at])) || !/^[/#]/.test(cell);
      line = `${isColumn ? `${line} `.padEnd(starts[at] ?? 0) : `${line}  `}${cell}`;
    }
    if (model.includes("(")) moved.set(model.indexOf("(") + 1, line.indexOf("(") - model.indexOf("("));
    return line;
  });
}

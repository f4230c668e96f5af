import { skipSpaceBack } from "../blank.ts";
import { logicalLines, maskPython } from "./python-abridge.ts";

const TAB_STOP = 8;

/**
 * Finds the first line that Python would reject for its indentation, which the grammar lets pass: one that is indented
 * without a `:` before it, is not indented after one, or returns to a depth that was never open.
 */
export function findIndentationFaults(text: string): number[] {
  const code = maskPython(text);
  const depths = [0];
  for (const { start, indent } of logicalLines(code)) {
    const depth = widthOf(code.slice(start - indent, start));
    const opensBlock = code.charAt(skipSpaceBack(code, start) - 1) === ":";
    if (opensBlock !== depth > (depths.at(-1) ?? 0)) return [start];
    if (opensBlock) depths.push(depth);
    while (depth < (depths.at(-1) ?? 0)) depths.pop();
    if (depth !== depths.at(-1)) return [start];
  }
  const end = skipSpaceBack(code, code.length) - 1;
  return code.charAt(end) === ":" ? [end] : [];
}

function widthOf(indentation: string): number {
  return [...indentation].reduce((width, space) => width + (space === "\t" ? TAB_STOP - (width % TAB_STOP) : 1), 0);
}

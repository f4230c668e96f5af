import type { Node } from "web-tree-sitter";
import { blankSpans, skipSpace, skipSpaceBack } from "../blank.ts";
import type { Span } from "../definition.ts";
import { pastClosing } from "./brackets.ts";

const LONGEST_CALL = 2000;
const BARE_STATEMENT = /^(?:Q_OBJECT|Q_GADGET)$|(?:^|_)(?:BEGIN|END|DECLARE)_|_(?:BEGIN|END)$/;
// COM's return types, and the checks that do need their semicolon.
const NOT_A_WHOLE_STATEMENT = /^(?:STDMETHODIMP_|STDAPI_|IFACEMETHODIMP_|(?:ATL)?(?:ASSERT|VERIFY|ENSURE|TRACE))$/;
const BEFORE_STATEMENT = /(?:[;{}:]|return)$/;
const GOES_ON = /^(?:[^\w}~]|(?:const|noexcept|override|try)\b)/;

/** Blanks macros that stand for whole declarations and take no semicolon: message maps, `DECLARE_DYNAMIC(…)`. */
export function blankStatementMacros(code: string): string {
  const spans: Span[] = [];
  const candidate = /^[ \t]*(_*[A-Z][A-Z\d_]+)(?:[ \t]*(\()|[ \t]*$)/gm;
  for (let found = candidate.exec(code); found; found = candidate.exec(code)) {
    const [, name = "", parenthesis] = found;
    if (parenthesis ? NOT_A_WHOLE_STATEMENT.test(name) : !BARE_STATEMENT.test(name)) continue;
    const previous = skipSpaceBack(code, found.index);
    if (previous > (spans.at(-1)?.end ?? 0) && !BEFORE_STATEMENT.test(code.slice(Math.max(0, previous - 6), previous)))
      continue;
    const afterName = candidate.lastIndex;
    const end = parenthesis ? pastClosing(code, afterName - 1, afterName + LONGEST_CALL) : afterName;
    if (end === undefined || !standsAlone(code, end)) continue;
    spans.push({ start: found.index, end });
    candidate.lastIndex = end;
  }
  return blankSpans(code, spans);
}

function standsAlone(code: string, end: number): boolean {
  const next = skipSpace(code, end);
  return next === code.length || (/[\r\n]/.test(code.slice(end, next)) && !GOES_ON.test(code.slice(next, next + 10)));
}

/** No grammar can know that a macro takes types or statements as arguments, or opens a block as a loop does. */
export function mayBeMacro({ type, startIndex: offset }: Node, code: string): boolean {
  if (type === ";" && /^\)[ \t]*\{/.test(code.slice(offset - 1, offset + 10))) return true;
  const from = Math.max(0, offset - LONGEST_CALL);
  for (const call of code.slice(from, offset + 1).matchAll(/\b(?:_*[A-Z][A-Z\d_]+|va_arg|__uuidof)[ \t]*\(/g)) {
    const open = from + call.index + call[0].length - 1;
    if ((pastClosing(code, open, open + LONGEST_CALL) ?? 0) > offset) return true;
  }
  return false;
}

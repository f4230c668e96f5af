import { blank, blankSpans, skipSpace, skipSpaceBack } from "../blank.ts";
import type { Span } from "../definition.ts";
import { pastClosing } from "./brackets.ts";

const LONGEST_CALL = 2000;
const BARE_STATEMENT = /^(?:Q_OBJECT|Q_GADGET)$|(?:^|_)(?:BEGIN|END|DECLARE)_|_(?:BEGIN|END)$/;
const RETURN_TYPE = /^(?:STD(?:METHODIMP|API)_|IFACEMETHODIMP_)$/;
const GOES_ON = /^(?:[^\w}~]|(?:const|noexcept|override|try)\b)/;

/** Blanks macros that stand for whole declarations and take no semicolon: message maps, `DECLARE_DYNAMIC(…)`. */
export function blankStatementMacros(code: string): string {
  const spans: Span[] = [];
  const candidate = /^[ \t]*(_*[A-Z][A-Z\d]+(?:_\w*)?|Q_\w+)(?:[ \t]*(\()|[ \t]*$)/gm;
  for (let found = candidate.exec(code); found; found = candidate.exec(code)) {
    const [, name = "", parenthesis] = found;
    if (parenthesis ? RETURN_TYPE.test(name) : !BARE_STATEMENT.test(name)) continue;
    const previous = skipSpaceBack(code, found.index);
    if (previous > (spans.at(-1)?.end ?? 0) && !";{}:".includes(code.charAt(previous - 1))) continue;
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

const ARGUMENTS = String.raw`\((?:[^()]|\([^()]{0,200}\)){0,200}\)`;
const DECORATIONS = [
  "afx_msg|AFX_(?:EXT_CLASS|EXT_DATA|CDECL|DATA|DATADEF|INLINE|NOVTABLE|STATIC|MSG_CALL)|ATL_NO_VTABLE",
  "WINAPIV?|CALLBACK|PASCAL|APIENTRY|AFXAPI|NTAPI|CDECL|STD(?:METHOD|API)V?CALLTYPE|FAR|NEAR|IN|OUT|OPTIONAL|CONST",
  "__?(?:stdcall|cdecl|fastcall|forceinline|inline)|FORCEINLINE|EXTERN_C",
  String.raw`[A-Z][A-Z\d_]{0,40}_(?:API|EXPORT|IMPORT|DLL|CALL|INLINE)|DLL_?(?:EX|IM)PORT`,
  String.raw`(?:__declspec|__attribute__|DECLSPEC_\w+)\s?${ARGUMENTS}`,
  // Microsoft's source annotations, new and old.
  String.raw`(?:_[A-Z][a-z]\w{0,40}_|__(?:in|out|inout|deref)(?:_\w+)?)(?:${ARGUMENTS})?`,
];
const DECORATION = new RegExp(String.raw`\b(?:${DECORATIONS.join("|")})(?=\s+[\w~]|\s*\*\s*\w)`, "g");
const EXPORTED_CLASS = new RegExp(
  String.raw`\b((?:class|struct)\s+)([A-Z_][A-Z\d_]+(?:${ARGUMENTS})?)(?=\s+(?!final\b|sealed\b)\w+\s*(?:final\s*)?[:{])`,
  "g",
);
const COM_METHOD = /\b((?:STD|IFACE)METHOD)(\(|_\([^(),]{1,80},)(\s*\w+\s*)\)/g;
const COM_RETURN_TYPE = /\b((?:STDMETHODIMP|STDAPI|IFACEMETHODIMP)_)(\([^()]{1,80}\))/g;
const COM_INTERFACE = /\b(?:__)?interface(?=\s+\w)/g;

/** Blanks or respells the macros that Windows code puts inside declarations. Offsets stay. */
export function plainDeclarations(code: string): string {
  return code
    .replace(DECORATION, blank)
    .replace(COM_INTERFACE, (keyword) => "struct".padEnd(keyword.length))
    .replace(EXPORTED_CLASS, (_, keyword, macro) => keyword + blank(macro))
    .replace(COM_METHOD, (_, macro, opening, name) => `${macro}${blank(opening)}${name} `)
    .replace(COM_RETURN_TYPE, (_, macro, type) => macro + blank(type));
}

/** A macro may take types, operators or statements as arguments, which no grammar can know. */
export function insideMacroCall(code: string, offset: number): boolean {
  const from = Math.max(0, offset - LONGEST_CALL);
  for (const call of code.slice(from, offset + 1).matchAll(/\b(?:_*[A-Z][A-Z\d_]+|va_arg|__uuidof)[ \t]*\(/g)) {
    const open = from + call.index + call[0].length - 1;
    if ((pastClosing(code, open, open + LONGEST_CALL) ?? 0) > offset) return true;
  }
  return false;
}

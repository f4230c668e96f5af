import type { Node } from "web-tree-sitter";
import { endOfLine, startOfLine } from "../workspace/text/lines.ts";
import type { TextSpan } from "./definition.ts";

// No grammar knows all of its language, so a parse error proves nothing. A slip does: a token that was lost or doubled.

/** A leaf of a syntax tree. Punctuation and keywords are their own `type`. */
export interface Token extends TextSpan {
  readonly type: string;
  readonly isNamed: boolean;
}

/** Code that a grammar rejects. */
export interface RejectedCode {
  readonly code: string;
  readonly tokens: readonly Token[];
  /** The places of the errors that are new. */
  readonly errors: readonly TextSpan[];
  /** What may be lost at the end of a line. */
  readonly terminators: readonly string[];
  /**
   * Where macros can mimic a lost `;` or `,`: how many errors may be left once it is put back. A way of writing
   * recurs, and a slip seldom does.
   */
  readonly mostErrorsLeft?: number;
  /** Whether the line at this offset is new, or next to a change. */
  isChanged(offset: number): boolean;
  /** Parses a variant of the code, and gives the places of all its errors. */
  errorsIn(variant: string): readonly TextSpan[];
}

const MAX_REPAIRS = 24;
const MAX_GAPS = 5000;
const LONGEST_LINE = 500;
const OPENERS = "([{";
const CLOSERS = ")]}";
const NEEDS_OPERAND = /^(?:[-+/%^|]?=|:=|[=!]==?|[-+/%]|\|\||[<>]=|\.)$/;
const NO_OPERAND = /^(?:[;,)\]}/%]|=|[=!]==?|\|\|)$/;
const MACRO = /^(?:_|[A-Z][A-Z\d_]+$)/;
const MACRO_BESIDE_WORD =
  /(?:\b(?!return\b|case\b|else\b|new\b)[a-z]\w*|\)) +(?:[A-Z][A-Z\d]*_|__)\w+ *(?:[(,)]|$)|\b(?:[A-Z][A-Z\d]*_[A-Z\d_]+|__\w+)(?:\([^()]*\))? +[a-zA-Z]\w*[ *&]+\w/;
/** Outside all brackets, such a line can only be macros. */
const LONE_CALL = /^\s*(?:\w+ ?\(.*\)|(?:(?:[A-Z_][A-Z\d_]+|__\w+)\b(?: ?\((?:[^()]|\([^()]*\))*\)| ?(?!\())\s?)+)$/;
/** A function's name at the start of a line, below its type and perhaps a macro, as in `LOCAL void`. */
const NAME_BELOW_TYPE = /^[\w *]+\r?\n\w+ ?\(/;
/** A macro may stand for a string, and C joins strings that have nothing between them. */
const ENDS_AS_STRING = /(?:"|\b[A-Z][A-Z\d_]+(?:\([^()]*\))?)$/;
const PART_OF_TYPE = /^(?:struct|union|enum|class|typename|const|unsigned|signed|long|short)$/;

export function tokensOf(root: Node): Token[] {
  const tokens: Token[] = [];
  const cursor = root.walk();
  for (let more = true; more; ) {
    const isComment = cursor.nodeType.endsWith("comment");
    if (!isComment && cursor.gotoFirstChild()) continue;
    const { nodeType: type, nodeIsNamed: isNamed, startIndex: start, endIndex: end } = cursor;
    if (!isComment && end > start) tokens.push({ type, isNamed, start, end });
    while (more && !cursor.gotoNextSibling()) more = cursor.gotoParent();
  }
  cursor.delete();
  return tokens;
}

/** Whether the errors come from a slip, and so not from valid code that the grammar lacks. */
export function showsSlip(rejected: RejectedCode): boolean {
  const { code, tokens } = rejected;
  const gaps = gapsNearErrors(rejected).slice(0, MAX_GAPS);
  return (
    hasUnpairedBracket(code, tokens) ||
    gaps.some((gap) => lacksOperand(gap) || opensStringForGood(gap, code) || startsSentence(gap, code)) ||
    gaps
      .flatMap((gap) => lostPunctuation(gap, rejected).map((text) => ({ offset: gap.left.end, text })))
      .slice(0, MAX_REPAIRS)
      .some(({ offset, text }) => isMendedBy(offset, text, rejected))
  );
}

/** The space after a token. */
interface Gap {
  readonly previous: Token | undefined;
  readonly left: Token;
  readonly right: Token | undefined;
  /** The innermost bracket that is open there. */
  readonly inside: string | undefined;
}

/** Lists the gaps on changed lines that touch an error, or the line of one. */
function gapsNearErrors({ code, tokens, errors, isChanged }: RejectedCode): Gap[] {
  const lines = errors.map(({ start, end }) => ({ start: startOfLine(code, start), end: endOfLine(code, end) }));
  const open: string[] = [];
  return tokens.flatMap((left, index) => {
    if (OPENERS.includes(left.type)) open.push(left.type);
    else if (CLOSERS.includes(left.type)) open.pop();
    const right = tokens[index + 1];
    const isNear = lines.some(({ start, end }) => left.start <= end && (right?.end ?? code.length) >= start);
    return isNear && isChanged(left.start) ? [{ previous: tokens[index - 1], left, right, inside: open.at(-1) }] : [];
  });
}

/** After an error the lexer may mistake a string for code, so the plain text must be out of balance too. */
function hasUnpairedBracket(code: string, tokens: readonly Token[]): boolean {
  const punctuation = tokens.flatMap(({ type, isNamed }) => (isNamed ? [] : [type])).join("");
  const differs = (text: string, kind: number): boolean =>
    text.split(OPENERS.charAt(kind)).length !== text.split(CLOSERS.charAt(kind)).length;
  return [0, 1, 2].some((kind) => differs(punctuation, kind) && differs(code, kind));
}

/** As in `a = ;`, `f(a + )`, `a = = 1` and `f(a,, b)`. */
function lacksOperand({ previous, left, right, inside }: Gap): boolean {
  if (previous?.type === "operator") return false;
  if (inside === "(" && right?.type === ",") return left.type === "," || NEEDS_OPERAND.test(left.type);
  // A lambda's `[=]`, and Python's `f"{a=}"`.
  if (left.type === "=" && (previous?.type === "[" || (right?.type === "}" && right.start === left.end))) return false;
  return NEEDS_OPERAND.test(left.type) && (!right || NO_OPERAND.test(right.type));
}

function opensStringForGood({ left }: Gap, code: string): boolean {
  const quote = code.charAt(left.start);
  if (!/^(?:"|'|string_start|ERROR)$/.test(left.type) || !/["']/.test(quote)) return false;
  const line = lineAt(code, left.start);
  if (line.length > LONGEST_LINE / 2) return false;
  const bare = line.replace(/\\.|"""|'''|[&<]'\w+/g, "").replace(/"[^"]*"|'[^']*'/g, "");
  return bare.includes(quote) && !line.endsWith("\\");
}

/** As in `Here is the updated file:`. */
function startsSentence({ left }: Gap, code: string): boolean {
  return /^\s*[A-Z][a-z']+(?:,? [a-z']+){3,}[\w .,'`]*[.:!]?$/.test(lineAt(code, left.start));
}

/** Gives the punctuation whose loss would explain an error here. A macro or a new keyword must not pass for such a loss. */
function lostPunctuation(
  { left, right, inside }: Gap,
  { code, terminators, mostErrorsLeft }: RejectedCode,
): readonly string[] {
  const hasMacros = mostErrorsLeft !== undefined;
  const [one, other] = [code.slice(left.start, left.end), right ? code.slice(right.start, right.end) : ""];
  if (!left.isNamed && !/^[\w)\]}"'`?]|\+\+|--/.test(one)) return [];
  const line = lineAt(code, left.start);
  if (MACRO_BESIDE_WORD.test(line) || (!inside && LONE_CALL.test(line) && terminators.includes(";"))) return [];
  if (
    (hasMacros && PART_OF_TYPE.test(one)) ||
    (hasMacros && !inside && NAME_BELOW_TYPE.test(textFromLineOf(code, left.start)))
  )
    return [];
  const before = code.slice(Math.max(0, left.end - LONGEST_LINE), left.end);
  if (hasMacros && ENDS_AS_STRING.test(before) && other.startsWith('"')) return [];
  const mayJoinStrings = MACRO.test(other) && ENDS_AS_STRING.test(before) && !/\benum\b[^;}]*$/.test(before);
  const commas = inside && !(mayJoinStrings && hasMacros) ? [","] : [];
  if (!right || code.slice(left.end, right.start).includes("\n")) {
    // Deeper indentation continues a statement, as the body of a macro that opens a loop does.
    const goesOn =
      right !== undefined && (indentAt(code, right.start) > indentAt(code, left.start) || /^[{<]/.test(other));
    return [...terminators.filter((text) => goesOn === (text === ":")), ...(goesOn ? [] : commas)];
  }
  if (other === "}" || (one === ")" && !right.isNamed && /^\w/.test(other))) return terminators;
  const isOperand = (token: Token, text: string): boolean => token.isNamed || /^["']/.test(text);
  if (left.end === right.start || !isOperand(left, one) || !isOperand(right, other)) return [];
  if (MACRO.test(one) && MACRO.test(other)) return commas;
  const isLiteral = /^[\d"']/.test(other) || (/^[\d"']/.test(one) && !MACRO.test(other));
  return isLiteral || (inside !== undefined && inside !== "{" && !MACRO.test(one) && !MACRO.test(other)) ? [","] : [];
}

function isMendedBy(offset: number, text: string, { code, errors, errorsIn, mostErrorsLeft }: RejectedCode): boolean {
  const left = errorsIn(code.slice(0, offset) + text + code.slice(offset));
  const isGone = ({ start, end }: TextSpan): boolean =>
    left.every((error) => error.end < start || error.start > end + 1);
  const [from, to] = [startOfLine(code, offset), endOfLine(code, offset)];
  return isGone({ start: from, end: to }) && errors.some(isGone) && left.length <= (mostErrorsLeft ?? left.length);
}

function lineAt(code: string, offset: number): string {
  return code.slice(startOfLine(code, offset), endOfLine(code, offset)).slice(0, LONGEST_LINE).trimEnd();
}

function textFromLineOf(code: string, offset: number): string {
  return code.slice(startOfLine(code, offset), offset + LONGEST_LINE);
}

function indentAt(code: string, offset: number): number {
  return lineAt(code, offset).search(/\S/);
}

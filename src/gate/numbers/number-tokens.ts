/** A number in a line of code. */
export interface NumberToken {
  /** As written, with its sign, and without a suffix for its type or unit. */
  readonly text: string;
  /** The same for all spellings of one number, such as `240`, `240.0f` and `2.4e2`. */
  readonly key: string;
  /** Set in `a - 5`, whose key is `-5`, though people would call the number 5. */
  readonly isSubtracted: boolean;
  readonly start: number;
  readonly end: number;
}

const VERSION = String.raw`\d+(?:\.\d+){2,}`;
const RADIX = String.raw`0[xX][\da-fA-F][\da-fA-F_']*|0[bB][01][01_']*|0[oO][0-7_]+`;
const DECIMAL = String.raw`(?:\d+(?:[_']\d{3})*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3}(?!\w*\d))?`;
export const NUMBER = `${VERSION}|${RADIX}|${DECIMAL}`;
/** Digits inside a name or a hash, as in `utf8`, `SHA-256` or `9fa3c1`, are no number. */
const IN_CODE = new RegExp(
  String.raw`((?<![-+])[-+] ?)?(?<![\w.$#\\]|[A-Z]{2}-)(?:v(?=\d+\.\d))?(${NUMBER})(?:\.?_?[a-zA-Z]{1,5}(?:8|16|32|64|128)?)?(?!\w)`,
  "g",
);

export function numbersInCode(line: string): NumberToken[] {
  return [...line.matchAll(IN_CODE)].map(({ 0: whole, 1: sign = "", 2: digits = "", index }) => {
    const isSubtracted = sign === "- " || (sign === "-" && /[\w)\]]/.test(line.charAt(index - 1)));
    const key = sign.startsWith("-") ? negated(keyOf(digits)) : keyOf(digits);
    const text = sign === "-" && !isSubtracted ? `-${digits}` : digits;
    return { text, key, isSubtracted, start: index, end: index + whole.length };
  });
}

/** A version, and an integer too long for a double, keep their digits. */
export function keyOf(digits: string): string {
  const bare = digits.replace(/[_']/g, "");
  const value = Number(bare);
  return Number.isNaN(value) || (!Number.isSafeInteger(value) && /^(?:0x\w+|\d+)$/i.test(bare))
    ? bare.toLowerCase()
    : String(value);
}

export function negated(key: string): string {
  return key.startsWith("-") || key === "0" ? magnitude(key) : `-${key}`;
}

export function magnitude(key: string): string {
  return key.replace(/^-/, "");
}

/** Splits names and prose into lower-case words, so that `m_dFy` and "Fy" have one in common. */
export function wordsIn(text: string): string[] {
  return (text.match(/\p{Lu}+\d*(?!\p{Ll})|\p{Lu}?\p{Ll}+\d*|\p{Lo}+/gu) ?? []).map((word) => word.toLowerCase());
}

/** A number in a line of code. */
export interface NumberToken {
  /** As written, without a suffix for its type or unit. */
  readonly text: string;
  /** The same for all spellings of one number, such as `240`, `240.0f` and `2.4e2`. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
}

const VERSION = String.raw`\d+(?:\.\d+){2,}`;
const RADIX = String.raw`0[xX][\da-fA-F][\da-fA-F_']*|0[bB][01][01_']*|0[oO][0-7_]+`;
const DECIMAL = String.raw`(?:\d+(?:[_']\d{3})*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3}(?!\w*\d))?`;
/** Digits inside a name or a hash, as in `utf8`, `SHA-256` or `9fa3c1`, are no number. */
const IN_CODE = new RegExp(
  String.raw`(?<![\w.$#\\]|[A-Z]{2}-)(?:v(?=\d+\.\d))?(${VERSION}|${RADIX}|${DECIMAL})(?:\.?_?[a-zA-Z]{1,5}(?:8|16|32|64|128)?)?(?!\w)`,
  "g",
);
/** People also write `245MPa`, `v2`, `py3.14` and `100x200`. */
const IN_PROSE = new RegExp(
  String.raw`(?:(?<![A-Za-z\d])|(?<=\bv|\dx)|(?<=[a-z])(?=\d+\.\d))(?:${VERSION}|${RADIX}|${DECIMAL})`,
  "g",
);
const GROUPED = /\b\d{1,3}(?:[, .\u00a0\u202f]\d{3}){1,6}(?:[.,]\d+)?(?!\d)/g;
const DECIMAL_COMMA = /\b\d+,\d+/g;
const PERCENT = /(?<!\d)(\d+(?:\.\d+)?) ?(?:%|per ?cent)/g;
const POWER_OF_TEN = /(?<!\d)(\d+(?:\.\d+)?) ?[x×*·] ?10\^([-+]?\d+)/g;
const WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");

export function numbersInCode(line: string): NumberToken[] {
  return [...line.matchAll(IN_CODE)].map(({ 0: whole, 1: text = "", index }) => ({
    text,
    key: keyOf(text),
    start: index,
    end: index + whole.length,
  }));
}

/** Gives the keys of the numbers in what people wrote. Where a number can be read in two ways, as `1,500` can, both count. */
export function numbersInProse(written: string): Set<string> {
  const text = written
    .replace(/\\(?=\p{P})/gu, "")
    .replace(/[０-９．]/g, (wide) => wide.normalize("NFKC"))
    .replace(/(?<=[\p{L}.])\.(?=\d)/gu, " ");
  const keys = new Set<string>();
  const add = (pattern: RegExp, read: (found: RegExpMatchArray) => string[]): void => {
    for (const found of text.matchAll(pattern)) for (const number of read(found)) keys.add(keyOf(number));
  };
  // A version such as 4.17 may be written out as 4.17.0.
  add(IN_PROSE, ([number]) => (/^\d+(?:\.\d+)?$/.test(number) ? [number, padVersion(number)] : [number]));
  add(GROUPED, ([number]) => [number.replace(/[^\d.]/g, ""), number.replace(/[^\d,]/g, "").replace(",", ".")]);
  add(DECIMAL_COMMA, ([number]) => [number.replace(",", ".")]);
  add(PERCENT, ([, number]) => [`${number}e-2`]);
  add(POWER_OF_TEN, ([, number, exponent]) => [`${number}e${exponent}`]);
  add(new RegExp(String.raw`\b(?:${WORDS.join("|")})\b`, "gi"), ([word]) => [`${WORDS.indexOf(word.toLowerCase())}`]);
  return keys;
}

function padVersion(number: string): string {
  return number.includes(".") ? `${number}.0` : `${number}.0.0`;
}

/** A version, and an integer too long for a double, keep their digits. */
function keyOf(text: string): string {
  const bare = text.replace(/[_']/g, "");
  const value = Number(bare);
  return Number.isNaN(value) || (!Number.isSafeInteger(value) && /^(?:0x\w+|\d+)$/i.test(bare))
    ? bare.toLowerCase()
    : String(value);
}

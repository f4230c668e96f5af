const NUMBER = /^\(?([+-]?(?:0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?))[ful]*\)?$/i;
export const NUMBERS = /(?<![\w.])(?:(?<=[=,({])-)?(?:0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)/gi;
const LEAST_FIGURES = 7;

/** Whether a C++ literal is this number, however it is spelt, to at least seven significant figures. */
export function isLiteralOf(value: number, literal: string): boolean {
  const digits = NUMBER.exec(literal.replaceAll("'", ""))?.[1];
  // With a leading zero, an integer is octal.
  const written = digits && /^0\d+$/.test(digits) ? Number(`0o${digits}`) : Number(digits);
  for (let figures = LEAST_FIGURES; figures <= 17; figures++) {
    if (Number(value.toPrecision(figures)) === written) return true;
  }
  return false;
}

export function numberIn(literal: string): number | undefined {
  const digits = NUMBER.exec(literal)?.[1];
  return digits === undefined || /^0\d+$/.test(digits) ? undefined : Number(digits);
}

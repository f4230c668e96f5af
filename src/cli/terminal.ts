/** A ticket's, a repository's or a model's text must not steer the terminal. Line feeds and tabs stay. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, " ");
}

/** A command's result: `value` with `--json`, and otherwise `text`. */
export function print({ json }: { readonly json?: boolean }, value: unknown, text: string): void {
  console.log(json ? JSON.stringify(value, null, 2) : printable(text));
}

/** Progress, a warning or an error, which is never part of the result. */
export function remark(sentence: string): void {
  console.error(`aea: ${printable(sentence)}`);
}

/** A ticket's, a repository's or a model's text must not steer the terminal. Line feeds and tabs stay. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, " ");
}

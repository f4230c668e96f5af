/** Makes a text one word of a shell line: for `sh`, or for `cmd.exe`, which cannot hold a double quote in a word. */
export function shellQuote(word: string, windows = false): string {
  if (/^[\w./-]+$/.test(word)) return word;
  return windows ? `"${word.replaceAll('"', "'")}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

import { splitAtCodeSpans } from "./code-spans.ts";
import type { Markdown } from "./markdown.ts";

/** Also inside a list or a quotation. */
const FENCE = /^[\s>\d.)*+-]*(`{3,}(?=[^`]*$)|~{3,})(?![`~])(.*)$/s;
/** The escapes that `literal` writes: anywhere, in an address, and where a block could start. */
const ESCAPE = /\\([\\`*[\]|~<&_!]|:(?=\/\/)|(?<=www\\)\.|(?<=^[\s>\d.)*+-]{0,40}\\)[>#+=:.)-])/gi;

/**
 * Takes out the backslashes that keep people's words from being markup, so that a model or a search gets `__init__`
 * and `C:\temp` as they were typed. Code and real markup stay.
 */
export function asTyped(markdown: Markdown): string {
  let open: string | undefined;
  const lines = markdown.split("\n").map((line) => {
    const [, fence, after = ""] = FENCE.exec(line) ?? [];
    if (open === undefined) {
      open = fence;
      return fence ? line : unescaped(line);
    }
    if (fence?.startsWith(open) && after.trim() === "") open = undefined;
    return line;
  });
  return lines.join("\n");
}

function unescaped(line: string): string {
  const parts = splitAtCodeSpans(line);
  const isProse = (index: number): boolean => index % 2 === 0;
  // Any other backslash shows a line that was never escaped, such as a pattern or a path in a Markdown file.
  if (parts.some((part, index) => isProse(index) && part.replace(ESCAPE, "").includes("\\"))) return line;
  const isRow = line.startsWith("|");
  const bare = (found: string, character: string): string => (isRow && character === "|" ? found : character);
  return parts.map((part, index) => (isProse(index) ? part.replace(ESCAPE, bare) : part)).join("");
}

/** GitHub-flavoured Markdown with no HTML. Each connector turns it into its service's own markup. */
export type Markdown = string;

/** Someone else's words as one line of Markdown that shows just those words. */
export function literal(text: string): Markdown {
  return text
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*[\]|~]|<(?![\s=\d])|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replace(/^[#>+=-]/, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

export function code(text: string): Markdown {
  const line = text.replace(/\s*[\r\n]\s*/g, " ");
  const ticks = "`".repeat(longestTickRun(line) + 1);
  const pad = line.includes("`") || line === "" ? " " : "";
  return `${ticks}${pad}${line}${pad}${ticks}`;
}

export function fenced(text: string, language = ""): Markdown {
  const fence = "`".repeat(Math.max(3, longestTickRun(text) + 1));
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** Cells are Markdown already: pass people's words through `literal` or `code`. */
export function table(head: readonly Markdown[], rows: readonly (readonly Markdown[])[]): Markdown {
  const cell = (text: Markdown) => text.replace(/\\.|\|/g, (found) => (found === "|" ? "\\|" : found));
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

export function bullets(items: readonly Markdown[]): Markdown {
  return items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n");
}

export function link(text: string, url: string): Markdown {
  return `[${literal(text)}](${url.replace(/[\s()<>]/g, (found) => `%${found.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}

/** Joins blocks with blank lines, leaving out the absent ones. */
export function blocks(...parts: readonly (Markdown | false | undefined)[]): Markdown {
  return parts.filter(Boolean).join("\n\n");
}

function longestTickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

import { blankStrings, DIRECTIVE, isBlank, type Line, lineAt, type Source, seekLine } from "./source.ts";

// Where the statement, case, element or section that starts on a line ends, told by brackets and indentation.

const LABEL = /^(?:case\b|default\s*:)/;
const BARE_LABEL = /^(?:case\b.*|default\s*):$/;
const CLOSER = /^(?:<\/|(?:fi|done|esac|;;)$|\W*(?:end|END|End|\w+End\b)[\w ]*\W*$)/;
const ATTRIBUTE = /^(?:#\[.*\]|@[\w.]+(?:\(.*\))?|\[[A-Z]\w*(?:\(.*\))?\])$/;
/** Keeps an unmatched bracket from costing a walk through the whole file. */
const LONGEST_BLOCK = 1000;

const hasCode = ({ code }: Line): boolean => code !== "";
const isStatement = ({ depth }: Line): boolean => depth !== undefined;

/** The last line of the block that starts at `head`. */
export function blockEnd(source: Source, head: number): number {
  const { code } = lineAt(source, head);
  if (/^#\s*if/.test(code)) return closerOf(source, head, /^#\s*if/, /^#\s*endif/);
  if (code.startsWith("#region")) return closerOf(source, head, /^#region/, /^#endregion/);
  const next = nextSection(source.path, code);
  if (next) {
    const after = seekLine(source, head, 1, (line) => next.test(line.code));
    return seekLine(source, after, -1, hasCode);
  }
  if (DIRECTIVE.test(code)) return seekLine(source, head - 1, 1, (line) => !line.code.endsWith("\\"));
  const tag = /^<([\w:.-]+)[^>]*(?<!\/)>/.exec(code)?.[1];
  if (tag) return closerOf(source, head, new RegExp(`<${tag}(?:\\s[^>]*)?(?<!/)>`), new RegExp(`</${tag}>`));
  return sharesBody(source, head) ? head : statementEnd(source, head);
}

/** The first line of the comments and attributes that stand directly above `head`. */
export function blockStart(source: Source, head: number): number {
  let first = head;
  while (!isBlank(source, first - 1)) {
    const { code } = lineAt(source, first - 1);
    if (code !== "" && !ATTRIBUTE.test(code)) break;
    first--;
  }
  return first;
}

/** The line that opens the block in which `line` stands. */
export function parentOf(source: Source, line: number): number {
  const { depth = 0 } = lineAt(source, line);
  return depth === 0 ? -1 : seekLine(source, line, -1, (other) => (other.depth ?? depth) < depth);
}

/** Whether a line is one of several `case` labels with one body. */
export function sharesBody(source: Source, line: number): boolean {
  return fallsThrough(source, line) || fallsThrough(source, seekLine(source, line, -1, isStatement));
}

/** The first and the last of the `case` labels that have one body with this one. */
export function labelsAround(source: Source, label: number): [first: number, last: number] {
  let [first, last] = [label, label];
  while (fallsThrough(source, last)) last = seekLine(source, last, 1, isStatement);
  while (fallsThrough(source, seekLine(source, first, -1, isStatement)))
    first = seekLine(source, first, -1, isStatement);
  return [first, last];
}

function fallsThrough(source: Source, line: number): boolean {
  return (
    BARE_LABEL.test(lineAt(source, line).code) &&
    LABEL.test(lineAt(source, seekLine(source, line, 1, isStatement)).code)
  );
}

/** Counts the brackets that a piece of code leaves open. */
export function openBrackets(code: string): number {
  const bare = blankStrings(code);
  return (bare.match(/[([{]/g)?.length ?? 0) - (bare.match(/[)\]}]/g)?.length ?? 0);
}

function nextSection(path: string, code: string): RegExp | undefined {
  const level = /\.md$/i.test(path) ? /^#+(?= )/.exec(code)?.[0].length : undefined;
  // A single `#` is more often a comment in an example than a heading.
  if (level) return new RegExp(`^#{${Math.min(level, 2)},${level}} `);
  return /\.(toml|ini|cfg|conf)$/i.test(path) && /^\[.*\]$/.test(code) ? /^\[.*\]$/ : undefined;
}

function closerOf(source: Source, head: number, opener: RegExp, closer: RegExp): number {
  let open = 0;
  for (let line = head; line < head + LONGEST_BLOCK && line < source.lines.length; line++) {
    const { code } = lineAt(source, line);
    open += Number(opener.test(code)) - Number(closer.test(code));
    if (open <= 0) return line;
  }
  return head;
}

function statementEnd(source: Source, head: number): number {
  const { code: first, depth = 0 } = lineAt(source, head);
  const isLabel = LABEL.test(first);
  let [last, open] = [head, openBrackets(first)];
  while (last - head < LONGEST_BLOCK) {
    const next = seekLine(source, last, 1, isStatement);
    const { code, depth: nextDepth = -1 } = lineAt(source, next);
    const isComplete =
      !isLabel && (last === head ? /(?:[;,\\]|\/>)$/.test(first) : lineAt(source, last).depth === depth);
    const isInside = nextDepth > depth && (!isComplete || open > 0);
    const isOwn = code.startsWith("{")
      ? last === head && /[\w):=]$/.test(first)
      : isLabel && /^(break|return)\b/.test(code);
    const isCloser = last > head && !isComplete && CLOSER.test(code);
    if (!(isInside || (open > 0 && nextDepth >= 0) || (nextDepth === depth && (isOwn || isCloser)))) break;
    [last, open] = [next, open + openBrackets(code)];
  }
  return last;
}

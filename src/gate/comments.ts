export interface SplitLine {
  readonly code: string;
  /** Without its marks. */
  readonly comment: string;
}

const PROSE = /\.(?:md|mdx|markdown|rst|adoc|txt|po|pot)$|(?:^|\/)[A-Z][A-Z_-]+$|(?:^|\/)change(?:log|s)[^/]*$/;
const STRING_OR_COMMENT =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|\/\*+(.*?)(?:\*\/|$)|<!--(.*?)(?:-->|$)|(?:(?<!:)\/\/+|(?<!\S)#+(?=\s|\.\.\.|$)|^\s*(?:\*(?=\s)|--(?=\s)|;+|rem\b))(.*)/gi;
const BLOCK_OPENER = /^([^"'#]*?)("""|'''|\/\*)/;
const LONGEST_LINE = 2000;

/** Whether a file is written for people, and not for a program. */
export function isProse(path: string): boolean {
  return PROSE.test(path) && !/(?:CMakeLists|requirements[^/]*|BUILD|WORKSPACE|VERSION)(?:\.txt)?$/.test(path);
}

/**
 * Separates a line's code from its comment, by the marks of the common languages. It knows neither the language nor the
 * lines before, so it can be wrong. Only the start of a very long line is read.
 */
export function splitComment(line: string): SplitLine {
  const comments: string[] = [];
  const code = line
    .slice(0, LONGEST_LINE)
    .trimEnd()
    .replace(STRING_OR_COMMENT, (token, block?: string, markup?: string, rest?: string) => {
      const comment = block ?? markup ?? rest;
      if (comment === undefined) return token;
      comments.push(comment);
      return "";
    });
  return { code: code.trim(), comment: comments.join(" ").trim() };
}

/** Empties the lines of each block comment or docstring that starts a line and runs over several. */
export function withoutBlockComments(lines: readonly string[]): string[] {
  let block: { closer: string; isComment: boolean } | undefined;
  return lines.map((line) => {
    if (block) {
      const { closer, isComment } = block;
      if (line.includes(closer)) block = undefined;
      return isComment ? "" : line;
    }
    const [, before = "", opener] = BLOCK_OPENER.exec(line) ?? [];
    if (opener === undefined) return line;
    const closer = opener === "/*" ? "*/" : opener;
    const isComment = /^\s*r?$/.test(before);
    if (!line.includes(closer, before.length + opener.length) && (isComment || closer === opener))
      block = { closer, isComment };
    return isComment && (block || closer === opener) ? "" : line;
  });
}

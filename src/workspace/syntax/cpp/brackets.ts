/** The offset just past the bracket that closes the `{` or `(` at `open`; undefined if none does before `limit`. */
export function pastClosing(code: string, open: number, limit = code.length): number | undefined {
  const opener = code.charAt(open);
  const stretch = code.slice(open, limit);
  const brackets = opener === "{" ? /[{}]/g : /[()]/g;
  let depth = 0;
  while (brackets.test(stretch)) {
    depth += stretch.charAt(brackets.lastIndex - 1) === opener ? 1 : -1;
    if (depth === 0) return open + brackets.lastIndex;
  }
  return undefined;
}

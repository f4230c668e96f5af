import { blankSpans, skipSpaceBack } from "../blank.ts";
import type { NamedSpan, Span } from "../definition.ts";
import { type Directive, roleOf } from "./lex.ts";

export function macrosAndRegions(directives: readonly Directive[], text: string): NamedSpan[] {
  const found: NamedSpan[] = [];
  const regions: Directive[] = [];
  for (const directive of directives) {
    const { keyword, argument, start, end } = directive;
    const word = /^[\p{L}\p{N}_$]+/u.exec(argument)?.[0];
    if (keyword === "define" && word) found.push({ name: word, kind: "macro", start, end });
    if (keyword !== "pragma") continue;
    if (word === "region") regions.push(directive);
    const opening = word === "endregion" ? regions.pop() : undefined;
    if (opening) found.push({ name: regionName(opening, text), kind: "region", start: opening.start, end });
  }
  return found;
}

/** A region's title is often written as a comment. */
function regionName({ start, end }: Directive, text: string): string {
  const line = text.slice(start, end);
  const title = line.slice(line.indexOf("region") + "region".length).trim();
  return title.replace(/^\/[/*]+|\*\/$/g, "").trim();
}

export function unpairedConditionals(directives: readonly Directive[]): number[] {
  const open: number[] = [];
  const stray: number[] = [];
  for (const directive of directives) {
    const role = roleOf(directive);
    if (role === "open") open.push(directive.start);
    else if (role && open.length === 0) stray.push(directive.start);
    else if (role === "close") open.pop();
  }
  return [...stray, ...open];
}

/**
 * Branches that hold whole statements can be read one after the other. Where the first one splits a statement or a pair
 * of brackets, the others say the same thing again, and are blanked. `code` has its directives blanked already.
 */
export function blankRivalBranches(code: string, directives: readonly Directive[]): string {
  const rivals: Span[] = [];
  const open: { depth: number; start: number; rivalsFrom?: number; rivalsDepth?: number }[] = [];
  let depth = 0;
  let counted = 0;
  for (const directive of directives) {
    const role = roleOf(directive);
    if (!role) continue;
    const stretch = code.slice(counted, directive.start);
    if (open.length > 0) depth += bracketBalance(stretch);
    counted = directive.end;
    const group = open.at(-1);
    if (role === "open") {
      open.push({ depth, start: directive.end });
    } else if (role === "branch" && group && group.rivalsFrom === undefined) {
      if (depth === group.depth && endsStatement(code, group.start, directive.start)) continue;
      group.rivalsFrom = directive.end;
      group.rivalsDepth = depth;
    } else if (role === "close") {
      open.pop();
      if (group?.rivalsFrom !== undefined) rivals.push({ start: group.rivalsFrom, end: directive.start });
      depth = group?.rivalsDepth ?? depth;
    }
  }
  rivals.sort((one, other) => one.start - other.start);
  return blankSpans(code, rivals);
}

function bracketBalance(code: string): number {
  return (code.match(/[{(]/g)?.length ?? 0) - (code.match(/[})]/g)?.length ?? 0);
}

function endsStatement(code: string, start: number, end: number): boolean {
  const last = skipSpaceBack(code, end);
  return last <= start || ";},:".includes(code.charAt(last - 1));
}

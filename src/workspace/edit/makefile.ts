import { PermanentError } from "../../base/errors.ts";
import { endOfLine, indentOf, isBlankLine } from "../text/lines.ts";
import type { IndentExample } from "./indent.ts";

const MAKEFILE =
  /(?:^|[/.])(?:gnu)?makefile(?![^/]*\.(?:p[lmy]|c|cpp|cxx|h|md|[jt]s|go|rs|rb)$)[^/]*$|\.(?:mk|make?|am)$/i;
/** GNU make's, Automake's, and those of BSD's and Microsoft's makes. */
const CONDITIONAL = /^(?:\s*(?:ifn?eq|ifn?def|else|endif)(?:[\s(]|$)|if\s|[.!]\s*(?:if|el|endif))/i;
const DEFINE = /^ *(?:(?:export|override|private) +)*define\s/;
/** A directive, or an assignment that no shell would take. */
const STATEMENT =
  /^\s*(?:(?:[-s]?include|vpath|unexport|override|define|undefine)\s|(?:export +)?[\w.$(){}-]+(?: +[:+?!]{0,3}|[:+?]+)=)/;
/** What both make and a shell could read: a rule, another assignment, or an expansion. */
const READS_BOTH_WAYS = /^\s*(?:\$[({]|export\s|[^"'\s=]+=|[^"'=]*:(?:\s|$))/;
const TARGET = /^\s*[^"'\s=@]+:(?:\s|$)/;
const RULE = /^[^#=:]+::?(?![:=])/;

export function isMakefile(path: string): boolean {
  return MAKEFILE.test(path);
}

/** Where make is when it comes to a line. */
type Place = "literal" | "outside a rule" | "in a rule" | "in a conditional rule";

export interface MakefileEdit {
  readonly path: string;
  /** The file as it is, and the offset in it at which the edit ends. */
  readonly text: string;
  readonly end: number;
  /** The lines of the edited file, up to the last new one. */
  readonly lines: readonly string[];
  readonly examples: readonly IndentExample[];
}

/**
 * Returns a function that gives the indentation for one of `lines`. A tab is syntax in a makefile, so a line stays as
 * written unless it can only be a command. It throws where a line could be that or a statement of make's own.
 */
export function createMakefileIndenter({ path, text, end, lines, examples }: MakefileEdit): (index: number) => string {
  const places = placesOf(lines);
  const quoted = new Map(examples.map(({ given, actual }) => [indentOf(given), indentOf(actual)]));
  // Other makes than GNU's take spaces, and GNU's can be told to.
  const needsTabs = (text.includes("\n\t") || !text.includes("\n ")) && !text.includes(".RECIPEPREFIX");
  const recipeGoesOn = text[endOfLine(text, end - 1)] === "\t";
  return (index) => {
    const [line = "", place] = [lines[index], places[index]];
    const indent = indentOf(line);
    if (!indent.startsWith(" ") || isBlankLine(line)) return indent;
    const own = quoted.get(indent);
    if (own !== undefined && (place === "literal" || !own.startsWith("\t"))) return own;
    if (!needsTabs || place === "literal" || place === "outside a rule" || isMakesOwn(line)) return indent;
    const isCommand = recipeGoesOn || place === "in a rule" || !READS_BOTH_WAYS.test(line);
    if (own || (isCommand && !TARGET.test(line))) return own ?? "\t";
    throw new PermanentError(
      `${path}, line ${index + 1}: "${line.trim()}" may be a command of the rule above, or a statement of make's own. Start a command with a tab, and a statement at the margin.`,
    );
  };
}

function isMakesOwn(line: string): boolean {
  return CONDITIONAL.test(line) || STATEMENT.test(line) || /^\s*#/.test(line);
}

function placesOf(lines: readonly string[]): Place[] {
  let [defines, conditionals, isInRule, continues] = [0, 0, false, false];
  return lines.map((line): Place => {
    const rule = conditionals > 0 ? "in a conditional rule" : "in a rule";
    const place = continues || defines > 0 ? "literal" : isInRule ? rule : "outside a rule";
    const isSkipped = continues || (isInRule && line.startsWith("\t")) || /^\s*(?:#|$)/.test(line);
    continues = /(?<!\\)(?:\\\\)*\\$/.test(line);
    if (isSkipped) return place;
    if (defines > 0 || DEFINE.test(line)) {
      defines += Number(DEFINE.test(line)) - Number(/^ *endef\b/.test(line));
      isInRule = false;
    } else if (CONDITIONAL.test(line)) conditionals += Number(/^\W*if/i.test(line)) - Number(/^\W*endif/i.test(line));
    else if (!isInRule || !line.startsWith(" ") || isMakesOwn(line))
      isInRule = !STATEMENT.test(line) && RULE.test(line.replace(/\$[({][^)}]*[)}]/g, "$"));
    return place;
  });
}

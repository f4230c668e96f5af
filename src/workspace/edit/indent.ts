import { indentOf, isBlankLine } from "../text/lines.ts";

/** A line of `old_content`, and the line of the file that it matched. */
export interface IndentExample {
  readonly given: string;
  readonly actual: string;
}

export interface IndentContext {
  /** The lines around the match. */
  readonly nearby: readonly string[];
  /** A tab may be syntax wherever a file has some. */
  readonly keepsTabs: boolean;
}

const TAB_WIDTH = 4;

/**
 * Returns a function that translates indentation from the author's style into the file's. An indentation seen in
 * `pairs` becomes what the file has there; any other keeps its number of levels from the nearest of those.
 */
export function createIndenter(
  pairs: readonly IndentExample[],
  fresh: readonly string[],
  around: IndentContext,
): (indent: string) => string {
  const known = new Map(pairs.toReversed().map(({ given, actual }) => [indentOf(given), indentOf(actual)]));
  const fileIndents = indentsOf(around.nearby);
  if ([...known].every(([given, actual]) => given === actual))
    return (indent) => known.get(indent) ?? inStyle(indent, fileIndents, around.keepsTabs);

  const givenStep = stepOf([...known.keys(), ...indentsOf(fresh)]);
  const usesTabs = mostlyTabs([...known.values()]) ?? mostlyTabs(fileIndents) ?? false;
  const fileStep = usesTabs ? TAB_WIDTH : stepOf(fileIndents);
  const ascending = [...known].sort(([one], [other]) => indentWidth(one) - indentWidth(other));
  return (indent) => {
    const [given, actual] = ascending.findLast(([one]) => indentWidth(one) <= indentWidth(indent)) ??
      ascending[0] ?? ["", ""];
    const extra = indentWidth(indent) - indentWidth(given);
    if (extra === 0) return actual;
    const width = indentWidth(actual) + Math.trunc(extra / givenStep) * fileStep + (extra % givenStep);
    return indent === "" ? "" : render(Math.max(0, width), usesTabs);
  };
}

export function indentWidth(indent: string): number {
  return indent.replaceAll("\t", " ".repeat(TAB_WIDTH)).length;
}

/** Spaces among lines that all use tabs become tabs, and the other way round. */
function inStyle(indent: string, fileIndents: readonly string[], keepsTabs: boolean): string {
  const styles = new Set(fileIndents.filter((one) => indentWidth(one) > 1).map((one) => one[0]));
  if (styles.size !== 1 || styles.has(indent[0])) return indent;
  if (styles.has("\t")) return render(indentWidth(indent), true);
  return keepsTabs ? indent : indent.replaceAll("\t", " ".repeat(stepOf(fileIndents)));
}

/**
 * Gives the indentation of each line that has text. The space before a block comment's star is no level, so those lines
 * are left out.
 */
function indentsOf(lines: readonly string[]): string[] {
  return lines.filter((line) => !isBlankLine(line) && !line.trimStart().startsWith("*")).map(indentOf);
}

function mostlyTabs(indents: readonly string[]): boolean | undefined {
  const indented = indents.filter((indent) => indent !== "");
  if (indented.length === 0) return undefined;
  return 2 * indented.filter((indent) => indent.startsWith("\t")).length >= indented.length;
}

/** The width of one level. */
function stepOf(indents: readonly string[]): number {
  const widths = [...new Set([0, ...indents.map(indentWidth)])].sort((one, other) => one - other);
  const steps = widths.slice(1).map((width, index) => width - (widths[index] ?? 0));
  return steps.find((step) => step >= 2 && step <= TAB_WIDTH) ?? TAB_WIDTH;
}

function render(width: number, usesTabs: boolean): string {
  return usesTabs ? "\t".repeat(Math.floor(width / TAB_WIDTH)) + " ".repeat(width % TAB_WIDTH) : " ".repeat(width);
}

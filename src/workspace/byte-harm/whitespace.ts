import { multisetDifference } from "../../base/collections.ts";
import type { ChangedLines, ComparedLine, FileComparison, HarmFinding } from "../diff/file-comparison.ts";
import { detectLineEnds, indentOf, isBlankLine, lineEndOf, withoutLineEnd } from "../text/lines.ts";

export const LOST_FINAL_NEWLINE = "lost the file's final newline";
const NEIGHBOURING_LINES = 2;
const MIN_REFORMATTED_LINES = 8;
const REFORMATTED_SHARE = 0.25;
const MANY_REFORMATTED_PLACES = 20;

/** Finds changed line ends, a lost or gained final newline, and wholesale reformatting. */
export function findLayoutHarm(revision: FileComparison): HarmFinding[] {
  if (revision.before.text === "" || revision.after.text === "") return [];
  const reformatted = whitespaceHarm(revision).map((finding) => ({ ...finding, mayBeMeant: true }));
  return [...lineEndHarm(revision), ...finalNewlineHarm(revision), ...reformatted];
}

export function lineEndHarm(revision: FileComparison): HarmFinding[] {
  const { before, after, oldLines, newLines, changes } = revision;
  // The line end that stands in for a missing final newline is not the file's.
  const oldCount = oldLines.length - Number(before.lacksFinalNewline);
  const newCount = newLines.length - Number(after.lacksFinalNewline);
  if (oldCount === 0 || newCount === 0) return [];
  if (before.crOnly !== after.crOnly)
    return [{ line: 1, complaint: `had its line end changed ${before.crOnly ? "from" : "to"} CR` }];

  // Where line ends are mixed already, a line that was moved may keep its own.
  let known: Set<string> | undefined;
  function isKnown(text: string): boolean {
    known ??= new Set(detectLineEnds(before.text) === "mixed" ? oldLines.slice(0, oldCount) : []);
    return known.has(text);
  }

  return changes.flatMap((change) => {
    const added = change.added.filter(({ number }) => number <= newCount);
    const removed = change.removed.filter(({ number }) => number <= oldCount);
    const from = Math.max(0, Math.min(change.at, oldCount - 1) - NEIGHBOURING_LINES);
    const nearby = oldLines.slice(from, Math.min(oldCount, change.at + removed.length + NEIGHBOURING_LINES));
    const usual = new Set(nearby.map((text) => text.endsWith("\r\n")));
    const lost = new Map(multisetDifference(removed, added, textOf).map((line) => [bodyOf(line), nameOfEnd(line)]));
    const isOnlyLineEnds =
      change.added.length === change.removed.length && multisetDifference(added, removed, bodyOf).length === 0;

    return multisetDifference(added, removed, textOf).flatMap((line): HarmFinding[] => {
      const [was, is] = [lost.get(bodyOf(line)), nameOfEnd(line)];
      // Beside a real change, one blank line cannot be told from another.
      if (was && (isOnlyLineEnds || !isBlankLine(line.text)))
        return [{ line: line.number, complaint: `had its line end changed from ${was} to ${is}` }];
      if (usual.has(line.text.endsWith("\r\n")) || isKnown(line.text)) return [];
      return [{ line: line.number, complaint: `ends with ${is}, unlike the lines around it` }];
    });
  });
}

export function finalNewlineHarm({ before, after, oldLines, newLines, changes }: FileComparison): HarmFinding[] {
  if (before.lacksFinalNewline === after.lacksFinalNewline) return [];
  if (after.lacksFinalNewline) {
    // Where the end of the file was rewritten anyway, no untouched line has lost a byte.
    const last = changes.at(-1);
    const mayBeMeant = last !== undefined && last.at + last.removed.length === oldLines.length;
    return [{ line: newLines.length, complaint: LOST_FINAL_NEWLINE, mayBeMeant }];
  }
  // Deleting the last lines back to a blank one leaves the line end before it.
  const removed = changes.at(-1)?.removed ?? [];
  if (removed.at(-1)?.number === oldLines.length && removed.some(({ text }) => isBlankLine(text))) return [];
  return [
    { line: newLines.length, complaint: "gained a final newline, which the file did not have", mayBeMeant: true },
  ];
}

interface Reformatted {
  readonly line: ComparedLine;
  /** How many characters of indentation it gained, if that is all that happened to it. */
  readonly shift: number | undefined;
}

function whitespaceHarm({ oldLines, newLines, changes }: FileComparison): HarmFinding[] {
  const places = changes.map(reformattedIn).filter((place) => place.length > 0);
  const lines = places.flat();
  const [first, last] = [lines[0], lines.at(-1)];
  const isMuch = lines.length >= REFORMATTED_SHARE * oldLines.length || places.length >= MANY_REFORMATTED_PLACES;
  if (!first || !last || lines.length < MIN_REFORMATTED_LINES || !isMuch) return [];

  const spanned = newLines.slice(first.line.number - 1, last.line.number).filter((text) => !/^\s*(#|$)/.test(text));
  const isOneBlockShifted =
    lines.every(({ shift }) => shift && shift === first.shift) && lines.length >= 0.8 * spanned.length;
  if (isOneBlockShifted) return [];
  return lines.map(({ line }) => ({
    line: line.number,
    complaint: "changed only in whitespace, as if the whole file was reformatted",
  }));
}

function reformattedIn({ removed, added }: ChangedLines): Reformatted[] {
  if (removed.length === 0 || added.length === 0) return [];
  const [lost, gained] = [multisetDifference(removed, added, bodyOf), multisetDifference(added, removed, bodyOf)];
  const bySquashed = new Map<string, ComparedLine[]>();
  for (const line of lost.toReversed())
    if (!bySquashed.get(squashed(line))?.push(line)) bySquashed.set(squashed(line), [line]);
  const isReflowed = lost.map(squashed).join("") === gained.map(squashed).join("");

  return gained.flatMap((line): Reformatted[] => {
    const old = bySquashed.get(squashed(line))?.pop();
    if (isBlankLine(line.text) || !(old || isReflowed)) return [];
    const isShifted = old && (bodyOf(line).endsWith(bodyOf(old)) || bodyOf(old).endsWith(bodyOf(line)));
    return [{ line, shift: isShifted ? indentOf(line.text).length - indentOf(old.text).length : undefined }];
  });
}

function nameOfEnd({ text }: ComparedLine): string {
  return lineEndOf(text).replaceAll("\r", "CR").replace("\n", "LF");
}

function textOf({ text }: ComparedLine): string {
  return text;
}

function bodyOf({ text }: ComparedLine): string {
  return withoutLineEnd(text);
}

function squashed({ text }: ComparedLine): string {
  return text.replace(/\s+/g, "");
}

import { isProse } from "../comments.ts";
import { addedLines, type FileDifference } from "../difference.ts";
import type { GateCheck } from "../result.ts";
import { checkFromFaults } from "../result.ts";
import { findPlaceholder } from "./placeholders.ts";

interface MarkerKind {
  readonly leftFrom: string;
  readonly pattern: RegExp;
  /** Whether a file may rightly hold such a line. */
  allowedIn?(file: FileDifference): boolean;
}

const KINDS: readonly MarkerKind[] = [
  {
    leftFrom: "an assistant's edit",
    pattern:
      /^\s*(?:[-+<>=]{5,9} ?(?:SEARCH|REPLACE|ORIGINAL|UPDATED)>?\s*$|\*{3} (?:(?:Begin|End) Patch|(?:Update|Add|Delete) File: ))/,
  },
  { leftFrom: "a merge", pattern: /^(?:<{7}|>{7}|\|{7})(?:\s|$)/ },
  // In prose, seven equals signs may underline a heading.
  { leftFrom: "a merge", pattern: /^={7}\s*$/, allowedIn: ({ path }) => isProse(path) },
  {
    leftFrom: "a diff",
    pattern: /^@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@/,
    allowedIn: ({ path, newLines }) =>
      isProse(path) || /\.(?:diff|patch|snap)$/.test(path) || newLines.some((line) => line.startsWith("+++ ")),
  },
];
/** A chat's reply wraps a file in these. Inside a file they may be part of a string. */
const WRAPPER = /^(?:```[\w+#-]*|<\/(?:content|write_to_file|replace_in_file|file_text)>)\s*$/;

/** Checks that the change adds no marker of a merge or an edit, and no comment that stands in for code. */
export function checkMarkers(files: readonly FileDifference[]): GateCheck {
  const faults = files.flatMap((file) => findMarker(file) ?? findWrapper(file) ?? findPlaceholder(file) ?? []);
  return checkFromFaults("Markers and placeholders", faults, "None.");
}

function findMarker(file: FileDifference): string | undefined {
  const added = addedLines(file);
  for (const { leftFrom, pattern, allowedIn } of KINDS) {
    const marker = added.find(({ text }) => pattern.test(text));
    // A file that had such lines before is about them, as a merge tool's tests are.
    if (marker && !allowedIn?.(file) && !file.oldLines.some((line) => pattern.test(line)))
      return `${file.path}, line ${marker.number}, is a marker left from ${leftFrom}.`;
  }
  return undefined;
}

function findWrapper(file: FileDifference): string | undefined {
  if (
    isProse(file.path) ||
    !/\.(?:[cm]?[jt]sx?|py|java|kt|go|rs|cs|[ch](?:c|h|pp|xx)?|s?css|json|toml|sh|sql)$/.test(file.path)
  )
    return undefined;
  const last = file.newLines.findLastIndex((line) => line.trim()) + 1;
  const wrapper = addedLines(file).find(({ number, text }) => (number === 1 || number === last) && WRAPPER.test(text));
  return wrapper && `${file.path}, line ${wrapper.number}, is a marker left from an assistant's reply.`;
}

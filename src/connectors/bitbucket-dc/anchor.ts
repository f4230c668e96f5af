import type { Anchor } from "../../domain/forge.ts";
import type { Activity } from "./schemas.ts";

type CommentAnchor = NonNullable<Activity["commentAnchor"]>;
type DiffLine = { type: string; source: number; destination: number; line: string };

const SIGNS: Readonly<Record<string, string>> = { ADDED: "+", REMOVED: "-" };

export function anchorOf({ commentAnchor, diff }: Activity): Anchor | undefined {
  if (!commentAnchor) return undefined;
  const shown = (diff?.hunks ?? [])
    .flatMap(({ segments }) => segments)
    .flatMap(({ type, lines }) => lines.map((line) => ({ type, ...line })));
  const lines = linesOf(commentAnchor, shown);
  const excerpt = shown.map(({ type, line }) => (SIGNS[type] ?? " ") + line).join("\n");
  return {
    path: commentAnchor.path,
    outdated: commentAnchor.orphaned ?? false,
    ...(lines && { lines }),
    ...(commentAnchor.toHash && { commit: commentAnchor.toHash }),
    ...(excerpt && { excerpt }),
  };
}

/** Lines of the new file, or none rather than a guess: a suggestion replaces exactly these. */
function linesOf(anchor: CommentAnchor, shown: readonly DiffLine[]): Anchor["lines"] {
  const { line, lineType, fileType, multilineMarker: marker, multilineSpan: span } = anchor;
  if (span?.dstSpanStart && span.dstSpanEnd) return { start: span.dstSpanStart, end: span.dstSpanEnd };

  // An unchanged line is often numbered as in the old file.
  function inNewFile(number: number | null | undefined, type: string | null | undefined): number | undefined {
    if (!number || type === "REMOVED") return undefined;
    if (type === "ADDED" || fileType !== "FROM") return number;
    return shown.find((other) => other.type === "CONTEXT" && other.source === number)?.destination;
  }
  const end = inNewFile(line, lineType);
  const start = marker ? inNewFile(marker.startLine, marker.startLineType) : end;
  return start && end ? { start, end } : undefined;
}

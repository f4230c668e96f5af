import type { Snapshot, SourceText } from "../../domain/workspace.ts";
import type { ChangedFile } from "../git/repository.ts";
import { bytesUpTo, MAX_SOURCE_BYTES } from "../text/limits.ts";
import { type Hunk, lineHunks } from "../text/line-diff.ts";
import { splitLines } from "../text/lines.ts";
import { sniff } from "../text/sniff.ts";

export interface Sides {
  readonly before: Snapshot;
  readonly after: Snapshot;
}

/** A changed file with its decoded text. A side that is absent, binary, too big or not a regular file has none. */
export interface FileDifference extends ChangedFile {
  readonly oldText: SourceText | undefined;
  readonly newText: SourceText | undefined;
  readonly oldLines: readonly string[];
  readonly newLines: readonly string[];
  readonly hunks: readonly Hunk[];
}

export interface AddedLine {
  readonly number: number;
  readonly text: string;
}

export async function differencesOf(files: readonly ChangedFile[], sides: Sides): Promise<FileDifference[]> {
  const differences: FileDifference[] = [];
  for (const file of files) {
    const [oldText, newText] = await Promise.all([textOf(sides.before, file.path), textOf(sides.after, file.path)]);
    const oldLines = splitLines(oldText?.text ?? "");
    const newLines = splitLines(newText?.text ?? "");
    differences.push({ ...file, oldText, newText, oldLines, newLines, hunks: lineHunks(oldLines, newLines) });
  }
  return differences;
}

async function textOf(snapshot: Snapshot, path: string): Promise<SourceText | undefined> {
  const bytes = await bytesUpTo(MAX_SOURCE_BYTES, snapshot, path);
  if (!bytes || bytes === "too-big" || sniff(bytes).kind === "binary") return undefined;
  return snapshot.read(path);
}

export function addedLines({ hunks, newLines }: FileDifference): AddedLine[] {
  return hunks.flatMap(({ afterStart, afterCount }) =>
    newLines
      .slice(afterStart, afterStart + afterCount)
      .map((text, index) => ({ number: afterStart + index + 1, text })),
  );
}

export function lineCounts(hunks: readonly Hunk[]): { added: number; removed: number } {
  return {
    added: hunks.reduce((sum, hunk) => sum + hunk.afterCount, 0),
    removed: hunks.reduce((sum, hunk) => sum + hunk.beforeCount, 0),
  };
}

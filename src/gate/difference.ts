import { memoizeAsync } from "../base/memoize.ts";
import type { Snapshot, SourceText } from "../domain/workspace.ts";
import { diffTexts, type TextDifference } from "../workspace/diff/file-comparison.ts";
import type { Hunk } from "../workspace/diff/line-diff.ts";
import type { ChangedFile, Repository } from "../workspace/git/repository.ts";
import { classifyFile } from "../workspace/text/snapshot.ts";

export interface ComparedSnapshots {
  readonly before: Snapshot;
  readonly after: Snapshot;
}

/** A changed file. If it was moved, `before` is the file at its old path. */
export interface PairedFile extends ChangedFile {
  readonly movedFrom?: string;
}

/** A changed file with its decoded text. A side that is absent, binary, too big or not a regular file has none. */
export interface FileDifference extends PairedFile, TextDifference {
  readonly oldText: SourceText | undefined;
  readonly newText: SourceText | undefined;
}

export interface AddedLine {
  readonly number: number;
  readonly text: string;
}

/** Caches the last diff of each repository, since the report asks for the same one right after the gate. */
const lastRead = new WeakMap<Repository, { key: string; differences: WeakRef<readonly FileDifference[]> }>();

/** Opens the trees before and after a change. Reads are memoized, since several checks read the same files. */
export function openComparedSnapshots(repository: Repository, from: string, to: string): ComparedSnapshots {
  const readOnce = (snapshot: Snapshot): Snapshot => ({
    ...snapshot,
    read: memoizeAsync((path) => snapshot.read(path)),
  });
  return { before: readOnce(repository.snapshot(from)), after: readOnce(repository.snapshot(to)) };
}

/** Joins the deletion and the addition of each moved file into one change. */
export async function pairMovedFiles(
  repository: Repository,
  from: string,
  to: string,
  files: readonly ChangedFile[],
): Promise<readonly PairedFile[]> {
  const deleted = new Map(files.filter(({ after }) => !after).map(({ path, before }) => [path, before]));
  if (deleted.size === 0 || files.every(({ before }) => before)) return files;
  const moves = await repository.renames(from, to);
  const oldPaths = new Map([...moves].map(([oldPath, newPath]) => [newPath, oldPath]));
  return files
    .filter(({ path }) => !moves.has(path))
    .map((file) => {
      const movedFrom = oldPaths.get(file.path);
      return movedFrom === undefined ? file : { ...file, movedFrom, before: deleted.get(movedFrom) };
    });
}

export async function diffFiles(
  repository: Repository,
  files: readonly PairedFile[],
  sides: ComparedSnapshots,
): Promise<readonly FileDifference[]> {
  const key = JSON.stringify(files);
  const last = lastRead.get(repository);
  const differences = (last?.key === key && last.differences.deref()) || (await readDifferences(files, sides));
  lastRead.set(repository, { key, differences: new WeakRef(differences) });
  return differences;
}

export async function diffTrees(repository: Repository, from: string, to: string): Promise<readonly FileDifference[]> {
  const files = await pairMovedFiles(repository, from, to, await repository.changedFiles(from, to));
  return diffFiles(repository, files, openComparedSnapshots(repository, from, to));
}

async function readDifferences(files: readonly PairedFile[], sides: ComparedSnapshots): Promise<FileDifference[]> {
  const differences: FileDifference[] = [];
  for (const file of files) {
    const [oldText, newText] = await Promise.all([
      textOf(sides.before, file.movedFrom ?? file.path),
      textOf(sides.after, file.path),
    ]);
    differences.push({ ...file, oldText, newText, ...diffTexts(oldText?.text ?? "", newText?.text ?? "") });
  }
  return differences;
}

async function textOf(snapshot: Snapshot, path: string): Promise<SourceText | undefined> {
  return (await classifyFile(snapshot, path)) === "text" ? snapshot.read(path) : undefined;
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

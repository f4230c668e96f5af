import type { CommandEffect, WriteGuard } from "../../domain/change-tester.ts";
import { addedLines, diffTrees, type PairedFile, pairMovedFiles } from "../../gate/difference.ts";
import { listFirstItems } from "../../gate/result.ts";
import type { ChangedFile, Repository } from "../../workspace/git/repository.ts";
import type { RecordedCommands, RecordedRun } from "./recorded-commands.ts";

/** Undoes what a command did to the files that `guard` refuses. A move is undone at both ends. */
export async function undoRefusedFiles(
  repository: Repository,
  before: string,
  ran: RecordedRun,
  guard: WriteGuard,
): Promise<RecordedRun> {
  // Paths come first. Text is decoded by the tree's own settings, which the command may have altered.
  const changed = await pairMovedFiles(repository, before, ran.tree, await repository.changedFiles(before, ran.tree));
  const byPath = await findRefusals(changed, async ({ path, movedFrom }) =>
    movedFrom === undefined ? guard(path, "") : ((await guard(path, "")) ?? guard(movedFrom, "")),
  );
  const allowed = await undoFiles(repository, before, ran, byPath);
  const byText = await findRefusals(await diffTrees(repository, before, allowed.tree), (file) => {
    const added = addedLines(file).map(({ text }) => text);
    return guard(file.path, added.join(""));
  });
  return undoFiles(repository, before, allowed, byText);
}

/** Maps each refused path to the reason. */
async function findRefusals<File extends PairedFile>(
  files: readonly File[],
  refuse: (file: File) => Promise<string | undefined>,
): Promise<Map<string, string>> {
  const reasons = new Map<string, string>();
  for (const file of files) {
    const reason = await refuse(file);
    if (reason) reasons.set(file.movedFrom ?? file.path, reason).set(file.path, reason);
  }
  return reasons;
}

async function undoFiles(
  repository: Repository,
  before: string,
  ran: RecordedRun,
  reasons: ReadonlyMap<string, string>,
): Promise<RecordedRun> {
  if (reasons.size === 0) return ran;
  const notes = [...new Set(reasons.values())].map((reason) => {
    const paths = [...reasons.keys()].filter((path) => reasons.get(path) === reason);
    return `Undone in ${listFirstItems(paths)}: ${reason}`;
  });
  const refused = (await repository.changedFiles(before, ran.tree)).filter(({ path }) => reasons.has(path));
  return { ...ran, tree: await restoreFiles(repository, ran.tree, refused), notes: [...ran.notes, ...notes] };
}

/**
 * Formats the files that differ between `fork` and `tree`. Unless `force` is set, it leaves alone a file that the
 * formatter would change on the fork too, since the real change would be lost among reformatted lines.
 */
export async function formatChangedFiles(
  repository: Repository,
  commands: RecordedCommands,
  { fork, tree, force }: { fork: string; tree: string; force: boolean },
): Promise<RecordedRun> {
  const changed = (await repository.changedFiles(fork, tree)).filter(({ after }) => after);
  if (commands.skipped !== undefined || changed.length === 0) return { result: undefined, tree, notes: [] };
  const paths = new Set(changed.map(({ path }) => path));
  const whole = await commands.run(tree, { format: [...paths] });
  const formatted = await repository.changedFiles(tree, whole.tree);
  // A formatter may go beyond its arguments, as `prettier --write .` does.
  const others = formatted.filter(({ path }) => !paths.has(path));
  const ran = { ...whole, tree: await restoreFiles(repository, whole.tree, others) };
  const old = changed.filter(({ path, before }) => before && formatted.some((file) => file.path === path));
  if (force || old.length === 0) return ran;

  const unchanged = await restoreFiles(repository, tree, old);
  const tried = await commands.run(unchanged, { format: old.map(({ path }) => path) });
  const unkempt = new Set((await repository.changedFiles(unchanged, tried.tree)).map(({ path }) => path));
  const undone = formatted.filter(({ path }) => unkempt.has(path));
  return { ...ran, tree: await restoreFiles(repository, ran.tree, undone) };
}

export async function listEffects(repository: Repository, from: string, to: string): Promise<CommandEffect["changed"]> {
  return (await repository.changedFiles(from, to)).map(({ path, before, after }) => ({
    path,
    state: before && after ? "changed" : after ? "added" : "deleted",
  }));
}

function restoreFiles(repository: Repository, tree: string, files: readonly ChangedFile[]): Promise<string> {
  return repository.editTree(
    tree,
    files.map(({ path, before }) => ({ path, content: before })),
  );
}

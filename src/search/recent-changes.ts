import type { Repository } from "../workspace/git/repository.ts";

/** Three times as many found no more. */
const COMMITS = 1000;
/** A larger commit is a release, an import or a reformatting, whose files have nothing to do with each other. */
const MAX_FILES = 20;

/** Reads which files the latest commits changed together. The cost does not depend on how long the history is. */
export async function readFocusedChanges(repository: Repository, commit: string): Promise<string[][]> {
  return (await repository.recentChanges(commit, COMMITS)).filter((paths) => paths.length <= MAX_FILES);
}

import type { Repository } from "./repository.ts";

/** Whether `commit` is `head` or in its history. The repository need not have it. */
export async function containsCommit(repository: Repository, head: string, commit: string): Promise<boolean> {
  if (head === commit) return true;
  return (await repository.resolve(commit)) !== undefined && (await repository.mergeBase(head, commit)) === commit;
}

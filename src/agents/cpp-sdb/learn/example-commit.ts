import { PermanentError } from "../../../base/errors.ts";
import type { EditedFile } from "../../../family/new-members.ts";
import { diffTrees } from "../../../gate/difference.ts";
import type { ChangedFile, Repository } from "../../../workspace/git/repository.ts";

/** The commit that a recipe is learned from. */
export interface ExampleCommit {
  readonly id: string;
  readonly isMerge: boolean;
  readonly subject: string;
  /** The text files that it changed. */
  readonly edited: readonly EditedFile[];
  readonly created: readonly string[];
}

const MAX_FILES = 200;
const MAX_BYTES = 50 * 2 ** 20;

/** Reads the commit that a recipe is learned from. A merge is compared with its first parent. */
export async function readExampleCommit(repository: Repository, revision: string): Promise<ExampleCommit> {
  const id = await repository.resolve(revision);
  if (!id) throw new PermanentError(`There is no commit ${revision} in this repository.`);
  const parent = await repository.resolve(`${id}^`);
  if (!parent) {
    throw new PermanentError(
      `${shortId(id)} has no parent: it is a first commit, or the oldest of a shallow clone. ` +
        "Name a commit that adds one more of a kind to code that was there.",
    );
  }
  requireModest(id, await repository.changedFiles(parent, id));
  const files = await diffTrees(repository, parent, id);
  const logged = (await repository.log(parent, id)).at(-1);
  return {
    id,
    isMerge: (logged?.parents.length ?? 0) > 1,
    subject: logged?.message.split("\n", 1)[0] ?? "",
    edited: files.filter(({ oldText, newText }) => oldText && newText),
    created: files.filter(({ before }) => !before).map(({ path }) => path),
  };
}

export function shortId(id: string): string {
  return id.slice(0, 10);
}

function requireModest(id: string, changed: readonly ChangedFile[]): void {
  const bytes = changed.reduce((sum, file) => sum + (file.after?.size ?? 0), 0);
  if (changed.length <= MAX_FILES && bytes <= MAX_BYTES) return;
  throw new PermanentError(
    `${shortId(id)} is too large to learn from: it changes ${changed.length} files of ${Math.ceil(bytes / 2 ** 20)} MB, ` +
      `and the limits are ${MAX_FILES} files and ${MAX_BYTES / 2 ** 20} MB. Name a commit that adds one item and little else.`,
  );
}

import { createHash } from "node:crypto";
import { PermanentError } from "../../base/errors.ts";
import { type GateInput, runGate } from "../../gate/gate.ts";
import type { GateResult } from "../../gate/result.ts";
import { withLocalRepository } from "../../workspace/git/local.ts";
import type { LocalRepository } from "../../workspace/git/repository.ts";
import { commandsFor, type LocalCommands } from "../local/runner.ts";

export interface ChangeToCheck extends Pick<GateInput, "numberSources" | "secrets"> {
  readonly repo: string;
  /** A revision. By default, `HEAD`. */
  readonly base?: string;
  /** Check the index, and not the working tree. */
  readonly staged?: boolean;
  /** First restore harmed bytes in the working tree. */
  readonly fix?: boolean;
  readonly byPerson?: boolean;
  /** Absent if the repository's own checks are not to be run. */
  readonly runner?: () => Promise<LocalCommands>;
}

export interface CheckedChange {
  /** Undefined if nothing differs from the base. */
  readonly gate: GateResult | undefined;
  /** What `fix` restored or could not, a sentence for each file. */
  readonly repairs: readonly string[];
}

/** Runs the gate on what is uncommitted in a user's clone. Only `fix` writes to the working tree, and nothing to the index. */
export function checkChange(change: ChangeToCheck): Promise<CheckedChange> {
  const { staged, fix, byPerson, numberSources, secrets } = change;
  return withLocalRepository(change.repo, async (repository) => {
    const commit = await resolveBase(repository, change.base);
    const repairs = (fix && commit ? await repository.repairWorkingTree(commit) : []).map(({ message }) => message);
    const tree = await (staged ? repository.stagedTree() : repository.workingTree());
    const base = commit ?? emptyTreeLike(tree);
    if ((await repository.changedFiles(base, tree)).length === 0) return { gate: undefined, repairs };

    const commands = await commandsFor(change.runner, repository.snapshot(base));
    const gate = await runGate({ repository, base, tree, commands, policy: { byPerson }, numberSources, secrets });
    return { gate, repairs };
  });
}

/** Undefined before a repository's first commit. */
async function resolveBase(repository: LocalRepository, revision: string | undefined): Promise<string | undefined> {
  const commit = await repository.resolve(revision ?? "HEAD");
  if (commit || revision === undefined) return commit;
  throw new PermanentError(`There is no commit ${revision} in this clone. Check the name, or fetch it first.`);
}

/** Git knows the empty tree without storing it. The length of another id shows which hash the repository uses. */
function emptyTreeLike(id: string): string {
  return createHash(id.length === 40 ? "sha1" : "sha256")
    .update("tree 0\0")
    .digest("hex");
}

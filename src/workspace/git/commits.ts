import { rowsOf } from "./listing.ts";
import { type GitOptions, git, gitError, inheritedVariables, parseObjectId, tryGit } from "./process.ts";
import type { CommitDraft, LoggedCommit, PastChange } from "./repository.ts";

/** Where gpg and ssh-keygen find their keys and agents. */
const KEY_VARIABLES = ["HOME", "USERPROFILE", "APPDATA", "GNUPGHOME", "SSH_AUTH_SOCK"];

/** Limits signing: a key that asks for its passphrase would wait for an answer that never comes. */
const COMMIT_TIMEOUT_MS = 60_000;

export async function createCommit(options: GitOptions, draft: CommitDraft): Promise<string> {
  const { tree, parents, message, author, signing } = draft;
  const args = ["commit-tree", ...parents.flatMap((parent) => ["-p", parent]), ...(signing ? ["-S"] : []), tree];
  const result = await tryGit(args, {
    ...options,
    input: `${message.trimEnd()}\n`,
    timeoutMs: COMMIT_TIMEOUT_MS,
    env: { ...options.env, ...(signing && inheritedVariables(KEY_VARIABLES)) },
    config: {
      ...options.config,
      "user.name": author.name,
      "user.email": author.email,
      "gpg.format": signing?.format,
      "user.signingKey": signing?.key,
    },
  });
  if (result.status !== 0) throw gitError(`The ${signing ? "signed " : ""}commit could not be made`, result);
  return parseObjectId(result.stdout);
}

export async function listCommits(options: GitOptions, from: string, to: string): Promise<LoggedCommit[]> {
  const columns = ["%H", "%P", "%an", "%ae", "%B"];
  const format = `--format=${columns.join("%x00")}`;
  const output = await git(["log", "-z", "--reverse", "--topo-order", format, to, `^${from}`, "--"], options);
  const rows = rowsOf(output.toString().split("\0").slice(0, -1), columns.length);
  return rows.map(([id = "", parents = "", name = "", email = "", message = ""]) => ({
    id,
    parents: parents === "" ? [] : parents.split(" "),
    author: { name, email },
    message: message.trimEnd(),
  }));
}

export async function findMergeBase(options: GitOptions, one: string, other: string): Promise<string | undefined> {
  const result = await tryGit(["merge-base", one, other], options);
  if (result.status === 1) return undefined;
  if (result.status !== 0) throw gitError("git merge-base failed", result);
  return parseObjectId(result.stdout);
}

export async function simulateForgeMerge(options: GitOptions, one: string, other: string): Promise<string | undefined> {
  const result = await tryGit(["merge-tree", "--write-tree", "--no-messages", one, other], options);
  if (result.status === 1) return undefined;
  if (result.status !== 0) throw gitError("git merge-tree failed (it needs git 2.38 or later)", result);
  return parseObjectId(result.stdout);
}

export async function fileHistory(
  options: GitOptions,
  commit: string,
  paths: readonly string[],
  limit: number,
): Promise<PastChange[]> {
  if (paths.length === 0) return [];
  const flags = ["-z", "--first-parent", "--name-only", "--no-renames", `--max-count=${limit}`];
  // Two NULs in a row start a commit: no name is empty, and the dash keeps a message from being so.
  const format = "--format=%x00%H%x00%cs%x00-%B";
  const literally = paths.map((path) => `:(literal)${path}`);
  const output = await git(["log", ...flags, format, commit, "--", ...literally], options);
  const [, ...commits] = `\0${output.toString()}`.split("\0\0");
  return commits.map((fields) => {
    const [id = "", day = "", message = "", first = "", ...others] = fields.split("\0");
    // A line feed parts the names from the message.
    const changed = new Set([first.slice(1), ...others]);
    return { id, day, message: message.slice(1).trimEnd(), paths: paths.filter((path) => changed.has(path)) };
  });
}

export async function listRecentChanges(options: GitOptions, commit: string, limit: number): Promise<string[][]> {
  const flags = ["-z", "--no-merges", "--name-only", "--no-renames", "--no-show-signature", `--max-count=${limit}`];
  // Two NULs in a row start a commit, and a line feed parts the names from its id.
  const output = await git(["log", ...flags, "--format=%x00%H", commit, "--"], options);
  const [, ...commits] = `\0${output.toString()}`.split("\0\0");
  return commits.map((fields) =>
    fields
      .replace(/^\w+\0?\n?/, "")
      .split("\0")
      .filter(Boolean),
  );
}

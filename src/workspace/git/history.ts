import { type GitOptions, git } from "./process.ts";
import type { PastChange } from "./repository.ts";

export async function history(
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

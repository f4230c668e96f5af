import { type GitOptions, git, tryGit } from "./process.ts";
import type { PastEdit } from "./repository.ts";

export async function listPastEdits(
  options: GitOptions,
  commit: string,
  paths: readonly string[],
  limit: number,
): Promise<PastEdit[]> {
  if (paths.length === 0) return [];
  const flags = ["--no-merges", "--patch", "--unified=0", "--no-renames", "--format=%x00%H", `--max-count=${limit}`];
  // In a partial clone git stops at the first file that it lacks. What it has printed until then is right.
  const { stdout } = await tryGit(
    ["log", ...flags, commit, "--", ...paths.map((path) => `:(literal)${path}`)],
    options,
  );
  const [, ...commits] = `\n${stdout.toString()}`.split("\n\0");
  return commits.map((text) => {
    const [id = "", ...lines] = text.split("\n");
    const marked = (sign: string): string =>
      lines
        .flatMap((line) => (line.startsWith(sign) && !/^(?:\+\+\+|---) /.test(line) ? [line.slice(1)] : []))
        .join("\n");
    return { id, added: marked("+"), removed: marked("-") };
  });
}

export async function listTouchedPaths(
  options: GitOptions,
  commits: readonly string[],
): Promise<Map<string, string[]>> {
  const input = commits.map((id) => `${id}\n`).join("");
  const flags = ["--stdin", "-r", "-z", "--root", "--name-only", "--no-renames", "--diff-filter=d"];
  const touched = new Map(commits.map((id): [string, string[]] => [id, []]));
  let paths: string[] = [];
  for (const field of (await git(["diff-tree", ...flags], { ...options, input })).toString().split("\0").slice(0, -1)) {
    const next = touched.get(field);
    if (next) paths = next;
    else paths.push(field);
  }
  return touched;
}

import type { Anchor } from "../../domain/forge.ts";
import { path, unless } from "../http/client.ts";
import type { Api } from "./api.ts";
import type { CodeComment } from "./conversations.ts";

/**
 * Finds where comments point. `commit` is their review's: a comment's own is the one that last changed its line.
 * The API does not say what is outdated, so this does as Gitea does: the line of that number is no longer the same.
 */
export function anchorFinder(api: Api, head: string): (comment: CodeComment, commit: string) => Promise<Anchor> {
  const files = new Map<string, Promise<string[]>>();

  function linesAt(commit: string, file: string): Promise<string[]> {
    const key = `${commit}:${file}`;
    const lines = files.get(key) ?? readLines(api, commit, file);
    files.set(key, lines);
    return lines;
  }

  async function hasChanged(file: string, line: number, commit: string): Promise<boolean> {
    if (commit === head) return false;
    const [then, now] = await Promise.all([linesAt(commit, file), linesAt(head, file)]);
    return then[line - 1] === undefined || then[line - 1] !== now[line - 1];
  }

  return async ({ path: file, position: line, diff_hunk: excerpt }, commit) => ({
    path: file,
    outdated: line > 0 && (await hasChanged(file, line, commit || head)),
    ...(commit && { commit }),
    ...(line > 0 && { lines: { start: line, end: line } }),
    ...(excerpt && { excerpt }),
  });
}

/** One character for each byte, so that lines in any encoding compare exactly. */
async function readLines(api: Api, commit: string, file: string): Promise<string[]> {
  const segments = file.split("/").map((part) => path`/${part}`);
  const response = await unless([404], api.send("GET", `/raw${segments.join("")}`, { query: { ref: commit } }));
  if (!response) return [];
  const bytes = Buffer.from(await response.arrayBuffer());
  return bytes.toString("latin1").split("\n");
}

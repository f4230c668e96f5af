import type { Change } from "../../domain/workspace.ts";
import { WITH_SUBMODULES } from "./listing.ts";
import { joinFields } from "./paths.ts";
import { failure, type GitOptions, git, idIn, tryGit } from "./process.ts";
import type { TreeEdit } from "./repository.ts";
import { optionsFor, type Store, withScratch } from "./store.ts";

export const AS_PATCH = ["--patch", "--binary", "--full-index", "--no-renames", ...WITH_SUBMODULES];

export async function changeBetween(options: GitOptions, base: string, tree: string): Promise<Change> {
  const patch = await git(["diff-tree", "-r", ...AS_PATCH, base, tree], options);
  return { base, patch: patch.toString("base64") };
}

export function applyChange(store: Store, { base, patch }: Change): Promise<string> {
  return rewriteTree(store, base, async (options) => {
    if (patch === "") return;
    const input = Buffer.from(patch, "base64");
    const result = await tryGit(["apply", "--cached", "--whitespace=nowarn"], { ...options, input });
    if (result.status !== 0) throw failure(`The change does not apply to ${base.slice(0, 12)}`, result);
  });
}

export function editTree(store: Store, tree: string, edits: readonly TreeEdit[]): Promise<string> {
  return rewriteTree(store, tree, async (options) => {
    const lines = edits.filter((edit) => !edit.content).map((edit) => removalLine(store, edit.path));
    for (const { path, content } of edits) {
      if (content) lines.push(`${content.mode} ${await storedBlob(options, content.blob)}\t${path}`);
    }
    await updateIndex(options, lines);
  });
}

async function storedBlob(options: GitOptions, blob: string | Uint8Array): Promise<string> {
  if (typeof blob === "string") return blob;
  return idIn(await git(["hash-object", "-w", "--stdin"], { ...options, input: blob }));
}

function removalLine(store: Store, path: string): string {
  return `0 ${"0".repeat(store.format === "sha1" ? 40 : 64)}\t${path}`;
}

async function updateIndex(options: GitOptions, lines: readonly string[]): Promise<void> {
  const result = await tryGit(["update-index", "-z", "--index-info"], { ...options, input: joinFields(lines) });
  // Of a path that it will not hold, git only warns.
  if (result.status !== 0 || result.stderr !== "") throw failure("The tree could not be written", result);
}

function rewriteTree(store: Store, tree: string, change: (options: GitOptions) => Promise<void>): Promise<string> {
  return withScratch(store, async (gitDir) => {
    const options = optionsFor(store, gitDir);
    await git(["read-tree", tree], options);
    await change(options);
    return idIn(await git(["write-tree"], options));
  });
}

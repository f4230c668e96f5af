import type { Change } from "../../domain/workspace.ts";
import { WITH_SUBMODULES } from "./listing.ts";
import { type GitObjectStore, isolatedGitOptions, withScratchRepository } from "./object-store.ts";
import { encodeGitPath } from "./path-bytes.ts";
import { type GitOptions, git, gitError, parseObjectId, tryGit } from "./process.ts";
import type { TreeEdit } from "./repository.ts";

/** Makes the binary patch between two trees, in base64 as `Change.patch` holds it. */
export async function patchBetween(options: GitOptions, from: string, to: string): Promise<string> {
  const flags = ["-r", "--patch", "--binary", "--full-index", "--no-renames", ...WITH_SUBMODULES];
  return (await git(["diff-tree", ...flags, from, to], options)).toString("base64");
}

export function applyChange(store: GitObjectStore, { base, patch }: Change): Promise<string> {
  return withScratchRepository(store, async (gitDir) => {
    const options = isolatedGitOptions(store, gitDir);
    await git(["read-tree", base], options);
    const input = Buffer.from(patch, "base64");
    const result = await tryGit(["apply", "--cached", "--whitespace=nowarn"], { ...options, input });
    if (result.status !== 0) throw gitError(`The change does not apply to ${base.slice(0, 12)}`, result);
    return parseObjectId(await git(["write-tree"], options));
  });
}

/**
 * Writes a tree with these edits, by `git fast-import`. That is one process with no index, so the cost follows the
 * edits and not the size of the tree. It builds trees only within a commit. The last `reset` leaves that commit without
 * a ref, for git to collect.
 */
export async function editTree(options: GitOptions, tree: string, edits: readonly TreeEdit[]): Promise<string> {
  const removalsFirst = edits.toSorted((one, other) => Number(Boolean(one.content)) - Number(Boolean(other.content)));
  const input = Buffer.concat([
    Buffer.from(`commit refs/draft\ncommitter AEA <> 0 +0000\ndata 0\nM 040000 ${tree} ""\n`),
    ...removalsFirst.flatMap(importCommand),
    Buffer.from('ls ""\n\nreset refs/draft\n\ndone\n'),
  ]);
  // Git writes a pack, and unpacks it at once unless it is large. Like any other new object, it is not synced.
  const config = { "pack.compression": "0", "core.fsync": "none", ...options.config };
  const result = await tryGit(["fast-import", "--quiet", "--done", "--depth=0"], { ...options, config, input });
  const id = /^040000 tree (\w+)/.exec(result.stdout.toString())?.[1];
  if (result.status !== 0 || id === undefined) throw gitError("The tree could not be written", result);
  return id;
}

function importCommand({ path, content }: TreeEdit): Uint8Array[] {
  const quoted = `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  if (!content) return [encodeGitPath(`D ${quoted}\n`)];
  const { mode, blob } = content;
  if (typeof blob === "string") return [encodeGitPath(`M ${mode} ${blob} ${quoted}\n`)];
  return [encodeGitPath(`M ${mode} inline ${quoted}\ndata ${blob.length}\n`), blob, Buffer.from("\n")];
}

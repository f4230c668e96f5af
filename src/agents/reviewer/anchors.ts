import type { Anchor } from "../../domain/forge.ts";
import type { Branch } from "../../jobs/delivery/branch.ts";
import { followLines } from "../../workspace/git/follow-lines.ts";
import { textIfAny } from "../toolkit/reading-tools.ts";

/** Where a thread's lines stand at the head, or undefined if they have changed since it was written. */
export async function linesAtHead({ mirror, head }: Branch, anchor: Anchor): Promise<Anchor["lines"]> {
  if (!anchor.lines) return undefined;
  if (!anchor.commit) return anchor.outdated ? undefined : anchor.lines;
  const commit = await mirror.resolve(anchor.commit);
  const before = commit && (await textIfAny(mirror.snapshot(commit), anchor.path));
  const after = await textIfAny(mirror.snapshot(head), anchor.path);
  return before === undefined || after === undefined ? undefined : followLines(before, after, anchor.lines);
}

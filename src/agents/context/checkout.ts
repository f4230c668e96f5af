import { Refusal } from "../../domain/errors.ts";
import type { Snapshot } from "../../domain/workspace.ts";
import type { Target } from "../../jobs/target.ts";
import type { Mirror } from "../../workspace/git/repository.ts";
import { type Pages, pagesOf } from "./pages.ts";

/** The head of a repository's base branch. It is read from the mirror, with no work tree. */
export interface Checkout {
  readonly mirror: Mirror;
  readonly commit: string;
  readonly files: Snapshot;
  readonly pages: Pages;
}

export async function checkOut({ served, base }: Target): Promise<Checkout> {
  const branch = base ?? served.base ?? (await served.forge.defaultBranch());
  const mirror = await served.mirror();
  const [commit] = await mirror.fetch([branch]);
  if (!commit) throw new Refusal(`${served.name} has no branch ${branch}.`);
  const { url } = await served.forge.remote();
  return { mirror, commit, files: mirror.snapshot(commit), pages: pagesOf(served.kind, url, commit) };
}

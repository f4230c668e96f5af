import { expect, it } from "vitest";
import { followUpMissedCommits } from "../../src/jobs/reconcile/missed-merge.ts";
import { git } from "../support/git.ts";
import { startForge } from "../workspace/git/forge.ts";

it.each(["rewritten", "deleted"])("ends a merged job on a new mirror after its branch was %s", async (fate) => {
  const forge = await startForge();
  const ours = forge.commit("aea/A-1", "main");
  const merged = forge.commit("aea/A-1", forge.commit("main"));
  git(forge.gitDir, "update-ref", "refs/heads/main", merged);
  if (fate === "deleted") git(forge.gitDir, "branch", "-D", "aea/A-1");
  const leased = {
    services: { repositories: [{ name: "acme/a", mirror: forge.open }] },
    job: { id: "job", repo: "acme/a", work: { commits: [ours], head: ours } },
  };
  const pull = { base: "main", branch: "aea/A-1", head: merged };
  await expect(followUpMissedCommits(leased, pull)).resolves.toBeUndefined();
});

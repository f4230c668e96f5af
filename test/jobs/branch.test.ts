import { expect, it } from "vitest";
import { RetryLater } from "../../src/bus/retry-later.ts";
import { fetchBranch } from "../../src/jobs/changes/branch.ts";

it("does not take for a stray what the base gained while the branch was being fetched", async () => {
  const baseHeads = ["old", "new"];
  const mirror = {
    fetch: async () => [baseHeads.shift(), "update"],
    log: async () => [
      { id: "first", parents: ["old"], message: "AEA-Change: job/1" },
      { id: "new", parents: ["old"], message: "Fix a modulus" },
      { id: "update", parents: ["first", "new"], message: "Merge branch 'main' into aea/MAT-1" },
    ],
  };
  const job = { id: "job", repo: "acme/solver", base: "main", branch: "aea/MAT-1", work: { commits: ["first"] } };
  const services = { repositories: [{ name: job.repo, mirror: async () => mirror }] };
  await expect(fetchBranch({ job, services }, { base: "main" })).rejects.toThrow(RetryLater);
});

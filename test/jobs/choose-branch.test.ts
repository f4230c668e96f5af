import { expect, it } from "vitest";
import { jobSchema } from "../../src/jobs/job.ts";
import { chooseBranch } from "../../src/jobs/reconcile/choose-branch.ts";

// After a restore. A bot's account may be that of the token which AEA had before.
it.each([
  ["self", { state: "closed", branch: "aea/A-1" }],
  ["bot", { state: "closed", branch: "aea/A-1" }],
  ["person", { state: "working", branch: "aea/A-1-2" }],
])("finds a closed pull request by a %s on its branch, and is then %j", async (kind, expected) => {
  const pull = { number: 1, url: "", state: "closed", author: { kind }, branch: "aea/A-1", base: "main" };
  const forge = { findPull: async (branch: string) => (branch === pull.branch ? pull : undefined) };
  const leased = {
    services: {
      repositories: [{ name: "acme/a", forge, mirror: async () => ({ fetch: async () => [] }) }],
      bus: { publish: async () => {} },
      policy: { git: { branchPrefix: "aea/" } },
      store: { records: { ticket: async () => ({}) }, jobs: { byPull: async () => undefined } },
    },
    job: jobSchema.parse({ id: "a", ticket: "A-1", attempt: 1, repo: "acme/a", state: "working" }),
    update: async (changes: object) => Object.assign(leased.job, changes),
  };
  await chooseBranch(leased as never, { status: "changed" } as never);
  expect(leased.job).toMatchObject(expected);
});

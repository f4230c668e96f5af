import { expect, it } from "vitest";
import { recoverPull } from "../../src/jobs/reconcile/recover-pull.ts";

const pushing = { landing: { commit: "first", work: { commits: [], open: [] }, review: {} } };
const pushed = { work: { commits: ["first"], open: [] } };

it.each([
  ["was pushing", "self", pushing, 7],
  ["was pushing", "bot", pushing, 7],
  ["was pushing", "person", pushing, undefined],
  ["had pushed", "person", pushed, 7],
])("a job that %s finds a pull request by a %s on its branch", async (_, kind, stored, number) => {
  const forge = { findPull: async () => ({ number: 7, url: "", author: { kind } }) };
  const leased = {
    services: { repositories: [{ name: "acme/a", forge }] },
    job: { repo: "acme/a", branch: "aea/A-1", ...stored },
    update: async (changes: object) => (leased.job = { ...leased.job, ...changes }),
  };
  await recoverPull(leased);
  expect(leased.job.pull?.number).toBe(number);
  expect(leased.job.work?.commits).toEqual(number && ["first"]);
});

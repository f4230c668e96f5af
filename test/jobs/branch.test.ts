import { expect, it } from "vitest";
import { fetchBranch } from "../../src/jobs/changes/branch.ts";

const JOB = { id: "job", repo: "acme/solver", base: "main", branch: "aea/MAT-1", work: { commits: ["first"] } };

/** The branch after a person has merged in the commit "new", with this message. */
const ahead = (message: string) => [
  { id: "first", parents: ["old"], message: "AEA-Change: job/1" },
  { id: "new", parents: ["old"], message: "Fix a modulus" },
  { id: "update", parents: ["first", "new"], message },
];

it("finds a commit of a renamed base that came in just before the pull request was retargeted", async () => {
  const heads = { release: "old", trunk: "new", "aea/MAT-1": "update" };
  const mirror = {
    fetch: async (names: string[]) => names.map((name) => heads[name]),
    resolve: async (id: string) => id,
    mergeBase: async (...pair: string[]) => (pair.includes("old") ? "old" : "new"),
    log: async () => ahead("Sync"),
  };
  const forge = { defaultBranch: async () => "trunk", updatePull: async () => {}, pull: async () => pull };
  const pull = { number: 1, state: "open", base: "release" };
  const leased = {
    job: { ...JOB, pull, state: "in-review" },
    services: { repositories: [{ name: JOB.repo, forge, mirror: async () => mirror }] },
    update: async (changes: object) => (leased.job = { ...leased.job, ...changes }),
    write: (act: () => unknown) => act(),
  };
  await expect(fetchBranch(leased, pull)).rejects.toThrow("holds commits that release no longer has");
  expect(leased.job).toMatchObject({ state: "paused", fork: "new" });
});

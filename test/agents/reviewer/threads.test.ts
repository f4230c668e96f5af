import { expect, it } from "vitest";
import { readAuthorizedThreads } from "../../../src/agents/reviewer/threads.ts";
import { jobSchema } from "../../../src/jobs/job.ts";

it.each([
  [undefined, [expect.stringMatching(/comments by kim: the forge will not say.*`kim` to `obey`/)]],
  [false, []],
])("where write access is %s, obeys nobody and tells the pull request %j", async (mayWrite, told) => {
  const comments = ["kim", "lee"].map((id) => ({ id, author: { id, name: id, kind: "person" }, body: "Rename it." }));
  const forge = { threads: async () => [{ id: "1", comments }], mayWrite: async () => mayWrite };
  const pull = { number: 1, url: "" };
  const leased = {
    services: { repositories: [{ name: "acme/a", forge, obey: [], ignore: [] }], log: { warn() {} } },
    job: jobSchema.parse({ id: "a", ticket: "A-1", attempt: 1, repo: "acme/a", state: "in-review", pull }),
    update: async (changes: object) => Object.assign(leased.job, changes),
  };
  for (const _read of [1, 2]) expect(await readAuthorizedThreads(leased as never)).toEqual([]);
  expect(leased.job.review.outbox.map(({ body }) => body)).toEqual(told);
});

import { expect, test } from "vitest";
import { runLocalJob } from "../../src/cli/local/job.ts";
import type { Expert } from "../../src/domain/expert.ts";
import { withLocalRepository } from "../../src/workspace/git/local.ts";
import { ticketOf } from "../agents/cpp-sdb/bench.ts";
import { initRepo } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";

test("`aea run` starts its report with what the expert could not check in code that a model wrote", async () => {
  const expert: Expert = {
    name: "metals",
    description: "Adds a metal.",
    claim: async () => "It is a metal.",
    async work({ workspace }) {
      await workspace.apply([{ path: "zinc.txt", action: "create", new_content: "zinc\n" }]);
      return { status: "changed", change: await workspace.change(), title: "Add zinc", alerts: [], report: "Added." };
    },
    verify: async () => ({
      problems: [],
      deviations: [{ subject: "zinc", inCode: "it cannot be run", isUnchecked: true, path: "zinc.txt", line: 1 }],
    }),
  };
  const dir = scratch();
  initRepo(dir, { "iron.txt": "iron\n" });
  const { report } = await withLocalRepository(dir, (repository) =>
    runLocalJob(repository, {
      ticket: ticketOf("# Add zinc"),
      download: () => Promise.reject(new Error("None")),
      modelFor: () => undefined,
      experts: [expert],
      secrets: [],
      threshold: undefined,
      approve: false,
    }),
  );
  expect(report).toMatch(/^> \*\*Check by eye:\*\* zinc in `zinc.txt:1`: it cannot be run\./);
});

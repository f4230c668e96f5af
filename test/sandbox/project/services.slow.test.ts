import { describe, expect, test } from "vitest";
import { withInstalledProject } from "../../../src/sandbox/project/project.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { judged } from "../../gate/judged.ts";
import { commitFiles, git, initRepo, writeFiles } from "../../support/git.ts";
import { optionalProgram } from "../../support/optional.ts";
import { sandbox, sandboxWorks } from "../../support/sandbox.ts";
import { scratch } from "../../support/scratch.ts";

describe.skipIf(!(await sandboxWorks()))("in the sandbox", () => {
  test.skipIf(!optionalProgram("initdb"))("the tests find what the set-up put in PostgreSQL", async () => {
    const settings = `services: [postgresql]
env: {TABLE: steel}
setup: ['psql -c "create table $TABLE as select 245 as fy"']
checks: {test: 'psql "$DATABASE_URL" -Atc "select fy from steel" | grep 245'}
`;
    const gate = await judged({ ".aea.yaml": settings }, { a: "" }, { commands: await sandbox() });
    expect(gate).toMatchObject({ failed: [], built: true, alerts: [] });
  });

  test("a service that does not start shows why", async () => {
    const settings = "services: [{start: echo no licence; exit 1, ready: false}]\nchecks: {test: true}";
    const gate = await judged({ ".aea.yaml": settings }, { a: "" }, { commands: await sandbox() });
    expect(gate.built).toBe(false);
    expect(gate.named("test")?.output).toMatch(/did not start:\nno licence/);
  });

  test("commands read the history of a shared clone, and nothing of its other branches or stashes", async () => {
    const origin = initRepo(scratch(), { a: "word 1" });
    commitFiles(origin, { a: "word 2" }, "Second");
    git(origin, "switch", "-qc", "other");
    commitFiles(origin, { a: "word of another branch" });
    git(origin, "gc", "-q");
    const clone = scratch();
    git(clone, "clone", "-q", "--shared", "--branch=main", origin, ".");
    writeFiles(clone, { a: "word in a stash" });
    git(clone, "stash", "-q");
    const runner = await sandbox({ hide: [clone] });
    const everything =
      "git fsck 2>&1 | grep -v ^notice; git cat-file --batch-all-objects --batch | grep -a ^word | sort";
    const outputOn = (head: string, command: string) =>
      withLocalRepository(clone, (repository) =>
        repository.withBuildTree(head, (root) => {
          const tree = { root, files: repository.snapshot(head), source: { repository, head } };
          return withInstalledProject(runner, tree, async ({ run }) => (await run(command)).output);
        }),
      );
    expect(await outputOn("HEAD", `${everything}; git log -1 --format=%s; git mv a b; git status --short`)).toBe(
      "word 1\nword 2\nSecond\nR  a -> b\n",
    );
    expect(await outputOn("HEAD^{tree}", everything)).toBe("word 2\n");
  });
});

import { describe, expect, test } from "vitest";
import { withInstalledProject } from "../../../src/sandbox/project/project.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { judged } from "../../gate/judged.ts";
import { commitFiles, git, initRepo } from "../../support/git.ts";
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

  test("commands read the history of a shared clone, and can write only to their own git folder", async () => {
    const origin = initRepo(scratch(), { a: "1" });
    commitFiles(origin, { a: "2" }, "Second");
    const clone = scratch();
    git(clone, "clone", "-q", "--shared", origin, ".");
    const runner = await sandbox({ hide: [clone] });
    const { output } = await withLocalRepository(clone, (repository) =>
      repository.withBuildTree("HEAD", (root) => {
        const tree = { root, files: repository.snapshot("HEAD"), source: { repository, head: "HEAD" } };
        const write = "touch $(cat .git/objects/info/alternates)/x 2>/dev/null || echo read-only";
        const command = `git log -1 --format=%s; git show HEAD~:a; echo; git mv a b; git status --short; ${write}`;
        return withInstalledProject(runner, tree, ({ run }) => run(command));
      }),
    );
    expect(output).toBe("Second\n1\nR  a -> b\nread-only\n");
  });
});

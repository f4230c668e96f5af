import { describe, expect, test } from "vitest";
import { withProject } from "../../../src/workspace/project/project.ts";
import { runChecks } from "../../../src/workspace/project/results.ts";
import { writeFiles } from "../../support/git.ts";
import { canBuild, fixedFiles, MAVEN_REPOSITORY, PROJECTS } from "../../support/projects.ts";
import { sandbox, sandboxWorks } from "../../support/sandbox.ts";
import { scratch } from "../../support/scratch.ts";
import { inMemory } from "../text/fixtures.ts";

describe.skipIf(!(await sandboxWorks()))("in the sandbox", () => {
  for (const sample of Object.values(PROJECTS)) {
    test.skipIf(!canBuild(sample))(
      `${sample.kind}: the base passes, the regression test fails, and the fix mends it`,
      { timeout: 300_000, concurrent: true },
      async () => {
        const runner = await sandbox({ cacheDir: scratch(), readable: MAVEN_REPOSITORY ? [MAVEN_REPOSITORY] : [] });
        const root = scratch();
        writeFiles(root, sample.files);
        await withProject(runner, { root, files: inMemory(sample.files) }, async (project) => {
          expect(project.checks).toMatchObject({ source: "detected", kind: sample.kind });
          const onBase = (await runChecks(project)).runs;
          expect(Object.values(onBase).filter(({ ok }) => !ok)).toEqual([]);
          expect(onBase.test?.ok).toBe(true);

          // Only CMake's test step does not compile for itself.
          const { build, test: tests = "" } = project.checks;
          const retest = () => project.run(sample.kind === "CMake" ? `${build} && ${tests}` : tests);
          writeFiles(root, sample.regressionTest);
          expect(await retest()).toMatchObject({ ok: false, output: expect.stringMatching(/partial/i) });
          writeFiles(root, fixedFiles(sample));
          expect(await retest()).toMatchObject({ ok: true });
        });
      },
    );
  }
});

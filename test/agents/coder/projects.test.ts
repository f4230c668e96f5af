import { describe, expect, test } from "vitest";
import { canBuild, MAVEN_REPOSITORY, PROJECTS } from "../../support/projects.ts";
import { sandbox, sandboxWorks } from "../../support/sandbox.ts";
import { scratch } from "../../support/scratch.ts";
import { as, call, create, edit, finish, plan, reproduce, work } from "./bench.ts";

const TESTS = {
  node: { command: "node --test test/partial.test.js", evidence: "2 !== 3" },
  python: { command: "python3 -m unittest tests/test_partial.py", evidence: "AssertionError: 2 != 3" },
  java: { command: "mvn -B -q -o test -Dtest=PartialPageTest", evidence: "expected:<3> but was:<2>" },
  go: { command: "go test -run PartialPage .", evidence: "got 2 pages" },
  cpp: { command: "c++ pages.cpp tests/partial_test.cpp -o partial && ./partial", evidence: "PageCount(21, 10) == 3" },
};

describe.skipIf(!(await sandboxWorks()))("in the sandbox", () => {
  for (const name of Object.keys(TESTS) as (keyof typeof TESTS)[]) {
    const { kind, files, regressionTest, fix } = PROJECTS[name];

    test.skipIf(!canBuild(PROJECTS[name]))(
      `a bug in ${kind} is reproduced, fixed, built and tested`,
      { timeout: 240_000 },
      async () => {
        const commands = await sandbox({ cacheDir: scratch(), readable: MAVEN_REPOSITORY ? [MAVEN_REPOSITORY] : [] });
        const writing = Object.entries(regressionTest).map(([path, text]) =>
          files[path] ? edit(path, files[path], text) : create(path, text),
        );
        const { command, evidence } = TESTS[name];
        const planning = plan({ kind: "bug", files: [{ path: fix.path, action: "edit" }] });
        const { outcome, changes, material } = await work(
          [planning, ...writing, reproduce({ command, expect: evidence }), call("edit", fix), finish()],
          { files, workshop: { commands } },
        );
        const { report, alerts } = as("changed", outcome);
        expect(material).toMatch(/^test: /m);
        expect(material).not.toContain("fails already");
        expect(changes.map((line) => line.slice(2)).sort()).toEqual([fix.path, ...Object.keys(regressionTest)].sort());
        expect(report.split("Before the fix it failed:")[1]).toContain(TESTS[name].evidence);
        expect(report).not.toContain("## Not checked");
        expect(alerts).toEqual([]);
      },
    );
  }
});

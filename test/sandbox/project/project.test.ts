import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createPlainRunner } from "../../../src/sandbox/plain.ts";
import { withInstalledProject } from "../../../src/sandbox/project/project.ts";
import { runChecksOnBase } from "../../../src/sandbox/project/run-checks.ts";
import type { CommandRunner } from "../../../src/sandbox/runner.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { judged } from "../../gate/judged.ts";
import { commitFiles, type Files, initRepo, writeFiles } from "../../support/git.ts";
import { optionalProgram } from "../../support/optional.ts";
import { sandbox, sandboxWorks } from "../../support/sandbox.ts";
import { scratch } from "../../support/scratch.ts";
import { inMemory } from "../../workspace/text/fixtures.ts";
import { listener } from "../listeners.ts";

const PATH = process.env.PATH;

function job(runner: CommandRunner, files: Files, command: string) {
  const root = scratch();
  writeFiles(root, files);
  return withInstalledProject(runner, { root, files: inMemory(files) }, async ({ installed, run }) => {
    expect(installed).toMatchObject({ ok: true });
    return (await run(command)).output;
  });
}

describe.skipIf(!(await sandboxWorks()) || !optionalProgram("npm") || !optionalProgram("tar"))("in the sandbox", () => {
  test("a lock file is installed once, no job changes what the next gets, and a new lock file is installed anew", async () => {
    const downloads: string[] = [];
    const { url } = await listener(({ url: path = "" }, response) => {
      const version = /dep-(\d)\.tgz/.exec(path)?.[1];
      if (!version) return void response.writeHead(404).end();
      downloads.push(version);
      const dir = scratch();
      writeFiles(dir, {
        "package/package.json": `{"name": "dep", "version": "${version}.0.0"}`,
        "package/says": version,
      });
      response.end(execFileSync("tar", ["cz", "-C", dir, "package"]));
    });
    function locked(version: number) {
      const dependencies = { dep: "*" };
      const dep = { version: `${version}.0.0`, resolved: `${url}/dep-${version}.tgz` };
      return {
        "package.json": JSON.stringify({ scripts: { test: "true" }, dependencies }),
        "package-lock.json": JSON.stringify({
          lockfileVersion: 3,
          packages: { "": { dependencies }, "node_modules/dep": dep },
        }),
      };
    }
    const runner = await sandbox({ env: { PATH, NPM_CONFIG_REGISTRY: url }, cacheDir: scratch() });
    const readThenSpoil =
      "cat node_modules/dep/says ~/note 2>/dev/null; echo spoilt | tee ~/note >node_modules/dep/says";
    expect(await job(runner, locked(1), readThenSpoil)).toBe("1");
    expect(await job(runner, { ...locked(1), "other.js": "" }, readThenSpoil)).toBe("1");
    expect(await job(runner, locked(2), readThenSpoil)).toBe("2");
    expect(downloads).toEqual(["1", "2"]);
  });

  test("what an install does with a repository's other files never reaches the cache", async () => {
    const shared = {
      "package.json": '{"scripts": {"test": "x"}}',
      ".aea.yaml": "checks: {install: echo fetched >>~/log; cat own >>~/log; true}",
    };
    const runner = await sandbox({ cacheDir: scratch() });
    expect(await job(runner, { ...shared, own: "first\n" }, "cat ~/log")).toBe("fetched\nfetched\nfirst\n");
    expect(await job(runner, { ...shared, own: "second\n" }, "cat ~/log")).toBe("fetched\nfetched\nsecond\n");
  });
});

test("the base's results are cached by commit and checks, but a failure is tried once more each time", async () => {
  const plain = createPlainRunner({ env: { PATH }, cacheDir: scratch() });
  const ran: string[] = [];
  const run: CommandRunner["run"] = (command, options) => {
    ran.push(command);
    return plain.run(command, options);
  };
  const dir = initRepo(scratch(), { ".aea.yaml": "checks: {test: cat word; false}", word: "one" });
  commitFiles(dir, { word: "two" });
  await withLocalRepository(dir, async (repository) => {
    const checking = { repository, runner: { ...plain, run } };
    const first = await runChecksOnBase("HEAD~", checking);
    expect(first.runs).toEqual({ test: { ok: false, output: "one", ms: expect.any(Number) } });
    expect((await runChecksOnBase("HEAD~", checking)).runs.test?.output).toBe("one");
    expect((await runChecksOnBase("HEAD", checking)).runs.test?.output).toBe("two");
    for (const _ of "12")
      await runChecksOnBase("HEAD", {
        ...checking,
        checks: { source: "settings", projects: [{ kind: "own", folder: "", commands: { install: "false" } }] },
      });
  });
  expect(ran).toEqual([...Array(5).fill("cat word; false"), "false", "false"]);
});

test("a test that fails on the base only once excuses no change", async () => {
  const flag = `${scratch()}/ran`;
  const base = { ".aea.yaml": "checks: {test: sh t.sh}", "t.sh": `test -e ${flag} || { touch ${flag}; exit 1; }\n` };
  const { checks } = await judged(base, { "t.sh": "exit 1\n" }, { commands: createPlainRunner({ env: { PATH } }) });
  expect(checks).toContainEqual(expect.objectContaining({ name: "test", result: "failed" }));
});

test("a failure on the base that is in the cache excuses nothing once the base passes again", async () => {
  const flag = `${scratch()}/works`;
  const runner = createPlainRunner({ env: { PATH }, cacheDir: scratch() });
  await withLocalRepository(initRepo(scratch(), { ".aea.yaml": `checks: {test: cat ${flag}}` }), async (repository) => {
    const passes = async () => (await runChecksOnBase("HEAD", { repository, runner })).runs.test?.ok;
    expect(await passes()).toBe(false);
    writeFileSync(flag, "");
    expect(await passes()).toBe(true);
  });
});

describe("a change to several projects", () => {
  /** Every tool works, but for the tests in a folder named `bad`. */
  const commands: CommandRunner = {
    isolated: false,
    run: async (command) => ({ ok: !/bad && go test/.test(command), output: "ok", ms: 0 }),
  };

  test("runs one that it adds, which does not make the old code count as built", async () => {
    const bad = await judged({ "go.mod": "" }, { "bad/go.mod": "", "bad/a.go": "" }, { commands });
    expect(bad.failed).toEqual([expect.stringMatching(/^test: Go in bad/)]);
    const old = await judged({ "App.sln": "", "a.c": "" }, { "a.c": "int a;\n", Makefile: "b: b.o\n" }, { commands });
    expect(old).toMatchObject({ passed: true, built: false });
  });

  test("does not count as built if some are left out, and names those", async () => {
    const inEach = (name: string) => Object.fromEntries([..."abcdefghi"].map((folder) => [`${folder}/${name}`, ""]));
    const { built, named } = await judged(inEach("go.mod"), inEach("page.txt"), { commands });
    expect([built, named("Other projects")?.detail]).toEqual([false, "There are too many to run: Go in i."]);
  });
});

test.each<[Files, string]>([
  [{ "go.mod": "" }, "This is a Go project, and go is not installed where AEA runs commands."],
  [{ ".aea.yaml": "checks: {build: msbuild}" }, "msbuild is not installed where AEA runs commands."],
  [{ "App.sln": "" }, "This is a Visual Studio project, which cannot be built here."],
])("the gate does not blame a change for a missing toolchain (%#)", async (base, detail) => {
  const result = await judged(base, { a: "1" }, { commands: createPlainRunner({ env: { PATH: scratch() } }) });
  expect(result).toMatchObject({ passed: true, built: false });
  expect(result.checks.at(-1)).toMatchObject({ result: "not-run", detail });
});

test("a program that is missing only for the change is not blamed on the machine", async () => {
  const base = { ".aea.yaml": "checks: {test: sh t.sh}", "t.sh": "exit 1\n" };
  const result = await judged(
    base,
    { "t.sh": "no-such-program\n" },
    { commands: createPlainRunner({ env: { PATH } }) },
  );
  expect(result.checks.at(-1)?.result).not.toBe("not-run");
});

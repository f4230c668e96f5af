import { existsSync } from "node:fs";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import type { ChangeTester } from "../../src/domain/change-tester.ts";
import { type ChangeTesterOptions, withChangeTester } from "../../src/jobs/changes/change-tester.ts";
import { checkTree } from "../../src/jobs/changes/check-and-commit.ts";
import { recordInMemory } from "../../src/jobs/changes/step-recorder.ts";
import { namesFile } from "../../src/jobs/changes/unnamed-files.ts";
import { createPlainRunner } from "../../src/sandbox/plain.ts";
import type { CommandRunner } from "../../src/sandbox/runner.ts";
import { withLocalRepository } from "../../src/workspace/git/local.ts";
import { commitFiles, git, initRepo } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";

const SECRET = "correct-horse-battery";
const BUILD = "mkdir -p made && echo built >> made/log && touch stamp";
const FILES = { ".aea.yaml": `checks:\n  build: ${BUILD}\n`, "a.txt": "one\n", "b.txt": "two\n" };

/** Opens a tester on a repository's head. `ran` collects the commands that really ran, with their folders. */
function attempt<T>(
  dir: string,
  use: (tester: ChangeTester, options: ChangeTesterOptions, ran: [string, string][]) => Promise<T>,
  given: Partial<ChangeTesterOptions> = {},
) {
  const plain = createPlainRunner({ env: { PATH: process.env.PATH } });
  const ran: [string, string][] = [];
  const commands: CommandRunner = {
    ...plain,
    run(command, options) {
      ran.push([command, options.cwd]);
      return plain.run(command, options);
    },
  };
  return withLocalRepository(dir, (repository) => {
    const options = {
      repository,
      base: git(dir, "rev-parse", "HEAD"),
      commands,
      search: () => Promise.reject(new Error("The index is not needed.")),
      secrets: [SECRET],
      protectedPaths: [],
      once: recordInMemory(),
      ...given,
    };
    return withChangeTester(options, (tester) => use(tester, options, ran));
  });
}

test("tools and commands work on one tree, which is built once for the work and once for the gate", async () => {
  const folder = await attempt(initRepo(scratch(), FILES), (tester, options, ran) =>
    tester.withWorkspace(undefined, async (workspace) => {
      await tester.baseline();
      await workspace.apply([{ path: "a.txt", action: "replace", old_content: "one", new_content: "three" }]);
      expect(await workspace.run("cat a.txt made/log; cp a.txt c.txt; rm b.txt; touch made/more stamp")).toMatchObject({
        output: "three\nbuilt",
        changed: [
          { path: "b.txt", state: "deleted" },
          { path: "c.txt", state: "added" },
        ],
        notes: [],
      });
      const change = await workspace.change();
      expect((await tester.run(change, "test ! -e made && echo spoilt > a.txt && touch d.txt")).ok).toBe(true);
      expect(await workspace.run("cat a.txt; test ! -e d.txt")).toMatchObject({
        ok: true,
        output: "three",
        changed: [],
      });

      expect((await tester.validate(change)).faults).toEqual([]);
      const tree = await options.repository.treeOf(change);
      expect(await checkTree({ ...options, tree, isPartial: false })).toMatchObject({ passed: true, built: true });
      expect(ran.filter(([command]) => command.includes(BUILD))).toHaveLength(2);
      return ran[0]?.[1] ?? "";
    }),
  );
  expect(existsSync(folder)).toBe(false);
});

test("what a command may not change is undone, and what it compiled is left out", async () => {
  const compiled = "printf '\\177ELF..' >";
  const dir = initRepo(scratch(), { ...FILES, "tool.bin": "\x7fELF.a vendored program" });
  await attempt(dir, (tester) =>
    tester.withWorkspace(undefined, async (workspace) => {
      const guard = async (path: string, text: string) =>
        path === "b.txt" || text.includes("private") ? "Not now." : undefined;
      const command = `echo garbled > .aea.yaml; mv b.txt moved.txt; echo private >> a.txt; mv tool.bin tool2.bin; ${compiled} repro; mkdir b2; touch b2/CMakeCache.txt b2/Makefile`;
      const { changed, notes } = await workspace.run(command, { guard });
      expect(changed.map(({ path }) => path)).toEqual(["tool.bin", "tool2.bin"]);
      expect(notes).toEqual([
        "Left out of the change as build output: b2/, repro.",
        expect.stringMatching(/^Undone in .aea.yaml: .*only a person/),
        "Undone in b.txt, moved.txt: Not now.",
        "Undone in a.txt: Not now.",
      ]);
      expect((await workspace.run("cat a.txt b.txt; ls repro")).output).toBe("one\ntwo\nrepro");
    }),
  );
});

test("a named pipe that a check or a command leaves does not stall git", async () => {
  const dir = initRepo(scratch(), { ...FILES, ".aea.yaml": "checks:\n  build: mkfifo .gitignore\n" });
  await attempt(dir, (tester) =>
    tester.withWorkspace(undefined, async (workspace) => {
      const pipes = ".gitattributes new/.gitignore new/.git/HEAD";
      const effect = await workspace.run(`mkdir -p new/.git; mkfifo ${pipes}; touch new/c.txt; chmod 500 new`);
      expect(effect).toMatchObject({ ok: true, changed: [{ path: "new/c.txt", state: "added" }] });
    }),
  );
});

test("a command that saves a CP949 file as UTF-8 with other line ends harms no byte", async () => {
  const source = (value: number) => `// 강재의 항복 강도를 돌려준다\r\nint fy = ${value};\r\n// 단위는 메가파스칼\r\n`;
  await attempt(initRepo(scratch(), { "a.cpp": iconv.encode(source(240), "cp949") }), (tester) =>
    tester.withWorkspace(undefined, async (workspace) => {
      const { notes } = await workspace.run(`printf '${source(245).replaceAll("\r", "")}' > a.cpp`);
      expect(notes).toEqual([expect.stringContaining("a.cpp")]);
      expect(Buffer.from((await workspace.bytes("a.cpp")) ?? "")).toEqual(iconv.encode(source(245), "cp949"));
    }),
  );
});

test("the formatter runs on the changed files, but on one that was never formatted only by force", async () => {
  const settings = "format: touch .cache; sed -i 's/  */ /g' other.txt\n";
  const files = { ".aea.yaml": settings, "kept.txt": "a b\n", "old.txt": "a  b\n", "other.txt": "a  b\n" };
  await attempt(initRepo(scratch(), files), (tester) =>
    tester.withWorkspace(undefined, async (workspace) => {
      await workspace.run("echo 'c  d' | tee -a kept.txt old.txt new.txt");
      const formatted = async (force: boolean) => (await workspace.format({ force }))?.changed.map(({ path }) => path);
      expect(await formatted(false)).toEqual(["kept.txt", "new.txt"]);
      expect(await formatted(true)).toEqual(["old.txt"]);
      expect(await workspace.run("ls .cache")).toMatchObject({ ok: true, changed: [], notes: [] });
    }),
  );
});

test("in a revision, the formatter runs on all files of the pull request", async () => {
  const dir = initRepo(scratch(), { ".aea.yaml": "format: sed -i s/a/A/\n", "other.txt": "a\n" });
  const fork = git(dir, "rev-parse", "HEAD");
  commitFiles(dir, { "ours.txt": "a\n" });
  const effect = await attempt(dir, (tester) => tester.withWorkspace(undefined, ({ format }) => format()), { fork });
  expect(effect?.changed).toEqual([{ path: "ours.txt", state: "changed" }]);
});

test("after a crash the outputs read the same, and the tree is made again only if another command needs it", async () => {
  const dir = initRepo(scratch(), { ...FILES, ".gitignore": "cache\n", "a.txt": SECRET });
  const once = recordInMemory();
  const work = (...more: string[]) =>
    attempt(
      dir,
      (tester, _, ran) =>
        tester.withWorkspace(undefined, async (workspace) => {
          const outputs: string[] = [];
          for (const command of ["node -p 'Math.random()' | tee b.txt; cat a.txt; echo kept > cache", ...more])
            outputs.push((await workspace.run(command)).output);
          return { outputs, change: await workspace.change(), ran };
        }),
      { once },
    );
  const first = await work();
  expect(first.outputs).toEqual([expect.stringMatching(/^0\.\d+\n\[secret\]$/)]);
  expect(await work()).toEqual({ ...first, ran: [] });
  const resumed = await work("cat cache b.txt");
  expect(resumed.outputs[1]).toBe(`kept\n${first.outputs[0]?.split("\n")[0]}`);
  expect(resumed.change).toEqual(first.change);
});

test("with no sandbox a command is refused with the reason, and nothing is formatted", async () => {
  const commands = { skipped: "There is no sandbox." };
  await attempt(
    initRepo(scratch(), FILES),
    (tester) =>
      tester.withWorkspace(undefined, async (workspace) => {
        await workspace.remove("a.txt");
        await expect(workspace.run("ls")).rejects.toThrow("No command can be run. There is no sandbox.");
        expect([await workspace.format(), await tester.baseline()]).toEqual([undefined, commands]);
      }),
    { commands },
  );
});

test("a change is carried over to a newer base only if it still applies", async () => {
  const dir = initRepo(scratch(), FILES);
  const change = await attempt(dir, (tester) =>
    tester.withWorkspace(undefined, async (workspace) => {
      await workspace.remove("a.txt");
      return workspace.change();
    }),
  );
  const carried = () => attempt(dir, (tester) => tester.carryOver(change));
  const newer = commitFiles(dir, { "b.txt": "c\n" });
  expect(await carried()).toEqual({ base: newer, patch: change.patch });
  commitFiles(dir, { "a.txt": "two\n" });
  expect(await carried()).toBeUndefined();
});

test.each([
  ["Adds a.txt.", "src/a.txt", true],
  ["`src/a (1).txt`를 추가", "src/a (1).txt", true],
  ["Generates `docs/*`.", "docs/api/a.md", true],
  ["Adds a `Makefile`.", "Makefile", true],
  ["Edits data.txt, a.txt.in and `src/`.", "src/a.txt", false],
  ["It ran out of pages.", "out", false],
])("%s names %s: %s", (text, path, expected) => {
  expect(namesFile(text, path)).toBe(expected);
});

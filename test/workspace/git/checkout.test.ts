import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import type { Repository } from "../../../src/workspace/git/repository.ts";
import { git, initRepo, writeFiles } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";
import { cp949, KOREAN, utf16 } from "../text/fixtures.ts";

const STEEL = `${KOREAN}double fy = 240;\r\nint x = 1;\r\nint y = 1;\r\n`;
const EDITED = STEEL.replace("240;", "245; // 강도");

afterEach(() => vi.unstubAllEnvs());

function sh(cwd: string, script: string) {
  execFileSync("sh", ["-ec", script], { cwd, stdio: "pipe" });
}

async function changes(repository: Repository, tree: string) {
  const changed = await repository.changedFiles("HEAD", tree);
  return Object.fromEntries(changed.map(({ path, after }) => [path, after?.mode ?? "removed"]));
}

test("a checkout gives what commands changed, in each file's own bytes", async () => {
  const files = {
    "a.cpp": cp949(STEEL),
    "old/b.cpp": cp949(STEEL),
    "c.cpp": cp949(STEEL),
    "go.sh": "a\n",
    same: "a\n",
  };
  const dir = initRepo(scratch(), { ...files, ".gitignore": "*.o\n" });
  await withLocalRepository(dir, (repository) =>
    repository.withCheckout("HEAD", async ({ root, collect, update, untracked }) => {
      const untouched = statSync(join(root, "same")).mtimeMs;
      sh(root, "sed -i 's|240;|245; // 강도|' a.cpp; sed -i 's|240;|245; // —|' c.cpp; rm -r old; chmod +x go.sh");
      writeFiles(root, { "new/b.cpp": EDITED.replaceAll("\r", ""), "a.o": "", "build.log": "" });

      const { tree, repairs } = await collect((path) => path.endsWith(".log"));
      expect(await changes(repository, tree)).toEqual({
        "a.cpp": "100644",
        "go.sh": "100755",
        "new/b.cpp": "100644",
        "old/b.cpp": "removed",
      });
      for (const path of ["a.cpp", "new/b.cpp"])
        expect(await repository.snapshot(tree).bytes(path)).toEqual(cp949(EDITED));
      expect(repairs.map(({ path, outcome }) => `${path} ${outcome}`)).toEqual([
        "a.cpp repaired",
        "c.cpp refused",
        "new/b.cpp repaired",
      ]);
      expect(readFileSync(join(root, "c.cpp"))).toEqual(cp949(STEEL));
      expect(await untracked()).toEqual(["build.log"]);

      sh(root, "echo more >> c.cpp");
      await update("HEAD");
      expect(["new", "old/b.cpp", "a.o"].map((path) => existsSync(join(root, path)))).toEqual([false, true, true]);
      expect(readFileSync(join(root, "c.cpp"))).toEqual(cp949(STEEL));
      expect(statSync(join(root, "same")).mtimeMs).toBe(untouched);
    }),
  );
});

test("a checkout keeps stored CRLF under the text attribute, and lets a file and a folder change places", async () => {
  const dir = initRepo(scratch(), { "a.c": "a\r\nb\r\n", "same.c": "s\r\n", "x/y": "y\n", z: "z\n" });
  writeFiles(dir, { ".gitattributes": "*.c text\n" });
  git(dir, "add", ".gitattributes");
  git(dir, "commit", "-qm", "Call sources text");
  await withLocalRepository(dir, (repository) =>
    repository.withCheckout("HEAD", async ({ root, collect }) => {
      sh(root, "sed -i s/b/c/ a.c; touch same.c; rm -r x z; echo 1 > x; mkdir z; echo 2 > z/y");
      const { tree } = await collect();
      expect(await changes(repository, tree)).toEqual({
        "a.c": "100644",
        x: "100644",
        "x/y": "removed",
        z: "removed",
        "z/y": "100644",
      });
      expect((await repository.snapshot(tree).read("a.c"))?.text).toBe("a\r\nc\r\n");
      expect(await collect()).toEqual({ tree, repairs: [] });
    }),
  );
});

test("nothing in a checkout is followed or run", async () => {
  const outside = scratch();
  writeFiles(outside, { "a.txt": "private\n" });
  const dir = initRepo(scratch(), { "lib/a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n" });
  await withLocalRepository(dir, (repository) =>
    repository.withCheckout("HEAD", async ({ root, collect }) => {
      writeFiles(root, { "inner/a": "" });
      initRepo(join(root, "inner"), {});
      git(root, "init", "-q");
      for (const folder of [root, join(root, "inner")])
        for (const key of ["core.fsmonitor", "filter.mark.clean"]) git(folder, "config", key, `touch ${outside}/ran`);
      sh(
        root,
        `echo '* filter=mark' > .gitattributes; rm -r lib b.txt c.txt; ln -s ${outside} lib; ln -s ${outside}/a.txt b.txt; mkfifo c.txt`,
      );

      const { tree, repairs } = await collect();
      expect(await changes(repository, tree)).toEqual({ ".gitattributes": "100644", "lib/a.txt": "removed" });
      expect(repairs.map(({ message }) => message).sort()).toEqual([
        "b.txt is a symbolic link, and those may not be added, changed or removed. It was put back as it was.",
        "c.txt is not a regular file that can be read. It was put back as it was.",
        "inner/ is a git repository of its own. It is left out of the change.",
        "lib is a symbolic link, and those may not be added, changed or removed. It is left out of the change.",
      ]);
      expect(await collect()).toEqual({ tree, repairs: [] });
      expect(readFileSync(join(root, "b.txt"), "utf8")).toBe("b\n");
    }),
  );
  expect(existsSync(join(outside, "ran"))).toBe(false);
  expect(readFileSync(join(outside, "a.txt"), "utf8")).toBe("private\n");
});

test("a new file over 100 MB is named before git stores it", async () => {
  const dir = initRepo(scratch(), { a: "" });
  sh(dir, "dd of=dump.sql bs=1048576 seek=101 count=0 < /dev/null");
  await expect(withLocalRepository(dir, (repository) => repository.workingTree())).rejects.toThrow(
    /largest is dump.sql/,
  );
});

test("the working tree and what is staged are read as git would commit them, and the index stays", async () => {
  const dir = initRepo(scratch(), { "a.txt": "a\n", "src/b.txt": "b\n", ".gitignore": "*.o\n" });
  git(dir, "config", "core.autocrlf", "true");
  writeFiles(dir, { "staged.txt": "s\n" });
  git(dir, "add", "staged.txt");
  writeFiles(dir, { "a.txt": "a\r\n", "src/b.txt": "c\r\n", "new.txt": "n\n", "a.o": "" });
  const index = readFileSync(join(dir, ".git/index"));

  await withLocalRepository(join(dir, "src"), async (repository) => {
    expect(await repository.repairWorkingTree("HEAD")).toEqual([]);
    const tree = await repository.workingTree();
    expect(Object.keys(await changes(repository, tree))).toEqual(["new.txt", "src/b.txt", "staged.txt"]);
    expect((await repository.snapshot(tree).read("src/b.txt"))?.text).toBe("c\n");
    expect(Object.keys(await changes(repository, await repository.stagedTree()))).toEqual(["staged.txt"]);

    sh(dir, "cp .git/index .git/next-index; GIT_INDEX_FILE=.git/next-index git add new.txt");
    vi.stubEnv("GIT_INDEX_FILE", ".git/next-index");
    expect(Object.keys(await changes(repository, await repository.stagedTree()))).toEqual(["new.txt", "staged.txt"]);
  });
  expect(readFileSync(join(dir, ".git/index"))).toEqual(index);
});

test("a working tree is repaired in its working-tree-encoding, and a refused file is left", async () => {
  const attributes = "*.rc working-tree-encoding=UTF-16LE-BOM\n*.h working-tree-encoding=CP949\n";
  const dir = initRepo(scratch(), {
    ".gitattributes": attributes,
    "a.rc": utf16(STEEL),
    "a.h": cp949(STEEL),
    "b.cpp": cp949(STEEL),
  });
  writeFiles(dir, { "new.rc": EDITED, "a.rc": EDITED, "a.h": EDITED, "b.cpp": `${STEEL}// —\r\n` });

  const repairs = await withLocalRepository(dir, (repository) => repository.repairWorkingTree("HEAD"));
  expect(repairs.map(({ outcome }) => outcome)).toEqual(["repaired", "repaired", "refused", "repaired"]);
  expect(["new.rc", "a.rc", "a.h", "b.cpp"].map((path) => readFileSync(join(dir, path)))).toEqual([
    utf16(EDITED),
    utf16(EDITED),
    cp949(EDITED),
    Buffer.from(`${STEEL}// —\r\n`),
  ]);
});

test("a workspace moves folders with their modes, and another takes the change over", async () => {
  const dir = initRepo(scratch(), { "a/go.sh": "go\n", "a/b.cpp": cp949(STEEL), "C.txt": "" });
  await withLocalRepository(dir, async (repository) => {
    const change = await repository.withWorkspace("HEAD", async (workspace) => {
      await workspace.setExecutable("a/go.sh", true);
      await expect(workspace.move("a", "a/b")).rejects.toThrow("into itself");
      await expect(workspace.move("a/go.sh", "C.txt")).rejects.toThrow("exists already");
      await expect(workspace.move("a/go.sh", "c.txt")).rejects.toThrow("letter case");
      await workspace.move("a/", "b");
      return workspace.change();
    });
    const tree = await repository.withWorkspace("HEAD", async (workspace) => {
      await workspace.remove("C.txt");
      await workspace.reset(change);
      expect(await workspace.list()).toEqual(["C.txt", "b/b.cpp", "b/go.sh"]);
      await workspace.apply([{ path: "b/b.cpp", action: "replace", old_content: "240;", new_content: "245; // 강도" }]);
      return repository.treeOf(await workspace.change());
    });
    expect(await changes(repository, tree)).toMatchObject({ "b/go.sh": "100755", "a/go.sh": "removed" });
    expect(await repository.snapshot(tree).bytes("b/b.cpp")).toEqual(cp949(EDITED));

    const content = { mode: "100644", blob: utf16(STEEL) };
    const converted = await repository.editTree("HEAD", [{ path: "a/b.cpp" }, { path: "d.cpp", content }]);
    expect(await repository.renames("HEAD", converted)).toEqual(new Map([["a/b.cpp", "d.cpp"]]));
  });
});

import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Refusal } from "../../../src/domain/errors.ts";
import type { Workspace } from "../../../src/domain/workspace.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { commitFiles, git, gitBytes, initRepo, writeFiles } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";

/** The tree that an edit leads to, by way of its patch, and git's summary of how that differs from `HEAD`. */
function afterEdit(dir: string, edit: (workspace: Workspace) => unknown) {
  return withLocalRepository(dir, async (repository) => {
    const change = await repository.withWorkspace("HEAD", async (workspace) => {
      await edit(workspace);
      return workspace.change();
    });
    const tree = await repository.treeOf(change);
    expect(await repository.changeBetween(change.base, tree)).toEqual(change);
    const summary = git(dir, "-c", "core.quotePath=false", "diff-tree", "-r", "--name-status", "HEAD", tree);
    return { tree, change, summary: summary.replaceAll("\t", " ").split("\n").filter(Boolean) };
  });
}

describe("a workspace holds the blobs' own bytes", () => {
  const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"1".repeat(64)}\nsize 5\n`;
  test.each([
    ["text=auto", "one\r\ntwo\r\n"],
    ["text", "one\r\ntwo\n"],
    ["eol=crlf", "one\ntwo\n"],
    ["eol=lf", "one\r\ntwo\r\n"],
    ["crlf", "one\r\ntwo\r\n"],
    ["text working-tree-encoding=UTF-16LE-BOM eol=crlf", "one\n둘\n"],
    ["ident", "one $Id: old $ $Id$\n"],
    ["filter=lfs diff=lfs merge=lfs -text", `one\n${POINTER}`],
  ])("under %s", async (attributes, stored) => {
    const dir = initRepo(scratch(), { "edited.rc": stored, "other.rc": stored });
    writeFiles(dir, { ".gitattributes": `*.rc ${attributes}\n` });
    git(dir, "add", ".gitattributes");
    git(dir, "commit", "-qm", "State attributes");
    const { tree, summary } = await afterEdit(dir, async (workspace) => {
      expect(readFileSync(join(workspace.root, "other.rc"), "utf8")).toBe(stored);
      await workspace.splice([{ path: "edited.rc", start: 0, end: 3, text: "ONE" }]);
    });
    expect(summary).toEqual(["M edited.rc"]);
    expect(gitBytes(dir, "cat-file", "blob", `${tree}:edited.rc`).toString()).toBe(stored.replace("one", "ONE"));
  });

  test("and a build tree holds what a checkout would", async () => {
    const dir = initRepo(scratch(), {
      ".gitattributes": "*.rc text working-tree-encoding=UTF-16LE-BOM eol=crlf\n",
      "a.rc": Buffer.from("\ufeff강\r\n", "utf16le"),
    });
    const built = await withLocalRepository(dir, ({ withBuildTree }) =>
      withBuildTree("HEAD^{tree}", async (root) => readFileSync(join(root, "a.rc"), "utf16le")),
    );
    expect(built).toBe("\ufeff강\r\n");
  });
});

describe("change()", () => {
  test("is empty when nothing differs, also after an edit was undone", async () => {
    const { change } = await afterEdit(initRepo(scratch(), { a: "1" }), async (workspace) => {
      writeFiles(workspace.root, { a: "2", b: "" });
      expect((await workspace.change()).patch).not.toBe("");
      writeFiles(workspace.root, { a: "1" });
      rmSync(join(workspace.root, "b"));
    });
    expect(change.patch).toBe("");
  });

  test("captures whatever is in the tree, whoever wrote it", async () => {
    const binary = Buffer.from([0, 255, 13, 10]);
    const dir = initRepo(scratch(), {
      same: "1",
      gone: "",
      binary,
      run: "",
      "was/folder": "",
      "was-file": "",
      link: "",
    });
    const { tree, summary } = await afterEdit(dir, async ({ root, list, original }) => {
      for (const path of ["gone", "was", "was-file", "link"]) rmSync(join(root, path), { recursive: true });
      writeFiles(root, { same: "2", binary: binary.toReversed(), was: "", "was-file/-새 :파일*": "x \r\n" });
      chmodSync(join(root, "run"), 0o755);
      symlinkSync("same", join(root, "link"));
      expect(await list()).toEqual(["binary", "run", "same", "was", "was-file/-새 :파일*"]);
      expect((await original.read("same"))?.text).toBe("1");
    });
    expect(summary).toEqual([
      ...["M binary", "D gone", "T link", "M run", "M same"],
      ...["A was", "D was-file", "A was-file/-새 :파일*", "D was/folder"],
    ]);
    expect(gitBytes(dir, "cat-file", "blob", `${tree}:binary`)).toEqual(Buffer.from([10, 13, 255, 0]));
  });

  test("refuses more than 100 MB, naming the largest file", async () => {
    const huge = afterEdit(initRepo(scratch(), {}), ({ root }) => {
      writeFiles(root, { a: "small", core: "" });
      truncateSync(join(root, "core"), 2 ** 27);
    });
    await expect(huge).rejects.toThrow("more than 100 MB, and the largest is core.");
  });

  test("leaves out ignored files, unless they are tracked or the editor created them", async () => {
    const dir = initRepo(scratch(), { "out/tracked": "" });
    commitFiles(dir, { ".gitignore": "out/\n" });
    const { summary } = await afterEdit(dir, async (workspace) => {
      writeFiles(workspace.root, { "out/tracked": "x", "out/built.o": "" });
      await workspace.apply([{ path: "./out/wanted", action: "create", new_content: "x\n" }]);
      expect(await workspace.list()).toEqual([".gitignore", "out/tracked", "out/wanted"]);
    });
    expect(summary).toEqual(["M out/tracked", "A out/wanted"]);
  });

  test("keeps modes, symlinks and submodules, and runs nothing of a repository made inside", async () => {
    const outside = scratch();
    const dir = initRepo(scratch(), { "run.sh": "one\n" });
    chmodSync(join(dir, "run.sh"), 0o755);
    symlinkSync(outside, join(dir, "link"));
    git(dir, "add", "-A");
    git(dir, "update-index", "--add", "--cacheinfo", `160000,${git(dir, "rev-parse", "HEAD")},module`);
    git(dir, "commit", "-qm", "Add a link and a module");
    const { tree, summary } = await afterEdit(dir, async ({ root, splice, list, original }) => {
      for (const name of ["module", "cloned"]) {
        mkdirSync(join(root, name), { recursive: true });
        git(initRepo(join(root, name), { a: "" }), "config", "core.fsmonitor", `touch ${outside}/ran`);
      }
      await splice([{ path: "run.sh", start: 0, end: 3, text: "two" }]);
      expect([await list(), await original.list()]).toEqual([["run.sh"], ["run.sh"]]);
      expect(await original.bytes("link")).toBeUndefined();
    });
    expect(summary).toEqual(["M run.sh"]);
    expect(git(dir, "ls-tree", tree, "run.sh")).toMatch(/^100755/);
    expect(readdirSync(outside)).toEqual([]);
  });

  test("reads nothing through a folder that has become a symlink", async () => {
    const outside = scratch();
    writeFiles(outside, { a: "dummy-secret", b: "same" });
    const { summary } = await afterEdit(
      initRepo(scratch(), { "dir/a": "", "dir/b": "same" }),
      async ({ root, list }) => {
        rmSync(join(root, "dir"), { recursive: true });
        symlinkSync(outside, join(root, "dir"));
        expect(await list()).toEqual([]);
      },
    );
    expect(summary).toEqual(["A dir", "D dir/a", "D dir/b"]);
  });

  test.skipIf(process.platform !== "linux")("keeps a file name that is in a code page", async () => {
    const inCp949 = (root: string) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from([0xb0, 0xad])]);
    const dir = initRepo(scratch(), {});
    writeFileSync(inCp949(dir), "old");
    commitFiles(dir, {});
    const { tree } = await afterEdit(dir, ({ root }) => writeFileSync(inCp949(root), "new"));
    expect(git(dir, "-c", "core.quotePath", "diff", "--name-status", "HEAD", tree)).toBe('M\t"\\260\\255"');
  });
});

test("a work tree holds no git folder, and is removed even after an error", async () => {
  let folder = "";
  const failing = afterEdit(initRepo(scratch(), { "dir/a": "" }), ({ root }) => {
    folder = dirname(root);
    expect(readdirSync(root)).toEqual(["dir"]);
    chmodSync(join(root, "dir"), 0o555);
    throw new Error("given up");
  });
  await expect(failing).rejects.toThrow("given up");
  expect(existsSync(folder)).toBe(false);
});

test("a patch that does not apply, or that leaves the tree, is refused", async () => {
  const dir = initRepo(scratch(), { a: "1\n" });
  const { change } = await afterEdit(dir, ({ root }) => writeFiles(root, { a: "2\n" }));
  const base = commitFiles(dir, { a: "3\n" });
  const creating = (path: string) =>
    btoa(`diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+x\n`);
  await withLocalRepository(dir, async ({ treeOf }) => {
    expect(git(dir, "show", `${await treeOf({ base, patch: creating("b") })}:b`)).toBe("x");
    for (const patch of [change.patch, btoa("not a patch"), creating("../b"), creating(".git/config")]) {
      await expect(treeOf({ base, patch })).rejects.toThrow(Refusal);
    }
  });
});

test("snapshots and changed files give sizes and bytes, for many and large blobs at once", async () => {
  const files = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`f${n}`, `${n}\n`.repeat(n * 2000)]));
  const dir = initRepo(scratch(), { f1: "old", moved: files.f2 ?? "" });
  rmSync(join(dir, "moved"));
  commitFiles(dir, files);
  await withLocalRepository(dir, async (repository) => {
    const snapshot = repository.snapshot("HEAD");
    const read = Object.keys(files).map(async (path) => new TextDecoder().decode(await snapshot.bytes(path)));
    expect(await Promise.all(read)).toEqual(Object.values(files));
    expect([await snapshot.size?.("f1"), await snapshot.size?.("absent")]).toEqual([4000, undefined]);

    const changed = await repository.changedFiles("HEAD^", "HEAD");
    const sizes = new Map(changed.map(({ path, before, after }) => [path, [before?.size, after?.size]]));
    expect(["f1", "f2", "moved"].map((path) => sizes.get(path))).toEqual([
      [3, 4000],
      [undefined, 8000],
      [8000, undefined],
    ]);
  });
});

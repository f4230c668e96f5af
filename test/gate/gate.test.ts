import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { renderGateChecks } from "../../src/gate/report.ts";
import { commitFiles, type Files, git } from "../support/git.ts";
import { judged } from "./judged.ts";

const SOURCE = "// 강재의 항복강도를 구한다\r\nint Fy()\r\n{\r\n  return 235;\r\n}\r\n";
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;
const OWN = "dummy-credential-for-tests";
const cp949 = (text: string) => iconv.encode(text, "cp949");
const utf16 = (text: string) => iconv.encode(text, "utf-16le", { addBOM: true });
const BASE = {
  ".aea.yaml": 'encodings: {"*.cpp": cp949}\n',
  ".gitattributes": "*.psd filter=lfs\n",
  "db.cpp": cp949(SOURCE),
  "model.bin": POINTER,
  "old.txt": `token = ${TOKEN}\n`,
};

test("a clean change passes, and says what was not checked", async () => {
  const result = await judged(BASE, {
    "db.cpp": cp949(SOURCE.replace("235", "355")),
    "notes.md": "Changes\n=======\n",
  });
  expect(result).toMatchObject({ passed: true, built: false });
  expect(renderGateChecks(result).split("\n")).toEqual([
    "| Check | Result | Detail |",
    "| --- | --- | --- |",
    "| Bytes and modes | passed | Encodings, line ends, untouched bytes and file modes are kept. |",
    "| Syntax | passed | No new errors in 1 file. Not checked, for want of a grammar: notes.md. |",
    "| Protected paths | passed | None is touched. |",
    "| Secrets | passed | None found in what was added. |",
    "| Size | passed | 2 files, 3 lines added and 1 removed. |",
    "| Markers and placeholders | passed | None. |",
    "| Build and tests | not run | Turned off. |",
  ]);
});

const stage = (mode: string, path: string) => (dir: string) =>
  git(dir, "update-index", "--add", "--cacheinfo", `${mode},${git(dir, "rev-parse", "HEAD:db.cpp")},${path}`);

test.each<[string, Files | ((dir: string) => void), RegExp]>([
  ["a file saved as UTF-8", { "db.cpp": SOURCE }, /^Bytes and modes: .*db\.cpp/],
  ["changed line ends", { "db.cpp": cp949(SOURCE.replaceAll("\r", "")) }, /^Bytes and modes: .*db\.cpp/],
  ["a lost final newline", { "db.cpp": cp949(SOURCE.trimEnd()) }, /^Bytes and modes: .*lost the file's final newline/],
  ["a changed mode", stage("100755", "db.cpp"), /db\.cpp changes its mode from 100644 to 100755/],
  ["a new symlink", stage("120000", "link"), /link is a symbolic link/],
  ["a new submodule", stage("160000", "vendor"), /vendor is a submodule/],
  ["an edited LFS pointer", { "model.bin": POINTER.replace("9", "8") }, /model\.bin is kept in Git LFS/],
  ["a file that belongs in LFS", { "art.psd": "layers" }, /art\.psd is kept in Git LFS/],
  ["a lost semicolon", { "db.cpp": cp949(SOURCE.replace(";", "")) }, /^Syntax: .*db\.cpp, line 4: "return 235"/],
  ["deleted settings", (dir) => git(dir, "rm", ".aea.yaml"), /^Protected paths: \.aea\.yaml configures AEA/],
  ["a conflict marker", { "a.md": "a\n<<<<<<< HEAD\n" }, /^Markers and placeholders: a\.md, line 2/],
  ["a file over 20 MB", { "big.txt": Buffer.alloc(21 * 2 ** 20, "a") }, /^Size: big\.txt is over the limit of 20 MB/],
])("%s fails", async (_, change, fault) => {
  const { passed, failed } = await judged(BASE, change);
  expect(failed).toEqual([expect.stringMatching(fault)]);
  expect(passed).toBe(false);
});

test("layout, a script's new mode and syntax that is in doubt are alerts", async () => {
  const lines = (indent: string) => Array.from({ length: 9 }, (_, n) => `f(${indent}${n});\n`).join("");
  const result = await judged({ "a.js": lines(""), "a.md": "A\n", "go.sh": "#!/bin/sh\n" }, (dir) => {
    commitFiles(dir, { "a.md": "A\nB", "a.js": lines(" "), "b.js": "let a: number;\n", "test/fixtures/c.js": "f(;\n" });
    git(dir, "update-index", "--chmod=+x", "go.sh");
  });
  expect(result.failed).toEqual([]);
  expect(result.alerts).toEqual(
    [
      /^a\.js.* only in whitespace/,
      /^a\.md.* final newline/,
      /^go\.sh.* now executable/,
      /syntax of b\.js/,
      /syntax of test.*c\.js/,
    ].map((alert) => expect.stringMatching(alert)),
  );
});

test("a moved file counts once, and is held to the bytes that it had", async () => {
  const moveTo = (content: Files[string]) => (dir: string) => {
    git(dir, "mv", "db.cpp", "steel.cpp");
    commitFiles(dir, { "steel.cpp": content });
  };
  expect((await judged(BASE, moveTo(cp949(SOURCE)))).named("Size")?.detail).toBe(
    "1 file, 0 lines added and 0 removed.",
  );
  expect((await judged(BASE, moveTo(SOURCE))).failed).toEqual([expect.stringMatching(/^Bytes and modes: steel\.cpp/)]);
});

test.each([
  [{ maxFiles: 1 }, "Size: 3 files changed, and the limit is 1. Split the work."],
  [{ maxChangedLines: 2 }, "Size: 3 lines changed, and the limit is 2. Split the work."],
])("enforces the policy %j", async (policy, fault) => {
  expect((await judged(BASE, { a: "1\n2\n", b: "3\n", "yarn.lock": "4\n" }, { policy })).failed).toEqual([fault]);
});

test("finds secrets in any kind of file, and shows none", async () => {
  const change = {
    "a.cpp": `int a;\n${" ".repeat(4)}auto ${"t".repeat(90)} = "${TOKEN}"\n`,
    "b.rc": utf16(`key ${OWN}\r\n`),
    "c.dat": `\0${OWN}`,
    "d.txt": btoa(`me:${OWN}`).replace(/.{20}/g, "$&\n"),
    [`${OWN}.txt`]: "",
  };
  const result = await judged(BASE, change, { secrets: [OWN] });
  expect(result.named("Secrets")?.detail.split(/(?<=\.) (?=\S+ ?\S*,? )/)).toEqual([
    "a.cpp, line 2, holds a GitHub token.",
    "b.rc, line 1, holds one of this installation's credentials.",
    "c.dat holds one of this installation's credentials.",
    "d.txt holds one of this installation's credentials, over several lines.",
    "The name [secret].txt holds one of this installation's credentials.",
  ]);
  expect(result.named("Syntax")?.result).toBe("failed");
  expect(JSON.stringify(result)).not.toMatch(/ghp_|dummy/);
});

test("refuses a password from the ticket anywhere, and any other outside tests", async () => {
  const change = {
    "test/a.txt": "login(Tr0ub_4dor)\n",
    "test/b.txt": "pwd=Ma9eUp77\n",
    "c.ini": "pwd=Ma9eUp77\n",
    "d.py": "pwd = b64Text\n",
  };
  const { failed } = await judged(BASE, change, { numberSources: async () => ["Password: Tr0ub\\_4dor"] });
  expect(failed.join().match(/\S+, line 1, holds [^.]*/g)).toEqual([
    "c.ini, line 1, holds a password",
    "test/a.txt, line 1, holds a password from the ticket",
  ]);
});

test("only doubts a missing semicolon after what a header defines as a macro", async () => {
  const change = { "a.c": "void f() {\n  Store(a, b)\n  g();\n}\n" };
  const result = await judged({ "a.h": "#define Store(p, v) { *(p) = (v); }\n" }, change);
  expect(result).toMatchObject({ passed: true, alerts: [expect.stringContaining("syntax of a.c, line 2")] });
  expect((await judged({ "a.h": "void Store(int* p, int v);\n" }, change)).passed).toBe(false);
});

test("a secret that was there already is not the change's fault", async () => {
  expect((await judged(BASE, { "old.txt": `renamed = ${TOKEN}\n` })).failed).toEqual([]);
});

test("points out a new rare Hangul syllable without failing", async () => {
  const result = await judged(BASE, { "db.cpp": cp949(`${SOURCE}// 똠 강도\r\n`) });
  expect(result).toMatchObject({ passed: true, alerts: ["Check the spelling of 똠 (db.cpp, line 6)."] });
});

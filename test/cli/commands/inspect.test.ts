import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { aea } from "../../support/cli.ts";
import { initRepo } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";

const repo = initRepo(scratch(), {
  ".aea.yaml": 'encodings: {"*.cpp": cp949}\n',
  "src/Db.cpp": iconv.encode("// 강재\r\nint CDb::Count(int n)\r\n{\r\n}\r\n", "cp949"),
  "app.rc": iconv.encode("STRINGTABLE\n", "utf-16le", { addBOM: true }),
});

test("prints encodings, line ends and definitions as JSON", async () => {
  const { stdout } = await aea(["inspect", "--repo", repo, "--json", "src/Db.cpp", "app.rc"]);
  const definitions = [{ name: "CDb::Count", kind: "method", startLine: 2, endLine: 4, signature: "(int n)" }];
  expect(JSON.parse(stdout)).toEqual([
    { path: "src/Db.cpp", encoding: "cp949", bom: false, lineEnds: "crlf", definitions },
    { path: "app.rc", encoding: "utf-16le", bom: true, lineEnds: "lf", definitions: [] },
  ]);
});

test("prints a listing for people", async () => {
  const { stdout } = await aea(["inspect", "--repo", repo, "src/Db.cpp"]);
  expect(stdout).toBe("src/Db.cpp: cp949, crlf line ends\n          2-4  method    CDb::Count(int n)");
});

test.each([
  ["gone.cpp", "There is no file gone.cpp"],
  ["../other.cpp", "outside the repository"],
])("refuses %s and prints nothing else", async (path, message) => {
  const result = await aea(["inspect", "--repo", repo, "--json", "app.rc", path]);
  expect(result).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringContaining(message) });
});

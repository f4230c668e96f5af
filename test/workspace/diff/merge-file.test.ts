import { describe, expect, test } from "vitest";
import { type LineConflict, mergeFile } from "../../../src/workspace/diff/merge-file.ts";
import { cp932, cp949, JAPANESE, joined, KOREAN, raw, stored, utf16 } from "../text/fixtures.ts";

type Content = string | Buffer;

const combine = async ({ touching }: LineConflict) => touching?.combined;

function merge(ancestor: Content, ours: Content, theirs: Content, choose?: Parameters<typeof mergeFile>[2]) {
  const side = (content: Content) => stored({ "a.cpp": content });
  return mergeFile("a.cpp", { ancestor: side(ancestor), ours: side(ours), theirs: side(theirs) }, choose);
}

test.each<[string, Content, Content, Content, Content]>([
  ["edits a line apart", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"],
  ["the same change twice", "a\nb\nc\n", "A\nb\nx\nc\n", "a\nb\nx\nc\n", "A\nb\nx\nc\n"],
  ["no final newline", "a\r\nb", "A\r\nb", "a\r\nb\r\nc", "A\r\nb\r\nc"],
  ["UTF-16", utf16("上\r\n不\r\n"), utf16("上x\r\n不\r\n"), utf16("上\r\n不\r\ny\r\n"), utf16("上x\r\n不\r\ny\r\n")],
  [
    "a side that converted the file",
    cp949(`${KOREAN}a\r\n`),
    cp949(`${KOREAN}길이\r\n`),
    `\uFEFF${KOREAN}a\r\n`,
    `\uFEFF${KOREAN}길이\r\n`,
  ],
  [
    "a side that gave an ASCII file a BOM",
    "a\r\nb\r\n",
    cp949(`a\r\nb\r\n${KOREAN}`),
    "\uFEFFa\r\nb\r\n",
    `\uFEFFa\r\nb\r\n${KOREAN}`,
  ],
  [
    "a side that converted the file and rewrote its Korean",
    cp949(`${KOREAN}a\r\nb\r\n`),
    cp949(`${KOREAN}a\r\n길이\r\n`),
    "\uFEFF// 폭\r\na\r\nb\r\n",
    "\uFEFF// 폭\r\na\r\n길이\r\n",
  ],
  ["a binary file changed on one side", raw("\0\x01"), raw("\0\x01"), raw("\0\x02"), raw("\0\x02")],
])("merges %s", async (_, ancestor, ours, theirs, merged) => {
  expect(await merge(ancestor, ours, theirs)).toEqual({ bytes: Buffer.from(merged) });
});

test.each([
  ["a statement under a new condition", "f();\nb\n", "g();\nf();\nb\n", "if (x) f();\nb\n", "g();\nif (x) f();\nb\n"],
  ["an insertion after an edit", "a\nb\n", "A\nb\n", "a\nx\nb\n", "A\nx\nb\n"],
  ["a value and its unit", "t = 16;\nu = MM;\n", "t = 20;\nu = MM;\n", "t = 16;\nu = CM;\n", "t = 20;\nu = CM;\n"],
  ["the same insertion beside an edit", "a\nb\n", "A\nx\nb\n", "a\nx\nb\n", "A\nx\nb\n"],
])("%s touch, so they are combined only on request", async (_, ancestor, ours, theirs, combined) => {
  expect(await merge(ancestor, ours, theirs)).toMatchObject({ conflicts: [{ line: 1 }] });
  expect(await merge(ancestor, ours, theirs, combine)).toEqual({ bytes: Buffer.from(combined) });
});

test.each([
  [
    "two insertions at one place",
    "a\nx\nb\nc\n",
    "a\ny\nb\nc\n",
    { ancestor: "", ours: "x\n", theirs: "y\n", after: "b\nc\n" },
  ],
  ["an edit of a deleted line", "a\nB\nc\n", "a\n", { ancestor: "b\nc\n", ours: "B\nc\n", theirs: "", after: "" }],
  ["an insertion inside an edit", "a\nb\nx\nc\n", "a\nB\nC\n", { ours: "b\nx\nc\n", theirs: "B\nC\n" }],
])("%s conflict", async (_, ours, theirs, conflict) => {
  expect(await merge("a\nb\nc\n", ours, theirs)).toMatchObject({
    conflicts: [{ path: "a.cpp", line: 2, before: "a\n", ...conflict, touching: undefined }],
  });
});

describe("a chosen text", () => {
  const file = (...lines: Content[]) => joined(cp932(JAPANESE), ...lines);
  const sides = [file(), file(raw("a \x87\x90\r\n")), file(raw("b \x81\xe0\r\n"))] as const;

  test("keeps each side's bytes and encodes the rest", async () => {
    const merged = await merge(...sides, async () => "b ≒\n表\na ≒");
    expect(merged).toEqual({ bytes: file(raw("b \x81\xe0\r\n\x95\\\r\na \x87\x90\r\n")) });
  });

  test("is refused if the encoding cannot hold it", async () => {
    await expect(merge(...sides, async () => "한\n")).rejects.toThrow(/a\.cpp, line 2.*U\+D55C/);
  });

  test("may be withheld", async () => {
    expect(await merge(...sides, async () => undefined)).toMatchObject({ conflicts: [{ ours: "a ≒\r\n" }] });
  });
});

describe.each([
  [
    "functions",
    (name: string) => [
      "//--------",
      "",
      `BOOL Get${name}(int t)`,
      "{",
      "\tInit();",
      `\tname = "${name}";`,
      "\tfy = 235;",
      "\treturn TRUE;",
      "}",
      "",
    ],
  ],
  ["branches", (name: string) => [`\telse if (code == ${name})`, "\t{", "\t\tInit();", "\t\tfy = 235;", "\t}"]],
  ["entries", (name: string) => ["\titem.Init();", `\titem.name = "${name}";`, "\tlist.Add(item);"]],
])("among look-alike %s", (_, block) => {
  const file = (...blocks: string[][]) =>
    `${["// top", ...block("P"), ...block("Q"), ...blocks.flat(), "// end"].join("\r\n")}\r\n`;

  test.each(block("B").map((_, index) => index))("an edit of line %i of our block stays in it", async (index) => {
    const edited = block("B").with(index, "// reviewed");
    const merged = await merge(file(block("B")), file(edited), file(block("A"), block("B")), combine);
    expect(merged).toEqual({ bytes: Buffer.from(file(block("A"), edited)) });
  });
});

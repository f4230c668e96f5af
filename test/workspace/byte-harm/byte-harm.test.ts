import { expect, test } from "vitest";
import { findByteHarm } from "../../../src/workspace/byte-harm/byte-harm.ts";
import type { Files } from "../../support/git.ts";
import { cp932, cp949, encoded, JAPANESE, joined, KOREAN, raw, stored, utf16 } from "../text/fixtures.ts";

type Content = string | Buffer;

const harmOf = (before: Content | undefined, after: Content, others: Files = {}) =>
  findByteHarm(
    "a.cpp",
    stored(before === undefined ? others : { ...others, "a.cpp": before }),
    stored({ ...others, "a.cpp": after }),
  ).then((harms) => harms.map(({ message }) => message));

const korean = (...rest: Content[]) => joined(cp949(KOREAN), ...rest);
const functions = (indent: string) =>
  Array.from({ length: 10 }, (_, n) => `int f${n}()\n{\n${indent}return ${n};\n}\n`).join("");

test.each<[Content, Content, string]>([
  [korean(), KOREAN, "a.cpp changed its encoding from cp949 to utf-8."],
  [korean(), korean().toString("latin1"), "was read as Western and saved as UTF-8"],
  [utf16("x;\r\n"), "x;\r\n", "from utf-16le to utf-8"],
  ["\uFEFFx;\n", "x;\n", "lost its byte order mark"],
  ["x;\n", "\uFEFFx;\n", "gained a byte order mark"],
  ["x;\n", "x;\0\0\n", "is now binary"],
  [korean(), korean().toString("utf8"), "line 1, has U+FFFD"],
  [raw("x = 1; // caf\xe9\n"), "x = 2; // caf\uFFFD\n", "line 1, has U+FFFD"],
  ["x = 1; // é\n", "x = 2; // \uFFFD\n", "line 1, has U+FFFD"],
  [korean(cp949("x = 1; // 두께 값\r\n")), korean("x = 2; // ?? ?\r\n"), 'line 2, has "?"'],
  [korean(cp949("// 똠방\r\n")), korean(cp949("// ?방\r\n")), 'line 2, has "?"'],
  [korean(raw("x = 1; // \xff\r\n")), korean("x = 2; // ?\r\n"), 'line 2, has "?"'],
  [korean(raw("x; // a\xffb\r\n")), korean("x; // ab\r\n"), "line 2, lost bytes"],
  ["a; // 두께\nb; // 길이\n", "a; // \nb; // \n", "line 1 (and 1 more line), lost all its text"],
  ["// café\n", "// cafÃ©\n", "read as Western and saved as UTF-8"],
  [
    joined(cp932(JAPANESE), raw("x = 1; // \x87\x90\r\n")),
    cp932(`${JAPANESE}x = 2; // ≒\r\n`),
    "line 2, has a character that reads the same",
  ],
  [cp932(`${JAPANESE}A; // ア\r\n`), cp932(`${JAPANESE}B; // ィ\r\n`), "line 2, has a character whose second byte"],
  [cp932(`${JAPANESE}// ア\r\n`), cp932(`${JAPANESE}// ィ\r\n`), 'line 2, has "ィ" for "ア"'],
  [
    korean(raw("// \xb0\xb3 \xbc\xb0\xb3\xaa\r\n")),
    korean(raw("// \xb8\xed \xbc\xb8\xed\xaa\r\n")),
    "line 2, has a character whose second byte",
  ],
  ["a; // 두께\n", "a; // \n", "line 1, lost all its text"],
  [
    encoded("// Вычисляет длину анкеровки\n", "cp1251"),
    joined(encoded("// Вычисляет длину анкеровки\n", "cp1251"), encoded("// Проверяет диаметр стержней\n", "koi8-r")),
    "line 2, has new text that is koi8-r, but the file is windows-1251",
  ],
  [
    encoded("// 根据钢筋的直径计算所需的长度\r\n", "gbk"),
    joined(encoded("// 根据钢筋的直径计算所需的长度\r\n", "gbk"), korean()),
    "line 2, has new text that is cp949, but the file is gbk",
  ],
  [korean(), korean("// 길이\r\n"), "line 2, has new text in UTF-8, but the file is cp949"],
  [korean(), korean("// N/mm²\r\n"), "line 2, has new text in UTF-8"],
  [raw("// caf\xe9\n"), joined(raw("// caf\xe9\n"), "// déjà\n"), "line 2, has new text in UTF-8"],
  [KOREAN, joined(KOREAN, cp949("// 길이\r\n")), "line 2, has new bytes that are not utf-8"],
  ["a\r\nb\r\nc\r\n", "a\nb\nc\n", "line 1 (and 2 more lines), had its line end changed from CRLF to LF"],
  ["a\r\nb\nc\r\n", "a\r\nb\r\nx\r\nc\r\n", "line 2, had its line end changed from LF to CRLF"],
  ["a\r\nb\r\n", "a\r\nx\nb\r\n", "line 2, ends with LF, unlike the lines around it"],
  ["a\r\nb\r\n", "a\r\nx\n", "line 2, ends with LF"],
  ["a\rb\r", "a\nb\n", "changed from CR"],
  ["a\nb", "a\nb\n", "line 2, gained a final newline"],
  ["a\nb\n", "x\nb", "line 2, lost the file's final newline"],
  [functions("\t"), functions("    "), "line 3 (and 9 more lines), changed only in whitespace"],
  [functions("  "), functions("    "), "changed only in whitespace"],
  [functions("\t"), functions("\t").replaceAll("\n{", " {"), "changed only in whitespace"],
])("finds harm (%#)", async (before, after, sentence) => {
  expect(await harmOf(before, after)).toEqual([expect.stringContaining(sentence)]);
});

test.each<[string, Content | undefined, Content]>([
  ["a new file", undefined, korean()],
  ["a binary file", raw("\0\x01\r\n"), raw("\0\x02\n")],
  ["Korean that is also valid UTF-8", korean(), korean(cp949("// MDI창\r\n// 표\r\n"))],
  ["Hanja and units in Korean", korean(), korean(cp949("// 鋼材의 항복강도 σ ≤ 235 N/㎟\r\n"))],
  [
    "the first words after a sign",
    raw("// \xa9 2004\n"),
    encoded("// © 2004\n// Вычисляет длину анкеровки\n", "cp1251"),
  ],
  ["a translated comment", korean("x;\r\n"), "// Works out the length\r\nx;\r\n"],
  ["a ternary where a comment was", korean(cp949("x = a; // 가 및 나\r\n")), korean("x = a ? b : c;\r\n")],
  ["a question mark that moved", "// 길이 값\nx ? y\n", "// 길? y\n"],
  ["a block moved into a namespace", functions("\t"), `namespace n {\n${functions("\t").replace(/^(?=.)/gm, "\t")}}\n`],
  ["the last line deleted back to a blank one", "a\n\nb", "a\n"],
])("finds none in %s", async (_, before, after) => {
  expect(await harmOf(before, after)).toEqual([]);
});

test("an ASCII file is held to its neighbours' encoding", async () => {
  expect(await harmOf("x;\n", cp949("x; // 길이\n"), { "b.cpp": korean() })).toEqual([]);
  expect(await harmOf("x;\n", "x; // 길이\n", { "b.cpp": korean() })).toEqual([
    expect.stringContaining("the file is cp949"),
  ]);
});

test.each(["x;\n", undefined])("a character that git could not check out is named", async (before) => {
  const attributes = { ".gitattributes": "*.cpp working-tree-encoding=CP949" };
  expect(await harmOf(before, "x;\n// 길이 – mm\n", attributes)).toEqual([
    'a.cpp, line 2, has "–" (U+2013), which its working-tree-encoding, CP949, cannot hold.',
  ]);
});

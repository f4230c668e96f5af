import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { PermanentError } from "../../../src/base/errors.ts";
import { createReplacementTest } from "../../../src/workspace/byte-harm/second-bytes.ts";
import { type RepairOptions, repairFile } from "../../../src/workspace/repair/repair-file.ts";
import { cp932, cp949, encoded, joined, raw, utf16 } from "../text/fixtures.ts";

function repair(original: Buffer, encoding: string, left: Buffer | string, options?: RepairOptions) {
  const bom = /^(efbbbf|fffe)/.exec(original.toString("hex"))?.[0] ?? "";
  const bytes = original.subarray(bom.length / 2);
  const text = iconv.decode(bytes, encoding);
  return repairFile("a.cpp", { text, bytes, encoding, bom: bom !== "" }, Buffer.from(left), options);
}

const STEEL = "// 강종별 항복강도\r\ndouble fy = 240; // 강도\r\ndouble t = 16; // 두께\r\nint x = 1;\r\n";
const steel = (old = "", now = "") => STEEL.replace(old, now);
const readAsUtf8 = (text: string) => cp949(text).toString();
const asQuestionMarks = (text: string) => text.replace(/[^\0-\x7f]/g, "?");

describe("a CP949 file gets its bytes back and keeps the edit", () => {
  const edited = steel("240", "245");
  const commented = steel("x = 1;", "x = 1; // 개수");
  const wrapped = steel("240; // 강도\r\ndouble t = 16; // 두께", "240;\r\n// 강도\r\ndouble t =\r\n    16; // 두께");
  const sed = (old: string, now: string) =>
    raw(cp949(STEEL).toString("latin1").replace(old, Buffer.from(now).toString("latin1")));
  test.each<[string, Buffer | string, string, string[]]>([
    ["unharmed", cp949(commented), commented, []],
    ["saved as UTF-8", commented, commented, ["was saved as utf-8"]],
    ["with a BOM", `\uFEFF${edited}`, edited, ["was saved as utf-8", "gained a byte order mark"]],
    ["saved as UTF-16", utf16(commented), commented, ["was saved as utf-16le"]],
    ["with LF", cp949(edited.replaceAll("\r", "")), edited, ["had other line ends"]],
    ["with CR CR LF", cp949(edited.replaceAll("\r", "\r\r")), edited, ["had other line ends"]],
    ["with no final newline", cp949(edited.trimEnd()), edited, ["lost its final newline"]],
    ["read as UTF-8", readAsUtf8(edited), edited, ["had U+FFFD in place of text"]],
    [
      "read as UTF-8, with new text",
      `${readAsUtf8(STEEL)}// 끝\r\n`,
      `${STEEL}// 끝\r\n`,
      ["had U+FFFD in place of text"],
    ],
    ["saved as ASCII", asQuestionMarks(edited), edited, ['had "?" in place of text']],
    ["saved as ASCII by a formatter", asQuestionMarks(wrapped), wrapped, ['had "?" in place of text']],
    ["read as Latin-1", cp949(edited).toString("latin1"), edited, ["was read as windows-1252 and saved as UTF-8"]],
    ["with a line from sed", sed("x = 1;", "x = 1; // 개수"), commented, ["had new text in UTF-8"]],
    [
      "with UTF-8 beside old text",
      sed("240", "245 /* 새 값 */"),
      steel("240", "245 /* 새 값 */"),
      ["had new text in UTF-8"],
    ],
    ["with UTF-8 joined to old text", sed("\r", "를\r"), steel("\r", "를\r"), ["had new text in UTF-8"]],
  ])("%s", (_, left, wanted, harms) => {
    expect(repair(cp949(STEEL), "cp949", left)).toEqual({ bytes: cp949(wanted), harms });
  });
});

test.each<[string, Buffer, string, Buffer | string, Buffer]>([
  ["a twin code", raw("\x87\x90 a\n\x87\x90\n"), "cp932", "≒ b\n≒と\n", raw("\x87\x90 b\n\x87\x90\x82\xc6\n")],
  [
    "a backslash as second byte",
    cp932("a; // 表示\n"),
    "cp932",
    cp932("b; // 表示\n").toString(),
    cp932("b; // 表示\n"),
  ],
  [
    "a word that is valid UTF-8 by chance",
    cp949("// 치 데이터가 두께\na\n"),
    "cp949",
    readAsUtf8("// 치 데이터가 두께\nb\n"),
    cp949("// 치 데이터가 두께\nb\n"),
  ],
  [
    "KOI8-R read as Windows-1251",
    encoded("// длина\na\n", "koi8-r"),
    "koi8-r",
    "// ДМЙОБ\nb\n",
    encoded("// длина\nb\n", "koi8-r"),
  ],
  ["UTF-8 read as GBK", joined("// 中文\na\n"), "utf-8", "// 涓\uE15F枃\nb\n", joined("// 中文\nb\n")],
  [
    "text that garbles into old damage",
    cp949("// ??\na\n// 강도\nb\n"),
    "cp949",
    "// ??\na\n// ??\nb\nc\n",
    cp949("// ??\na\n// 강도\nb\nc\n"),
  ],
  ["an invalid byte in UTF-8", raw("a \xff\nb\n"), "utf-8", "a \uFFFD\nc\n", raw("a \xff\nc\n")],
  [
    "UTF-8 saved as CP949",
    joined("// 강도\na\n"),
    "utf-8",
    cp949("// 강도\nb // 두께\n"),
    joined("// 강도\nb // 두께\n"),
  ],
  ["UTF-8 encoded twice", joined("// café\na\n"), "utf-8", "// cafÃ©\nb\n", joined("// café\nb\n")],
  ["a BOM", joined("\uFEFFa\n"), "utf-8", "b\n", joined("\uFEFFb\n")],
  ["UTF-16", utf16("a // 강도\r\n"), "utf-16le", "b // 강도\n", utf16("b // 강도\r\n")],
  ["mixed line ends", raw("a\r\nb\nc\r\nd\n"), "utf-8", "a\nb\nc2\nd\n", raw("a\r\nb\nc2\r\nd\n")],
  ["line ends of CR alone", raw("a\rb\r"), "utf-8", "a\nc\n", raw("a\rc\r")],
])("%s is restored", (_, original, encoding, left, wanted) => {
  expect(repair(original, encoding, left).bytes).toEqual(wanted);
});

test.each<[string, Buffer, string, Buffer]>([
  ["an operator where a comment was", raw("x = 1; // \xe9\n"), "windows-1252", raw("x = a ? 1 : 2;\n")],
  ["indenting text beside question marks", cp949("// 왜??\n// ???\n"), "cp949", cp949(" // 왜??\n // ???\n")],
  ["a comment that was translated", cp949("a; // 강도\n"), "cp949", raw("a; // strength\n")],
  ["a final newline that a formatter added", raw("a"), "utf-8", raw("a\n")],
])("%s is no harm", (_, original, encoding, left) => {
  expect(repair(original, encoding, left)).toEqual({ bytes: left, harms: [] });
});

test.each<[string, string, Buffer | string, RegExp]>([
  ["a character that CP949 lacks", STEEL, steel("x = 1;", "x = 1; // a — b"), /line 4, has "—" \(U\+2014\), which/],
  ["half of a garbled word", STEEL, readAsUtf8(STEEL).replace("\uFFFD", ""), /line 1, has U\+FFFD/],
  [
    "new text that became question marks",
    STEEL,
    asQuestionMarks(steel("x = 1;", "x = 1; // 개수")),
    /line 4, has "\?\?"/,
  ],
  ["one of two look-alikes deleted", "a\n// 강도\n// 두께\nb\n", "a\n// ??\nb\n", /line 2/],
  ["values that shifted a line", "x = 1; // 강도\nx = 2; // 두께\n", "x = 2; // ??\nx = 3; // ??\n", /line 2/],
  ["look-alikes that swapped places", 'f(a, "강도", b, "두께");\n', 'f(b, "??", a, "??");\n', /line 1/],
  ["bytes that read both ways", STEEL, joined(cp949(STEEL), "// café\r\n"), /"é" in UTF-8 and "챕" in cp949/],
  ["a sign that became an operator", "→ b;\nc; // 강도\n", "xy ? yz;\nc; // ??\n", /line 1/],
  ["a swap of look-alikes, or nothing", "a\n// 강도\n// 두께\n", "a\n// ??\n// ??\n", /no edit\. Lines 2 and 3/],
  ["code that swapped look-alikes", "// 강도\na\nm\nn\n// 두께\nb\n", "// ??\nb\nm\nn\n// ??\na\n", /line 1/],
  ["a lone mark on a rewritten line", 's = "5 ° C";\n', 'print(label("now ? F"));\n', /line 1, has "\?"/],
  ["NUL bytes", STEEL, "a\0b", /now binary/],
])("%s is refused", (_, original, left, reason) => {
  expect(() => repair(cp949(original), "cp949", left)).toThrow(reason);
});

test("look-alikes beside an edit keep their order, and are named", () => {
  expect(repair(cp949("a\n// 강도\n// 두께\n"), "cp949", "b\n// ??\n// ??\n")).toMatchObject({
    bytes: cp949("b\n// 강도\n// 두께\n"),
    doubt: expect.stringContaining("Lines 2 and 3"),
  });
});

describe("a tool that works on bytes", () => {
  const sed = (bytes: Buffer, old: RegExp, now: string) => raw(bytes.toString("latin1").replace(old, now));

  test.each<[string, string, RegExp, string]>([
    ["cp932", "int A, AA; // アイテム、ACK\n", /A/g, "B"],
    ["cp932", "f(i); // ナビ\n// バナナ\n", /\bi\b/g, "index"],
    ["cp932", "f(i); // ナビ\n", /\bi\b/g, "this->n"],
    ["cp932", '#include "a\\b.h" // 表示\n', /\\/g, "/"],
    ["cp932", "nAge; // アイ\n", /A/g, ""],
    ["cp932", "// ア、\n", /A/g, "B"],
    ["cp950", 'f(x, "台北");\n', /\bx\b/g, "left"],
    ["gbk", "L = 1; // 長度\n", /L/g, "Length"],
    ["cp949", "c = 1; // 똠방\n", /c/g, "d"],
    ["gb18030", "n = 8; // ©\n", /8/g, "9"],
  ])("leaves the characters of %s %j whole", (encoding, text, old, now) => {
    const [original, wanted] = [encoded(text, encoding), encoded(text.replace(old, now), encoding)];
    const harms = ["had the second bytes of characters replaced"];
    expect(repair(original, encoding, sed(original, old, now))).toEqual({ bytes: wanted, harms });
  });

  test("is known by what it did to another file", () => {
    const isReplaced = createReplacementTest(() => [["f(i);", "f(idx);"]]);
    expect(repair(cp932("// ナビ\n"), "cp932", cp932("// ナdxビ\n"), { isReplaced }).bytes).toEqual(cp932("// ナビ\n"));
  });

  test.each([
    ["a word", "int n; // ファイル\n", "int m; // フォルダ\n", true],
    ["a name after a word", 'i = f("バナナ");\n', 'j = f("バナナID\\n");\n', true],
    ["one character", "int n; // 第１版\n", "int m; // 第２版\n", false],
  ])("is not blamed for an edit of %s", (_, old, now, isStrict) => {
    expect(repair(cp932(old), "cp932", cp932(now), { isStrict })).toEqual({ bytes: cp932(now), harms: [] });
  });

  test("is not trusted with one character where the editor is at hand", () => {
    const attempt = () => repair(cp932("// ア\n"), "cp932", cp932("// ィ\n"), { isStrict: true });
    expect(attempt).toThrow(/line 1, has "ィ" for "ア".*edit tool/);
  });
});

test.each(["int y;\n", "int yz;\n"])("%j appended to UTF-16 as single bytes is refused", (line) => {
  expect(() => repair(utf16("a\r\n"), "utf-16le", joined(utf16("a\r\n"), line))).toThrow(/is UTF-16, and now has/);
});

describe("whatever the edit and the tool", () => {
  const VOCABULARY = {
    cp949: ["강도", "두께", "철근", "항복강도", "??"],
    cp932: ["表示", "強度", "厚さ", "ソース", "鉄筋の径"],
    gbk: ["强度", "厚度", "钢筋", "屈服强度", "直径"],
    "windows-1251": ["сталь", "длина", "балка", "прочность", "шаг"],
    "windows-1252": ["Maß", "Größe", "Höhe", "Länge", "Träger"],
  };
  const TOOLS: Record<string, (text: string, encoding: string) => Buffer | string> = {
    harmless: encoded,
    utf8: (text) => text,
    utf8WithBom: (text) => `\uFEFF${text}`,
    readAsUtf8: (text, encoding) => encoded(text, encoding).toString(),
    readAsLatin1: (text, encoding) => encoded(text, encoding).toString("latin1"),
    ascii: asQuestionMarks,
  };
  const LOSSY = ["readAsUtf8", "ascii"];
  const EDITS = ["keep", "keep", "keep", "keep", "value", "indent", "delete", "insert", "move"] as const;
  const row = fc.record({
    words: fc.array(fc.nat(4), { maxLength: 2 }),
    isCode: fc.boolean(),
    edit: fc.constantFrom(...EDITS),
  });
  const cases = fc.record({
    encoding: fc.constantFrom(...(Object.keys(VOCABULARY) as (keyof typeof VOCABULARY)[])),
    tool: fc.constantFrom(...Object.keys(TOOLS)),
    rows: fc.array(row, { minLength: 1, maxLength: 12 }),
    lineEnd: fc.constantFrom("\n", "\r\n"),
    toolsLineEnd: fc.constantFrom("\n", "\r\n"),
  });

  test("the result is the edit in the file's own bytes, or a refusal where text was lost", () => {
    let repaired = 0;
    const property = fc.property(cases, ({ encoding, tool, rows, lineEnd, toolsLineEnd }) => {
      const lines = rows.map(({ words, isCode, edit }, index) => {
        const comment = `// ${words.map((word) => VOCABULARY[encoding][word]).join(" ")}`;
        // Lines of comment alone look alike once garbled, and a swap of two leaves no trace.
        return {
          line: isCode ? `int v${index} = 1; ${comment}` : comment,
          edit: isCode || edit !== "move" ? edit : "keep",
        };
      });
      const edited = lines.flatMap(({ line, edit }) => {
        if (edit === "delete" || edit === "move") return [];
        if (edit === "insert") return [line, "int added;"];
        return [edit === "indent" ? `  ${line}` : line.replace(edit === "value" ? "= 1" : "\0", "= 2")];
      });
      const moved = lines.filter(({ edit }) => edit === "move").map(({ line }) => line);
      const file = (body: string[], end: string) => [`// ${VOCABULARY[encoding][3]}!`, ...body, ""].join(end);
      const original = encoded(
        file(
          lines.map(({ line }) => line),
          lineEnd,
        ),
        encoding,
      );
      const left = TOOLS[tool]?.(file([...edited, ...moved], toolsLineEnd), encoding) ?? "";
      try {
        const { bytes } = repair(original, encoding, left);
        expect(iconv.decode(bytes, encoding)).toBe(file([...edited, ...moved], lineEnd));
        expect(repair(original, encoding, bytes).harms).toEqual([]);
        repaired++;
      } catch (error) {
        if (!(error instanceof PermanentError && LOSSY.includes(tool))) throw error;
      }
    });
    const numRuns = 200;
    fc.assert(property, { seed: 949, numRuns });
    expect(repaired).toBeGreaterThan(0.9 * numRuns);
  });
});

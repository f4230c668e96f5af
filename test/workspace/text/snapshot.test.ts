import { describe, expect, test, vi } from "vitest";
import { createSnapshot } from "../../../src/workspace/text/snapshot.ts";
import type { Files } from "../../support/git.ts";
import { cp932, cp949, encoded, inMemory, JAPANESE, joined, KOREAN, raw, stored, utf16 } from "./fixtures.ts";

const encodingOf = async (files: Files, path = "a.cpp") =>
  (await createSnapshot(inMemory(files), "checked-out").read(path))?.encoding;

describe("a file by itself", () => {
  test.each([
    ["cp949", KOREAN],
    ["cp949", "int t; // 두께"],
    ["cp932", JAPANESE],
    ["cp932", "// 表示する"],
    ["gbk", "// 根据钢筋的直径和间距计算所需的锚固长度，并把结果写入表格"],
    ["gbk", "// 设置窗口"],
    ["gbk", "// 这里不能立即返回，还要继续等待"],
    ["cp950", "// 根據鋼筋的直徑和間距計算所需的錨定長度，並把結果寫入表格"],
    ["windows-1251", "// Вычисляет длину анкеровки по диаметру и шагу стержней"],
    ["windows-1251", "// длина"],
    ["cp866", "// Вычисляет длину анкеровки"],
    ["cp866", "// ┌── длина ──┐"],
    ["koi8-r", "// Вычисляет длину анкеровки"],
    ["euc-jp", JAPANESE],
    ["cp437", "// ╔══╗ Länge für Träger"],
    ["windows-1252", "// créée, ÉÉÉ, não há opção"],
    ["windows-1252", "char keys[] = { 'ù', 'é', 'è', 'ç', 'à', '°', 'ñ', 'ì', 'ò', '£' };"],
    ["windows-1252", "// Größe der Fläche © 2004"],
    ["windows-1252", "// don’t use “old” values – see café"],
    ["windows-1252", "// 20 °C, 5 mm², ±3 µm"],
    [
      "windows-1252",
      "// Détermine la longueur d'ancrage à partir du diamètre, déjà vérifié, et écrit le résultat créé",
    ],
    ["windows-1250", "// Oblicza długość zakotwienia prętów, które są już sprawdzone, później zapisuje wartość błędu"],
    ["windows-1254", "// Donatı çapına göre kenetlenme boyunu hesaplar, değeri işler"],
    ["windows-1253", "// Υπολογίζει το μήκος αγκύρωσης από τη διάμετρο και την απόσταση των ράβδων"],
    ["utf-8", "// 두께"],
    ["utf-16le", "int x; // 두께\r\n"],
    ["utf-16be", "int x; // 上不\r\n"],
  ])("is %s: %s", async (encoding, text) => {
    expect(await stored({ "a.cpp": encoded(text, encoding) }).read("a.cpp")).toMatchObject({
      encoding,
      text,
      bom: false,
    });
  });

  test.each(["utf-8", "utf-16le", "utf-16be"])("has its %s BOM set apart", async (encoding) => {
    const read = await stored({ "a.cpp": encoded("\uFEFFint x;\r\n", encoding) }).read("a.cpp");
    expect(read).toEqual({ text: "int x;\r\n", encoding, bom: true, lineEnds: "crlf" });
  });

  test.each([
    ["a\n", "lf"],
    ["a\rb", "cr"],
    ["a\r\nb\n", "mixed"],
    ["a", "none"],
  ])("%j has the line ends %s", async (text, lineEnds) => {
    expect((await stored({ a: text }).read("a"))?.lineEnds).toBe(lineEnds);
  });

  test("stays UTF-8 despite a stray byte", async () => {
    expect(await encodingOf({ "a.cpp": joined("// 두께와 길이 ", raw("\xa9\n")) })).toBe("utf-8");
  });
});

describe("what the repository declares", () => {
  test.each<[string, Files]>([
    ["windows-1251", { ".aea.yaml": 'encodings: {"*.CPP": cp1251}', ".editorconfig": "[*]\ncharset = latin1" }],
    ["cp932", { ".aea.yaml": 'encodings:\n  "**": cp949\n  "src/": Shift_JIS' }],
    ["iso-8859-1", { ".editorconfig": "[*]\ncharset = utf-8", "src/.editorconfig": "[*.{h,cpp}]\ncharset = latin1" }],
    ["cp949", { ".editorconfig": "[*]\ncharset = latin1", "src/.editorconfig": "root = true", "b.h": cp949(KOREAN) }],
    ["cp949", { ".gitattributes": "*.cpp text working-tree-encoding=EUC-KR\r\n" }],
    ["gbk", { ".gitattributes": "[attr]old working-tree-encoding=GBK\n/src/*.cpp old" }],
    ["utf-8", { ".gitattributes": "* working-tree-encoding=GBK", "src/.gitattributes": "a.* !working-tree-encoding" }],
    ["cp950", { "src/a.cpp": "#pragma code_page(950)\n" }],
    ["utf-16le", { "src/a.cpp": utf16("int x;"), ".aea.yaml": 'encodings: {"*": cp949}' }],
    ["cp949", { "src/a.cpp": cp949(KOREAN), ".editorconfig": "[*]\ncharset = utf-8" }],
  ])("gives %s (%#)", async (encoding, files) => {
    expect(await encodingOf({ "src/a.cpp": "int x;\n", ...files }, "src/a.cpp")).toBe(encoding);
  });

  test("a blob with a working-tree-encoding is UTF-8", async () => {
    const files = { ".gitattributes": "*.rc working-tree-encoding=CP949", "a.rc": "#pragma code_page(949)\n// 두께" };
    expect((await stored(files).read("a.rc"))?.encoding).toBe("utf-8");
  });
});

describe("neighbours", () => {
  test.each<[string, string, Files]>([
    ["ASCII follows its folder", "cp932", { "x/a.cpp": "", "x/b.h": cp932(JAPANESE), "c.cpp": cp949(KOREAN) }],
    ["ASCII follows sources, not Markdown", "cp949", { "x/a.cpp": "", "x/b.md": "한글", "y/c.h": cp949(KOREAN) }],
    ["ASCII never follows UTF-16", "utf-8", { "x/a.cpp": "", "x/b.cpp": utf16(KOREAN) }],
    ["two ideographs follow the pool", "cp949", { "x/a.cpp": cp949("// 鋼材"), "b.cpp": cp949(KOREAN) }],
    ["a certain guess beats the pool", "cp932", { "x/a.cpp": cp932(JAPANESE), "b.cpp": cp949(KOREAN.repeat(9)) }],
    ["bytes invalid in the pool's page", "windows-1252", { "x/a.cpp": raw("// \xa9 2004"), "b.cpp": cp949(KOREAN) }],
    ["a syllable that is also UTF-8", "cp949", { "x/a.cpp": cp949("// 표"), "b.cpp": cp949(KOREAN) }],
    ["a UTF-8 unit is not a syllable", "utf-8", { "x/a.cpp": "// 20 °C", "b.cpp": cp949(KOREAN) }],
  ])("%s", async (_, encoding, files) => {
    expect(await encodingOf(files, "x/a.cpp")).toBe(encoding);
  });

  test("translations do not decide the encoding of the sources", async () => {
    const sources = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`f${n}.cpp`, "x"]));
    const files = { ...sources, "a.cpp": raw("// Bokm\xe5l"), "ru.isl": encoded("Выберите папку", "windows-1251") };
    expect(await encodingOf(files)).toBe("windows-1252");
  });

  test("are sampled once, and within bounds, in a huge repository", async () => {
    const files = inMemory(Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`d${n % 50}/f${n}.c`, "x"])));
    const [list, bytes] = [vi.spyOn(files, "list"), vi.spyOn(files, "bytes")];
    const snapshot = createSnapshot(files, "stored");
    for (const path of ["d0/f0.c", "d0/f50.c", "d1/f1.c"]) await snapshot.read(path);
    expect(list).toHaveBeenCalledTimes(1);
    expect(bytes.mock.calls.length).toBeLessThan(300);
  });

  test("are not read for a file whose own bytes show its encoding", async () => {
    const files = inMemory({ "a.cpp": cp949(KOREAN) });
    const list = vi.spyOn(files, "list");
    await createSnapshot(files, "stored").read("a.cpp");
    expect(list).not.toHaveBeenCalled();
  });
});

describe("files that are refused", () => {
  test.each(["\x89PNG\r\n\x1a\n\0\0\0\r", "\x01\0\x02\0A\0B\0", "\xff\xfe\0\0a\0\0\0"])(
    "%j is binary",
    async (bytes) => {
      await expect(stored({ a: raw(bytes) }).read("a")).rejects.toThrow("a is a binary file");
    },
  );

  test("an oversized file is not read", async () => {
    const bytes = vi.fn();
    const snapshot = createSnapshot({ list: async () => [], bytes, size: async () => 21 * 2 ** 20 }, "stored");
    await expect(snapshot.read("big.cpp")).rejects.toThrow("big.cpp is too large: files over 20 MB");
    expect(bytes).not.toHaveBeenCalled();
  });
});

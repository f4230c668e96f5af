import { chmodSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Modification } from "../../../src/domain/workspace.ts";
import type { Files } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";
import {
  cp932,
  cp949,
  create,
  encoded,
  insert,
  JAPANESE,
  joined,
  KOREAN,
  onDisk,
  raw,
  remove,
  replace,
  utf16,
} from "../text/fixtures.ts";

type Content = string | Buffer;
type Case = [name: string, before: Content, modifications: Modification[], after: Content];

async function check(_: string, before: Content, modifications: Modification[], after: Content) {
  const repo = onDisk({ "a.cpp": before });
  await repo.apply(modifications);
  expect(repo.bytes().toString("latin1")).toBe(Buffer.from(after).toString("latin1"));
}

const korean = (rest: string) => joined(cp949(KOREAN), raw(rest));
const japanese = (rest: string) => joined(cp932(JAPANESE), raw(rest));

describe("in a makefile, leading spaces", () => {
  const MAKEFILE =
    "SRC = a.c \\\n  b.c\ndefine HELP\nUsage:\nendef\nall:\n\tcc a.c\n\tld a.o\nifdef DEBUG\nendif\nX = 1\n";
  async function edited(after: string, lines: string, path = "Makefile", text = MAKEFILE) {
    const repo = onDisk({ [path]: text });
    await repo.apply([insert(after, lines, { path })]);
    return repo.bytes(path).toString();
  }

  test.each([
    ["cc a.c", "    X=1 cc b.c"],
    ["ld a.o", "  $(STRIP) a.out"],
    ["ifdef DEBUG", "    gdb a.out"],
    ["ld a.o", "if MINGW\n    if true; then :; fi"],
  ])("after %j become a tab before the command %j", async (after, lines) => {
    expect(await edited(after, lines)).toContain(`${after}\n${lines.replace(/^ +/m, "\t")}\n`);
  });

  test.each([
    ["ifdef DEBUG", "    CFLAGS += -g"],
    ["X = 1", "ifndef CC\n    $(error no compiler)\nendif"],
    ["ifdef DEBUG", "    $(NAME)_FLAGS := -g\n    export CC\n    debug: all\n\tgdb"],
    ["ld a.o", "    # Done."],
    ["ld a.o", "\techo 'a\\\n    b'"],
    ["SRC = a.c \\", "    c.c \\"],
    ["Usage:", "    make all"],
    ["X = 1", "define SCRIPT\nif x:\n    print(x)\nendef"],
  ])("after %j stay in %j", async (after, lines) => {
    expect(await edited(after, lines)).toContain(`${after}\n${lines}\n`);
  });

  test.each(["    X=1", "    debug: all", "    $(call run,gdb)"])("are refused before %j", async (line) => {
    await expect(edited("ifdef DEBUG", line)).rejects.toThrow(/line 10: .* may be a command of the rule above/);
  });

  test("mean nothing if it is a program about makefiles", async () => {
    expect(await edited("else:", "  b()", "makefile.py", "else:\n")).toBe("else:\n  b()\n");
  });
});

test("a here-document keeps its spaces in a script with tabs", async () => {
  const repo = onDisk({ "a.sh": "if x; then\n\ta\nfi\n" });
  await repo.apply([insert("\ta", "    cat <<EOF\nk:\n    v: 1\nEOF", { path: "a.sh" })]);
  expect(repo.bytes("a.sh").toString()).toBe("if x; then\n\ta\n\tcat <<EOF\nk:\n    v: 1\nEOF\nfi\n");
});

describe("bytes", () => {
  test.each<Case>([
    [
      "accents survive an ASCII edit",
      raw("// caf\xe9 \x81\nx = 1;\n"),
      [replace("1", "2")],
      raw("// caf\xe9 \x81\nx = 2;\n"),
    ],
    [
      "Japanese survives an ASCII edit",
      japanese("x = 1; // \x87\x90\r\n"),
      [replace("1", "2")],
      japanese("x = 2; // \x87\x90\r\n"),
    ],
    ["the BOM stays", "\uFEFFx = 1;\n", [replace("x", "y")], "\uFEFFy = 1;\n"],
    [
      "UTF-16 is edited in place",
      utf16("// 上不\r\nx;\r\n"),
      [insert("x;", "// 길이 😀")],
      utf16("// 上不\r\nx;\r\n// 길이 😀\r\n"),
    ],
    [
      "a quoted twin code stays",
      japanese("x = 1; // \x87\x90\r\n"),
      [replace("1; // ≒", "2; // ≒")],
      japanese("x = 2; // \x87\x90\r\n"),
    ],
    [
      "quoted invalid bytes stay",
      korean("a \xff b \x80 1\r\n"),
      [replace("a \uFFFD b \uFFFD 1", "c \uFFFD b \uFFFD 2")],
      korean("c \xff b \x80 2\r\n"),
    ],
    [
      "a copied line has its invalid bytes",
      korean("a \xff\r\nb\r\n"),
      [insert("b", "a \uFFFD")],
      korean("a \xff\r\nb\r\na \xff\r\n"),
    ],
    [
      "a second byte is no backslash",
      cp932(`${JAPANESE}"表\\n"\r\n`),
      [replace("\\", "/")],
      cp932(`${JAPANESE}"表/n"\r\n`),
    ],
  ])("%s", check);
});

describe("lines", () => {
  test.each<Case>([
    ["new lines follow the line above", "a\r\nb\nc\r\n", [insert("a", "x"), insert("b", "y")], "a\r\nx\r\nb\ny\nc\r\n"],
    ["given line ends do not count", "a\nb\n", [replace("a\r\nb", "a\r\nx\r\nb")], "a\nx\nb\n"],
    ["a line keeps its end when the next goes", "a\r\nb\nc\n", [replace("a\nb", "a")], "a\r\nc\n"],
    ["a quotation that starts with a line end", "a\r\nb\r\n", [replace("\nb", "\nx\nb")], "a\r\nx\r\nb\r\n"],
    ["CR alone", "a\rb\rc", [insert("a", "x"), remove("c")], "a\rx\rb"],
    ["the last lines go, and no newline comes", "a\r\nb\r\nc", [remove("b"), remove("c")], "a"],
    ["the last line is swapped", "a\nb", [remove("b"), insert("b", "c\n")], "a\nc"],
    ["the final newline stays", "a\nb\n", [replace("b\n", "c")], "a\nc\n"],
    ["a delete takes whole lines", "a\nint b; // old\nc\n", [remove("int b;")], "a\nc\n"],
    ["a delete spares the line before", "a\nb\nc\n", [remove("\nb\n")], "a\nc\n"],
    ["a delete spares the line after", "a\n  b\n  c\n", [remove("b\n  ")], "a\n  c\n"],
    ["so does a loose one", "a\r\n\tb\r\n\tc\r\n", [remove("  b\n  ")], "a\r\n\tc\r\n"],
    ["an insert stays above that line", "  a\n  b\n", [insert("a\n  ", "  x")], "  a\n  x\n  b\n"],
    ["a line keeps its end when its like goes", "a\n\r\nb\n\nc\n", [remove("\r\nb")], "a\n\nc\n"],
    ["or comes", "a\r\n}\nb\n", [insert("a", "}")], "a\r\n}\r\n}\nb\n"],
    ["lines are joined over a deleted one", "a\nb\nc\n", [replace("a\n", "x"), remove("b")], "xc\n"],
    [
      "a space within a line is no margin",
      "x = a,\r\n b c\r\n",
      [replace(" a,\n b ", " y,\n z ")],
      "x = y,\r\n z c\r\n",
    ],
    ["an insert comes before the next line's edit", "a\nb\n", [replace("b", "c"), insert("a", "x")], "a\nx\nc\n"],
    ["all are matched against the original", "a b\n", [replace("a", "b"), replace("b", "a")], "b a\n"],
    [
      "a stale line number still breaks a tie",
      "}\na\nb\nc\nd\n}\n",
      [replace("}", "};", { line_start: 5 })],
      "}\na\nb\nc\nd\n};\n",
    ],
    ["an empty file is filled", "", [insert("", "a\n")], "a\n"],
  ])("%s", check);
});

describe("indentation", () => {
  const tabs = (...body: string[]) => `void f()\r\n{\r\n${body.map((line) => `${line}\r\n`).join("")}}\r\n`;
  const spaces = (...body: string[]) => `def f():\n${body.map((line) => `${line}\n`).join("")}`;
  test.each<Case>([
    [
      "spaces for tabs",
      tabs("\ta();"),
      [replace("    a();", "    if (x)\n        a();")],
      tabs("\tif (x)", "\t\ta();"),
    ],
    [
      "two spaces for tabs",
      tabs("\ta();"),
      [insert("  a();", "  if (x)\n    b();")],
      tabs("\ta();", "\tif (x)", "\t\tb();"),
    ],
    ["tabs for spaces", spaces("  a()"), [insert("\ta()", "\tif x:\n\t\tb()")], spaces("  a()", "  if x:", "    b()")],
    [
      "two spaces for four",
      spaces("    a()"),
      [replace("  a()", "  if x:\n    a()")],
      spaces("    if x:", "        a()"),
    ],
    [
      "none for an insert",
      tabs("\ta();"),
      [insert("a();", "if (x)\n    b();")],
      tabs("\ta();", "\tif (x)", "\t\tb();"),
    ],
    ["none for a replace", tabs("\ta();"), [replace("a();", "b();\na();")], tabs("\tb();", "\ta();")],
    [
      "none for a block",
      tabs("\tif (x)", "\t\ta();"),
      [replace("if (x)\n\ta();", "if (x)\n\tb();\nc();")],
      tabs("\tif (x)", "\t\tb();", "\tc();"),
    ],
    [
      "true on all but the first line",
      tabs("\ta();", "\tb();"),
      [replace("a();\n\tb();", "x();\n\ta();\n\tb();")],
      tabs("\tx();", "\ta();", "\tb();"),
    ],
    ["true in an insert", tabs("\ta();"), [insert("a();", "\tb();")], tabs("\ta();", "\tb();")],
    ["spaces among tabs", tabs("\ta();"), [insert("a();", "    b();")], tabs("\ta();", "\tb();")],
    [
      "directives stay at the margin",
      tabs("\ta();"),
      [insert("a();", "#if X\nb();\n#endif")],
      tabs("\ta();", "#if X", "\tb();", "#endif"),
    ],
    ["a block is closed", tabs("\ta();"), [insert("a();", "}\nvoid g() {")], tabs("\ta();", "}", "void g() {")],
    [
      "a new function after the last",
      spaces("    a()"),
      [insert("a()", "\ndef g():\n    b()")],
      spaces("    a()", "", "def g():", "    b()"),
    ],
    [
      "a block goes on after a comment at the margin",
      spaces("    a()", "# old()", "    c()"),
      [insert("a()", "if x:\n    b()")],
      spaces("    a()", "    if x:", "        b()", "# old()", "    c()"),
    ],
    ["trailing spaces stay", "a;  \nb;\t\nc; \n", [replace("a;\nb;\nc;", "a;\nx;\nc;")], "a;  \nx;\t\nc; \n"],
    ["a deliberate change is made", tabs("\ta();"), [replace("\ta();", "\t\ta();")], tabs("\t\ta();")],
  ])("%s", check);
});

test.each([
  ["a.py", "def f():\n    a()\n\n# More\n", "a()\n\ndef g():\n    b()"],
  ["a.md", "- x\n  a()\n\n# More\n", "a()\n\n## New\n\nText"],
  ["a.py", "def f():\n    a()\n    b()\n", 'a("""\nx\n  y\n""")'],
  ["a.go", "func f() {\n\ta()\n}\n", "a(`\nx:\n    y: 1\n`)"],
  ["a.ts", "{\n  a()\n}\n", "a(`\nx\n`)"],
  ["a.cpp", "{\n\ta()\n}\n", 'a(R"sql(\n    x()"\n    y)sql")'],
  ["a.cs", "{\n\ta()\n}\n", 'a(@"\n    ""x""\n    y")'],
  ["a.rs", "{\n    a()\n}\n", 'a(r#"\n"x"\ny"#)'],
])("strings, and what follows a block, stay as written in %s (%#)", async (path, before, text) => {
  const repo = onDisk({ [path]: before });
  await repo.apply([replace("a()", text, { path })]);
  expect(repo.bytes(path).toString()).toBe(before.replace("a()", text));
});

test("a docstring and the code around a string are indented", async () => {
  const repo = onDisk({ "a.py": "if x:\n    a()\n    b()\n" });
  await repo.apply([insert("a()", '"""\nDoc\n"""\ns = """\ntext"""\nc()', { path: "a.py" })]);
  expect(repo.bytes("a.py").toString()).toBe(
    'if x:\n    a()\n    """\n    Doc\n    """\n    s = """\ntext"""\n    c()\n    b()\n',
  );
});

describe("a new or ASCII file", () => {
  const chinese = encoded("// 根据钢筋的直径和间距计算所需的锚固长度，并把结果写入表格\r\n", "gbk");
  test("takes Chinese in its neighbours' encoding", async () => {
    const repo = onDisk({ "a.cpp": "x;\r\n", "b.h": chinese });
    await repo.apply([insert("x;", "// 长度")]);
    expect(repo.bytes()).toEqual(encoded("x;\r\n// 长度\r\n", "gbk"));
  });

  test.each<[string, Files, Content]>([
    ["x/y/b.h", { "a.cpp": cp949(KOREAN) }, cp949("// 길이\r\n")],
    ["b.md", { "a.cpp": cp949(KOREAN) }, "// 길이\n"],
    ["b.cpp", { "a.cpp": "\uFEFFx;\r\n" }, "\uFEFF// 길이\r\n"],
    ["b.rc", { "a.rc": utf16("x\r\n"), "a.cpp": cp949(KOREAN) }, utf16("// 길이\r\n")],
    ["b.cpp", { ".editorconfig": "[*]\ncharset = utf-8-bom\nend_of_line = crlf" }, "\uFEFF// 길이\r\n"],
    ["b.rc", { ".gitattributes": "*.rc working-tree-encoding=UTF-16LE eol=crlf" }, encoded("// 길이\r\n", "utf-16le")],
  ])("%s follows its repository (%#)", async (path, files, expected) => {
    const repo = onDisk(files);
    await repo.apply([create(path, "// 길이\n")]);
    expect(repo.bytes(path)).toEqual(Buffer.from(expected));
  });

  test("is stored as git would store it, with only what git can convert", async () => {
    const repo = onDisk({ ".gitattributes": "*.cpp eol=crlf working-tree-encoding=EUC-KR" }, "stored");
    await repo.apply([create("a.cpp", "// 길이\r\n")]);
    expect(repo.bytes().toString()).toBe("// 길이\n");
    await expect(repo.apply([replace("길이", "똠")])).rejects.toThrow("working-tree-encoding, EUC-KR, cannot hold");
  });
});

describe("splices", () => {
  test("keep their order, and take the file's line ends", async () => {
    const repo = onDisk({ "a.cpp": cp949(`${KOREAN}x;\r\n`) });
    const at = { path: "a.cpp", start: KOREAN.length, end: KOREAN.length };
    await repo.splice([
      { ...at, text: "  // 하나\n" },
      { ...at, text: "\t// 둘\n" },
    ]);
    expect(repo.bytes()).toEqual(cp949(`${KOREAN}  // 하나\r\n\t// 둘\r\nx;\r\n`));
  });

  test.each([
    [0, 9, "in a file of 4 characters"],
    [2, 1, "from 2 to 1"],
    [1, 1, "middle of a character"],
  ])("from %i to %i are refused", async (start, end, message) => {
    await expect(onDisk({ a: "😀x\n" }).splice([{ path: "a", start, end, text: "" }])).rejects.toThrow(message);
  });

  test("concurrent batches are all applied", async () => {
    const repo = onDisk({ "a.cpp": "a\nb\n" });
    await Promise.all([repo.apply([replace("a", "x")]), repo.apply([replace("b", "y")])]);
    expect(repo.bytes().toString()).toBe("x\ny\n");
  });
});

describe("invalid edits", () => {
  const source = joined(
    cp949(KOREAN),
    "if (a) {\r\n\tlength = 40 * d;\r\n}\r\nif (b) {\r\n}\r\n",
    raw("// \xb0 z\r\n"),
  );
  test.each<[Modification[], string | RegExp]>([
    [[replace("}", "};")], "matches 2 places, on lines 4, 6"],
    [[replace("}", "};", { line_start: 5 })], "on lines 4, 6"],
    [
      [replace("if (a) {\n  length = 45 * d;", "")],
      /differs on line 3.*\n +2 \| if \(a\) \{\n +3 \| \tlength = 40 \* d;$/,
    ],
    [[replace("qqqq", "")], "Nothing in the file is like it"],
    [[insert("if (a) {", "x;\n// ✓")], /line 4: line 2 of the new text has "✓" \(U\+2713\).*cp949/],
    [[insert("if (a) {", "\u00a0")], "U+00A0"],
    [[insert("if (a) {", "// \uFFFD")], "U+FFFD"],
    [[insert("if (a) {", "\0")], "binary"],
    [[replace(" z", "z")], "join an invalid byte"],
    [[remove("length"), replace("40", "45")], "overlap"],
    [[replace("qqqq", ""), replace("}", "")], /modification 2 .*\n.*modification 3 /],
    [[insert("", "x")], "no old_content"],
    [[replace("40", "", { new_content: null })], "no new_content"],
    [[create("a.cpp", "x")], "exists already"],
    [[create("n.c", "x"), create("N.c", "x")], "letter case"],
    [[create("A.cpp", "x")], "A.cpp and a.cpp differ only in letter case"],
    [[create("a.cpp/b", "x")], "a.cpp is no folder"],
    [[replace("x", "y", { path: "absent.cpp" })], "absent.cpp does not exist"],
  ])("leave every file alone (%#)", async (modifications, message) => {
    const repo = onDisk({ "a.cpp": source, "b.cpp": "b\n" });
    await expect(repo.apply([replace("b", "c", { path: "b.cpp" }), ...modifications])).rejects.toThrow(message);
    expect([repo.list(), repo.bytes(), repo.bytes("b.cpp").toString()]).toEqual([["a.cpp", "b.cpp"], source, "b\n"]);
  });

  test.each(["../x", "a/../../x", "..\\x", "/x", "C:\\x", "\\\\host\\share\\x"])("%s is outside", async (path) => {
    await expect(onDisk({}).apply([create(path, "x")])).rejects.toThrow("outside the repository");
  });

  test.each([
    ".git/x",
    ".GIT/x",
    "a/.git/x",
    ".git\\x",
    "GIT~1/x",
    ".git. /x",
    ".git::$INDEX_ALLOCATION/x",
    ".g\u200cit/x",
  ])("%s is inside .git", async (path) => {
    await expect(onDisk({}).apply([create(path, "x")])).rejects.toThrow("inside .git");
  });

  test.each(["out/x", "dangling"])("%s is behind a symlink", async (path) => {
    const [repo, outside] = [onDisk({}), scratch()];
    symlinkSync(outside, join(repo.root, "out"));
    symlinkSync(join(outside, "x"), join(repo.root, "dangling"));
    await expect(repo.apply([create(path, "x")])).rejects.toThrow("symbolic link");
    expect(readdirSync(outside)).toEqual([]);
  });

  test("text beyond ASCII is refused in another code page's section", async () => {
    const repo = onDisk({ "a.cpp": cp949(`#pragma code_page(949)\r\n${KOREAN}#pragma code_page(1252)\r\nOK\r\n`) });
    await expect(repo.apply([replace("OK", "확인")])).rejects.toThrow("this section is windows-1252");
  });
});

describe("on disk", () => {
  test("file modes are kept", async () => {
    const repo = onDisk({ "a.cpp": "a\n" });
    chmodSync(join(repo.root, "a.cpp"), 0o750);
    await repo.apply([replace("a", "b")]);
    expect(statSync(join(repo.root, "a.cpp")).mode & 0o777).toBe(0o750);
  });

  test("a write that fails undoes those before it", async () => {
    const repo = onDisk({ "a.cpp": "a\n" });
    // The last rename fails: by then "d" is a folder.
    const batch = [replace("a", "b"), create("d/e/f.cpp", "x"), create("d", "x")];
    await expect(repo.apply(batch)).rejects.toThrow("d could not be written");
    expect([readdirSync(repo.root), repo.bytes().toString()]).toEqual([["a.cpp"], "a\n"]);
  });
});

describe("a file whose encoding is in doubt", () => {
  const unclear = raw("// S\xf8ren\nint x;\n");
  const edit = (text: string, others = {}) =>
    onDisk({ "a.cpp": unclear, ...others }).apply([insert("int x;", `// ${text}`)]);

  test("gains no character whose bytes would be a guess", async () => {
    await expect(edit("på")).rejects.toThrow(/"å".* in doubt: it may be windows-1252 or windows-1250.*\.aea\.yaml/);
  });

  test.each([
    ["ASCII", "on", {}],
    ["a character that is the same in each", "für", {}],
    ["any text once its encoding is stated", "på", { ".aea.yaml": 'encodings: {"*": cp1252}' }],
    [
      "any text if other files decide",
      "på",
      { "b.cpp": raw("// L\xe6s p\xe5 sm\xe5"), "c.h": raw("// m\xe5l s\xe6t") },
    ],
  ])("gains %s", async (_, text, others) => {
    await expect(edit(text, others)).resolves.toBeUndefined();
  });
});

describe("a file in a rarer encoding", () => {
  async function edited(file: Buffer, text: string, others = {}) {
    const repo = onDisk({ "a.cpp": joined(file, "\nx;\n"), ...others });
    await repo.apply([insert("x;", text)]);
    return repo.bytes().subarray(file.length + 4, -1);
  }

  test.each([
    ["koi8-u", "Обчислює довжину стрижнів і їхній діаметр", "є"],
    ["windows-1258", "Tính chiê\u0300u dài cu\u0309a thép và đươ\u0300ng kính", "ư"],
    ["iso-8859-4", "Apskaičiuoja armatūros ilgį, jų skersmenį ir žingsnį, įrašo į lentelę", "š"],
    ["gb18030", "根据钢筋的直径计算所需的长度 © ²", "€"],
    ["mac-roman", "Größe der Fläche für Träger, Höhe und Länge", "ä"],
  ])("%s gains its own bytes", async (encoding, old, text) => {
    expect(await edited(encoded(old, encoding), text)).toEqual(encoded(text, encoding));
  });

  test("Big5 gains the usual one of two codes", async () => {
    expect(await edited(encoded("根據鋼筋的直徑計算所需的長度", "cp950"), "十")).toEqual(raw("\xa4\x51"));
  });

  test.each<[string, Buffer, string, Files?]>([
    ["ISO 8859-15", encoded("Détermine le diamètre, déjà vérifié", "iso-8859-15"), "€"],
    ["ISO 8859-7", encoded("Υπολογίζει το μήκος από τη διάμετρο των ράβδων", "iso-8859-7"), "Ά"],
    ["ISO 8859-2", encoded("Długi prętów, które już były", "iso-8859-2"), "ą"],
    ["KOI8-U", encoded("Довжина та товщина балки", "koi8-u"), "╓"],
    ["GB18030", encoded("根据钢筋的直径计算所需的长度", "gb18030"), "€"],
    ["CP866 that is nearly UTF-8", encoded('"─│┌┐└┘" "═║╔╗╚╝" "═│╒╕╘╛"', "cp866"), "я"],
    ["GBK that is also UTF-8", encoded("// 系统", "gbk"), "长", { "b.cpp": encoded("计算所需的长度", "gbk") }],
  ])("%s, which reads like another, gains nothing that differs in the two", async (_, file, text, others) => {
    await expect(edited(file, text, others)).rejects.toThrow("in doubt");
  });
});

test.each([
  ["quoted as an ordinary one is kept", "20 mm wide", "25 mm deep", "25\u00a0mm deep\n"],
  ["quoted as it is can be replaced", "20\u00a0mm", "20 mm", "20 mm wide\n"],
])("a no-break space %s", async (_, old, now, wanted) => {
  const folder = onDisk({ "a.cpp": "20\u00a0mm wide\n" });
  await folder.apply([replace(old, now)]);
  expect(folder.bytes().toString()).toBe(wanted);
});

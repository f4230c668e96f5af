import { expect, test } from "vitest";
import { findNewSyntaxErrors } from "../../src/syntax/syntax-errors.ts";
import { DIALOG, series } from "./samples.ts";

const BEYOND_THE_GRAMMAR = "void Old()\n{\n  LOCKED int a = 1 UNITS;\n  Use(a);\n}\n";

test.each([
  ["a semicolon", "  return 1'000;", "  return 1'000", 32],
  ["a semicolon in a class", "void OnPaint();", "void OnPaint()", 16],
  ["a closing brace", "  }\r\n  return 1", "  return 1", 24],
  ["an opening brace", "const\r\n{", "const\r\n", 33],
  ["a parenthesis", "if (nCase > 0)", "if (nCase > 0", 26],
  ["a comma", "DEAD, LIVE", "DEAD LIVE", 38],
  ["an #endif", "#endif\r\n    Log", "\r\n    Log", 25],
  ["a quotation mark in a macro", "((x) > 3)", '_T("KS.2022(S))', 3],
  ["the end of a comment", "namespace detail {", "/* namespace detail {", 47],
])("catches the loss of %s", async (_, whole, damaged, line) => {
  expect(DIALOG).toContain(whole);
  const errors = await findNewSyntaxErrors("a.cpp", DIALOG, DIALOG.replace(whole, damaged));
  expect(errors).toContainEqual(expect.objectContaining({ line, isCertain: true }));
});

test.each([
  ["MFC's macros", DIALOG],
  ["DEBUG_NEW", 'void f() { p = DEBUG_NEW CBeam(_T("a") _T("b")); }'],
  ["prose under #if 0", '#if 0\nA 6" pipe\n#endif\n'],
  ["inline assembly", "void f() {\n  __asm { mov eax, 1 }\n  __asm emms\n}"],
  ["member pointers", "typedef void (A::*Handler)();\nvoid f() { (p->*h)(); }"],
  ["a macro that takes a type", "void f() { x = va_arg(list, char*); CHECK(a, <, b); }"],
  ["MFC's handlers", "void f()\n{\nTRY\n{\ng();\n}\nCATCH(CException, e)\n{\n}\nEND_CATCH\n}"],
  ["them on one line", "void f() { TRY { g(); } CATCH(CA, e) { } AND_CATCH_ALL(e) { } END_CATCH_ALL x = 1; }"],
  ["a format macro", 'void f() { printf("%" PRIu64 " of %" PRIx32, a, b); }'],
  ["a default for a nameless pointer", "void f(CWnd* = NULL, int * = nullptr);"],
  ["a pointer that is initialised in parentheses", "void f(int v) { int* p(&v); }"],
  ["macros as attributes", "void f(int n ATTR_UNUSED) { AUTO_FREE char* s = 0; }\nint x GUARDED_BY(mu);"],
  ["a macro's block in a case", "void f() { switch (a) { case 1:\n  IF_SET(b) {\n T c;\n g(&c);\n }\n break; } }"],
  ["a constraint in capitals", "template <bool IS_INT> struct A { int f() noexcept requires IS_INT { return 1; } };"],
  ["an explicit instantiation", "template class List<int>;"],
  ["Qt's sections", "class A {\npublic slots:\n  void a();\nsignals:\n  void b();\n};"],
  ["a macro that opens a loop", "void f() { EachPin(filter, pin) { Use(pin); } }"],
])("accepts a new file with %s", async (_, text) => {
  expect(await findNewSyntaxErrors("a.cpp", undefined, text)).toEqual([]);
});

test.each([
  ["a.c", "void f(struct n *old) { struct n *new = old; int class = 1; new->next = 0; delete(new, class); }"],
  ["a.tsx", 'f(<a href="?a=1&b=2">Terms & Conditions &amp; {a && (b & c)}</a>);'],
  ["a.ts", "interface Sink<in T, out U> { put(x: T): U }\nf();"],
  ["a.jsx", "f(<p>Q&A</p>);"],
  [
    "a.ts",
    'export type * from "a";\nconst m = f<typeof import("./a.ts")>();\nlet a: import("a").B[] = await import("a");',
  ],
])("accepts what the grammar lacks in %s, and still checks it", async (path, text) => {
  expect(await findNewSyntaxErrors(path, undefined, text)).toEqual([]);
  expect(await findNewSyntaxErrors(path, text, text.replace(");", ";"))).not.toEqual([]);
});

test.each([
  ["a.cpp", "void f(int x) { switch (x) { case 1 ... 5: break; } }"],
  ["a.cpp", "class A {\n  void f() OVERRIDE;\n};"],
  ["a.c", "void f() {}\nlibc_hidden_def (f)"],
  ["a.c", "void f() {\n  list_for_each(p, head)\n    g(p);\n}"],
  ["a.c", "static int __init f(int x UNUSED, char __user *p) { return 0; }"],
  ["a.c", "ATTR_NEW ATTR_SIZE(1) ATTR_FREE(2)\nvoid* grab(int n);"],
  ["a.c", "LOCAL void\nsetup (info_ptr info)\n{\n}"],
  ["a.c", "void f() { p = New(struct frame); }"],
  ["a.c", "const char* all[] = {\n  KEY_A,\n  KEY_B\n  KEY_C\n};"],
  ["a.c", "void f() {\n  if (a) swap(long, a, b)\n  else swap(char, a, b)\n}"],
  ["a.ts", "interface A {\n  <T>(a: T): void\n  <U>(b: U): void\n}"],
  ["a.js", "function f(a: number): string { return ''; }"],
  ["a.py", "class A[T = int]: pass"],
  ["a.py", "def f():\n    return (1 +\n  2)"],
  ["a.go", "package a\nvar p = new(1 + 2)"],
  ["a.java", "import module java.base;"],
  ["a.rs", 'unsafe extern "C" { pub safe fn f(); }'],
])("only doubts valid code that the grammar lacks: %s, %j", async (path, text) => {
  const errors = await findNewSyntaxErrors(path, undefined, `${text}\n`);
  expect(new Set(errors?.map(({ isCertain }) => isCertain))).toEqual(new Set([false]));
});

test.each([
  ["a.cpp", "int f() { return 1 }"],
  ["a.cpp", "int a = ;"],
  ["a.cpp", "int a[] = { 240 245 };"],
  ["a.js", "f(a b);"],
  ["a.js", "const a = {\n  b: 1\n  c: 2,\n};"],
  ["a.ts", 'const a = "b;'],
  ["a.ts", "function f() {\n  g();"],
  ["a.ts", "Here is the updated file:\nf();"],
  ["a.py", "def f(:\n    pass"],
  ["a.py", "if a\n    pass"],
  ["a.py", "a = 'b"],
  ["a.py", "a = 1 +"],
  ["a.py", "def f():\n    a = 1\n      b = 2"],
  ["a.py", "def f():\n    a = 1\n  b = 2"],
  ["a.py", "def f():\n    # Nothing.\nb = 2"],
  ["a.go", "package a\nfunc f() { g(1,, 2) }"],
  ["a.java", "class A {\n  int a = 1\n  int b = 2;\n}"],
  ["a.rs", "fn f() {\n  let a = 1\n  let b = 2;\n}"],
])("is certain of the slip in %s: %j", async (path, text) => {
  const errors = await findNewSyntaxErrors(path, undefined, `${text}\n`);
  expect(errors).toContainEqual(expect.objectContaining({ isCertain: true }));
});

test("an excerpt does not end in half a character", async () => {
  const [error] = (await findNewSyntaxErrors("a.js", "", `f("${"😀".repeat(99)}";`)) ?? [];
  expect(error?.excerpt).toMatch(/😀$/);
});

test("old errors are not blamed on an edit, nor is one more use of the same idiom", async () => {
  expect(await findNewSyntaxErrors("a.cpp", undefined, BEYOND_THE_GRAMMAR)).not.toEqual([]);
  const edited = series(2) + BEYOND_THE_GRAMMAR.replace("= 1", "= 2 + b");
  expect(await findNewSyntaxErrors("a.cpp", BEYOND_THE_GRAMMAR, edited)).toEqual([]);
  const sibling = BEYOND_THE_GRAMMAR + BEYOND_THE_GRAMMAR.replace("Old", "New").replace("a = 1", "b = 25");
  expect(await findNewSyntaxErrors("a.cpp", BEYOND_THE_GRAMMAR, sibling)).toEqual([]);
});

test("only doubts one more brace that a macro opens", async () => {
  const errors = await findNewSyntaxErrors("a.h", "CLASS(A)\n};\n", "CLASS(A)\n};\nCLASS(B)\n};\n");
  expect(new Set(errors?.map(({ isCertain }) => isCertain))).toEqual(new Set([false]));
});

test("a new error beside an old one is found", async () => {
  const errors = await findNewSyntaxErrors("a.cpp", BEYOND_THE_GRAMMAR, BEYOND_THE_GRAMMAR.replace("(a);", "(a)"));
  expect(errors).toEqual([{ line: 4, excerpt: "Use(a)", isCertain: true }]);
});

test("gives undefined for a file with no grammar", async () => {
  expect(await findNewSyntaxErrors("app.rc", "", "BEGIN {")).toBeUndefined();
});

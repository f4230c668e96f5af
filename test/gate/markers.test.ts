import { expect, test } from "vitest";
import { checkMarkers } from "../../src/gate/checks/markers.ts";
import { changed } from "./changed.ts";

const BODY = "  a();\n  b();\n  c();\n";
const resultOf = (path: string, old: string, now: string) =>
  checkMarkers([changed(path, `start\n${old}end\n`, `start\n${now}end\n`)]).result;

test.each([
  "# ... rest of the function unchanged ...",
  "// ... existing code ...",
  "/* Rest of the file remains the same */",
  "// (other methods unchanged)",
  "<!-- existing content here -->",
  "// Keep existing validation logic",
  "// ... (rest of render() stays the same)",
  "// The remaining cases are omitted for brevity",
  "-- same as before",
  "// ... 기존 코드 유지 ...",
  "// 이하 동일",
  "// ...",
  "[... rest of the file unchanged ...]",
  "function f() { /* ... unchanged ... */ }",
])("refuses %s in place of code", (placeholder) => {
  expect(resultOf("a.js", BODY, `  ${placeholder}\n`)).toBe("failed");
});

test.each([
  ["a.css", "+++++++ REPLACE"],
  ["a.md", "<<<<<<< SEARCH"],
  ["a.py", "------- SEARCH"],
  ["a.py", "*** End Patch"],
  ["a.c", "@@ -1,2 +1,3 @@"],
  ["a.c", "======="],
  ["CMakeLists.txt", "======="],
  ["a.js", "// ... existing code ..."],
])("refuses, in %s, the added line %s", (path, line) => {
  expect(resultOf(path, BODY, `${BODY}${line}\n`)).toBe("failed");
});

test.each([
  ["a remark with nothing lost", "a.js", BODY, `// Other fields are unchanged\n${BODY}`],
  ["a remark that says more", "a.js", BODY, "// The rest of the line is unchanged, so skip it.\n"],
  ["a string", "a.js", BODY, 'prompt("// ... existing code ...");\n'],
  ["spread syntax", "a.js", BODY, "  ...existing\n"],
  ["Python's stub", "a.py", BODY, "  ...\n"],
  ["an example in the docs", "a.md", "", "// ... existing code ...\n"],
  ["an example in a doc comment", "a.rs", "", "/// ... rest of the code ...\n"],
  ["a heading", "a.rst", "", "Changes\n=======\n"],
  ["a patch", "a.patch", "", "@@ -1,2 +1,3 @@\n"],
  ["a fence inside a string", "a.py", "", '"""\n```sh\nls\n```\n"""\n'],
  ["a file about markers", "a.py", "<<<<<<< one\n", "<<<<<<< one\n<<<<<<< two\n"],
])("accepts %s", (_, path, old, now) => {
  expect(resultOf(path, old, now)).toBe("passed");
});

test("refuses a file that is still wrapped as a reply", () => {
  const { detail } = checkMarkers([changed("a.js", undefined, "```js\nf();\n```\n")]);
  expect(detail).toBe("a.js, line 1, is a marker left from an assistant's reply.");
});

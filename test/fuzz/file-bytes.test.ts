import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { parseTestStatements } from "../../src/gate/checks/test-statements.ts";
import { findSecrets, redactFoundSecrets } from "../../src/gate/secret-search.ts";
import { findByteHarm } from "../../src/workspace/byte-harm/byte-harm.ts";
import { decode, joinEncodedTexts } from "../../src/workspace/encoding/codec.ts";
import { splitEncodedCharacters } from "../../src/workspace/encoding/slices.ts";
import { splitLines } from "../../src/workspace/text/lines.ts";
import { classifyFile } from "../../src/workspace/text/snapshot.ts";
import { raw, stored } from "../workspace/text/fixtures.ts";
import { mutationsOf, runs, textOf } from "./mutations.ts";

const BYTES = [..."a0? \\\r\n\x80\x81\x8f\xa1\xb0\xc2\xe0\xf0\xfe\xff", "\r\n", "\xb0\xad", "\xea\xb0\x95", "\x81\x30"];
const ENCODINGS = ["utf-8", "cp949", "cp932", "gbk", "gb18030", "cp950", "euc-jp", "windows-1252"];

test("any bytes are decoded as the library does it, and cut into characters with none lost", () => {
  const property = fc.property(textOf(BYTES, 12).map(raw), fc.constantFrom(...ENCODINGS), (bytes, encoding) => {
    const text = decode(bytes, encoding);
    expect(text).toBe(iconv.decode(bytes, encoding, { stripBOM: false }));
    expect(joinEncodedTexts(splitEncodedCharacters({ text, bytes }, encoding))).toEqual({ text, bytes });
  });
  fc.assert(property, runs(500));
});

test("a file of any bytes is binary or is read, and shows no damage when compared with itself", async () => {
  const start = fc.constantFrom("", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff", "a\0b\0", "#pragma code_page(949)\n");
  const file = fc.tuple(start, textOf(BYTES, 20)).map((parts) => stored({ "a.rc": raw(parts.join("")) }));
  const property = fc.asyncProperty(file, file, async (before, after) => {
    if ((await classifyFile(before, "a.rc")) === "text") expect(await before.read("a.rc")).toBeDefined();
    expect(await findByteHarm("a.rc", before, before)).toEqual([]);
    for (const { message: sentence } of await findByteHarm("a.rc", before, after))
      expect(sentence).toMatch(/^a\.rc(, line [1-9]| )/);
  });
  await fc.assert(property, runs(150));
});

const TESTS = `it("adds", () => {\n  expect(add(1, 2))\n    .toBe(3);\n});\n/* it.skip("old") */\n@Test\nvoid sums() {\n`;
const CODE = [..."(){}[]\"'`.#\n ", "/*", "*/", "//", "assert ", "def test_a", "#[cfg(test)]\n", "if ", "t.Fatal("];

test("the statements of any test file are in order, on lines that it has", () => {
  const path = fc.constantFrom("a.test.ts", "test_a.py", "a_test.go", "a.rs", "ATest.java");
  const property = fc.property(path, mutationsOf([TESTS], CODE).map(splitLines), (file, lines) => {
    const numbers = [1, ...parseTestStatements(file, lines, String).map(({ line }) => line), Math.max(1, lines.length)];
    expect(numbers).toEqual(numbers.toSorted((one, other) => one - other));
  });
  fc.assert(property, runs(300));
});

test("a secret is found in any text, and is gone from it afterwards", () => {
  const own = "dummy-credential-1234";
  const secrets = [own, Buffer.from(own).toString("base64"), `ghp_${"a1B2".repeat(9)}`, `AKIA${"QW23".repeat(4)}`];
  const noise = textOf([..."-=\"' \n", "ghp_", "AKIA", "-----BEGIN PRIVATE KEY-----", "[secret]", "abc"], 8);
  const property = fc.property(noise, fc.constantFrom(...secrets), noise, (before, secret, after) => {
    const text = `${before} ${secret} ${after}`;
    expect(findSecrets(text, [own])).not.toEqual([]);
    expect(redactFoundSecrets(text, [own])).not.toContain(secret.slice(4, -4));
  });
  fc.assert(property, runs(200));
});

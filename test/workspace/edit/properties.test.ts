import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findByteHarm } from "../../../src/workspace/byte-harm/byte-harm.ts";
import { mergeFile } from "../../../src/workspace/diff/merge-file.ts";
import { encoded, insert, onDisk, raw, remove, replace, stored } from "../text/fixtures.ts";

const RUNS = { seed: 949, numRuns: 15 };

/** `odd` pairs a reading with bytes that encoding it would not give: invalid bytes and twin codes. */
const ENCODINGS: { encoding: string; bom?: boolean; letters: string; odd: [string, string][] }[] = [
  {
    encoding: "utf-8",
    letters: "é한😀\u2028",
    odd: [
      ["\uFFFD", "\xff"],
      ["\uFFFD", "\xe2\x82"],
    ],
  },
  { encoding: "utf-8", bom: true, letters: "é한", odd: [["\uFFFD", "\xc0"]] },
  { encoding: "utf-16le", bom: true, letters: "上不한😀\u0d0a", odd: [] },
  { encoding: "utf-16be", bom: true, letters: "上不한\u0a0d", odd: [] },
  {
    encoding: "cp949",
    letters: "강똠두께",
    odd: [
      ["\uFFFD", "\xff"],
      ["\uFFFD", "\x80"],
    ],
  },
  {
    encoding: "cp932",
    letters: "表本ソｱ",
    odd: [
      ["≒", "\x87\x90"],
      ["纊", "\xed\x40"],
    ],
  },
  {
    encoding: "gbk",
    letters: "长度丂",
    odd: [
      ["\uFFFD", "\xff"],
      ["€", "\xa2\xe3"],
    ],
  },
  { encoding: "cp950", letters: "功許蓋", odd: [["十", "\xa2\xcc"]] },
  { encoding: "windows-1252", letters: "éö€", odd: [["\uFFFD", "\x81"]] },
  { encoding: "windows-1251", letters: "длина", odd: [["\uFFFD", "\x98"]] },
];

type Piece = { text: string; bytes: Buffer };

describe.each(ENCODINGS)("$encoding, BOM $bom", ({ encoding, bom, letters, odd }) => {
  const piece = (text: string): Piece => ({ text, bytes: encoded(text, encoding) });
  const plain = fc.constantFrom(...letters, ..."ab{}\\ ;").map(piece);
  const any = fc.oneof(plain, plain, ...odd.map(([text, bytes]) => fc.constant({ text, bytes: raw(bytes) })));
  const words = fc.array(plain, { maxLength: 5 }).map((pieces) => textOf(pieces));
  const textOf = (pieces: Piece[]) => pieces.map(({ text }) => text).join("");
  const bytesOf = (pieces: Piece[]) => Buffer.concat([piece(bom ? "\uFEFF" : ""), ...pieces].map(({ bytes }) => bytes));
  const filesOf = (bytes: Uint8Array) => ({ "a.cpp": bytes, ".aea.yaml": `encodings: {a.cpp: ${encoding}}` });
  const harmOf = (before: Uint8Array, after: Uint8Array) =>
    findByteHarm("a.cpp", stored(filesOf(before)), stored(filesOf(after))).then((harms) =>
      // Random letters are no language, so they may draw an alert.
      harms.filter(({ message }) => !message.includes("has new text that may be")),
    );

  /** Line n holds the mark <n>, so that a modification can name it. */
  const file = fc
    .record({
      lines: fc.array(
        fc.tuple(fc.constantFrom("", "\t", "  "), fc.array(any, { maxLength: 6 }), fc.constantFrom("\r\n", "\n")),
        { minLength: 2, maxLength: 8 },
      ),
      mixed: fc.boolean(),
      finalNewline: fc.boolean(),
    })
    .map(({ lines, mixed, finalNewline }) => {
      const pieces = lines.flatMap(([indent, body, end], n) => [
        piece(indent),
        piece(`<${n}>`),
        ...body,
        piece(mixed ? end : (lines[0]?.[2] ?? end)),
      ]);
      return { count: lines.length, pieces: finalNewline ? pieces : pieces.slice(0, -1) };
    });

  test("a splice within a line changes its bytes and no others", async () => {
    await fc.assert(
      fc.asyncProperty(file, fc.nat(), fc.nat(3), words, async ({ pieces }, pick, length, word) => {
        const from = pick % pieces.length;
        let to = from;
        while (to < from + length && pieces[to]?.text.includes("\n") === false) to++;
        const [start, end] = [textOf(pieces.slice(0, from)).length, textOf(pieces.slice(0, to)).length];
        const repo = onDisk(filesOf(bytesOf(pieces)));
        await repo.splice([{ path: "a.cpp", start, end, text: `[${word}]` }]);
        expect(repo.bytes()).toEqual(bytesOf(pieces.toSpliced(from, to - from, piece(`[${word}]`))));
      }),
      RUNS,
    );
  });

  test("an edit and its inverse restore the file, whatever else they quote", async () => {
    await fc.assert(
      fc.asyncProperty(file, fc.nat(), words, async ({ pieces, count }, pick, word) => {
        const mark = `<${pick % count}>`;
        const quoted = textOf(pieces).replaceAll("\r\n", "\n");
        const changed = quoted.replace(mark, () => `${mark}[${word}]`);
        const repo = onDisk(filesOf(bytesOf(pieces)));
        await repo.apply([replace(quoted, changed)]);
        expect(repo.bytes()).toEqual(
          bytesOf(pieces.flatMap((one) => (one.text === mark ? [one, piece(`[${word}]`)] : [one]))),
        );
        await repo.apply([insert(mark, `[new]${word}\n[newer]`)]);
        await repo.apply([remove("[new]"), remove("[newer]")]);
        await repo.apply([replace(changed, quoted)]);
        expect(repo.bytes()).toEqual(bytesOf(pieces));
      }),
      RUNS,
    );
  });

  test("the gate finds no harm in any splice", async () => {
    const lines = fc.array(words, { maxLength: 3 }).map((all) => `[${all.join("\n")}]`);
    await fc.assert(
      fc.asyncProperty(file, fc.nat(), fc.nat(12), lines, async ({ pieces }, pick, length, text) => {
        const from = pick % pieces.length;
        const [start, end] = [from, from + length].map((index) => textOf(pieces.slice(0, index)).length);
        const repo = onDisk(filesOf(bytesOf(pieces)));
        await repo.splice([{ path: "a.cpp", start, end, text }]);
        expect(await harmOf(bytesOf(pieces), repo.bytes())).toEqual([]);
      }),
      RUNS,
    );
  });

  test("merging two edits gives both, and no harm", async () => {
    await fc.assert(
      fc.asyncProperty(file, fc.nat(), fc.nat(), words, async ({ pieces, count }, one, other, word) => {
        const ours = replace(`<${one % count}>`, `<${one % count}>[${word}]`);
        const theirs = insert(`<${other % count}>`, `[new]${word}`);
        const edited = async (...modifications: (typeof ours)[]) => {
          const repo = onDisk(filesOf(bytesOf(pieces)));
          await repo.apply(modifications);
          return repo.bytes();
        };
        const [ancestor, ourBytes, theirBytes, both] = [
          bytesOf(pieces),
          await edited(ours),
          await edited(theirs),
          await edited(ours, theirs),
        ];
        const sides = {
          ancestor: stored(filesOf(ancestor)),
          ours: stored(filesOf(ourBytes)),
          theirs: stored(filesOf(theirBytes)),
        };
        expect(await mergeFile("a.cpp", sides, async ({ touching }) => touching?.combined)).toEqual({ bytes: both });
        for (const side of [ancestor, ourBytes, theirBytes]) expect(await harmOf(side, both)).toEqual([]);
      }),
      RUNS,
    );
  });
});

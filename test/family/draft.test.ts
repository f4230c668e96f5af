import { describe, expect, test } from "vitest";
import { type Draft, draftMember } from "../../src/family/draft.ts";
import { describeOpenSites, renderDraft } from "../../src/family/report.ts";
import type { History } from "../../src/family/witnesses.ts";
import { createSnapshot } from "../../src/workspace/text/snapshot.ts";

type Files = Record<string, string>;

/** In the order in which they were added. The sibling is Mp3, and the new one Opus. */
const CODECS = ["Wav", "Mp3", "Flac", "Vorbis", "Aac"];
const each = (entry: (name: string, index: number) => string, names = CODECS) => names.map(entry).join("\n");
const upper = (name: string) => name.toUpperCase();
const lower = (name: string) => name.toLowerCase();
const REGISTRY = { "all.c": each((name) => `register${name}();`), "all.h": each((name) => `void register${name}();`) };

function draft(files: Files, history?: History, name = "Opus", sibling = "Mp3") {
  const bytes = async (path: string) => (path in files ? Buffer.from(files[path] ?? "") : undefined);
  const snapshot = createSnapshot({ list: async () => Object.keys(files), bytes }, "stored");
  return draftMember({ files: snapshot, history, name, sibling });
}

function edited(path: string, text: string, { splices }: Draft) {
  const edits = splices.filter((splice) => splice.path === path).toSorted((one, other) => one.start - other.start);
  return edits.reduceRight((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

describe("writes what follows from the names", () => {
  /** Each makes a file from its members, so the expected text is the same file with Opus among them. */
  const kinds: [what: string, path: string, file: (names: string[]) => string][] = [
    ["an enum and its count", "a.h", (names) => `enum {\n${each((n) => `  C_${upper(n)},`, names)}\n  C_COUNT\n};`],
    ["a list with no last comma", "a.json", (names) => `[\n${names.map((n) => `  "${lower(n)}"`).join(",\n")}\n]`],
    ["a sorted list", "mod.rs", (names) => each((n) => `pub mod ${lower(n)};`, names.toSorted())],
    ["continued lines", "Makefile", (names) => `SRC = \\\n${names.map((n) => `\t${lower(n)}.c`).join(" \\\n")}\n`],
    ["items on one line", "a.py", (names) => `ALL = (${names.map((n) => `"${lower(n)}"`).join(", ")})`],
    ["rows of bare words", "a.c", (names) => each((n) => `{ ${upper(n)}, AUDIO, READ_WRITE },`, names)],
    ["a condition", "a.h", (names) => `#if ${names.map((n) => `USE_${upper(n)}`).join(" || ")}\n#endif`],
    [
      "the next id, in line",
      "a.h",
      (names) => each((n, i) => `#define ${`ID_${upper(n)}`.padEnd(12)}(BASE + ${i + 7})`, names),
    ],
    [
      "the next flag",
      "a.h",
      (names) => each((n, i) => `const int k${n} = 0x${(2 ** i).toString(16).padStart(2, "0")};`, names),
    ],
    [
      "the next id and the resource editor's counter",
      "resource.h",
      (names) =>
        `${each((n, i) => `#define ID_${upper(n)} ${32771 + i}`, names)}\n${"\n".repeat(9)}#define _APS_NEXT_COMMAND_VALUE ${32771 + names.length}`,
    ],
    [
      "an end marker",
      "a.h",
      (names) => `enum {\n${each((n) => `  ${upper(n)},`, names)}\n  kLastCodec = ${upper(names.at(-1) ?? "")},\n};`,
    ],
    [
      "an array's size and a count",
      "codecs.c",
      (names) =>
        `#define NUM_CODECS ${names.length}\n#define MAX_USERS 5\n${"\n".repeat(9)}Codec all[${names.length}] = {\n${each((n) => `  &${lower(n)},`, names)}\n};`,
    ],
    [
      "guarded cases",
      "a.cpp",
      (names) =>
        `switch (c) {\n${each((n) => `#if USE_${upper(n)}\n  case ${upper(n)}:\n    play${n}();\n    break;\n#endif  // USE_${upper(n)}`, names)}\n}`,
    ],
    [
      "labels with one body",
      "a.cpp",
      (names) => `switch (c) {\n${each((n) => `  case ${upper(n)}:`, names)}\n    return true;\n}`,
    ],
    [
      "records",
      "a.json",
      (names) => `[\n${names.map((n) => `  {\n    "on": true,\n    "name": "${n}"\n  }`).join(",\n")}\n]`,
    ],
    [
      "elements",
      "a.vcxproj.filters",
      (names) =>
        each((n) => `<ClCompile Include="src\\${lower(n)}.c">\n  <Filter>Codecs</Filter>\n</ClCompile>`, names),
    ],
    [
      "documented functions",
      "a.py",
      (names) => names.map((n) => `# Opens ${n}.\n@codec\ndef open_${lower(n)}():\n    return ${n}()`).join("\n\n"),
    ],
    [
      "a declaration over two lines",
      "a.h",
      (names) => each((n) => `void send${n}(int data,\n${" ".repeat(n.length + 10)}int bits = k${n}Bits);`, names),
    ],
    [
      "menus by first letter",
      "a.rc",
      (names) =>
        ["A", "F", "M", "O", "V", "W"]
          .map((letter) => {
            const items = [...names, "Ogg", "Alac", "Wma", "Midi"].filter((n) => n.startsWith(letter)).toSorted();
            return `POPUP "${letter}"\nBEGIN\n${each((n) => `    MENUITEM "${n}", ID_${upper(n)}`, items)}\nEND`;
          })
          .join("\n"),
    ],
  ];

  test.each(kinds)("%s", async (_, path, file) => {
    const result = await draft({ ...REGISTRY, [path]: file(CODECS) });
    expect(edited(path, file(CODECS), result)).toBe(file([...CODECS, "Opus"]));
    expect(result.sites.filter(({ state }) => state === "open")).toEqual([]);
    expect((await draft({ [path]: file([...CODECS, "Opus"]) })).sites).toEqual([]);
  });

  test("leaves a count open that may be of something else", async () => {
    const text = `#define MAX_USERS 5\nCodec all[] = {\n${each((name) => `  &${name},`)}\n};`;
    const result = await draft({ ...REGISTRY, "a.c": text });
    expect(edited("a.c", text, result)).toContain("MAX_USERS 5");
    expect(describeOpenSites(result)).toEqual(["`a.c:1`: If this counts the list beside it, add one."]);
  });

  test("a family of two", async () => {
    const text = 'names = ["wav", "mp3"];';
    const result = await draft({ "a.js": text, "a.h": "enum {\n  WAV,\n  MP3\n};" });
    expect(edited("a.js", text, result)).toBe('names = ["wav", "mp3", "opus"];');
  });

  test("drops a comment that is the sibling's own", async () => {
    const text = each((name) => `add(${name});${name === "Mp3" ? " // patented until 2017" : ""}`);
    expect(edited("a.c", text, await draft({ ...REGISTRY, "a.c": text }))).toBe(`${text}\nadd(Opus);`);
  });

  test("keeps an entry last that says it must be", async () => {
    const file = (names: string[]) =>
      each((name) => `  C_${upper(name)},`, names).replace("  C_USER", "  // Keep this last.\n  C_USER");
    const text = file([...CODECS, "User"]);
    const result = await draft({ "a.h": text, "b.c": each((name) => `f(${name});`, [...CODECS, "User"]) });
    expect(edited("a.h", text, result)).toBe(file([...CODECS, "Opus", "User"]));
  });
});

describe("never copies what belongs to the sibling", () => {
  test.each([
    ["a number", each((n, i) => `int k${n}Rate = ${[44, 48, 96, 22, 32][i]};`)],
    ["a number that most share", each((n, i) => `int k${n}Bits = ${i === 4 ? 24 : 16};`)],
    ["sizes that double", each((n, i) => `int k${n}Block = ${512 * 2 ** i};`)],
    ["an id that is taken", `${each((n, i) => `#define ID_${upper(n)} ${100 + i}`)}\n#define MENU_HELP 105`],
    ["a bit beyond an int", each((n, i) => `int k${n} = 1 << ${26 + i};`)],
    ["a numbered placeholder", each((n, i) => `log("${n}: {${i}}", all);`)],
    ["a piece of a format", `printf(\n${each((n) => `  "${n}=%d "`)}\n  , a, b, c, d, e);`],
    ["a format's argument", `Format("{0} {1} {2} {3} {4}", ${CODECS.map(lower).join(", ")});`],
    ["one on a line of its own", `printf("%d %d %d %d %d %d",\n${each((n) => `  n.${lower(n)},`)}\n  0);`],
    ["an id that an odd row has", `${each((n, i) => `{ ${upper(n)}, ${i} },`)}\n{ RAW, 5, true },`],
    ["a constant", each((n, i) => `set(${n}, ${i % 2 ? "LOSSY" : "LOSSLESS"});`)],
    ["a constant that most share", each((n, i) => `set(${n}, ${i === 4 ? "LOSSY" : "LOSSLESS"});`)],
    [
      "a form that few have",
      each((n, i) => `add(${n}, ${["a, b", "a, b", "a, b", "a"][i] ?? "f(a)"});`, [...CODECS, "Ogg", "Wma"]),
    ],
    ["a setting that only some have", each((n) => `${lower(n)}.icon = "none";`, CODECS.slice(0, 4))],
    ["a symbol", each((n, i) => `${lower(n)} = "${"♩♪♫♬♭"[i]}";`)],
    ["a description", each((n, i) => `{${n}, "${["Wave", "MPEG layer three", "Free", "Ogg", "Advanced"][i]}"},`)],
    [
      "the value of a shared case",
      `switch (c) {\ncase WAV:\ncase MP3:\n  return 16;\ncase FLAC:\n  return 24;\ncase VORBIS:\ncase AAC:\n  return 32;\n}`,
    ],
  ])("%s", async (_, text) => {
    const result = await draft({ ...REGISTRY, "a.c": text });
    expect(edited("a.c", text, result)).toBe(text);
    expect(result.sites.filter(({ path }) => path === "a.c")).toMatchObject([
      { state: "open", code: expect.stringMatching(/mp3/i) },
    ]);
  });

  test("its files and definitions are open, with its code as the example", async () => {
    const files = Object.fromEntries(CODECS.map((name) => [`codecs/${lower(name)}.c`, `// ${name} itself`]));
    const result = await draft({
      ...REGISTRY,
      ...files,
      "b.c": "void registerMp3() {\n  tables();\n}\n",
      "mp3-patents.txt": "",
    });
    expect(result.sites.filter(({ state }) => state === "open")).toMatchObject([
      { path: "codecs/opus.c", line: null, code: "// Mp3 itself" },
      { path: "b.c", line: 4, code: "void registerMp3() {\n  tables();\n}" },
    ]);
    expect(describeOpenSites(result)[1]).toBe("`b.c:4`: Each member has its own code here. The example is `b.c:1`.");
  });
});

test.each(["C++", "7z"])("writes %s into strings, and not as an identifier", async (name) => {
  const files = { "a.h": each((n) => `  ${upper(n)},`), "a.json": each((n) => `  "${n}",`) };
  const { sites } = await draft(files, undefined, name);
  expect(sites.map(({ path, state }) => `${path} ${state}`)).toEqual(["a.h open", "a.json written"]);
});

test("puts no body after a label that falls through", async () => {
  const cases = (names: string[]) => each((n) => `case ${upper(n)}:\n  return ${lower(n)}();`, names);
  const file = (names: string[]) => `${cases(names)}\ncase VORBIS:\ncase AAC:\n  return other();`;
  const text = file(["Wav", "Mp3", "Flac"]);
  expect(edited("a.c", text, await draft({ ...REGISTRY, "a.c": text }))).toBe(file(["Wav", "Mp3", "Flac", "Opus"]));
});

test("leaves the sibling's logic, changelogs, translations and generated files alone", async () => {
  const list = each((name) => `- ${name}`);
  const result = await draft({
    ...REGISTRY,
    "tags.c": "void f() {\n  if (codec == MP3) skipId3();\n}",
    "CHANGELOG.md": list,
    "docs/de-DE/codecs.md": list,
    "table.c": `// Generated by make-table. Do not edit.\n${each((name) => `X(${name})`)}`,
  });
  expect(result.sites.map(({ path }) => path)).toEqual(["all.c", "all.h"]);
  expect(renderDraft(result)).toContain("hardly any other member: `tags.c`");
});

test("writes no expectation into a test that covers only some members", async () => {
  const table = (names: string[]) => `check({\n${each((name) => `  ${name}: "lossy",`, names)}\n});\n`;
  const result = await draft({ ...REGISTRY, "test/kinds.js": table(["Mp3", "Vorbis", "Aac"]).repeat(2) });
  expect(result.sites.filter(({ path }) => path === "test/kinds.js")).toMatchObject([{ state: "open" }]);
});

test("lists no test file where only some members have one", async () => {
  const result = await draft({ ...REGISTRY, "a.cmake": each((n) => `  src/test/${lower(n)}.c`, CODECS.slice(0, 4)) });
  expect(result.sites.filter(({ path }) => path === "a.cmake")).toMatchObject([{ state: "open" }]);
});

test("takes the commits that added members as witnesses", async () => {
  const added = ["Aac", "Vorbis", "Flac"];
  const history: History = {
    edits: async () => added.map((name) => ({ id: name, added: `register${name}();`, removed: "" })),
    paths: async () => new Map(added.map((name) => [name, ["all.c", "all.h", "theme.xml"]])),
  };
  const files = {
    ...REGISTRY,
    "port.c": REGISTRY["all.c"],
    "keywords.txt": each((name) => `register${name} KEYWORD`),
    "theme.xml": each((name) => `<style name="${name}"/>`, ["Wav", ...added]),
  };
  const result = await draft(files, history);
  expect(result.sites.map(({ path, state }) => `${path} ${state}`)).toEqual([
    "all.c written",
    "all.h written",
    "theme.xml open",
    "port.c open",
  ]);
  expect(renderDraft(result)).toContain("did not change these lists: `keywords.txt`");
  expect((await draft(files)).sites.map(({ path }) => path)).toContain("keywords.txt");
});

test.each([
  ["Opus", "Speex", "No code names Speex"],
  ["Opus", "register", "register stands in no list"],
  ["MP3", "Mp3", "the same name"],
  ['x"); evil("', "Mp3", "is not a name"],
])("refuses %s like %s", async (name, sibling, message) => {
  await expect(draft(REGISTRY, undefined, name, sibling)).rejects.toThrow(message);
});

import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { checkRecipes } from "../../../src/agents/cpp-sdb/fitting/check-recipes.ts";
import { findKindWords } from "../../../src/agents/cpp-sdb/learn/kind-words.ts";
import { learnRecipe } from "../../../src/agents/cpp-sdb/learn/learn.ts";
import { findKindRequests } from "../../../src/agents/cpp-sdb/learn/read-ticket.ts";
import { withLocalRepository } from "../../../src/workspace/git/local.ts";
import { aea } from "../../support/cli.ts";
import { commitFiles, type Files, git, gitBytes, initRepo, writeFiles } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";
import { edited, expert, GUIDES, ticketOf } from "./bench.ts";

const ROWS = ["Tin 7.3 soft", "Gold 19.3 dear", "Lead 11.3 heavy", "Zinc 7.1 grey", "Iron 7.9 dull"];

/** A repository with the first few coatings. */
function coatings(count: number) {
  const each = (line: (name: string, mass: string, text: string, id: number) => string) =>
    ROWS.slice(0, count)
      .map((row, at) => line(...(row.toUpperCase().split(" ", 2) as [string, string]), row.split(" ")[2] ?? "", at + 1))
      .join("");
  return {
    "coating.h": `${each((name, _, __, id) => `#define IDS_${name} ${id}\n`)}enum Coating {\n${each((name) => `  C_${name},\n`)}  C_USER,\n};\n`,
    "coating.cpp": `void registerAll() {\n${each((name, _, text) => `  add(C_${name}, IDS_${name}, "${text}");\n`)}}\ndouble mass[] = {\n${each((_, mass) => `  ${mass},\n`)}  0.0,\n};\n`,
  };
}

function history(before: Files, after: Files, subject = "Add the Zinc coating") {
  const dir = initRepo(scratch(), before);
  commitFiles(dir, after, subject);
  return dir;
}

const learn = (dir: string, revision = "HEAD") => withLocalRepository(dir, (each) => learnRecipe(each, revision));

const inGuides = (files: Iterable<readonly [string, string | Buffer]>) =>
  Object.fromEntries([...files].map(([file, text]) => [`.aea/guides/coating/${file}`, text]));

function work(dir: string, markdown: string) {
  return withLocalRepository(dir, (repository) =>
    repository.withWorkspace("HEAD", async (workspace) => {
      const outcome = await expert.work({
        ticket: ticketOf(markdown),
        workspace,
        download: async () => Buffer.alloc(0),
      });
      const texts: Record<string, string | undefined> = {};
      for (const path of await workspace.list()) texts[path] = (await workspace.read(path))?.text;
      return { outcome, texts };
    }),
  );
}

it("works a ticket with a recipe that release 0.1.0 learned", async () => {
  const folder = join(import.meta.dirname, "../../stored/recipe-0.1.0");
  const recipe = inGuides(readdirSync(folder).map((file) => [file, readFileSync(join(folder, file))] as const));
  const dir = initRepo(scratch(), { ...coatings(4), ...recipe });
  const { outcome, texts } = await work(dir, "# Add coating Iron\n- Name: Iron\n- Register all: dull\n- Mass: 7.9");
  expect(outcome.status).toBe("changed");
  expect(texts).toMatchObject(coatings(5));
});

it("follows code that has moved since, and leaves values open until they are written", async () => {
  const dir = history(coatings(3), coatings(4));
  const { files } = await learn(dir);
  git(dir, "mv", "coating.h", "kinds.h");
  commitFiles(dir, { ...inGuides(files), "kinds.h": coatings(4)["coating.h"].replaceAll("C_", "COAT_") });

  const { outcome, texts } = await work(dir, "# Add the Iron coating\nIt weighs 7.9.");
  expect(texts["kinds.h"]).toBe(coatings(5)["coating.h"].replaceAll("C_", "COAT_"));
  expect(texts["coating.cpp"]).toBe(coatings(4)["coating.cpp"]);
  expect(outcome).toMatchObject({
    alerts: [expect.stringContaining("`7.9`")],
    open: [expect.stringContaining("coating.cpp:6"), expect.stringContaining("coating.cpp:7")],
  });

  await withLocalRepository(dir, async (repository) => {
    const base = repository.snapshot("HEAD");
    const openWith = async (text: string) => {
      const revised = edited(base, { "coating.cpp": () => text });
      return (await expert.verify?.("memo" in outcome && outcome.memo, { base, revised }))?.open;
    };
    const whole = coatings(5)["coating.cpp"];
    expect(await openWith(whole.replace("  7.9,\n", ""))).toEqual([expect.stringContaining("without its name")]);
    expect(await openWith(whole)).toEqual([]);
    expect(await checkRecipes(base, GUIDES)).toMatchObject([
      { fits: true, notes: ["`coating.h` is no longer there."] },
    ]);
  });
});

it.each([
  ["Added support for Gorenje cooker hood IR protocol (#1888)", "Gorenje", [], ["protocol"]],
  ["feat: add Plivo notification provider", "Plivo", [], ["notification provider", "provider"]],
  ["TypeSpec: new parser", "TypeSpec", ["parsers/typespec.c"], ["parser"]],
  ["Btrfs: init", "Btrfs", ["src/modules/btrfs/btrfs.c"], ["module"]],
  ["Zinc", "Zinc", ["src/zinc.c"], ["item"]],
])("names the kind of %s", (subject, item, created, kind) => {
  expect(findKindWords({ subject, created, id: "", isMerge: false, edited: [] }, item, undefined)).toEqual(kind);
});

it.each([
  ["Add support for the TOML language", { name: "TOML", sibling: "Raku" }],
  ["New language: Odin, like YAML", { name: "Odin", sibling: "YAML" }],
  ["Add the `toml` language", { name: "toml" }],
  ["TOML 언어를 추가해 주세요", { name: "TOML" }],
  ["Add a language\n- **Name:** HAIER\\_AC\nLike: Go", { name: "HAIER_AC", sibling: "Go" }],
  ["Add the Visual Prolog language", { name: undefined }],
  ["One for Odin\nRecipe: language\nName: Odin", { name: "Odin", isChosen: true }],
  ["Add folding to the YAML language", undefined],
  ["Add faster language detection", undefined],
  ["The TOML language is slow", undefined],
  ["Add a TOML exporter", undefined],
])("reads the ticket %j", (text, request) => {
  const recipe = { name: "language", kind: ["language", "언어"], example: "Raku", sites: [], unnamed: [] };
  expect(findKindRequests([recipe], ticketOf(text))).toMatchObject(request ? [request] : []);
});

describe("commits", () => {
  it("reads a merge against its first parent, and names what is unrelated", async () => {
    const dir = initRepo(scratch(), { ...coatings(3), "b.txt": "one\n" });
    git(dir, "switch", "-qc", "zinc");
    commitFiles(dir, { ...coatings(4), "b.txt": "two\n" });
    git(dir, "switch", "-q", "main");
    git(dir, "merge", "-q", "--no-ff", "-m", "Merge Zinc", "zinc");
    expect((await learn(dir)).findings).toMatchObject({ isMerge: true, item: "Zinc", leftOut: ["b.txt"] });
  });

  it("refuses a first commit, an unknown one, a fix and a huge one", async () => {
    const dir = history({ "b.txt": "one\n" }, { "b.txt": "two\n" }, "Fix a typo");
    await expect(learn(dir, "HEAD^")).rejects.toThrow("has no parent");
    await expect(learn(dir, "nowhere")).rejects.toThrow("There is no commit nowhere");
    await expect(learn(dir)).rejects.toThrow("does not seem to add one more of a kind");
    commitFiles(dir, Object.fromEntries(Array.from({ length: 201 }, (_, index) => [`f${index}`, ""])));
    await expect(learn(dir)).rejects.toThrow("too large to learn from");
  });

  it("says that the clone lacks a file, and not that the commit adds nothing", async () => {
    const dir = history({ ...coatings(3), "b.txt": "one\n" }, coatings(4));
    const blob = git(dir, "rev-parse", "HEAD:b.txt");
    rmSync(join(dir, ".git/objects", blob.slice(0, 2), blob.slice(2)));
    await expect(learn(dir)).rejects.toThrow("lacks the content of b.txt");
  });
});

it("goes from a commit in CP949 and UTF-16 to the next item's branch", { timeout: 120_000 }, async () => {
  const files = (...names: string[]) => ({
    ".aea.yaml": "checks: {}\nencodings: { '*.h': cp949 }\n",
    "ids.h": iconv.encode(
      `// 도금\r\n${names.map((name, at) => `#define IDS_${name.toUpperCase()} ${at + 1}\r\n`).join("")}`,
      "cp949",
    ),
    "app.rc": iconv.encode(
      `BEGIN\r\n${names.map((name) => `  IDS_${name.toUpperCase()} "${name} 도금"\r\n`).join("")}END\r\n`,
      "utf16le",
      { addBOM: true },
    ),
  });
  const old = ["Tin", "Gold", "Lead"];
  const dir = history(files(...old), files(...old, "Zinc"));
  const learned = await aea(["learn", "--repo", dir, "HEAD", "--json"]);
  expect(JSON.parse(learned.stdout)).toMatchObject({ name: "coating", item: "Zinc", kind: ["coating"] });
  const again = await aea(["learn", "--repo", dir, "HEAD"]);
  expect([again.exitCode, again.stderr]).toEqual([1, expect.stringContaining("--force")]);

  commitFiles(dir, {});
  const tickets = scratch();
  const sample = readFileSync(join(dir, ".aea/guides/coating/sample-ticket.md"), "utf8");
  writeFiles(tickets, { "t.md": sample.replaceAll("Zinc", "Iron") });
  const { branch, status } = JSON.parse(
    (await aea(["run", "--repo", dir, "--ticket", join(tickets, "t.md"), "--json"])).stdout,
  );
  expect(status).toBe("changed");
  for (const path of ["ids.h", "app.rc"] as const)
    expect(gitBytes(dir, "show", `${branch}:${path}`)).toEqual(files(...old, "Zinc", "Iron")[path]);
});

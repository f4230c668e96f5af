import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { commitFiles, type Files, initRepo } from "../test/support/git.ts";
import { inTurns, median, timed } from "./material/cost.ts";
import { printMachine, printTable } from "./table.ts";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const SCALE = 8;
/** At scale 1. */
const [FILES, MEMBERS, COMMITS] = [500, 100, 5];

/** Holds `aea add` on a generated repository against one with eight times the files and eight times the members. */
export async function benchAdd(): Promise<void> {
  const work = await mkdtemp(join(tmpdir(), "aea-bench-"));
  try {
    const [small, large] = [await generate(join(work, "small"), 1), await generate(join(work, "large"), SCALE)];
    const add = (repo: string) => async () => {
      const run = await timed(
        [process.execPath, MAIN, "add", "--repo", repo, "Opus", "--like", nameOf(7), "--json"],
        {},
      );
      if (JSON.parse(run.stdout).sites.length !== 5) throw new Error(`The draft is wrong: ${run.stdout}`);
      return run;
    };
    const [before, after] = await inTurns(add(small), add(large));
    const times = { value: median(after, "cpu"), against: median(before, "cpu") };
    printTable(`×${SCALE} against ×1`, "`aea add`", [{ name: "Processor time", unit: "s", ...times, most: SCALE }]);
    printMachine();
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

function nameOf(member: number): string {
  const letters = [...(member * 7919 + 17576).toString(26)].map((digit) => 97 + Number.parseInt(digit, 26));
  return `Q${String.fromCharCode(...letters)}`;
}

async function generate(repo: string, scale: number): Promise<string> {
  const others = Array.from({ length: FILES * scale }, (_, file) => {
    const use = file % 20 === 0 ? `if (codec == ${nameOf(7)}) return;\n` : "";
    return [
      `src/part${file % 40}/file${file}.c`,
      use + `int value${file} = compute(${file}); // A line.\n`.repeat(300),
    ];
  });
  await mkdir(repo);
  initRepo(repo, { ...Object.fromEntries(others), ...registries(MEMBERS * scale) });
  for (let added = 1; added <= COMMITS; added++) commitFiles(repo, registries(MEMBERS * scale + added));
  return repo;
}

function registries(members: number): Files {
  const each = (entry: (name: string, id: number) => string): string =>
    Array.from({ length: members }, (_, id) => `${entry(nameOf(id), id)}\n`).join("");
  return {
    "ids.h": each((name, id) => `#define ID_${name.toUpperCase()} ${id}`),
    "rates.h": each((name, id) => `const int k${name}Rate = ${(id * 37) % 96};`),
    "known.c": `switch (id) {\n${each((name) => `  case ID_${name.toUpperCase()}:`)}    return 1;\n}\n`,
    "open.c": `switch (id) {\n${each((name) => `  case ID_${name.toUpperCase()}:\n    return open${name}();`)}}\n`,
    "CMakeLists.txt": `add_library(codecs\n${each((name) => `  codecs/${name.toLowerCase()}.c`)})\n`,
  };
}

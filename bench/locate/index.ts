import { delimiter, join } from "node:path";
import { execa } from "execa";
import { cacheFolder } from "../../src/cli/cache-folder.ts";
import { embedderFrom } from "../../src/cli/embedder.ts";
import { openSearch } from "../../src/workspace/search/search.ts";
import { accuracyRows } from "./accuracy.ts";
import { type Batch, historyBatch, issueBatches } from "./cases.ts";
import { speedRows } from "./speed.ts";

const TIMED = { repo: "sympy.git", revision: "1.7" };

export async function benchLocate(): Promise<void> {
  const cache = join(cacheFolder(process.env), "bench");
  const issues = await issueBatches(cache);
  if (!issues)
    console.log("Skipping the code search's issues and timings: ../shared/localisation/dev.jsonl is not there.");
  const sets = new Map(issues ? [["Python issues", issues]] : []);
  for (const clone of process.env.AEA_BENCH_CLONES?.split(delimiter) ?? [])
    sets.set(clone, [await historyBatch(clone)]);
  if (sets.size > 0) await printAccuracy(sets, join(cache, "index"));

  const timed = issues?.find(({ repo, revision }) => repo.endsWith(TIMED.repo) && revision === TIMED.revision);
  const query = timed?.cases[0]?.query;
  if (!timed || !query) return;
  printTable(
    [`On sympy ${timed.revision}`, "Wall", "CPU", "Peak memory", ""],
    await speedRows(timed.repo, timed.revision, query, await pythonWithAider()),
  );
  console.log("\nThe targets: aider at 3 times the time or more, one commit at 0.10 or less, and 1,000 MB or less.");
}

async function printAccuracy(sets: ReadonlyMap<string, readonly Batch[]>, cacheDir: string): Promise<void> {
  const searches = new Map([["AEA", openSearch({ cacheDir })]]);
  const embedder = await embedderFrom(process.env);
  const warn = (message: string): never => {
    throw new Error(message);
  };
  if (embedder) searches.set("AEA with embeddings", openSearch({ cacheDir, embedder, warn }));
  try {
    const rows: string[][] = [];
    for (const [name, batches] of sets) rows.push(...(await accuracyRows(name, batches, searches)));
    printTable(["Acc@1 / 5 / 10 (tickets)", "Method", "All", "Tuned on", "Held out"], rows);
    console.log("\nThe targets for the issues, with no model, are 55 / 80 / 90.");
  } finally {
    for (const search of searches.values()) await search.close();
  }
}

async function pythonWithAider(): Promise<string | undefined> {
  const python = process.env.AEA_BENCH_AIDER_PYTHON ?? "python3";
  return (await execa(python, ["-c", "import aider"], { reject: false })).failed ? undefined : python;
}

function printTable(header: readonly string[], rows: readonly (readonly string[])[]): void {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n${lines.join("\n")}`);
}

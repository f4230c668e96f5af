import { delimiter, join } from "node:path";
import { execa } from "execa";
import { cacheFolder } from "../../src/config/folders.ts";
import { openSearch } from "../../src/search/search.ts";
import { createConfiguredEmbedder } from "../../src/service/embedder.ts";
import { accuracyRows } from "./accuracy.ts";
import { type Batch, historyBatch, issueBatches, severalFileIssues } from "./cases.ts";
import { measureRelated, RELATED_COLUMNS, relatedRow } from "./related.ts";
import { memoryRows, type Subject, speedRows } from "./speed.ts";

const CACHE = join(cacheFolder(process.env), "bench");
const TIMED = { package: "sympy", release: "1.7" };
const COSTS = [`On ${TIMED.package} ${TIMED.release}`, "Wall", "CPU", "Peak memory", ""];
const NO_ISSUES = "Skipping the code search's issues: ../shared/localisation/dev.jsonl is not there.";

export async function benchAccuracy(): Promise<void> {
  const issues = await issueBatches(CACHE);
  if (!issues) console.log(NO_ISSUES);
  const sets = new Map(issues ? [["Python issues", issues]] : []);
  for (const clone of process.env.AEA_BENCH_CLONES?.split(delimiter) ?? [])
    sets.set(clone, [await historyBatch(clone)]);
  if (sets.size > 0) await printAccuracy(sets, join(CACHE, "index"));
}

export async function benchRelated(): Promise<void> {
  const clones = process.env.AEA_BENCH_CLONES?.split(delimiter) ?? [];
  if (clones.length === 0) return console.log("Skipping related files: AEA_BENCH_CLONES names no clone.");
  const search = openSearch({ cacheDir: join(CACHE, "index") });
  try {
    const printRow = async (name: string, batches: readonly Batch[]): Promise<void> =>
      console.log(`| ${[name, ...relatedRow(await measureRelated(batches, search))].join(" | ")} |`);
    printTable(["Held out", ...RELATED_COLUMNS], []);
    await printRow("Python issues", (await Promise.all(clones.map(severalFileIssues))).flat());
    for (const clone of clones) {
      const batch = await historyBatch(clone, { least: 2, most: 5 });
      await printRow(clone, [{ ...batch, cases: batch.cases.filter(({ heldOut }) => heldOut) }]);
    }
  } finally {
    await search.close();
  }
}

export async function benchSpeed(): Promise<void> {
  const subject = await timedSubject();
  if (!subject) return;
  printTable(COSTS, await speedRows(subject, await pythonWithAider()));
  console.log("\nThe targets: aider at 3 times the time or more, and one commit at 0.10 or less.");
}

export async function benchMemory(): Promise<void> {
  const subject = await timedSubject();
  if (!subject) return;
  printTable(COSTS, await memoryRows(subject));
  console.log("\nThe target is 1,000 MB or less.");
}

async function timedSubject(): Promise<Subject | undefined> {
  const [batch] = (await issueBatches(CACHE, TIMED)) ?? [];
  const query = batch?.cases[0]?.query;
  if (!batch || !query) console.log(NO_ISSUES);
  return batch && query && { releases: batch.repo, release: batch.revision, query };
}

async function printAccuracy(sets: ReadonlyMap<string, readonly Batch[]>, cacheDir: string): Promise<void> {
  const searches = new Map([["AEA", openSearch({ cacheDir })]]);
  const embedder = await createConfiguredEmbedder(process.env);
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

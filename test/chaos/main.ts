import { randomInt } from "node:crypto";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { constants, getPriority, setPriority, tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import { z } from "zod";
import { buildProduct, SAFEGUARDS } from "./build.ts";
import { runWithPeople, STORIES_LOST } from "./people/run.ts";
import { run } from "./run.ts";

const INSTALLATIONS = ["cluster", "embedded", "people"] as const;
const MOST_BREACHES_SHOWN = 25;

const command = new Command("npm run chaos --").description(
  "Runs the service under faults: see docs/reference/reliability.md.",
);
const whole = (text: string) =>
  z.coerce.number().int().positive().safeParse(text).data ?? command.error(`"${text}" is not a positive whole number.`);
const options = command
  .option("--short", "the run for CI", false)
  .option("--seed <number>", "the plan to follow", whole, randomInt(1, 2 ** 31))
  .addOption(new Option("--only <installation>").choices(INSTALLATIONS))
  .option("--stories <number>", "how many tickets people act on (default: 64, or 4 in a short run)", whole)
  .option("--restore-every <stories>", "how often the database is restored from a backup", whole, 12)
  .addOption(
    new Option("--without <safeguard>", "take it out of a copy of the product").choices(Object.keys(SAFEGUARDS)),
  )
  .option("--lease <seconds>", "the service's leaseSeconds", whole, 4)
  .option("--patience <seconds>", "how long no ticket at all may move", whole, 120)
  .option("--minutes <minutes>", "when to stop in any case", whole, 45)
  .parse()
  .opts();
if (options.restoreEvery < STORIES_LOST + 2) command.error(`--restore-every must be at least ${STORIES_LOST + 2}.`);

const stopping = new AbortController();
setTimeout(() => stopping.abort(), options.minutes * 60_000).unref();
// Not `once`: execa ends the process at once when it is a signal's only listener, and the service would be left running.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stopping.abort());
process.on("uncaughtException", (error) => {
  console.error(error);
  // An error at this file's top level never reaches the exit below.
  process.exitCode = 1;
  stopping.abort();
});

// A service with the bot and other roles lowers its own priority, and the cluster's many processes would starve it.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

console.log(`Seed ${options.seed}.`);
const dir = realpathSync(mkdtempSync(join(tmpdir(), "aea-chaos-")));
const main = await buildProduct(join(dir, "product"), options.without);
const settings = {
  seed: options.seed,
  short: options.short,
  restoreEvery: options.restoreEvery,
  leaseMs: options.lease * 1000,
  patienceMs: options.patience * 1000,
  stop: stopping.signal,
  main,
};
const stories = options.stories ?? (options.short ? 4 : 64);
const results = await Promise.all(
  INSTALLATIONS.filter((name) => name === (options.only ?? name)).map((name) =>
    name === "people" ? runWithPeople(join(dir, name), { ...settings, stories }) : run(name, join(dir, name), settings),
  ),
);

for (const { backbone, record, tickets, modelCalls } of results) {
  const faults = [...record.faults].sort();
  const total = faults.reduce((sum, [, count]) => sum + count, 0);
  console.log(`\n${backbone}: ${tickets} tickets ended, ${total} faults and acts, ${modelCalls} model calls.`);
  console.log(faults.map(([kind, count]) => `${kind} (${count})`).join(", "));
  for (const breach of record.breaches.slice(0, MOST_BREACHES_SHOWN)) console.log(`BREACH ${breach}`);
}

const breaches = results.flatMap(({ record }) => record.breaches).length;
const failed = breaches > 0 || stopping.signal.aborted;
if (stopping.signal.aborted) console.log("\nThe run was stopped before its end.");
if (failed) console.log(`\n${breaches} breaches with --seed ${options.seed}. The logs are in ${dir}.`);
else console.log(`\nNo breach in ${Math.round(process.uptime())} s.`);
if (!failed) rmSync(dir, { recursive: true });
process.exit(failed ? 1 : 0);

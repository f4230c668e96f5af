// Runs the detected checks on the HEAD of each clone, in the sandbox, and says whether they pass.
// Usage: npx tsx bench/projects.ts OUTPUT_FOLDER CLONE...
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { createBubblewrapRunner } from "../src/sandbox/bubblewrap.ts";
import { runChecksOnTree } from "../src/sandbox/project/run-checks.ts";
import { listSteps } from "../src/sandbox/project/steps.ts";
import { withLocalRepository } from "../src/workspace/git/local.ts";

const [output, ...clones] = process.argv.slice(2);
if (!output || clones.length === 0) throw new Error("Name a folder for the logs and the cache, and then the clones.");
mkdirSync(output, { recursive: true });
const runner = await createBubblewrapRunner({ env: process.env, hide: [], cacheDir: resolve(output, "cache") });
if ("unavailable" in runner) throw new Error(runner.unavailable);

for (const clone of clones) {
  const { checks, runs, gaps } = await withLocalRepository(clone, (repository) =>
    runChecksOnTree("HEAD", { repository, runner }),
  );
  const steps = listSteps(checks).map(({ name, command }) => ({ name, command, run: runs[name] }));
  const logs = steps.map(({ name, command, run }) => `=== ${name}: ${command}\n${run?.output}\n${run?.problem ?? ""}`);
  writeFileSync(join(output, `${basename(clone)}.log`), [...gaps, ...logs].join("\n"));
  const faults = steps
    .filter(({ run }) => !run?.ok)
    .map(({ name, run }) => `${name} ${run ? "failed" : "did not run"}`);
  const seconds = Math.round(steps.reduce((sum, { run }) => sum + (run?.ms ?? 0), 0) / 1000);
  const verdict = steps.length === 0 ? "nothing detected" : faults.join(", ") || "passed";
  console.log(`${basename(clone)} (${checks.projects.map(({ kind }) => kind).join(", ")}, ${seconds} s): ${verdict}`);
}

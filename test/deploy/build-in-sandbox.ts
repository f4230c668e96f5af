// Run inside an image: installs, builds and tests a folder in the sandbox, as a job does, and prints how that went.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { createBubblewrapRunner } from "../../src/sandbox/bubblewrap.ts";
import { withInstalledProject } from "../../src/sandbox/project/project.ts";
import { runChecks } from "../../src/sandbox/project/run-checks.ts";
import { filesInFolder } from "../../src/workspace/working-tree.ts";

const [root, ...readable] = process.argv.slice(2);
const runner = await createBubblewrapRunner({ env: process.env, hide: [], readable, cacheDir: "/data/projects" });
if ("unavailable" in runner) throw new Error(runner.unavailable);

const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) =>
  statSync(join(root, path)).isFile(),
);
const files = filesInFolder(root, async () => paths);
const { checks, missing, runs } = await withInstalledProject(runner, { root, files }, runChecks);
const results = Object.values(runs);
const ok = !missing && results.every((result) => result?.ok);
const output = results.map((result) => result?.output).join("");
console.log(JSON.stringify({ kind: checks.projects[0]?.kind, ok, output }));

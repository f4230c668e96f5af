// Compares the processor time that git takes to give a build its history with that of the checkout. Linux only.
// Usage: npx tsx bench/history-copy.ts CLONE...
import { readFileSync } from "node:fs";
import { withLocalRepository } from "../src/workspace/git/local.ts";

/** The user and system time of the child processes that have ended. */
function childSeconds(): number {
  const fields = readFileSync("/proc/self/stat", "utf8")
    .replace(/^.*\) /, "")
    .split(" ");
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

for (const clone of process.argv.slice(2)) {
  for (const head of ["HEAD", "HEAD^{tree}"]) {
    const start = childSeconds();
    await withLocalRepository(clone, (repository) =>
      repository.withBuildTree(head, async (root) => {
        const checkout = childSeconds() - start;
        await repository.addGitFolder(root, head, []);
        const copy = childSeconds() - start - checkout;
        console.log(`${clone} ${head}: ${copy.toFixed(1)} s, ${(copy / checkout).toFixed(1)} times the checkout`);
      }),
    );
  }
}

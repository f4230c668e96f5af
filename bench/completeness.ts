import { execFileSync } from "node:child_process";
import { memoizeAsync } from "../src/base/memoize.ts";
import type { Snapshot } from "../src/domain/workspace.ts";
import type { Omission } from "../src/family/completeness.ts";
import { findName } from "../src/family/names.ts";
import { isKeptApart } from "../src/family/search.ts";
import { historyOf } from "../src/family/witnesses.ts";
import { findOmissionsOutsideTests } from "../src/gate/checks/completeness.ts";
import { diffTrees, type FileDifference } from "../src/gate/difference.ts";
import { diffTexts } from "../src/workspace/diff/file-comparison.ts";
import type { Hunk } from "../src/workspace/diff/line-diff.ts";
import { withLocalRepository } from "../src/workspace/git/local.ts";
import type { Repository } from "../src/workspace/git/repository.ts";

// docs/reference/completeness.md explains the figures.
//   tsx bench/completeness.ts CLONE COMMIT:NAME...   Commits that each add one member: whole, and with each site left out.
//   tsx bench/completeness.ts CLONE REVISION COUNT   That many commits in a row, whatever they do.

const [clone = ".", ...rest] = process.argv.slice(2);
const total: Record<string, number> = {};
const count = (what: string, amount = 1) => {
  total[what] = (total[what] ?? 0) + amount;
};

await withLocalRepository(clone, async (repository) => {
  const inARow = () =>
    execFileSync("git", ["-C", clone, "rev-list", "--no-merges", `-${rest[1]}`, `${rest[0]}`])
      .toString()
      .trim()
      .split("\n");
  for (const row of rest[0]?.includes(":") ? rest : inARow()) {
    const [commit = "", name] = row.split(":");
    await measure(repository, commit, name).catch((error) => console.log(commit, "not measured:", error.message));
  }
});
console.log(JSON.stringify(total));

async function measure(repository: Repository, commit: string, name: string | undefined): Promise<void> {
  const edited = (await diffTrees(repository, `${commit}^`, commit)).filter(
    ({ oldText, newText }) => oldText && newText,
  );
  const tree = repository.snapshot((await repository.resolve(commit)) ?? commit);
  const files = { ...tree, bytes: memoizeAsync(tree.bytes), read: memoizeAsync(tree.read) };
  const past = historyOf(repository, `${commit}^`);
  const edits = memoizeAsync((key) => past.edits(...(JSON.parse(key) as [string[], number])));
  const history = { ...past, edits: (...asked: unknown[]) => edits(JSON.stringify(asked)) };
  let searched = false;
  const list = () => {
    searched = true;
    return files.list();
  };
  const before = process.cpuUsage();
  const whole = await findOmissionsOutsideTests(edited, { ...files, list }, history);
  count(searched ? "searched" : "notSearched");
  count(searched ? "searchedMs" : "notSearchedMs", Math.round(process.cpuUsage(before).user / 1000));
  count("commits");
  count("alerted", Number(whole.length > 0));
  for (const each of whole) console.log(commit.slice(0, 9), "alert:", describe(each));
  if (name === undefined) return;

  for (const file of edited.filter(({ path, newText }) => !isKeptApart(path, newText?.text))) {
    for (const hunk of file.hunks.filter((each) => isSite(file, each, name))) {
      const lines = file.newLines.toSpliced(hunk.afterStart, hunk.afterCount, ...removedBy(file, hunk));
      const text = lines.join("");
      const without: Snapshot = {
        ...files,
        // Only this file's lists are counted, so no other need be searched.
        list: async () => [file.path],
        read: async (path) => (path === file.path && file.newText ? { ...file.newText, text } : files.read(path)),
      };
      const others = edited.map((each) =>
        each === file ? { ...file, ...diffTexts(file.oldText?.text ?? "", text) } : each,
      );
      const found = await findOmissionsOutsideTests(others, without, history);
      const inFile = (all: readonly Omission[]) => all.filter((each) => each.list.source.path === file.path).length;
      const isNamed = inFile(found) > inFile(whole);
      count("sites");
      count("named", Number(isNamed));
      if (!isNamed)
        console.log(
          commit.slice(0, 9),
          "missed:",
          `${file.path}:${hunk.afterStart + 1}`,
          file.newLines
            .slice(hunk.afterStart, hunk.afterStart + hunk.afterCount)
            .find((line) => findName(line, name).length > 0)
            ?.trim()
            .slice(0, 70),
        );
    }
  }
}

function removedBy({ oldLines }: FileDifference, { beforeStart, beforeCount }: Hunk): readonly string[] {
  return oldLines.slice(beforeStart, beforeStart + beforeCount);
}

function isSite(file: FileDifference, hunk: Hunk, name: string): boolean {
  const added = file.newLines.slice(hunk.afterStart, hunk.afterStart + hunk.afterCount);
  return findName(added.join(""), name).length > findName(removedBy(file, hunk).join(""), name).length;
}

function describe({ name, list, held, others }: Omission): string {
  return `${name} ${list.source.path}:${list.own.line + 1} ${list.form} ${held}/${others}`;
}

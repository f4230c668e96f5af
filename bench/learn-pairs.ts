import { fileURLToPath } from "node:url";
import { createCppSdbExpert } from "../src/agents/cpp-sdb/expert.ts";
import { readExampleCommit } from "../src/agents/cpp-sdb/learn/example-commit.ts";
import { learnRecipe } from "../src/agents/cpp-sdb/learn/learn.ts";
import { runLocalJob } from "../src/cli/local/job.ts";
import { findName } from "../src/family/names.ts";
import type { EditedFile } from "../src/family/new-members.ts";
import { isKeptApart } from "../src/family/search.ts";
import { parseSource } from "../src/family/source.ts";
import { diffTrees } from "../src/gate/difference.ts";
import { withLocalRepository } from "../src/workspace/git/local.ts";
import type { LocalRepository } from "../src/workspace/git/repository.ts";

// tsx bench/learn-pairs.ts CLONE EARLIER:LATER:NAME...   It adds branches to the clone. docs/reference/learn.md explains the figures.

const [clone = ".", ...pairs] = process.argv.slice(2);
const experts = [createCppSdbExpert({ guides: fileURLToPath(new URL("../guides", import.meta.url)) })];

await withLocalRepository(clone, async (repository) => {
  for (const pair of pairs) {
    const [earlier = "", later = "", name = ""] = pair.split(":");
    const result = await measure(repository, earlier, later, name).catch((error) => error.message);
    console.log(name, JSON.stringify(result));
  }
});

async function measure(repository: LocalRepository, earlier: string, later: string, name: string): Promise<object> {
  const { files, findings } = await learnRecipe(repository, earlier);
  const real = await readExampleCommit(repository, later);
  const recipe = [...files].map(([file, text]) => ({
    path: `.aea/guides/${findings.name}/${file}`,
    content: { mode: "100644", blob: Buffer.from(text) },
  }));
  const base = await repository.commit({
    tree: await repository.editTree(`${later}^`, recipe),
    parents: [`${later}^`],
    message: "Add a recipe",
    author: { name: "Bench", email: "bench@example.com" },
  });
  const run = (description: string) => {
    const empty = { earlierDescriptions: [], comments: [], attachments: [] };
    const ticket = {
      key: "B-1",
      project: "B",
      summary: real.subject,
      description,
      labels: [`branch:${base}`],
      ...empty,
    };
    const download = async () => new Uint8Array();
    return runLocalJob(repository, {
      ticket,
      download,
      experts,
      modelFor: () => undefined,
      threshold: undefined,
      approve: false,
      secrets: [],
    });
  };
  const bySubject = await run("");
  const { status, branch, report } = bySubject.branch
    ? bySubject
    : await run(`Recipe: ${findings.name}\nName: ${name}`);
  const learned = { item: findings.item, kind: findings.kind, bySubject: bySubject.status, status };
  if (!branch) return { ...learned, report };

  const written = (await diffTrees(repository, base, branch)).flatMap((file) => sitesOf(file, name));
  const counts = { sites: 0, right: 0, open: 0, otherwise: 0, missed: 0 };
  for (const { path, effect } of real.edited.flatMap((file) => sitesOf(file, name))) {
    const same = written.findIndex((site) => site.path === path && site.effect === effect);
    const isOpen = report.split("## Written")[0]?.includes(`\`${path}:`);
    const isWritten = written.some((site) => site.path === path);
    if (same >= 0) written.splice(same, 1);
    counts.sites++;
    counts[same >= 0 ? "right" : isOpen ? "open" : isWritten ? "otherwise" : "missed"]++;
  }
  return { ...learned, ...counts, notInCommit: written.length };
}

/** The hunks that add the name, each with the tokens that it gains and loses. */
function sitesOf({ path, oldLines, newLines, hunks }: EditedFile, name: string): { path: string; effect: string }[] {
  if (isKeptApart(path, newLines.slice(0, 20).join(""))) return [];
  return hunks.flatMap(({ beforeStart, beforeCount, afterStart, afterCount }) => {
    const [removed = "", added = ""] = [
      oldLines.slice(beforeStart, beforeStart + beforeCount),
      newLines.slice(afterStart, afterStart + afterCount),
    ].map((lines) => parseSource(path, lines.join("")).code);
    const net = new Map<string, number>();
    for (const [code, step] of [
      [added, 1],
      [removed, -1],
    ] as const)
      for (const token of code.match(/\w+|[^\w\s\\]/g) ?? []) net.set(token, (net.get(token) ?? 0) + step);
    const effect = String([...net].filter(([, count]) => count !== 0).sort());
    return findName(added, name).length > findName(removed, name).length ? [{ path, effect }] : [];
  });
}

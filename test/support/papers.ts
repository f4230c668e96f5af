// A tiny repository in which every ticket adds a row to one table, so that any two pull requests conflict.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ForgeDriver } from "../standins/forge-driver.ts";
import { runGit } from "../standins/hosted-repositories.ts";
import type { ModelRequest } from "../standins/model.ts";

export const TABLE = "print/Paper.cpp";

const RECIPE = `description: Adds a paper size.
match: { words: [[paper], [add]] }
title: Add paper size {{ size }}
sites:
  - name: row
    file: ${TABLE}
    scope: [{ initializer: PAPERS }]
    siblings: { lines: '\\{ "' }
    separator: ","
    holds: [{ value: width, at: '",([^,]+)\\}' }]
`;

export const PAPER_FILES = {
  ".aea.yaml": "checks: {}\n",
  ".aea/guides/paper/recipe.yaml": RECIPE,
  ".aea/guides/paper/values.yaml": "fields: { size: { labels: [Size] }, width: { labels: [Width], type: number } }\n",
  ".aea/guides/paper/row.liquid": '{ "{{ size }}", {{ width }} },\n',
  ".aea/guides/paper/row.md": "One row.\n",
  [TABLE]: `const int MARGIN = 10;

struct Paper {
    const char* name;
    int width;
};

static const Paper PAPERS[] = {
    { "A4", 210 },
    { "A5", 148 },
};
`,
};

export function paperTicket(size: string, width = 100) {
  return { summary: "Add a paper size", description: `- Size: ${size}\n- Width: ${width}` };
}

export function rowOf(size: string, width = 100) {
  return `    { "${size}", ${width} },`;
}

/** Answers "Add NAME" in a review, and a CI log that says "NAME is missing", by creating that file. */
export function paperModel({ instructions, material }: ModelRequest) {
  const create = (path: string | undefined) => (path ? [{ path, action: "create", new_content: "Added.\n" }] : []);
  if (instructions.includes("CI has failed")) {
    return { cause: "A file was missing.", modifications: create(/(\S+\.txt) is missing/.exec(material)?.[1]) };
  }
  if (instructions.includes("changed the same lines")) return { resolved: null };
  const [background, ...threads] = material.split("## Thread ");
  const diff = background.split("# The pull request as it stands")[1]?.split("\n# ")[0] ?? "";
  const answers = threads.map((text, at) => {
    const path = /Add (\S+\.txt)/.exec(text)?.[1];
    // A restore can come between a push and its reply.
    if (path && diff.includes(path))
      return { thread: at + 1, action: "answered", reply: "Added it.", modifications: [] };
    return { thread: at + 1, action: path ? "changed" : "no-reply", reply: "Added it.", modifications: create(path) };
  });
  return { answers };
}

/** What people do with git in one repository. */
export function gitActs(forge: ForgeDriver, repo: string) {
  const inClone = (branch: string, ...args: string[]) => forge.rewrite(repo, branch, (clone) => runGit(clone, ...args));
  return {
    /** Commits a new margin, in the file that tickets change and far from their rows. */
    setMargin: (branch: string, margin: number) =>
      forge.rewrite(repo, branch, async (clone) => {
        const path = join(clone, TABLE);
        writeFileSync(path, readFileSync(path, "utf8").replace(/MARGIN = \d+/, `MARGIN = ${margin}`));
        await runGit(clone, "commit", "-qam", `Set the margin to ${margin}`);
      }),
    updateBranch: (branch: string, base: string) =>
      inClone(branch, "merge", "-m", `Merge branch '${base}' into ${branch}`, `origin/${base}`),
    rebase: (branch: string, base: string) => inClone(branch, "rebase", `origin/${base}`),
    revert: (branch: string, commit: string) => inClone(branch, "revert", "--no-edit", commit),
    /** Force-pushes the branch without its last commit. */
    purgeLast: (branch: string) => inClone(branch, "reset", "--hard", "HEAD^"),
    branchFrom: (branch: string, start: string) => inClone(branch, "checkout", "-q", "--detach", start),
  };
}

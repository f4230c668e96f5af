import { mkdirSync, mkdtempSync, realpathSync, renameSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { type Files, writeFiles } from "../support/git.ts";

/** Keeps this machine's git settings and proxies out. */
export const GIT_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  no_proxy: "127.0.0.1",
};
const MAINTAINER = ["-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com"];

/** Git that leaves the event loop free, since the stand-in shares it. */
export async function runGit(dir: string, ...args: string[]) {
  const { stdout } = await execa("git", ["-C", dir, ...MAINTAINER, ...args], { env: GIT_ENV });
  return stdout;
}

/** A person clones, changes the branch and pushes. A branch that is new starts from the default one. */
export async function pushFromClone(
  remote: string,
  branch: string,
  change: (clone: string) => Promise<unknown>,
  force = false,
) {
  const clone = await mkdtemp(join(tmpdir(), "aea-clone-"));
  try {
    await runGit(clone, "clone", "-q", remote, ".");
    const exists = await runGit(clone, "for-each-ref", `refs/remotes/origin/${branch}`);
    if (exists) await runGit(clone, "checkout", "-q", "--detach", `origin/${branch}`);
    await change(clone);
    await runGit(clone, "push", "-q", ...(force ? ["--force-with-lease"] : []), "origin", `HEAD:refs/heads/${branch}`);
    return await runGit(clone, "rev-parse", "HEAD");
  } finally {
    await rm(clone, { recursive: true, force: true });
  }
}

/** Pushes the maintainer's commit to a path or a URL, and returns its id. */
export function pushFiles(remote: string, branch: string, files: Files) {
  return pushFromClone(remote, branch, async (clone) => {
    writeFiles(clone, files);
    await runGit(clone, "add", "-A");
    await runGit(clone, "commit", "-q", "--allow-empty", "-m", "Change by hand");
  });
}

/** Lines of a file at a commit, from 1. */
export interface Place {
  commit: string;
  path: string;
  line: number;
  startLine?: number;
}

export type HostedRepositories = ReturnType<typeof hostedRepositories>;

/** A forge's bare repositories, named `OWNER/NAME`, in a temporary folder. */
export function hostedRepositories() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "aea-forge-")));
  const gitDir = (repo: string) => join(root, `${repo.toLowerCase()}.git`);
  const git = (repo: string, ...args: string[]) => runGit(gitDir(repo), ...args);

  /** The head of each branch. */
  async function branches(repo: string) {
    const listing = await git(repo, "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads");
    const lines = listing.split("\n").filter(Boolean);
    return new Map(lines.map((line) => line.split(" ") as [string, string]));
  }

  return {
    root,
    gitDir,
    branches,
    head: async (repo: string, branch: string) => (await branches(repo)).get(branch),
    commit: (repo: string, branch: string, files: Files) => pushFiles(gitDir(repo), branch, files),
    close: () => rm(root, { recursive: true, force: true, maxRetries: 3 }),

    /** Copies every branch of the local repository. The default branch is `main`. */
    async create(repo: string, from: string) {
      mkdirSync(gitDir(repo), { recursive: true });
      await git(repo, "init", "-q", "--bare", "-b", "main");
      await git(repo, "fetch", "-q", from, "refs/heads/*:refs/heads/*");
    },

    /** Whether the branch has commits that the base lacks. */
    async isAhead(repo: string, branch: string, base: string) {
      return (await git(repo, "rev-list", "--count", `refs/heads/${base}..refs/heads/${branch}`)) !== "0";
    },

    /** Returns the merge commit, now the head of `base`. Throws on a conflict. */
    merge(repo: string, head: string, base: string, how: "merge" | "squash" = "merge") {
      return pushFromClone(gitDir(repo), base, async (clone) => {
        await runGit(clone, "merge", how === "squash" ? "--squash" : "--no-ff", "--no-commit", head);
        await runGit(clone, "commit", "-q", "-m", `Merge ${head}`);
      });
    },

    rewrite: (repo: string, branch: string, change: (clone: string) => Promise<unknown>) =>
      pushFromClone(gitDir(repo), branch, change, true),
    rename: (from: string, to: string) => renameSync(gitDir(from), gitDir(to)),
    renameBranch: (repo: string, from: string, to: string) => git(repo, "branch", "-m", from, to),

    /** Whether any of the lines was changed between their commit and `head`. */
    async isOutdated(repo: string, { commit, path, line, startLine = line }: Place, head: string) {
      const diff = await git(repo, "diff", "--text", "-U0", commit, head, "--", path);
      return [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? /gm)].some(([, first, count = "1"]) => {
        return Number(first) <= line && Number(first) + Number(count) > startLine && count !== "0";
      });
    },

    /** A diff hunk that ends at the last of the lines, as forges show it above a comment. */
    async excerpt(repo: string, { commit, path, line, startLine = line }: Place) {
      const first = Math.max(1, startLine - 3);
      const lines = (await git(repo, "show", `${commit}:${path}`)).split(/\r?\n/).slice(first - 1, line);
      const body = lines.map((text, index) => (first + index < startLine ? ` ${text}` : `+${text}`));
      return [`@@ -${first},${startLine - first} +${first},${lines.length} @@`, ...body].join("\n");
    },
  };
}

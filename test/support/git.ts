import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export type Files = Record<string, string | Uint8Array>;

const MAINTAINER = ["-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com"];

/** Git as a person would run it, whatever this machine's own settings are. */
export function gitBytes(dir: string, ...args: string[]) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", ["-C", dir, ...MAINTAINER, ...args], { env, stdio: "pipe", maxBuffer: 2 ** 28 });
}

export function git(dir: string, ...args: string[]) {
  return gitBytes(dir, ...args)
    .toString()
    .trim();
}

export function writeFiles(dir: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

export function commitFiles(dir: string, files: Files, message = "Change") {
  writeFiles(dir, files);
  git(dir, "add", "-A");
  git(dir, "commit", "-q", "--allow-empty", "-m", message);
  return git(dir, "rev-parse", "HEAD");
}

/** Makes `dir` a repository with one commit on `main`. */
export function initRepo(dir: string, files: Files) {
  git(dir, "init", "-qb", "main");
  commitFiles(dir, files, "Start");
  return dir;
}

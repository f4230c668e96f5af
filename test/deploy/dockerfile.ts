import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { scratch } from "../support/scratch.ts";

interface Stage {
  root: string;
  workdir: string;
  env: Record<string, string>;
  /** The instructions that only describe the image, by name. */
  settings: Record<string, string>;
  packages: string[];
}

/** What stands in for the base image: this machine's system, and these folders of programs. */
export interface Base {
  folders: string[];
  path: string;
}

/** Arguments for bubblewrap that show a stage's folder as `/`, to a user who is not root. */
export function inside({ root, workdir }: Stage, base: Base) {
  const readable = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", ...base.folders];
  return [
    ...["--unshare-user", "--uid", "1000", "--gid", "1000", "--unshare-pid", "--die-with-parent"],
    ...["--bind", root, "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", workdir],
    ...readable.flatMap((folder) => ["--ro-bind-try", folder, folder]),
  ];
}

/** Carries out a Dockerfile's instructions with no engine, and returns its last stage. Apt's packages are only noted. */
export async function replay(context: string, base: Base) {
  const text = readFileSync(join(context, "Dockerfile"), "utf8");
  leaveOutIgnored(context);
  const stages = new Map<string, Stage>();
  const args: Record<string, string> = {};
  let stage = newStage(base);

  for (const [, instruction, written] of text.replaceAll("\\\n", "").matchAll(/^([A-Z]+) (.*)$/gm)) {
    const rest = written.replace(/\$\{(\w+)\}/g, (_whole, name) => args[name] ?? stage.env[name]);
    const words = rest.trim().split(/ +/);
    if (instruction === "ARG") args[rest.split("=")[0]] = rest.split("=")[1].replaceAll('"', "");
    else if (instruction === "FROM") {
      stage = newStage(base);
      stages.set(words[2], stage);
    } else if (instruction === "ENV")
      Object.assign(stage.env, Object.fromEntries(words.map((pair) => pair.split("="))));
    else if (instruction === "WORKDIR") {
      stage.workdir = rest;
      mkdirSync(join(stage.root, rest), { recursive: true });
    } else if (instruction === "COPY") {
      const from = stages.get(/^--from=(\S+)/.exec(rest)?.[1] ?? "");
      if (from) move(from, words.slice(1), stage);
      else copy(context, words, stage);
    } else if (instruction === "RUN" && words[0] === "apt-get") {
      stage.packages = /install(?: --\S+)* ([^&]+)/.exec(rest)?.[1].trim().split(" ") ?? [];
    } else if (instruction === "RUN") await run(rest, stage, base);
    else stage.settings[instruction] = rest;
  }
  return stage;
}

function newStage({ path }: Base): Stage {
  return { root: scratch(), workdir: "/", env: { PATH: path }, settings: {}, packages: [] };
}

/** Ours ignores everything but the names that it lists. */
function leaveOutIgnored(context: string) {
  const lines = readFileSync(join(context, ".dockerignore"), "utf8").split("\n");
  for (const name of readdirSync(context)) {
    if (!lines.includes(`!${name}`)) rmSync(join(context, name), { recursive: true });
  }
}

function copy(from: string, words: string[], { root, workdir }: Stage) {
  const target = words.at(-1) ?? "";
  for (const source of words.slice(0, -1)) {
    const to = join(root, resolve(workdir, target, target.endsWith("/") ? source : ""));
    cpSync(join(from, source), to, { recursive: true, verbatimSymlinks: true });
  }
}

/** Nothing reads a finished stage's folder twice, and copying its packages would take seconds. */
function move(from: Stage, [source, target]: string[], { root }: Stage) {
  mkdirSync(dirname(join(root, target)), { recursive: true });
  renameSync(join(from.root, source), join(root, target));
}

/** With this account's home and variables, where npm finds its registry and its cache. */
function run(command: string, stage: Stage, base: Base) {
  const mounts = [...inside(stage, base), "--bind", homedir(), homedir()];
  return execa("bwrap", [...mounts, "--", "sh", "-c", command], {
    env: { ...stage.env, TMPDIR: "/tmp", npm_config_prefer_offline: "true" },
  });
}

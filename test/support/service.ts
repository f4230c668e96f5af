import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import type { JiraSettings } from "../../src/connectors/jira/api.ts";
import { SHORT_LIVED } from "./v8-flags.ts";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** One for all the services of a test, as replicas and restarts need. */
const TOKEN = randomUUID();

/** What a process needs of this machine, and none of its settings for AEA. */
export function machineEnv() {
  const { PATH, HOME, TMPDIR, XDG_CACHE_HOME, SystemRoot } = process.env;
  return { PATH, HOME, TMPDIR, XDG_CACHE_HOME, SystemRoot };
}

export function jiraEnv({ url, apiUrl, email, token, webhookSecret }: JiraSettings) {
  return {
    JIRA_BASE_URL: url,
    JIRA_API_URL: apiUrl,
    JIRA_EMAIL: email,
    JIRA_API_TOKEN: token,
    JIRA_WEBHOOK_SECRET: webhookSecret,
  };
}

export interface ServiceOptions {
  /** Where it runs, and keeps its settings and data. */
  dir: string;
  env?: Record<string, string | undefined>;
  /** The content of `aea.yaml`. */
  settings?: object;
  args?: string[];
  /** Another build of the command. */
  main?: string;
  onLog?: (line: { level: string; msg: string; ticket?: string }) => void;
}

export type Service = Awaited<ReturnType<typeof startService>>;

/** The built `aea serve`, as a process of its own on a free port. */
export async function startService({ dir, env, settings, args = [], main = MAIN, onLog }: ServiceOptions) {
  if (settings) writeFileSync(join(dir, "aea.yaml"), stringify(settings));
  const token = env?.AEA_TOKEN ?? TOKEN;
  const flags = process.env.VITEST ? SHORT_LIVED : [];
  const child = spawn(process.execPath, [...flags, main, "serve", ...args], {
    cwd: dir,
    env: { ...machineEnv(), PORT: "0", AEA_TOKEN: token, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output: string[] = [];
  const exited = once(child, "close").then(([status]) => status as number | null);
  child.stderr.on("data", (chunk) => output.push(String(chunk)));

  const url = await new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stdout }).on("line", (line) => {
      output.push(line);
      const entry = JSON.parse(line);
      onLog?.(entry);
      if (entry.msg.startsWith("Listening on")) resolve(entry.url);
    });
    void exited.then((status) => reject(new Error(`aea serve ended with status ${status}:\n${output.join("\n")}`)));
  });

  /** `fetch` with the token. */
  const request = (path: string, init: RequestInit = {}) =>
    fetch(url + path, { ...init, headers: { authorization: `Bearer ${token}`, ...init.headers } });

  return {
    url,
    token,
    request,
    output,
    process: child,
    exited,
    /** The sum of a metric's series that have all these labels. */
    async metric(name: string, ...labels: string[]) {
      const lines = (await (await request("/metrics")).text()).split("\n");
      return lines
        .filter((line) => line.split(/[{ ]/)[0] === name && labels.every((label) => line.includes(label)))
        .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
    },
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
  };
}

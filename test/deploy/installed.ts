import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { smallLegacyRepo } from "../e2e/installation.ts";
import { git } from "../support/git.ts";
import { emptyDataFolder } from "../support/once.ts";
import { freePort } from "../support/port.ts";
import { scratch } from "../support/scratch.ts";
import { answers, ROOT, startServer } from "./programs.ts";

const TOKEN = "a-token-for-this-test";

/** The checkout's files as a clone would have them, with what is not committed yet. */
export function copyOfCheckout() {
  const dir = scratch();
  for (const path of git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")) {
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(dir, path));
  }
  return dir;
}

/** How to start an installed `aea`, in a folder that it may write to and with these variables. */
export type Launch = (
  dir: string,
  env: Record<string, string>,
  args: string[],
) => [program: string, args: string[], options: { cwd?: string; env?: object; extendEnv: false }];

/** `inspect` needs the grammars, `run` the guides, and `serve` the embedded database and the dashboard. */
export async function expectToWork(launch: Launch, whileServing?: (env: Record<string, string>) => Promise<unknown>) {
  const dir = scratch();
  const repo = join(dir, "repo");
  cpSync(await smallLegacyRepo(), repo, { recursive: true });
  cpSync(join(ROOT, "examples/tickets/steel.md"), join(dir, "steel.md"));
  writeFileSync(join(repo, "greet.py"), "def greet():\n    pass\n");
  const aea = async (...args: string[]) => String((await execa(...launch(dir, {}, args))).stdout);

  const result = JSON.parse(await aea("run", "--repo", repo, "--ticket", join(dir, "steel.md"), "--json"));
  expect(git(repo, "diff", "main", result.branch)).toContain("GetSteelList_ORION_2026");
  expect(await aea("inspect", "--repo", repo, "greet.py")).toMatch(/function.*greet|greet.*function/);
  expect(await aea("locate", "--repo", repo, "--ticket", join(dir, "steel.md"))).toContain("MatlDB.cpp");

  cpSync(await emptyDataFolder(), join(dir, "data"), { recursive: true });
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = { HOST: "127.0.0.1", PORT: `${port}`, AEA_TOKEN: TOKEN, AEA_DATA_DIR: join(dir, "data") };
  const [program, args, options] = launch(dir, env, ["serve"]);
  const service = await startServer(program, args, () => answers(`${url}/health`), options);
  try {
    const get = (path: string) =>
      fetch(new URL(path, url), { headers: { authorization: `Bearer ${TOKEN}`, accept: "text/html" } });
    const page = await (await get("/")).text();
    const assets = [...page.matchAll(/<(?:script|link)[^>]* (?:src|href)="(?!data:)([^"]+)"/g)].map(([, path]) => path);
    expect(assets.join()).toMatch(/\.js/);
    for (const path of [...assets, "/docs"]) expect((await get(path)).status, path).toBe(200);
    await whileServing?.(env);
  } finally {
    await service.stop("SIGTERM");
  }
}

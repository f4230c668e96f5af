import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { beforeAll, describe, expect, it } from "vitest";
import { initRepo } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";
import { machineEnv } from "../support/service.ts";
import { copyOfCheckout, expectToWork, type Launch } from "./installed.ts";
import { mayUseRegistry } from "./programs.ts";

const PRODUCT = /^(dist\/|guides\/|dashboard\/|LICENSE|README|package\.json|aea\.schema\.json)/;

// `npm test` puts this checkout's tools on PATH, where they could hide a missing dependency.
const PATH = process.env.PATH?.split(":")
  .filter((folder) => !folder.includes("node_modules"))
  .join(":");

function npm(cwd: string, ...args: string[]) {
  return execa("npm", [...args, "--prefer-offline", "--loglevel=error"], { cwd, env: { PATH } });
}

function command(program: string): Launch {
  return (cwd, env, args) => [program, args, { cwd, env: { ...machineEnv(), PATH, ...env }, extendEnv: false }];
}

it("says what to do when npm builds it without its tools", async () => {
  await expect(npm(copyOfCheckout(), "run", "prepare")).rejects.toThrow("npm pack git+URL");
});

describe.skipIf(!mayUseRegistry())("the package, installed outside the checkout", () => {
  let prefix: string;
  let files: { path: string }[];

  beforeAll(async () => {
    prefix = scratch();
    const url = `git+${pathToFileURL(initRepo(copyOfCheckout(), {}))}`;
    const [packed] = JSON.parse((await npm(prefix, "pack", "--json", url)).stdout);
    files = packed.files;
    await npm(prefix, "install", "--global", "--prefix", prefix, `./${packed.filename}`);
  }, 600_000);

  it("works when packed from a git URL, and holds nothing but the product", async () => {
    expect(files.filter(({ path }) => !PRODUCT.test(path))).toEqual([]);
    await expectToWork(command(join(prefix, "bin/aea")));
  });
});

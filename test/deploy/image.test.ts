import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, it } from "vitest";
import { findNatsServer } from "../../src/cli/nats-program.ts";
import { optionalProgram } from "../support/optional.ts";
import { scratch } from "../support/scratch.ts";
import { type Base, inside, replay } from "./dockerfile.ts";
import { copyOfCheckout, expectToWork, type Launch } from "./installed.ts";
import { mayUseRegistry } from "./programs.ts";

const tini = optionalProgram("tini");
const installed = tini && ["bwrap", "apt-get"].every(optionalProgram);

describe.skipIf(!installed || !mayUseRegistry())("the Dockerfile's steps, replayed with no engine", () => {
  let base: Base;
  let image: Awaited<ReturnType<typeof replay>>;

  beforeAll(async () => {
    const node24 = join(process.env.AEA_CI_TOOLS ?? "/", "node24/bin/node");
    const node = existsSync(node24) ? node24 : process.execPath;
    const programs = [node, tini ?? "", await findNatsServer(process.env, console.warn)];
    const folders = programs.map((program) => dirname(realpathSync(program)));
    base = { folders: [...folders, dirname(folders[0])], path: [...folders, "/usr/bin", "/bin"].join(":") };
    image = await replay(copyOfCheckout(), base);
  }, 600_000);

  it("leave the package's files, no sources, no development tools, and nothing that only its owner can read", async () => {
    const app = join(image.root, "opt/aea");
    const { files } = JSON.parse(readFileSync(join(app, "package.json"), "utf8"));
    expect(readdirSync(app)).toEqual(expect.arrayContaining(files));
    expect(readdirSync(app)).not.toContain("src");
    expect(readdirSync(join(app, "node_modules")).filter((name) => /^(vitest|tsx|typescript)$/.test(name))).toEqual([]);
    expect((await execa("find", [app, "!", "-perm", "-o=r"])).stdout).toBe("");
    expect(image.settings.USER).toBe("1000:1000");
  });

  it("name packages that Debian has", async () => {
    const dir = scratch();
    mkdirSync(join(dir, "partial"));
    const own = ["-o", `Dir::State::Lists=${dir}`, "-o", `Dir::Cache=${dir}`];
    await execa("apt-get", [...own, "update"], { reject: false });
    await execa("apt-get", [...own, "--simulate", "install", ...image.packages]);
    expect(image.packages).toEqual(expect.arrayContaining(["bubblewrap", "git", "nats-server", "tini"]));
  });

  it("make a file system that works read-only, through its entry point and its health check", async () => {
    const start = (mounts: string[], env: object, command: string[]): ReturnType<Launch> => [
      "bwrap",
      [...inside(image, base), "--bind", scratch(), image.settings.VOLUME, ...mounts, "--remount-ro", "/", ...command],
      { env: { ...image.env, HOME: "/home/node", ...env }, extendEnv: false },
    ];
    const check = JSON.parse(image.settings.HEALTHCHECK.split("CMD")[1]);
    await expectToWork(
      (dir, env, args) => start(["--bind", dir, dir], env, [...JSON.parse(image.settings.ENTRYPOINT), ...args]),
      (env) => execa(...start([], env, check)),
    );
  }, 600_000);
});

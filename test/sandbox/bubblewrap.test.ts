import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { adviceForHost, type BubblewrapOptions, createBubblewrapRunner } from "../../src/sandbox/bubblewrap.ts";
import { type Files, writeFiles } from "../support/git.ts";
import { sandbox, sandboxWorks } from "../support/sandbox.ts";
import { scratch } from "../support/scratch.ts";
import { PATH, runnerContract } from "./runner-contract.ts";

async function run(command: string, options: Partial<BubblewrapOptions> = {}, cwd = scratch()) {
  return (await sandbox(options)).run(command, { cwd, network: false });
}

function folderWith(files: Files) {
  const dir = scratch();
  writeFiles(dir, files);
  for (const path of Object.keys(files)) chmodSync(join(dir, path), 0o755);
  return dir;
}

test.skipIf(process.platform !== "linux")("says why there is no sandbox", async () => {
  expect(await createBubblewrapRunner({ env: { PATH: scratch() }, hide: [] })).toEqual({
    unavailable: expect.stringContaining("Install bubblewrap"),
  });
  const broken = folderWith({ bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1" });
  expect(await createBubblewrapRunner({ env: { PATH: broken }, hide: [] })).toEqual({
    unavailable: expect.stringContaining("No permissions to create new namespace"),
  });
});

test("names the AppArmor profile only on a host that needs one", async () => {
  const dir = folderWith({ on: "1\n", off: "0\n" });
  const advice = await Promise.all(["on", "off", "absent"].map((name) => adviceForHost(join(dir, name))));
  expect(advice.map((text) => text.includes("deploy/apparmor/aea"))).toEqual([true, false, false]);
});

describe.skipIf(!(await sandboxWorks()))("under bubblewrap", () => {
  runnerContract(
    sandbox,
    `(await import("./src/sandbox/bubblewrap.ts")).createBubblewrapRunner({ env: process.env, hide: [] })`,
  );

  test("builds and runs C++", async () => {
    const cwd = folderWith({ "a.cpp": '#include <cstdio>\nint main() { std::puts("built"); }' });
    expect(await run("c++ a.cpp -o a && ./a", {}, cwd)).toMatchObject({ ok: true, output: "built\n" });
  });

  test("only the work tree, a private /tmp and a private home are writable", async () => {
    const readable = folderWith({ given: "" });
    const cwd = scratch();
    const places = `. /tmp "$HOME" / /usr /etc /dev ${readable}`;
    const { output } = await run(
      `for dir in ${places}; do [ -w $dir ] && echo $dir; done`,
      { readable: [readable] },
      cwd,
    );
    expect(output).toBe(".\n/tmp\n/aea/home\n");

    await run(`touch ${readable}/new ../beside ~/note`, { readable: [readable] }, cwd);
    expect(readdirSync(readable)).toEqual(["given"]);
    expect(existsSync(join(cwd, "../beside"))).toBe(false);
    expect((await run("ls -A ~")).output).toBe("");
  });

  test("sees no other job, no home, and nothing hidden inside a readable folder", async () => {
    const other = folderWith({ file: "dummy-secret" });
    const app = folderWith({
      open: "visible\n",
      ".env": "dummy-secret",
      "data/db": "dummy-secret",
      "data/tools/db": "dummy-secret",
      "home/key": "dummy-secret",
    });
    const alias = join(scratch(), "alias");
    symlinkSync(app, alias);
    const { output } = await run(`cat ${alias}/open ${other}/file; grep -rs dummy ${app} ${alias}/`, {
      env: { PATH: `${app}/data/tools:${PATH}`, HOME: join(app, "home") },
      readable: [alias],
      hide: [join(alias, "data"), join(app, ".env"), join(app, "absent")],
    });
    expect(output).toContain("visible");
    expect(output).not.toContain("dummy-secret");
  });

  test("a work tree inside a hidden folder is all that is seen of it", async () => {
    const app = folderWith({ "data/db": "", "data/jobs/mine/file": "", "data/jobs/theirs/file": "" });
    const options = { hide: [join(app, "data")], readable: [app] };
    const { output } = await run(`touch made; find . ${app} -type f | sort`, options, join(app, "data/jobs/mine"));
    expect(output).toBe("./file\n./made\n");
  });

  test("toolchains on PATH run, without the credentials beside them", async () => {
    const home = folderWith({
      ".sdk/versions/1/bin/compiler": '#!/bin/sh\ncat "$(dirname "$0")/../conf/version"',
      ".sdk/versions/1/lib/runtime": "",
      ".sdk/versions/1/conf/version": "one\n",
      ".local/bin/tool": '#!/bin/sh\ncat "$(dirname "$0")/../lib/version"',
      ".local/lib/version": "two\n",
      ".local/share/keyring": "dummy-secret",
      ".rustup/version": "three\n",
      ".netrc": "dummy-secret",
    });
    mkdirSync(join(home, "bin"));
    const env = { HOME: home, PATH: `${home}/.sdk/versions/1/bin:${home}/.local/bin:${home}/bin:${home}:${PATH}` };
    expect((await run(`compiler; tool; cat $RUSTUP_HOME/version; grep -r dummy ${home}`, { env })).output).toBe(
      "one\ntwo\nthree\n",
    );
  });

  test("has no capabilities, and sees no credential in any process", async () => {
    const env = { PATH, GITHUB_TOKEN: "dummy-secret" };
    const { output } = await run("grep CapEff /proc/self/status; cat /proc/[0-9]*/environ", { env });
    expect(output).toMatch(/^CapEff:\s+0+\n.*HOME=/s);
    expect(output).not.toMatch(/dummy-secret|VITEST/);
  });

  test("the memory limit counts all processes together, and the files in /tmp and /dev/shm", async () => {
    const limits = { memoryBytes: 150 * 2 ** 20 };
    const hold = (ms: number) => `node -e 'held = Buffer.alloc(90e6, 1); setTimeout(() => {}, ${ms})'`;
    expect((await run(hold(500), { limits })).ok).toBe(true);
    expect(await run(`${hold(50_000)} & ${hold(50_000)}`, { limits })).toMatchObject({
      ok: false,
      problem: "It was stopped at the memory limit of 150 MB.",
    });
    const fill = "head -c 90000000 /dev/zero | tee /tmp/big >/dev/shm/big; sleep 50";
    expect((await run(fill, { limits })).problem).toBe("It was stopped at the memory limit of 150 MB.");
  });

  test("commands that do not fit into the container together take turns", async () => {
    const [runner, cwd] = [await sandbox({ containerBytes: 6 * 2 ** 30 }), scratch()];
    const command = "echo start >>order; sleep 0.2; echo end >>order";
    await Promise.all([1, 2].map(() => runner.run(command, { cwd, network: false })));
    expect(readFileSync(join(cwd, "order"), "utf8")).toBe("start\nend\nstart\nend\n");
  });
});

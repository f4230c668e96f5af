import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { PermanentError, TransientError } from "../../../src/base/errors.ts";
import { pushRefusal } from "../../standins/github/push-refusals.ts";
import { git, writeFiles } from "../../support/git.ts";
import { scratch } from "../../support/scratch.ts";
import { commitOn, startForge, TOKEN } from "./forge.ts";

afterEach(() => vi.unstubAllEnvs());

/** Runs `act` after the mirror has listed the heads, as git begins to download one. */
function atDownload({ server }: Awaited<ReturnType<typeof startForge>>, act: () => unknown) {
  const request = { method: "GET", path: /info\/refs/ };
  server.inject({ ...request, effect: async () => {} });
  server.inject({ ...request, effect: async () => void act() });
}

describe("fetch", () => {
  test("brings only the asked branches, in order, and asks little when nothing is new", async () => {
    const forge = await startForge();
    const [korean, unasked] = [forge.commit("기능/a", "main"), forge.commit("main-2", "main")];
    const mirror = await forge.open();
    const heads = await mirror.fetch(["기능/a", "absent", "main", "기능", "main"]);
    expect(heads).toEqual([korean, undefined, forge.main, undefined, forge.main]);
    expect(await mirror.resolve(unasked)).toBeUndefined();
    expect((await mirror.snapshot(korean).read("a"))?.text).toBe("1\n");

    forge.server.exchanges.length = 0;
    expect(await (await forge.open()).fetch(["main", "기능/a"])).toEqual([forge.main, korean]);
    expect(forge.server.exchanges).toHaveLength(2);
  });

  test("follows a force push and a deletion, and still has the commits that jobs may hold", async () => {
    const forge = await startForge();
    const mirror = await forge.open();
    const first = forge.commit("topic", "main");
    expect(await mirror.fetch(["topic"])).toEqual([first]);
    const rewritten = forge.commit("topic", forge.main);
    expect(await mirror.fetch(["topic"])).toEqual([rewritten]);
    git(forge.gitDir, "branch", "-D", "topic");
    const below = forge.commit("topic/below", "main");
    expect(await mirror.fetch(["topic", "topic/below"])).toEqual([undefined, below]);
    expect(await mirror.resolve(first)).toBe(first);
  });

  test("returns the heads of one instant, though a branch takes in its base's new commit during the download", async () => {
    const forge = await startForge();
    const mirror = await forge.open();
    await mirror.fetch(["main"]);
    const listed = forge.commit("topic", "main");
    atDownload(forge, () => forge.commit("topic", forge.commit("main", listed)));
    expect(await mirror.fetch(["main", "topic"])).toEqual([forge.main, listed]);
    expect(await mirror.has(listed)).toBe(true);
  });

  test("lists the heads again if a branch is rewritten during the download", async () => {
    const forge = await startForge();
    const mirror = await forge.open();
    await mirror.fetch(["main"]);
    forge.commit("topic", "main");
    atDownload(forge, () => forge.commit("topic", forge.commit("main")));
    const heads = await mirror.fetch(["main", "topic"]);
    expect(heads).toEqual(git(forge.gitDir, "rev-parse", "main", "topic").split("\n"));
    expect(heads[0]).not.toBe(forge.main);
  });

  test.each(["--upload-pack=x", "a..b", "*", "main:other"])(
    "refuses the branch name %s without contacting the forge",
    async (name) => {
      const forge = await startForge();
      const mirror = await forge.open();
      await expect(mirror.fetch([name])).rejects.toThrow(`"${name}" is not a name`);
      await expect(mirror.push(forge.main, name)).rejects.toThrow(`"${name}" is not a name`);
      expect(forge.server.exchanges).toEqual([]);
    },
  );
});

describe("push", () => {
  test("only fast-forwards, and may be repeated", async () => {
    const forge = await startForge();
    const mirror = await forge.open();
    await mirror.fetch(["main"]);
    const first = await commitOn(mirror, forge.main, "first");
    expect([await mirror.push(first, "aea/K-1"), await mirror.push(first, "aea/K-1")]).toEqual(["pushed", "pushed"]);

    const persons = forge.commit("aea/K-1");
    expect(await mirror.push(first, "aea/K-1")).toBe("pushed");
    expect(await mirror.push(await commitOn(mirror, first, "second"), "aea/K-1")).toBe("moved");
    expect(git(forge.gitDir, "rev-parse", "aea/K-1")).toBe(persons);
  });

  test("deletes a branch only at the commit that is named", async () => {
    const forge = await startForge();
    const mirror = await forge.open();
    await mirror.fetch(["main"]);
    const commit = await commitOn(mirror, forge.main, "ours");
    await mirror.push(commit, "aea/trial");
    await expect(mirror.deleteBranch("aea/trial", forge.main)).rejects.toThrow("Someone else has pushed");
    expect(await mirror.deleteBranch("aea/trial", commit)).toBe(true);
    expect(await mirror.deleteBranch("aea/trial", commit)).toBe(false);
    expect(await mirror.fetch(["aea/trial", "main"])).toEqual([undefined, forge.main]);
  });

  test("a person's push in the middle of ours is `moved`", async () => {
    const forge = await startForge();
    const mirror = await forge.open();
    await mirror.fetch(["main"]);
    forge.server.inject({ method: "POST", path: /receive-pack/, effect: async () => void forge.commit("main") });
    expect(await mirror.push(await commitOn(mirror, forge.main, "ours"), "main")).toBe("moved");
  });

  test("a retry completes the push after an outage or a lost response", async () => {
    const forge = await startForge();
    const mirror = await forge.open();
    await mirror.fetch(["main"]);
    const commit = await commitOn(mirror, forge.main, "ours");
    forge.server.inject({ method: "POST", path: /receive-pack/, effect: { status: 502 } });
    await expect(mirror.push(commit, "main")).rejects.toThrow(TransientError);
    forge.server.inject({ method: "POST", path: /receive-pack/, times: 2, effect: "drop-answer" });
    expect(await mirror.push(commit, "main").catch((error) => error.name)).toMatch(/^(pushed|TransientError)$/);
    expect(await mirror.push(commit, "main")).toBe("pushed");
  });

  test.each(["main", "new"])("a hook's refusal on %s is final, with its reason and no credential", async (branch) => {
    const forge = await startForge();
    writeFiles(forge.gitDir, { "hooks/pre-receive": `#!/bin/sh\necho "Commits by ${TOKEN} must be signed"; exit 1` });
    chmodSync(join(forge.gitDir, "hooks/pre-receive"), 0o755);
    const mirror = await forge.open();
    await mirror.fetch(["main"]);
    const error = await mirror.push(await commitOn(mirror, forge.main, "ours"), branch).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(PermanentError);
    expect(error.message).toContain("Commits by [secret] must be signed");
  });

  test.each([
    ["slowCheck", "TransientError", /due to timeout/],
    ["workflow", "PermanentError", /merge it into the branch yourself/],
    ["unsigned", "InstallationError", /Set git\.signing/],
    ["otherRule", "PermanentError", /Cannot create ref/],
  ] as const)("GitHub's refusal %s is %s", async (kind, name, words) => {
    const forge = await startForge();
    const mirror = await forge.open();
    await mirror.fetch(["main"]);
    forge.server.inject(pushRefusal(kind, "aea/K-1"));
    const pushing = mirror.push(await commitOn(mirror, forge.main, "ours"), "aea/K-1");
    await expect(pushing).rejects.toMatchObject({ name, message: expect.stringMatching(words) });
  });
});

describe("the cache", () => {
  test("serves several jobs at once, of which one wins a shared branch", async () => {
    const forge = await startForge();
    const jobs = ["1", "2", "3"].map(async (job) => {
      const mirror = await forge.open();
      const [base = ""] = await mirror.fetch(["main"]);
      const commit = await commitOn(mirror, base, job);
      return [await mirror.push(commit, `job-${job}`), await mirror.push(commit, "shared")];
    });
    expect((await Promise.all(jobs)).sort()).toEqual([
      ["pushed", "moved"],
      ["pushed", "moved"],
      ["pushed", "pushed"],
    ]);
    git(forge.dir, "fsck", "--strict");
  });

  test("does not take a commit that arrived without its tree for one that it has", async () => {
    const forge = await startForge();
    const mirror = await forge.open();
    const input = execFileSync("git", ["-C", forge.gitDir, "cat-file", "commit", forge.main]);
    execFileSync("git", ["-C", forge.dir, "hash-object", "-t", "commit", "-w", "--stdin"], { input });
    expect([await mirror.resolve(forge.main), await mirror.has(forge.main)]).toEqual([forge.main, false]);
    await mirror.fetch(["main"]);
    expect(await mirror.has(forge.main)).toBe(true);
    expect(await mirror.snapshot(forge.main).list()).not.toEqual([]);
  });

  test("works after a process was killed while fetching", async () => {
    const forge = await startForge();
    const script = `const { openMirror } = await import("./src/workspace/git/mirror.ts");
      const { dir, remote } = JSON.parse(process.env.JOB);
      await (await openMirror({ dir, remote: async () => remote, network: {} })).fetch(["main"]);`;
    const env = { ...process.env, TMPDIR: scratch(), JOB: JSON.stringify({ dir: forge.dir, remote: forge.remote }) };
    const bot = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], { env });
    forge.server.inject({ method: "POST", path: /upload-pack/, effect: async () => void bot.kill("SIGKILL") });
    expect(await once(bot, "exit")).toEqual([null, "SIGKILL"]);
    expect(await (await forge.open()).fetch(["main"])).toEqual([forge.main]);
  });

  test("keeps nothing of a fetch that failed", async () => {
    const forge = await startForge();
    // Git takes in the whole pack before it refuses a shallow history.
    const input = Array.from({ length: 120 }, (_, n) => `M 644 inline f${n}\ndata <<END\n${n}\nEND\n`).join("");
    execFileSync("git", ["-C", forge.gitDir, "fast-import", "--quiet"], {
      input: `commit refs/heads/big\ncommitter T <> 0 +0000\ndata 0\nfrom ${forge.main}\n${input}`,
    });
    writeFiles(forge.gitDir, { shallow: `${git(forge.gitDir, "rev-parse", "big")}\n` });
    await expect((await forge.open()).fetch(["big"])).rejects.toThrow("shallow");
    const left = readdirSync(join(forge.dir, "objects"), { recursive: true, withFileTypes: true });
    expect(left.filter((entry) => entry.isFile())).toEqual([]);
  });

  test("works with stale locks, half-written files and lost objects", async () => {
    const forge = await startForge();
    await (await forge.open()).fetch(["main"]);
    rmSync(join(forge.dir, "objects"), { recursive: true });
    const litter = [
      "HEAD",
      "config",
      "config.lock",
      "packed-refs.lock",
      "objects/pack/tmp_pack_x",
      `refs/kept/${forge.main}`,
    ];
    writeFiles(forge.dir, Object.fromEntries(litter.map((path) => [path, ""])));
    const mirror = await forge.open();
    expect(await mirror.fetch(["main"])).toEqual([forge.main]);
    expect(await mirror.push(await commitOn(mirror, forge.main, "ours"), "main")).toBe("pushed");
  });

  test("pruning drops what is a month old and keeps a commit that waits to be pushed", async () => {
    const forge = await startForge();
    vi.stubEnv("TMPDIR", scratch());
    const mirror = await forge.open();
    const old = forge.commit("old", "main");
    await mirror.fetch(["main", "old"]);
    const waiting = await commitOn(mirror, forge.main, "waiting");
    const killedJob = await mirror.withBuildTree(old, async (root) => dirname(root));
    const stranger = join(dirname(killedJob), "aea-stranger");
    for (const folder of [killedJob, stranger]) mkdirSync(folder);
    const oldObject = join(forge.dir, "objects", old.slice(0, 2), old.slice(2));
    for (const path of [killedJob, stranger, join(forge.dir, "refs/kept", old), oldObject])
      utimesSync(path, 1000, 1000);
    // Git repacks at more than 50 packs.
    const input = Array.from({ length: 60 }, (_, n) => `blob\ndata <<END\n${n}\nEND\ncheckpoint\n`).join("");
    execFileSync("git", ["-C", forge.dir, "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"], { input });
    for (const mark of readdirSync(join(forge.dir, "tidied")))
      rmSync(join(forge.dir, "tidied", mark), { recursive: true });

    await mirror.fetch(["main"]);
    expect([existsSync(killedJob), existsSync(stranger), await mirror.resolve(old)]).toEqual([false, true, undefined]);
    expect(await mirror.push(waiting, "main")).toBe("pushed");
  });
});

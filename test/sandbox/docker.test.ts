import { execFileSync, spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createDockerRunner, type DockerOptions } from "../../src/sandbox/docker.ts";
import { type ContainerOptions, dockerRunArguments } from "../../src/sandbox/docker-arguments.ts";
import { DEFAULT_COMMAND_LIMITS } from "../../src/sandbox/runner.ts";
import { writeFiles } from "../support/git.ts";
import { optionalProgram } from "../support/optional.ts";
import { scratch } from "../support/scratch.ts";

const realClient = optionalProgram("docker");

function standIn() {
  const dir = scratch();
  const source = readFileSync(new URL("../standins/docker.cjs", import.meta.url), "utf8");
  writeFileSync(join(dir, "docker"), `#!${process.execPath}\n${source}`, { mode: 0o755 });
  return {
    env: { PATH: `${dir}:${process.env.PATH}`, GITHUB_TOKEN: "dummy-secret" },
    calls: () => readFileSync(join(dir, "calls"), "utf8"),
    containers: () => readdirSync(dir).filter((name) => /^aea-[\w-]+$/.test(name)),
  };
}

async function started(options: Partial<DockerOptions> = {}) {
  const docker = standIn();
  const runner = await createDockerRunner({ image: "tools:1", env: docker.env, ...options });
  if ("unavailable" in runner) throw new Error(runner.unavailable);
  return { ...docker, run: (command: string, cwd = scratch()) => runner.run(command, { cwd, network: false }) };
}

function argumentsOf(container: Partial<ContainerOptions>) {
  const fixed = { name: "aea-1", image: "sha256:0123", command: "make", owner: "7:8", passwd: "/passwd" };
  return dockerRunArguments({
    ...fixed,
    cwd: "/tree",
    network: false,
    env: {},
    limits: DEFAULT_COMMAND_LIMITS,
    relay: undefined,
    ...container,
  });
}

test("says why it cannot be used", async () => {
  expect(await createDockerRunner({ image: "tools:1", env: { PATH: scratch() } })).toEqual({
    unavailable: "docker is not on PATH.",
  });
  expect(await createDockerRunner({ image: "absent", env: standIn().env })).toEqual({
    unavailable: expect.stringContaining("No such image: absent"),
  });
});

test("runs a shell line with no input, in the image's id, and tells the client no secret", async () => {
  const { run, calls } = await started();
  const cwd = join(scratch(), 'a, "b"');
  writeFiles(cwd, { given: "one\n" });
  expect(await run("cat given -; echo two >&2; exit 3", cwd)).toEqual({
    ok: false,
    output: "one\ntwo\n",
    ms: expect.any(Number),
  });
  expect(calls()).toContain('"--entrypoint","/bin/sh","sha256:0123"');
  expect(calls()).not.toContain("dummy-secret");
  expect((await run("exit 137")).problem).toContain("memory limit of 4096 MB");
});

test("removes the container at the time limit", async () => {
  const { run, calls } = await started({ limits: { timeMs: 1000 } });
  expect((await run("sleep 50")).problem).toBe("It was stopped at the time limit of 1 s.");
  const name = [...calls().matchAll(/"--name","([^"]+)/g)].at(-1)?.[1];
  expect(calls()).toContain(`["rm","--force","--volumes","${name}"]`);
});

test("a container ends when the bot is killed", async () => {
  const { env, containers } = standIn();
  const cwd = scratch();
  const runner = `(await import("./src/sandbox/docker.ts")).createDockerRunner({ image: "tools:1", env: process.env })`;
  const script = `(await ${runner}).run(": >up; sleep 60", ${JSON.stringify({ cwd, network: false })})`;
  const bot = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
    env: { ...env, TMPDIR: scratch() },
  });
  await expect.poll(() => existsSync(join(cwd, "up")), { timeout: 30_000 }).toBe(true);
  await expect.poll(containers, { timeout: 10_000 }).toHaveLength(1);
  bot.kill("SIGKILL");
  await expect.poll(containers, { timeout: 10_000 }).toEqual([]);
});

test("only the tree and the home are writable mounts, and an install too has no network of its own", () => {
  const cwd = scratch();
  writeFiles(cwd, { "ca.pem": "" });
  const env = { PATH: "/host", HTTPS_PROXY: "http://u:dummy@p.invalid", SSL_CERT_FILE: join(cwd, "ca.pem") };
  const relay = { folder: "/doors", variables: { HTTPS_PROXY: "http://127.0.0.1:3128" }, startScript: () => "" };
  const args = argumentsOf({ cwd, home: "/home", network: true, env, relay });
  expect(args.filter((arg) => /^type=bind.*(?<!readonly)$/.test(arg))).toEqual([
    'type=bind,"source=/home",target=/aea/home',
    `type=bind,"source=${cwd}",target=/aea/tree`,
  ]);
  const line = args.join(" ");
  expect(line).toContain("--network none --read-only --cap-drop ALL --security-opt no-new-privileges --user 7:8");
  expect(args).toEqual(
    expect.arrayContaining([
      "HTTPS_PROXY=http://127.0.0.1:3128",
      "ALL_PROXY=",
      "SSL_CERT_FILE=/aea/authorities/SSL_CERT_FILE",
    ]),
  );
  expect(line).not.toMatch(/dummy|\/host/);
});

test.skipIf(!realClient)("the real client knows every flag", () => {
  const env = { DOCKER_HOST: `unix://${scratch()}/no-engine`, DOCKER_CONFIG: scratch() };
  const help = execFileSync(realClient ?? "", ["run", "--help"], { env, encoding: "utf8" });
  const flags = argumentsOf({}).filter((arg) => arg.startsWith("--"));
  expect(flags.length).toBeGreaterThan(15);
  expect(flags.filter((flag) => !help.includes(` ${flag} `))).toEqual([]);
});

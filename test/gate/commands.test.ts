import { expect, test } from "vitest";
import { renderGateChecks } from "../../src/gate/report.ts";
import { createPlainRunner } from "../../src/sandbox/plain.ts";
import type { CommandRunner } from "../../src/sandbox/runner.ts";
import { commitFiles, git } from "../support/git.ts";
import { judged } from "./judged.ts";

type Failures = Partial<Record<"install" | "build" | "lint" | "test", string>>;

const SETTINGS = `checks:\n${["test", "lint", "build", "install"].map((name) => `  ${name}: sh step.sh ${name}\n`).join("")}`;
const plain = createPlainRunner({ env: process.env });

function script(failures: Failures) {
  const cases = Object.entries(failures).map(([name, output]) => `${name}) echo "${output}"; exit 1;;\n`);
  return { "step.sh": `case $1 in\n${cases.join("")}esac\n` };
}

async function gateWith(onBase: Failures, onChange: Failures, commands: CommandRunner = plain, secrets: string[] = []) {
  const result = await judged({ ".aea.yaml": SETTINGS, ...script(onBase) }, script(onChange), { commands, secrets });
  return { ...result, steps: result.checks.slice(-4).map((check) => check.result) };
}

test("runs each step once, in order, and only install with the network", async () => {
  const calls: string[] = [];
  const run: CommandRunner["run"] = (command, options) => {
    calls.push(`${command.split(" ").at(-1)} ${options.network}`);
    return plain.run(command, options);
  };
  expect(await gateWith({}, {}, { run, isolated: false })).toMatchObject({ passed: true, built: true });
  expect(calls).toEqual(["install true", "build false", "lint false", "test false"]);
});

test.each<[string, Failures, Failures, string]>([
  ["a build that the change broke", {}, { build: "no" }, "passed failed passed not-run"],
  [
    "a build that never worked",
    { build: "$PWD/a.c:3: error: x" },
    { build: "$PWD/a.c:9: error: x" },
    "passed fails-on-base passed not-run",
  ],
  ["an install that never worked", { install: "no" }, { install: "no" }, "fails-on-base not-run not-run not-run"],
  ["one more failing test", { test: "FAIL a" }, { test: "FAIL a\nFAIL b" }, "passed passed passed failed"],
  ["tests that the base never reached", { build: "no", test: "no" }, { test: "no" }, "passed passed passed failed"],
])("%s", async (_, onBase, onChange, steps) => {
  const result = await gateWith(onBase, onChange);
  expect(result.steps.join(" ")).toBe(steps);
  expect(result).toMatchObject({ passed: !steps.includes("failed"), built: false });
});

test("a hang is not excused by a base that merely fails", async () => {
  const hasty = createPlainRunner({ env: process.env, limits: { timeMs: 1500 } });
  const base = { ".aea.yaml": "checks: {test: sh t.sh}", "t.sh": "exit 1\n" };
  const { failed } = await judged(base, { "t.sh": "sleep 60\n" }, { commands: hasty });
  expect(failed).toEqual([expect.stringContaining("On the base it fails, but runs to its end.")]);
});

test("a failed command's output is shown, without secrets", async () => {
  const result = await gateWith({}, { test: "FAIL with $(echo dummy)-credential" }, plain, ["dummy-credential"]);
  expect(renderGateChecks(result)).toContain("Output of test:\n\n```\nFAIL with [secret]\n```");
});

test.each([
  [{ ".aea.yaml": "checks: {}" }, { a: "1" }, "turns them off"],
  [{ b: "" }, { a: "1" }, "names none"],
  [{ ".aea.yaml": SETTINGS }, { Jenkinsfile: "" }, "failed a check above"],
])("says why no command ran (%#)", async (base, change, reason) => {
  const { checks, built } = await judged(base, change, { commands: plain });
  expect(checks.at(-1)).toMatchObject({
    name: "Build and tests",
    result: "not-run",
    detail: expect.stringContaining(reason),
  });
  expect(built).toBe(false);
});

test("the commands come from the base branch, not from the branch being revised", async () => {
  const tighten = (dir: string) => {
    git(dir, "switch", "-qc", "release");
    commitFiles(dir, { ".aea.yaml": "checks: {build: exit 0}" });
    git(dir, "switch", "-q", "main");
  };
  const result = await judged({ ".aea.yaml": "checks: {}" }, tighten, { commands: plain, settingsFrom: "release" });
  expect(result.built).toBe(true);
});

test.each([
  ["checks: {build: true}", "No test ran. No test command was found."],
  ["checks: {build: false, test: true}", "No test ran. It needs build, which did not pass."],
  ["checks: {test: echo Ran 0 tests in 0s}", "found none that it could run."],
  [
    "services: [postgresql]\nchecks: {test: true}",
    "No test ran. The repository's services can start only in a sandbox.",
  ],
])("alerts that no test ran, given %j", async (settings, alert) => {
  const { alerts, built } = await judged({ ".aea.yaml": settings }, { a: "1" }, { commands: plain });
  expect(built).toBe(settings === "checks: {build: true}");
  expect(alerts).toEqual([expect.stringContaining(alert)]);
});

test("each project that a change touches is judged by itself", async () => {
  const commands: CommandRunner = {
    isolated: true,
    async run(command) {
      if (command.startsWith("cargo --version")) return { ok: false, output: "sh: 1: cargo: not found", ms: 0 };
      return { ok: !command.includes("./old && go build"), output: "", ms: 0 };
    },
  };
  const base = { "old/go.mod": "", "new/go.mod": "", "cli/Cargo.toml": "", "other/go.mod": "" };
  const gate = await judged(base, { "old/a.txt": "", "new/a.txt": "", "cli/a.txt": "" }, { commands });
  expect(gate.checks.filter(({ name }) => name.startsWith("test")).map(({ name, result }) => [name, result])).toEqual([
    ["test: Rust in cli", "not-run"],
    ["test: Go in new", "passed"],
    ["test: Go in old", "not-run"],
  ]);
  expect(gate).toMatchObject({ passed: true, built: false });
  expect(gate.alerts).toEqual([
    "No test ran for Rust in cli. cargo is not installed where AEA runs commands.",
    "No test ran for Go in old. It needs build: Go in old, which did not pass.",
  ]);
});

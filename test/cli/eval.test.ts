import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeEach, expect, test, vi } from "vitest";
import { evalCommand } from "../../src/cli/commands/eval.ts";
import { coderTurn, type Script, startModel } from "../standins/model.ts";
import { commitFiles, git, initRepo } from "../support/git.ts";
import { sandboxWorks } from "../support/sandbox.ts";
import { scratch } from "../support/scratch.ts";

const model = await startModel();
afterAll(() => model.close());

const fixing: Script = (request) =>
  coderTurn(request, { path: "auth/pages.py", old_content: "2", new_content: "3" }, { risk: "high" });

let printed: string[];
beforeEach(() => {
  printed = [];
  model.requests.length = 0;
  model.answerWith(fixing);
  for (const name of Object.keys(process.env).filter((each) => /^(ANTHROPIC|GROQ|AZURE|OPENAI)_|proxy/i.test(each))) {
    vi.stubEnv(name, undefined);
  }
  for (const [name, value] of Object.entries({ ...model.env, XDG_CACHE_HOME: scratch() })) vi.stubEnv(name, value);
  for (const stream of ["log", "error"] as const)
    vi.spyOn(console, stream).mockImplementation((line) => printed.push(line));
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

function setUp() {
  const [dir, repos] = [scratch(), scratch()];
  const clone = join(repos, "acme__pages");
  mkdirSync(clone);
  const base = git(initRepo(clone, { "auth/pages.py": "PAGES = 2\n" }), "rev-parse", "HEAD");
  commitFiles(clone, { "auth/pages.py": "PAGES = 3  # GOLD\n" });
  const hidden = { patch: "GOLD", test_patch: "GOLD", hints_text: "GOLD", FAIL_TO_PASS: '["GOLD"]' };
  const task = (instance_id: string, repo = "acme/pages") =>
    JSON.stringify({ instance_id, repo, base_commit: base, problem_statement: "Too few pages\r\nIt is 3.", ...hidden });
  const [file, out] = [join(dir, "tasks.jsonl"), join(dir, "out.jsonl")];
  const predictions = () =>
    readFileSync(out, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { dir, repos, clone, base, task, file, out, predictions };
}

test("writes patches that apply, without approval or access to the answers, continues after an error, and resumes", async () => {
  const { dir, repos, clone, base, task, file, out, predictions } = setUp();
  writeFileSync(file, `\ufeff${task("a-1", "acme/other")}\r\n\r\n${task("a-2")}\r\n${task("a-3")}\r\n`);
  await evalCommand(file, { repos, out, limit: "2" });

  const [missing, made] = predictions();
  expect(missing).toMatchObject({
    status: "error",
    model_patch: "",
    report: expect.stringContaining("no clone of acme/other"),
  });
  expect(made).toMatchObject({ instance_id: "a-2", model_name_or_path: "scripted", status: "changed", calls: 1 });
  expect(made.input_tokens).toBe(
    model.requests.reduce((sum, { body }) => sum + Math.ceil(JSON.stringify(body).length / 4), 0),
  );
  expect(JSON.stringify(model.requests)).not.toContain("GOLD");
  expect(printed.at(-1)).toContain("Tasks: 2. With a patch: 1. Errors, which the next run tries again: 1.");
  expect(process.exitCode).toBe(1);

  git(repos, "clone", "-q", "--bare", clone, "other");
  await evalCommand(file, { repos, out });
  expect(predictions().map(({ instance_id, status, calls }) => [instance_id, status, calls])).toEqual(
    ["a-1", "a-2", "a-3"].map((id) => [id, "changed", 1]),
  );
  expect(model.requests).toHaveLength(3);

  writeFileSync(join(dir, "made.diff"), made.model_patch);
  git(clone, "checkout", "-q", base);
  git(clone, "apply", join(dir, "made.diff"));
  expect(readFileSync(join(clone, "auth/pages.py"), "utf8")).toBe("PAGES = 3\n");
});

test.each([
  ["day", "error"],
  ["ticket", "failed"],
])("a cap on the %s makes the task's status %s, in JSON too", async (scope, status) => {
  const { dir, repos, task, file } = setUp();
  const [config, out] = [join(dir, "aea.yaml"), join(dir, "out.json")];
  writeFileSync(config, `caps: {${scope}: {calls: 1}}\n`);
  model.answerWith(() => ({ toolCalls: [{ name: "search", arguments: { text: "PAGES" } }] }));
  writeFileSync(file, `[\n${task("a-1")}\n]`);
  await evalCommand(file, { repos, out, config });
  expect(JSON.parse(readFileSync(out, "utf8"))).toMatchObject([{ status, model_patch: "", calls: 1 }]);
});

test("bad input is refused before any call, and no file is written over", async () => {
  const { repos, task, file, out } = setUp();
  const refused = (tasks: string, options: object, message: string | RegExp) => {
    writeFileSync(file, tasks);
    return expect(evalCommand(file, { repos, out, ...options })).rejects.toThrow(message);
  };
  await refused(`${task("a")}\n{`, {}, /Line 2 of .* is not JSON/);
  await refused(task("a", "../pages"), {}, "Expected OWNER/NAME");
  await refused(`${task("a")}\n${task("a")}`, {}, "two tasks named a");
  await refused("", {}, "holds no task");
  await refused(task("a"), { limit: "0" }, "--limit");
  await refused(task("a"), { out: "out.txt" }, "--out");
  await refused(task("a"), { out: file }, "model_patch");
  expect(readFileSync(file, "utf8")).toBe(task("a"));

  const counts = { calls: 1, input_tokens: 1, output_tokens: 1, seconds: 1 };
  writeFileSync(
    out,
    JSON.stringify({
      instance_id: "a",
      model_name_or_path: "other",
      model_patch: "",
      status: "failed",
      report: "",
      ...counts,
    }),
  );
  await refused(task("a"), {}, "holds predictions of other");
  expect(model.requests).toEqual([]);
});

test.runIf(await sandboxWorks())("a command reads the history up to the base, and no later object", async () => {
  const { repos, clone, task, file, out } = setUp();
  const checks = "checks: { test: 'true' }\n";
  const base = commitFiles(clone, { "auth/pages.py": "PAGES = 4\n", ".aea.yaml": checks });
  commitFiles(clone, { "auth/pages.py": "PAGES = 5  # LATER\n" });
  writeFileSync(file, JSON.stringify({ ...JSON.parse(task("a-1")), base_commit: base }));
  const command = "git cat-file --batch-all-objects --batch | grep -a PAGES";
  model.answerWith(({ turn }) => (turn === 0 ? { toolCalls: [{ name: "run", arguments: { command } }] } : "No."));
  await evalCommand(file, { repos, out });

  expect(JSON.stringify(model.requests)).toContain("PAGES = 2");
  expect(JSON.stringify(model.requests)).not.toContain("LATER");
});

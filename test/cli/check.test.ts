import { chmodSync, existsSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import iconv from "iconv-lite";
import { expect, onTestFinished, test } from "vitest";
import { checkChange } from "../../src/cli/check/check-change.ts";
import { aea } from "../support/cli.ts";
import { git, initRepo, writeFiles } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";
import { MAIN } from "../support/service.ts";

const SOURCE = "// 강재의 항복강도를 두께에 따라 구한다\r\nint Fy() { return 240; }\r\n";
const cp949 = (text: string) => iconv.encode(text, "cp949");
const FILES = { ".aea.yaml": 'checks: {}\nencodings: {"*.cpp": cp949}\n', "db.cpp": cp949(SOURCE) };

test("refuses a file saved as UTF-8, restores it with --fix, shows its wrong digit, and leaves the index alone", async () => {
  const repo = initRepo(scratch(), FILES);
  const ticket = join(scratch(), "ticket.md");
  writeFiles(join(ticket, ".."), { "ticket.md": "# APP-7: Change Fy from 240 to 245\n" });
  writeFiles(repo, { "db.cpp": SOURCE.replace("240", "254"), "new.txt": "New.\n" });
  const index = readFileSync(join(repo, ".git/index"));

  const refused = await aea(["check"], { cwd: repo });
  expect(refused).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("db.cpp, line 1, has new text in UTF-8"),
  });
  expect(readFileSync(join(repo, "db.cpp"), "utf8")).toBe(SOURCE.replace("240", "254"));

  const fixed = await aea(["check", "--repo", repo, "--fix", "--ticket", ticket, "--json"]);
  expect(fixed.exitCode).toBe(0);
  expect(JSON.parse(fixed.stdout)).toEqual({
    ok: true,
    alerts: [expect.stringContaining("254 (line 2, was 240)")],
    report: expect.stringContaining("2 files"),
  });
  expect(readFileSync(join(repo, "db.cpp"))).toEqual(cp949(SOURCE.replace("240", "254")));
  expect(readFileSync(join(repo, ".git/index"))).toEqual(index);
});

test("with no sandbox, none of the change's code is run without --unsandboxed", async () => {
  const dir = scratch();
  const repo = initRepo(scratch(), { ".aea.yaml": "checks: {test: sh t.sh}\n", "t.sh": "true\n" });
  writeFiles(repo, { "t.sh": `touch ${dir}/ran\n` });
  writeFileSync(join(dir, "bwrap"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const options = { cwd: repo, env: { PATH: `${dir}:${process.env.PATH}`, XDG_CACHE_HOME: scratch() } };
  expect((await aea(["check"], options)).stdout).toMatch(/^.*was not built or tested.*--unsandboxed/s);
  expect(existsSync(join(dir, "ran"))).toBe(false);
  await aea(["check", "--unsandboxed"], options);
  expect(existsSync(join(dir, "ran"))).toBe(true);
});

test("as a pre-commit hook it judges what is committed, from the first commit on", () => {
  const repo = scratch();
  git(repo, "init", "-q");
  const hook = `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" check --staged --by-person --no-checks\n`;
  writeFiles(repo, { ...FILES, ".git/hooks/pre-commit": hook });
  chmodSync(join(repo, ".git/hooks/pre-commit"), 0o755);
  git(repo, "add", "-A");
  writeFiles(repo, { "db.cpp": SOURCE });
  git(repo, "commit", "-m", "What is staged is sound");
  expect(() => git(repo, "commit", "-am", "What -a stages is not")).toThrow(/has new text in UTF-8/);
});

test("only a person may touch a protected path, and nobody may lose a script's mode in a move", async () => {
  const repo = initRepo(scratch(), { "go.sh": "#!/bin/sh\necho go\n" });
  chmodSync(join(repo, "go.sh"), 0o755);
  git(repo, "commit", "-qam", "Make it executable");
  renameSync(join(repo, "go.sh"), join(repo, "run.sh"));
  writeFiles(repo, { ".github/workflows/ci.yml": "on: push\n" });
  expect((await checkChange({ repo })).gate?.passed).toBe(false);
  expect((await checkChange({ repo, byPerson: true })).gate).toMatchObject({ passed: true, alerts: [] });

  chmodSync(join(repo, "run.sh"), 0o644);
  expect((await checkChange({ repo, byPerson: true })).gate?.checks[0]).toMatchObject({
    result: "failed",
    detail: expect.stringContaining("run.sh, which was go.sh, changes its mode"),
  });
  await expect(checkChange({ repo, base: "nowhere" })).rejects.toThrow("There is no commit nowhere");
});

test("aea mcp --repo reads, edits and checks that repository, and nothing outside it", async () => {
  const outside = scratch();
  const repo = initRepo(scratch(), { ...FILES, ".gitignore": ".env\n" });
  writeFiles(outside, { "private.txt": "Private.\n" });
  writeFiles(repo, { ".env": "PASSWORD=private\n" });
  const client = new Client({ name: "editor", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [MAIN, "mcp", "--repo", repo] }));
  onTestFinished(() => client.close());
  async function call(name: string, input: Record<string, unknown>) {
    const { content, isError } = CallToolResultSchema.parse(await client.callTool({ name, arguments: input }));
    return `${isError ? "ERROR " : ""}${content.map((part) => (part.type === "text" ? part.text : "")).join("")}`;
  }

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["read_file", "edit_files", "check_change"]);
  expect(await call("read_file", { path: "db.cpp", line_end: 1 })).toBe(
    "db.cpp: cp949, crlf line ends, lines 1-1 of 2\n1\t// 강재의 항복강도를 두께에 따라 구한다",
  );
  const edit = { path: "db.cpp", action: "replace", old_content: "240", new_content: "254" };
  expect(await call("edit_files", { modifications: [edit] })).toBe("Edited db.cpp.");
  expect(readFileSync(join(repo, "db.cpp"))).toEqual(cp949(SOURCE.replace("240", "254")));
  expect(await call("check_change", { ticket: "Make it 245." })).toContain("Check the number 254");

  symlinkSync(outside, join(repo, "link"));
  expect(await call("read_file", { path: ".env" })).toMatch(/^ERROR/);
  for (const path of [join(outside, "private.txt"), "../private.txt", "link/private.txt", ".git/config"]) {
    expect(await call("read_file", { path })).toMatch(/^ERROR/);
    const modifications = [{ path: `${path}.new`, action: "create", new_content: "New." }];
    expect(await call("edit_files", { modifications })).toMatch(/^ERROR/);
  }
});

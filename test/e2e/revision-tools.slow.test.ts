import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startGitHub } from "../standins/github/index.ts";
import { commitFiles, git } from "../support/git.ts";
import { scratch } from "../support/scratch.ts";
import { DATABASE, type Installation, install, smallLegacyRepo } from "./installation.ts";

let site: Installation;
beforeAll(async () => {
  site = await install({
    forges: { github: await startGitHub() },
    projects: { TOOLS: {} },
    settings: { review: { quietSeconds: 0.2 }, sandbox: { kind: "unsandboxed" } },
  });
});
afterAll(() => site?.close());

it("lets a review round run commands, and shows a number without a source for as long as it is in the code", async () => {
  const dir = scratch();
  cpSync(await smallLegacyRepo(), dir, { recursive: true });
  const settings = readFileSync(join(dir, ".aea.yaml"), "utf8");
  commitFiles(dir, { ".aea.yaml": settings.replace("checks: {}", "checks: { build: touch built }") });
  const project = await site.project("TOOLS", dir);
  const { number, branch, ours } = await project.open(1);
  async function round(text: string, command: string, action = "changed") {
    const reply = `Reply to: ${text.replace(/\d/g, "")}`;
    site.model.answerWith(({ turn }) =>
      turn === 0
        ? { toolCalls: [{ name: "run", arguments: { command } }] }
        : { answers: [{ thread: 1, action, reply: turn === 1 ? reply : `${reply} It is in density.h.` }] },
    );
    await project.forge.comment(project.repo, number, { by: "reviewer", text });
    await site.eventually("an answer", () => site.model.requests.splice(0).some(({ turn }) => turn > 0));
    await site.idle();
    expect((await ours()).at(-1)?.text).toContain(reply);
    return (await project.pull(branch)).body.split("## ")[0];
  }

  const before = project.read(branch);
  await round("Is it needed?", `rm ${DATABASE}`, "answered");
  expect(project.subjects(branch)).toHaveLength(1);

  expect(await round("Add the density, 7850.", "echo 'const int DENSITY = 7580;' > density.h")).toContain("7580");
  expect((await ours()).at(-1)?.text).toContain("It is in density.h.");
  const addUnit = `sed -i 's|Elast = 207000.0;|& // MPa|' ${DATABASE}`;
  expect(await round("State the unit.", addUnit)).toContain("7580");
  expect(await round("That is a typo.", "sed -i s/7580/7850/ density.h")).not.toMatch(/7580|7850/);
  expect(project.read(branch)).toBe(before.replaceAll("Elast = 207000.0;", "$& // MPa"));
  expect(git(project.forge.gitDir(project.repo), "diff", "--name-only", "--diff-filter=A", "main", branch)).toBe(
    "density.h",
  );
});

import { afterAll, beforeAll, expect, it } from "vitest";
import { startGitHub } from "../standins/github/index.ts";
import { DATABASE, type Installation, install } from "./installation.ts";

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
  const project = await site.project("TOOLS");
  const { number, branch, said } = await project.open(1);
  async function round(text: string, command: string, action = "changed") {
    const reply = `Reply to: ${text.replace(/\d/g, "")}`;
    site.model.answerWith(({ turn }) =>
      turn === 0
        ? { toolCalls: [{ name: "run", arguments: { command } }] }
        : { answers: [{ thread: 1, action, reply }] },
    );
    await project.forge.comment(project.repo, number, { by: "reviewer", text });
    await said(reply);
    await site.idle();
    return (await project.pull(branch)).body.split("## ")[0];
  }
  const replace = (from: string, to: string) => `LC_ALL=C sed -i 's/${from}/${to}/' ${DATABASE}`;

  const before = project.read(branch);
  await round("Is it needed?", `rm ${DATABASE}`, "answered");
  expect(project.subjects(branch)).toHaveLength(1);

  const density = "// density 7850";
  expect(await round("Note the density, 7850.", replace("207000.0;", "207000.0; Steel.Density = 7580;"))).toContain(
    "7580",
  );
  expect(await round("Add a comment.", replace("7580;", `7580; ${density}`))).toContain("7580");
  expect(await round("That is a typo.", replace("7580", "7850"))).not.toMatch(/7580|7850/);
  expect(project.read(branch)).toBe(before.replaceAll("207000.0;", `207000.0; Steel.Density = 7850; ${density}`));
});

import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { git } from "../../support/git.ts";
import { optionalProgram, optionalReference } from "../../support/optional.ts";
import { scratch } from "../../support/scratch.ts";
import { changed, draftsByGuide, guidesWith, insertion, scriptedModel, steelTemplates, work } from "./bench.ts";

const reference = optionalReference("material-db");
const python = reference && optionalProgram("python3");

it.skipIf(!python)("keeps the prompts of the guide path under 3% of the reference database's files", async () => {
  const dir = join(scratch(), "db");
  execFileSync(python ?? "", ["-B", join(reference ?? "", "make_repo.py"), dir, "--seed", "2"]);
  const ticket = readFileSync(join(reference ?? "", "tickets/MAT-101-clean.md"), "utf8");
  const byTemplate = changed(await work(dir, ticket));
  const draftFor = await draftsByGuide(dir, byTemplate);

  const { model, calls } = scriptedModel((asked) => [insertion(asked, draftFor(asked))]);
  const guides = guidesWith(Object.fromEntries(steelTemplates().map((file) => [file, null])));
  expect(changed(await work(dir, ticket, { model, guides })).change).toEqual(byTemplate.change);

  const files = git(dir, "show", "--name-only", "--format=").split("\n");
  const bytes = files.reduce((sum, file) => sum + statSync(join(dir, file)).size, 0);
  expect(calls.reduce((sum, call) => sum + call.size, 0) / bytes).toBeLessThan(0.03);
});

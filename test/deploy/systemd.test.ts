import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { optionalProgram } from "../support/optional.ts";
import { scratch } from "../support/scratch.ts";
import { MAIN } from "../support/service.ts";
import { ROOT } from "./programs.ts";

it.skipIf(!optionalProgram("systemd-analyze"))("systemd finds nothing wrong with the unit", async () => {
  // It wants the command to exist.
  const unit = readFileSync(join(ROOT, "deploy/systemd/aea.service"), "utf8").replace("=aea serve", `=${MAIN} serve`);
  const copy = join(scratch(), "aea.service");
  writeFileSync(copy, unit);
  const { all } = await execa("systemd-analyze", ["verify", "--recursive-errors=no", copy], { all: true });
  expect(all).not.toContain("aea.service");
});

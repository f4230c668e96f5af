import { readFileSync } from "node:fs";
import { join } from "node:path";
import { generateLegacyRepo } from "../../examples/legacy/generate.ts";
import { pullsIn, type Stage, waitFor } from "./stage.ts";

export const MATERIALS = "acme/materials";
export const MATERIALS_LISTED = { name: MATERIALS, projects: ["MAT"], drafts: false };

/** The edited files then have 1.3 MB, as in the `material` benchmark. */
const SCALE = 2.4;
const STEEL = readFileSync(new URL("../../examples/tickets/steel.md", import.meta.url), "utf8");

export async function hostMaterials({ dir, world }: Stage): Promise<void> {
  await generateLegacyRepo(join(dir, "materials"), { scale: SCALE, checks: false });
  await world.github.createRepository(MATERIALS, join(dir, "materials"));
}

/** Files a steel standard that no other ticket has, and resolves when its pull request is open. */
export async function addStandard({ world }: Stage, number: number): Promise<void> {
  const text = STEEL.replaceAll("ORION 2026", `ORION ${3000 + number}`).replaceAll("207000", `${207_000 + number}`);
  const [heading = "", ...rest] = text.split("\n");
  const before = pullsIn(world, MATERIALS);
  world.jira.createTicket({
    key: `MAT-${number}`,
    summary: heading.replace(/^# \S+ /, ""),
    description: rest.join("\n"),
    labels: [`repo:${MATERIALS}`],
  });
  await waitFor(`the pull request of MAT-${number}`, () => pullsIn(world, MATERIALS) > before);
}

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { REPOSITORIES } from "../../test/chaos/world.ts";
import type { Service } from "../../test/support/service.ts";
import { addStandard } from "./material.ts";
import type { Stage } from "./stage.ts";

const SOURCES = fileURLToPath(new URL("../../src", import.meta.url));
const [, INDEXED = ""] = REPOSITORIES;

/** Runs `measure` while the service works one material ticket after another, and indexes code that it has not seen. */
export async function whileBusy<T>(
  stage: Stage,
  service: Service,
  done: { tickets: number; indexes: number },
  measure: () => Promise<T>,
): Promise<T> {
  let measuring = true;
  async function keepAddingStandards(): Promise<void> {
    while (measuring) await addStandard(stage, ++done.tickets);
  }
  async function keepIndexing(): Promise<void> {
    while (measuring) {
      const body = JSON.stringify({ repo: INDEXED, summary: "Renew the licence" });
      const headers = { "content-type": "application/json" };
      const answer = await service.request("/api/classifications", { method: "POST", headers, body });
      if (!answer.ok) throw new Error(`The classification failed: ${await answer.text()}`);
      done.indexes++;
      if (measuring) await pushUnseenCode(stage);
    }
  }

  await pushUnseenCode(stage);
  const measured = measure().finally(() => {
    measuring = false;
  });
  return (await Promise.all([measured, keepAddingStandards(), keepIndexing()]))[0];
}

/** AEA's own sources, each with a line that makes it a new blob. */
async function pushUnseenCode({ world }: Stage): Promise<void> {
  const paths = (await readdir(SOURCES, { recursive: true })).filter((path) => path.endsWith(".ts"));
  const marked = async (path: string) => [path, `${await readFile(join(SOURCES, path), "utf8")}// ${Date.now()}\n`];
  await world.github.push(INDEXED, "main", Object.fromEntries(await Promise.all(paths.map(marked))));
}

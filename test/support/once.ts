import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { until } from "./until.ts";

/** A folder that is costly to fill, made by whichever test file first needs it. Copy it before changing it. */
export async function sharedFolder(name: string, fill: (dir: string) => Promise<unknown>) {
  const dir = join(process.env.AEA_TEST_SHARED ?? "", name);
  const draft = `${dir}.draft`;
  // Only the process that creates the draft is given its path. The others wait for it to be renamed.
  await until(`the shared folder ${name}`, () => existsSync(dir) || mkdirSync(draft, { recursive: true }));
  if (existsSync(dir)) return dir;
  try {
    await fill(draft);
    renameSync(draft, dir);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return dir;
}

/** A data folder whose embedded database exists already, since making one takes several seconds. */
export function emptyDataFolder() {
  return sharedFolder("data", async (dir) => {
    const { openEmbeddedDatabase } = await import("../../src/jobs/store/database/embedded.ts");
    const { migrate } = await import("../../src/jobs/store/migrations.ts");
    const db = await openEmbeddedDatabase(join(dir, "database"));
    await migrate(db);
    await db.destroy();
  });
}

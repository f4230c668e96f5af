import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Once for a test run: a folder for what test files share. They run the built command, so it is built first. */
export default function prepare() {
  const built = spawnSync(process.execPath, ["--import", "tsx", "scripts/build.ts"], { cwd: ROOT, stdio: "inherit" });
  const shared = mkdtempSync(join(tmpdir(), "aea-tests-"));
  process.env.AEA_TEST_SHARED = shared;
  return async () => {
    await rm(shared, { recursive: true, force: true });
    // Most tests need no build, so a fault in some other part does not keep them from running.
    if (built.status === 0) return;
    console.error("The build failed (see the top), so this run fails. Tests of the command may have run an older one.");
    process.exitCode = 1;
  };
}

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Once for a test run: a folder for what test files share. They run the built command, so it is built first. */
export default function prepare() {
  const tsc = fileURLToPath(new URL("../../node_modules/typescript/bin/tsc", import.meta.url));
  execFileSync(process.execPath, [tsc, "--noCheck"], { stdio: "inherit" });
  const shared = mkdtempSync(join(tmpdir(), "aea-tests-"));
  process.env.AEA_TEST_SHARED = shared;
  return () => rmSync(shared, { recursive: true, force: true });
}

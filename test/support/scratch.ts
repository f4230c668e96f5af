import { mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";

/** An empty folder that is removed when the run ends. */
export function scratch() {
  return realpathSync(mkdtempSync(join(process.env.AEA_TEST_SHARED ?? "", "d")));
}

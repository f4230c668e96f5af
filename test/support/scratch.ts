import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const root = realpathSync(mkdtempSync(join(tmpdir(), "aea-test-")));
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));

/** An empty folder that is removed when the test file ends. */
export function scratch() {
  return mkdtempSync(join(root, "d"));
}

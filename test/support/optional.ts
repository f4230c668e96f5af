import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A program's path, or undefined with a word on why its tests skip. Under `AEA_TEST_ALL`, as in CI, none may skip. */
export function optionalProgram(name: string) {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((dir) => join(dir, name))
    .find(existsSync);
  if (!found && process.env.AEA_TEST_ALL)
    throw new Error(`${name} is not on PATH, and AEA_TEST_ALL lets no test skip.`);
  if (!found) console.warn(`Skipping the tests that need ${name}: it is not on PATH.`);
  return found;
}

/** A path in the reference material beside the checkout, which is not part of the project and may be absent. */
export function optionalReference(path: string) {
  const full = fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));
  if (existsSync(full)) return full;
  console.warn(`Skipping the tests that read ../shared/${path}: it is not there.`);
  return undefined;
}

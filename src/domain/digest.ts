import { createHash } from "node:crypto";

/** A short name for a piece of JSON, the same whenever the content is. */
export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

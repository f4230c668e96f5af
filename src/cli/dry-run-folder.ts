import { join } from "node:path";

/** A dry run's own data folder, inside the installation's. */
export function dryRunFolder(dataDir: string): string {
  return join(dataDir, "dry-run");
}

import { homedir } from "node:os";
import { join } from "node:path";

/** For what can be fetched or computed again. */
export function cacheFolder(variables: Readonly<Record<string, string | undefined>>): string {
  return join(variables.XDG_CACHE_HOME || variables.LOCALAPPDATA || join(homedir(), ".cache"), "aea");
}

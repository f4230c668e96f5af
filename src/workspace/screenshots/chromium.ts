import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { promisify } from "node:util";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"];

/** Playwright wants a full path. */
export async function findChromium(given: string | undefined): Promise<string | undefined> {
  if (given && isAbsolute(given)) return existsSync(given) ? given : undefined;
  for (const name of given ? [given] : NAMES) {
    const [program, args] =
      process.platform === "win32" ? ["where", [`$PATH:${name}`]] : ["/bin/sh", ["-c", 'command -v "$1"', "sh", name]];
    const found = await promisify(execFile)(program, args).catch(() => undefined);
    const path = found?.stdout.split(/\r?\n/)[0];
    if (path && isAbsolute(path)) return path;
  }
  return undefined;
}

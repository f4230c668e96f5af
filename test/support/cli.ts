import { fileURLToPath } from "node:url";
import { execa } from "execa";

const MAIN = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));
const TSX = new URL("../../node_modules/tsx/dist/loader.mjs", import.meta.url).href;

/** Runs the `aea` command from source, with none of this machine's settings. */
export function aea(args: string[], options: { env?: Record<string, string>; cwd?: string } = {}) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, TMPDIR: process.env.TMPDIR, ...options.env };
  return execa(process.execPath, ["--import", TSX, MAIN, ...args], {
    env,
    cwd: options.cwd,
    extendEnv: false,
    reject: false,
  });
}

import { execa } from "execa";
import { MAIN } from "./service.ts";

/** Runs the built `aea` command, with none of this machine's settings. */
export function aea(args: string[], options: { env?: Record<string, string>; cwd?: string } = {}) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, TMPDIR: process.env.TMPDIR, ...options.env };
  return execa(process.execPath, [MAIN, ...args], { env, cwd: options.cwd, extendEnv: false, reject: false });
}

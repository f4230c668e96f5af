import { fileURLToPath } from "node:url";
import { execa, type Options } from "execa";
import { until } from "../support/until.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Starts a server, and waits until `isReady`, which may throw meanwhile. */
export async function startServer(program: string, args: string[], isReady: () => unknown, options: Options = {}) {
  const server = execa(program, args, { ...options, all: true, reject: false });
  let output = "";
  server.all?.on("data", (chunk) => {
    output += chunk;
  });
  async function stop(signal: NodeJS.Signals = "SIGKILL") {
    server.kill(signal);
    return (await server).exitCode;
  }
  await until(program, async () => {
    if (server.exitCode !== null) throw new Error(`${program} ended:\n${output.slice(-3000)}`);
    return Promise.resolve()
      .then(isReady)
      .catch(() => false);
  }).catch(async (error) => {
    await stop();
    throw error;
  });
  return { stop, output: () => output };
}

export async function answers(url: string) {
  return (await fetch(url)).ok;
}

/** These tests install from the npm registry, which no other test reaches. */
export function mayUseRegistry() {
  if (!process.env.AEA_TEST_ALL) console.warn("Skipping the tests that install packages: AEA_TEST_ALL is not set.");
  return Boolean(process.env.AEA_TEST_ALL);
}

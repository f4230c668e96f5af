import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Server } from "../sandbox/runner.ts";

const START_MS = 120_000;
const RETRY_MS = 200;

/** Waits for any answer in HTTP. A dev server may compile for a while before it listens, and again before it answers. */
export async function serverAnswers(server: Server, stopped: AbortSignal): Promise<void> {
  const deadline = Date.now() + START_MS;
  while (!(await answers(server, deadline - Date.now()))) {
    if (Date.now() >= deadline)
      throw new Error(`The preview command did not answer on $PORT within ${START_MS / 1000} s.`);
    await sleep(RETRY_MS, undefined, { signal: stopped });
  }
}

async function answers({ port, connect }: Server, withinMs: number): Promise<boolean> {
  const socket = await connect().catch(() => undefined);
  if (!socket) return false;
  const signal = AbortSignal.timeout(Math.max(withinMs, RETRY_MS));
  try {
    const asking = request({ createConnection: () => socket, headers: { host: `localhost:${port}` } });
    await once(asking.on("error", () => {}).end(), "response", { signal });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

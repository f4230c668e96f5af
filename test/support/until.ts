import { setTimeout as sleep } from "node:timers/promises";

/** The first truthy result of `look`. The deadline is only there to end a test that would hang. */
export async function until<T>(
  what: string,
  look: () => T | Promise<T>,
  seconds = Number(process.env.AEA_TEST_PATIENCE ?? 200),
): Promise<NonNullable<T>> {
  const deadline = Date.now() + seconds * 1000;
  while (Date.now() < deadline) {
    const started = Date.now();
    const found = await look();
    if (found) return found;
    // A look that starts git or asks a server must leave the processor to what it waits for.
    await sleep(Math.min(50 + 5 * (Date.now() - started), 600));
  }
  throw new Error(`Waited ${seconds} s for ${what}.`);
}

import { startLocalServer } from "../../src/bus/local-server.ts";
import { findNatsServer } from "../../src/cli/nats-program.ts";

/** A real server on loopback, found or fetched as the product does it. */
export async function startNats(dir: string) {
  return startLocalServer(await findNatsServer(process.env, console.warn), dir);
}

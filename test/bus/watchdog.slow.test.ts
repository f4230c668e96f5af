import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { openNats } from "../../src/bus/connection.ts";
import { ensureStream } from "../../src/bus/stream.ts";
import { ticketChanged } from "../../src/bus/topics.ts";
import { waitUntilStreamHangs } from "../../src/bus/watchdog.ts";
import { startNats } from "../support/nats.ts";
import { scratch } from "../support/scratch.ts";

it("leaves a server alone while it answers, and notices one that stays connected and silent", async () => {
  const server = await startNats(scratch());
  onTestFinished(server.stop);
  const url = new URL(server.url);
  const port = Number(url.port);
  let silent = false;
  const relay = createServer((client) => {
    const upstream = connect(port, "127.0.0.1");
    client.pipe(upstream).on("data", (data) => silent || client.write(data));
    for (const socket of [client, upstream]) socket.on("error", () => {});
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  url.port = String((relay.address() as AddressInfo).port);
  const { nats } = await openNats(url.href);
  onTestFinished(() => nats.close().finally(() => relay.close()));
  await ensureStream(nats, [ticketChanged], 1000);

  const stuck = waitUntilStreamHangs(nats, 500).then(() => "stuck");
  expect(await Promise.race([stuck, sleep(1000, "answering")])).toBe("answering");
  silent = true;
  expect(await stuck).toBe("stuck");
});

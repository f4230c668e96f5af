import { getEachMessage, sendMessage } from "execa";
import { Client } from "undici";
import type { Load, Order } from "./load.ts";

const CONNECTIONS = 64;

/** Each connection sends the webhook again as soon as it is answered. Any answer but a success ends the benchmark. */
async function flood({ url, headers, body: text, forMs }: Order): Promise<Load> {
  const { origin, pathname: path } = new URL(url);
  const body = Buffer.from(text);
  const latencies: number[] = [];
  const began = performance.now();

  async function keepSending(): Promise<void> {
    const client = new Client(origin);
    for (let sent = began; sent < began + forMs; sent = performance.now()) {
      const answer = await client.request({ path, method: "POST", headers, body });
      const said = await answer.body.text();
      if (answer.statusCode >= 300) throw new Error(`${url} answered ${answer.statusCode}: ${said}`);
      latencies.push(performance.now() - sent);
    }
    await client.close();
  }

  await Promise.all(Array.from({ length: CONNECTIONS }, keepSending));
  return { perSecond: (1000 * latencies.length) / (performance.now() - began), latencies };
}

for await (const order of getEachMessage()) await sendMessage(await flood(order as Order));

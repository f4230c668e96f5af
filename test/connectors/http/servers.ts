import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** Listens on loopback until the test ends. */
export async function listening(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return (server.address() as AddressInfo).port;
}

/** Answers each request with the next handler, and with the last from then on. */
export async function scripted(...handlers: RequestListener[]) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    (handlers[requests.length - 1] ?? handlers.at(-1))?.(request, response);
  });
  const port = await listening(server);
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

export function answer(status: number, headers: Record<string, string> = {}, body = "{}"): RequestListener {
  return (_request, response) => response.writeHead(status, headers).end(body);
}

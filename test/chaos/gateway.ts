import { once } from "node:events";
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface Answer {
  status: number;
  headers: OutgoingHttpHeaders;
  body: Buffer | string;
}

/** A request on its way from one process to a stand-in. */
export interface Passage {
  method: string;
  url: URL;
  body: string;
  /** Has the stand-in carry it out. */
  forward(): Promise<Answer>;
  /** Whether the process still waits for the answer. */
  isAwaited(): boolean;
}

/**
 * One process's `HTTP_PROXY`, which is how the harness knows who is about to write. It reaches the stand-ins at
 * `origins` and nothing else. If `decide` gives no answer, it hangs up.
 */
export async function startGateway(origins: string[], decide: (passage: Passage) => Promise<Answer | undefined>) {
  async function answerTo(incoming: IncomingMessage) {
    const url = new URL(incoming.url ?? "", `http://${incoming.headers.host}`);
    if (!origins.includes(url.origin)) return undefined;
    const body = await buffer(incoming);
    return decide({
      method: incoming.method ?? "",
      url,
      body: body.toString(),
      forward: () => forward(incoming, url, body),
      isAwaited: () => !incoming.socket.destroyed,
    });
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, async (incoming, outgoing) => {
    const answer = await answerTo(incoming).catch(() => undefined);
    if (answer) outgoing.writeHead(answer.status, answer.headers).end(answer.body);
    else outgoing.destroy();
  });
  // What comes through a tunnel is plain HTTP, and is served like the rest.
  server.on("connect", (_request, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

async function forward({ method, headers }: IncomingMessage, url: URL, body: Buffer): Promise<Answer> {
  const { "transfer-encoding": _, ...kept } = headers;
  const sent = request(url, { method, headers: { ...kept, "content-length": body.length } }).end(body);
  const [response] = await once(sent, "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

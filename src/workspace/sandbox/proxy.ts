import { once } from "node:events";
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, request, type ServerResponse } from "node:http";
import type { ListenOptions } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { messageOf } from "../../domain/errors.ts";
import { endpointOf } from "./destinations.ts";

/** A connection to a destination, or to another proxy that is to be asked for it with these headers. */
export interface Route {
  readonly socket: Duplex;
  readonly proxyHeaders?: OutgoingHttpHeaders;
}

/** Rejects, with the reason, for a destination that is not to be reached. */
export type Router = (destination: URL) => Promise<Route>;

const MOST_CONNECTIONS = 512;

/** An HTTP proxy that reaches only what `router` connects it to. It and all its connections end with `use`. */
export async function withProxy<T>(
  at: ListenOptions,
  router: Router,
  use: (port: number | undefined) => Promise<T>,
): Promise<T> {
  const open = new Set<Duplex>();
  function track(socket: Duplex): void {
    open.add(socket);
    socket.on("error", () => socket.destroy()).on("close", () => open.delete(socket));
    if (!server.listening) socket.destroy();
  }
  async function tracked(destination: URL): Promise<Route> {
    const route = await router(destination);
    track(route.socket);
    return route;
  }

  const server = createServer((asked, answer) => {
    forward(asked, answer, tracked).catch((error) => {
      if (answer.headersSent) answer.destroy();
      else answer.writeHead(502, { "content-type": "text/plain" }).end(messageOf(error));
    });
  });
  server.maxConnections = MOST_CONNECTIONS;
  server.on("connection", track).on("connect", (asked, client, head) => {
    tunnel(asked, client, head, tracked).catch(() => client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n"));
  });
  await once(server.listen(at), "listening");
  try {
    const address = server.address();
    return await use(typeof address === "string" ? undefined : address?.port);
  } finally {
    server.close();
    for (const socket of open) socket.destroy();
  }
}

async function forward(asked: IncomingMessage, answer: ServerResponse, router: Router): Promise<void> {
  const url = new URL(asked.url ?? "");
  // A proxy answers TRACE with the request as it saw it, its own password included.
  if (url.protocol !== "http:" || asked.method === "TRACE") throw new Error("This request is not forwarded.");
  const { socket, proxyHeaders } = await router(url);
  const onward = request({
    createConnection: () => socket,
    method: asked.method,
    path: (proxyHeaders ? url.origin : "") + url.pathname + url.search,
    headers: { ...endToEnd(asked), ...proxyHeaders, host: url.host, connection: "close" },
  });
  answer.on("close", () => socket.destroy());
  asked.pipe(onward.on("error", () => {}));
  const [response] = await once(onward, "response");
  if (proxyHeaders && response.statusCode === 407) throw refusalBy(response);
  pipeline(response, answer.writeHead(response.statusCode, endToEnd(response)), () => {});
}

function endToEnd({ headers }: IncomingMessage): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !/^(?:proxy-|connection$|upgrade$)/.test(name)));
}

async function tunnel(asked: IncomingMessage, client: Duplex, head: Buffer, router: Router): Promise<void> {
  const url = new URL(`https://${asked.url}`);
  const { socket, proxyHeaders } = await router(url);
  client.on("close", () => socket.destroy());
  if (proxyHeaders) await askForTunnel(socket, endpointOf(url), proxyHeaders);
  client.write("HTTP/1.1 200 Connection established\r\n\r\n");
  socket.write(head);
  socket.on("error", () => client.destroy());
  client.pipe(socket).pipe(client);
}

async function askForTunnel(socket: Duplex, host: string, headers: OutgoingHttpHeaders): Promise<void> {
  const asking = request({
    createConnection: () => socket,
    method: "CONNECT",
    path: host,
    headers: { ...headers, host },
  });
  const [response, , head] = await once(asking.end(), "connect");
  if (response.statusCode !== 200) throw refusalBy(response);
  socket.unshift(head);
}

/** The other proxy's own words are not passed on: its error page may quote our password. */
function refusalBy({ statusCode }: IncomingMessage): Error {
  return new Error(`The proxy answered ${statusCode}.`);
}

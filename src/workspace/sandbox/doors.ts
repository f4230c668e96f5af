import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { INSIDE } from "./inside.ts";
import { withProxy } from "./proxy.ts";
import type { RunOptions, RunResult, Server } from "./runner.ts";
import { withTemporaryFolder } from "./temporary.ts";
import { installRouter, type WayOut } from "./way-out.ts";

// A sandbox never shares the host's network. Its only doors are sockets on which the bot listens, in a folder that the
// command cannot change, and a relay inside joins them to ports of the sandbox's own loopback.

export interface Doors {
  /** To be shown read-only at `INSIDE.doors`. */
  readonly folder: string;
  readonly variables: Readonly<Record<string, string>>;
  /** Shell commands that start the relay with the Node at `node`, and return when it is ready. */
  opening(node: string): string;
  /** The visit to the command's server, if one was asked for. */
  readonly until?: (signal: AbortSignal) => Promise<void>;
}

/** Both are free, as every sandbox has a loopback of its own. */
const PROXY_PORT = 3128;
const SERVER_PORT = 4173;
const MOST_CONNECTIONS = 512;

const RELAY = `
const net = require("net");
function join(one, other) {
  one.on("error", () => other.destroy()).pipe(other);
  other.on("error", () => one.destroy()).pipe(one);
}
function offer() {
  const visitor = net.connect("${INSIDE.doors}/in");
  visitor.once("readable", () => {
    offer();
    join(visitor, net.connect(${SERVER_PORT}, "localhost"));
  });
}
const ready = () => require("fs").writeFileSync(1, "ready\\n");
if (process.argv[2] === "in") {
  offer();
  ready();
} else {
  net.createServer((client) => join(client, net.connect("${INSIDE.doors}/out"))).listen(${PROXY_PORT}, "127.0.0.1", ready);
}
`;

const PROXY = `http://127.0.0.1:${PROXY_PORT}`;
const PROXY_VARIABLES = {
  ...{ HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY, http_proxy: PROXY, https_proxy: PROXY },
  // Yarn 2, Node's own fetch, Java and Maven 3.9 each have to be told in their own way.
  ...{ YARN_HTTP_PROXY: PROXY, YARN_HTTPS_PROXY: PROXY, NODE_USE_ENV_PROXY: "1" },
  JAVA_TOOL_OPTIONS: [
    ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${PROXY_PORT}`),
    "-Daether.connector.http.useSystemProperties=true",
  ].join(" "),
};

/** Runs a command with the door that it needs: out for an install, in for a server, and otherwise none. */
export function withDoors(
  { network, visit }: RunOptions,
  wayOut: WayOut,
  run: (doors: Doors | undefined) => Promise<RunResult>,
): Promise<RunResult> {
  if (!network && !visit) return run(undefined);
  return withTemporaryFolder(async (folder) => {
    await writeFile(join(folder, "relay.cjs"), RELAY);
    return visit ? withDoorIn(folder, visit, run) : withDoorOut(folder, wayOut, run);
  });
}

function opening(door: "in" | "out"): Doors["opening"] {
  return (node) => `{ ${node} ${INSIDE.doors}/relay.cjs ${door} & } | read -r _ || exit; `;
}

async function withDoorOut(
  folder: string,
  wayOut: WayOut,
  run: (doors: Doors) => Promise<RunResult>,
): Promise<RunResult> {
  const refused = new Set<string>();
  const router = installRouter(wayOut, (endpoint) => refused.add(endpoint));
  const result = await withProxy({ path: join(folder, "out") }, router, () =>
    run({ folder, variables: PROXY_VARIABLES, opening: opening("out") }),
  );
  const [first] = refused;
  if (result.ok || first === undefined) return result;
  const advice = `The sandbox may not reach ${first}. If that is a registry, add its URL to sandbox.registries.`;
  return { ...result, output: `${result.output}\n${advice}\n` };
}

/** The relay keeps one spare connection to us, and opens the next when that one is used. */
async function withDoorIn(
  folder: string,
  visit: NonNullable<RunOptions["visit"]>,
  run: (doors: Doors) => Promise<RunResult>,
): Promise<RunResult> {
  const spare: Socket[] = [];
  const waiting: ((socket: Socket) => void)[] = [];
  const door = createServer((socket) => {
    socket.on("error", () => socket.destroy());
    const taker = waiting.shift();
    if (taker) taker(socket);
    else spare.push(socket);
  });
  door.maxConnections = MOST_CONNECTIONS;
  const server: Server = {
    port: SERVER_PORT,
    connect: async () => spare.shift() ?? new Promise((resolve) => waiting.push(resolve)),
  };
  await once(door.listen(join(folder, "in")), "listening");
  try {
    const variables = { PORT: String(SERVER_PORT) };
    return await run({ folder, variables, opening: opening("in"), until: (signal) => visit(server, signal) });
  } finally {
    door.close();
    for (const socket of spare) socket.destroy();
  }
}

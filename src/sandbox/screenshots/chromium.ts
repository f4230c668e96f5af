import { once } from "node:events";
import type { Socket } from "node:net";
import { isAbsolute } from "node:path";
import type { Browser, ConnectOverCDPTransport } from "playwright-core";
import { Agent, request, WebSocket } from "undici";
import { z } from "zod";
import { shellQuote } from "../../base/shell-quote.ts";
import { type ProxyRouter, withProxy } from "../network/proxy.ts";
import type { CommandRunner, SandboxServer } from "../runner.ts";
import { withTemporaryFolder } from "../temporary-folder.ts";
import { waitForServer } from "./wait-for-server.ts";

export interface Chromium {
  readonly runner: CommandRunner;
  /** Its path, as the runner's commands see it. */
  readonly program: string;
}

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"];

/**
 * Flags that send all of the browser's traffic to our proxy: it resolves no name, and has neither QUIC nor WebRTC's
 * UDP.
 */
const PROXY_ONLY_FLAGS = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
  "--disable-gpu",
];

/** Without this, Chromium bypasses the proxy for loopback and link-local addresses. */
const NO_BYPASS = "<-loopback>";

/** Our sandbox takes the place of Chromium's own, which needs the user namespaces that ours forbids. */
const SANDBOX_FLAGS = [
  ...["--headless", "--no-sandbox", "--user-data-dir=/tmp/profile", `--proxy-bypass-list=${NO_BYPASS}`],
  ...["--no-first-run", "--disable-background-networking", "--disable-extensions", "--hide-scrollbars"],
  "--force-color-profile=srgb",
];

/** Finds Chromium on the `PATH` of the runner's commands, which for Docker is in the image. */
export function findChromium(runner: CommandRunner, given: string | undefined): Promise<Chromium | undefined> {
  const ask = (name: string): string =>
    process.platform === "win32" ? `where "$PATH:${name}" 2>nul` : `command -v ${shellQuote(name)}`;
  return withTemporaryFolder(async (cwd) => {
    const { ok, output } = await runner.run((given ? [given] : NAMES).map(ask).join(" || "), { cwd, network: false });
    const [program = ""] = output.split(/\r?\n/);
    return ok && isAbsolute(program) ? { runner, program } : undefined;
  });
}

/** Runs a browser that reaches only what `router` leads to, in a sandbox if the runner has one, until `use` ends. */
export function withBrowser(
  chromium: Chromium,
  router: ProxyRouter,
  use: (browser: Browser) => Promise<void>,
): Promise<void> {
  const start = chromium.runner.isolated ? startInSandbox : startOutside;
  return withTemporaryFolder((folder) =>
    start(chromium, folder, router, (browser) => use(browser).finally(() => browser.close())),
  );
}

type Use = (browser: Browser) => Promise<void>;

async function startInSandbox(
  { runner, program }: Chromium,
  cwd: string,
  router: ProxyRouter,
  use: Use,
): Promise<void> {
  const words = [program, ...PROXY_ONLY_FLAGS, ...SANDBOX_FLAGS].map((word) => shellQuote(word)).join(" ");
  const command = `exec ${words} --proxy-server="$HTTP_PROXY" --remote-debugging-port="$PORT" about:blank`;
  const { ok, problem, output } = await runner.run(command, {
    cwd,
    network: false,
    router,
    async visit(devTools, signal) {
      await waitForServer(devTools, signal);
      await use(await connectOverDevTools(devTools));
    },
  });
  if (!ok) throw new Error(problem ?? `Chromium ended too soon (${output.trim().split("\n").at(-1)?.slice(0, 200)}).`);
}

function startOutside({ program }: Chromium, home: string, router: ProxyRouter, use: Use): Promise<void> {
  return withProxy({ host: "127.0.0.1", port: 0 }, router, async (port) => {
    const { chromium } = await import("playwright-core");
    const browser = await chromium.launch({
      executablePath: program,
      args: PROXY_ONLY_FLAGS,
      proxy: { server: `http://127.0.0.1:${port}`, bypass: NO_BYPASS },
      // Playwright turns Chromium's own sandbox off unless asked. As root, Chromium does not start with it.
      chromiumSandbox: process.getuid?.() !== 0,
      env: { HOME: home },
      // Signals are the bot's own to handle. Chromium ends when its pipe to the bot does.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
    await use(browser);
  });
}

const versionSchema = z.object({ webSocketDebuggerUrl: z.string() });

/** Drives a Chromium whose debugging port is inside a sandbox. Whatever address it names, only that port is reached. */
async function connectOverDevTools({ port, connect }: SandboxServer): Promise<Browser> {
  const dispatcher = new Agent({
    connect: (_options, done) =>
      void connect().then(
        // The library reads and writes it as a stream.
        (socket) => done(null, socket as Socket),
        (error: Error) => done(error, null),
      ),
  });
  const { body } = await request(`http://localhost:${port}/json/version`, { dispatcher, reset: true });
  const socket = new WebSocket(versionSchema.parse(await body.json()).webSocketDebuggerUrl, { dispatcher });
  const transport: ConnectOverCDPTransport = {
    send: (message) => socket.send(JSON.stringify(message)),
    close: () => socket.close(),
  };
  socket.addEventListener("close", () => transport.onclose?.());
  socket.addEventListener("message", ({ data }) => {
    try {
      transport.onmessage?.(JSON.parse(data));
    } catch {
      socket.close();
    }
  });
  await Promise.race([once(socket, "open"), once(socket, "close")]);
  const { chromium } = await import("playwright-core");
  return chromium.connectOverCDP(transport, { timeout: 0 });
}

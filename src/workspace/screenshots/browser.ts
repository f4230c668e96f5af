import { stripVTControlCharacters } from "node:util";
import type { Browser, BrowserContext } from "playwright-core";
import { messageOf } from "../../domain/errors.ts";
import { type Router, withProxy } from "../sandbox/proxy.ts";
import type { Server } from "../sandbox/runner.ts";
import { withTemporaryFolder } from "../sandbox/temporary.ts";
import type { Preview } from "../settings.ts";

export interface Picture {
  readonly path: string;
  readonly status: number | undefined;
  readonly png: Uint8Array;
}

interface Sitting {
  readonly browser: string;
  readonly server: Server;
  readonly preview: Preview;
  readonly signal: AbortSignal;
}

const STEP_MS = 30_000;
const QUIET_MS = 5000;

/** All that the browser sends goes to our proxy: it resolves no name, and has neither QUIC nor WebRTC's UDP. */
const CONFINED = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
  "--disable-gpu",
];

/** The pages of a running server. They are the repository's code, and reach nothing but that server. */
export function photograph({ browser: program, server, preview, signal }: Sitting): Promise<Picture[]> {
  const host = `localhost:${server.port}`;
  const onlyTheServer: Router = async (destination) => {
    if (destination.host !== host) throw new Error("A preview reaches only its own server.");
    return { socket: await server.connect() };
  };
  return withProxy({ host: "127.0.0.1", port: 0 }, onlyTheServer, (port) =>
    withTemporaryFolder(async (home) => {
      const browser = await launch(program, `http://127.0.0.1:${port}`, home).catch(
        explained("Chromium did not start"),
      );
      signal.addEventListener("abort", () => void browser.close().catch(() => {}));
      try {
        signal.throwIfAborted();
        const { viewport, paths } = preview;
        const context = await browser.newContext({ viewport, reducedMotion: "reduce", acceptDownloads: false });
        context.setDefaultTimeout(STEP_MS);
        const pictures: Picture[] = [];
        for (const path of paths)
          pictures.push(await pictureOf(context, `http://${host}`, path).catch(explained(`${path} did not load`)));
        return pictures;
      } finally {
        await browser.close();
      }
    }),
  );
}

async function launch(executablePath: string, proxy: string, home: string): Promise<Browser> {
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath,
    args: CONFINED,
    // Left to itself, Chromium takes the direct way to loopback and link-local addresses.
    proxy: { server: proxy, bypass: "<-loopback>" },
    // Playwright turns Chromium's own sandbox off unless asked. As root, Chromium does not start with it.
    chromiumSandbox: process.getuid?.() !== 0,
    env: { HOME: home },
    timeout: STEP_MS,
    // Signals are the bot's own to handle. Chromium ends when its pipe to the bot does.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
}

async function pictureOf(context: BrowserContext, origin: string, path: string): Promise<Picture> {
  const page = await context.newPage();
  const response = await page.goto(origin + path);
  // A page that polls never falls quiet, and is taken as it is.
  await page.waitForLoadState("networkidle", { timeout: QUIET_MS }).catch(() => {});
  const png = await page.screenshot({ animations: "disabled" });
  await page.close();
  return { path, status: response?.status(), png };
}

/** Playwright adds its whole log to a message. */
function explained(what: string): (error: unknown) => never {
  return (error) => {
    const [reason = ""] = stripVTControlCharacters(messageOf(error)).split("\n");
    throw new Error(`${what} (${reason.replace(/^\w+\.\w+: /, "")}).`);
  };
}

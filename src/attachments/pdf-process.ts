import { buffer } from "node:stream/consumers";
import { Worker } from "node:worker_threads";
import { getDocumentProxy } from "unpdf";
import { messageOf } from "../base/errors.ts";
import { layOutPdfPages, type PdfCode, type PdfText } from "./pdf-layout.ts";
import { type PdfPageText, readPdfPage } from "./pdf-page.ts";
import "./pdf-polyfill.ts";

// The child process that pdf.ts starts to parse a PDF. Its arguments are its limits and a `PdfCode`, and the PDF comes
// on stdin.

/**
 * What one PDF may use. `megabytes` is resident memory. `seconds` is CPU time, so that a busy machine does not reject a
 * good file.
 */
export type PdfLimits = Readonly<Record<"pages" | "characters" | "megabytes" | "seconds", number>>;
export type PdfProblem = keyof PdfLimits | "scan";
export type PdfProcessResult = PdfText | { readonly problem: PdfProblem } | { readonly damage: string };

/**
 * Kills this process when it exceeds its memory or CPU limit, even if the parent has died. It runs in a thread, since
 * the PDF library may never return to the event loop.
 */
const WATCHDOG = `
  const { megabytes, seconds } = require("node:worker_threads").workerData;
  setInterval(() => {
    const { user, system } = process.cpuUsage();
    const passed = process.memoryUsage.rss() > megabytes * 2 ** 20 ? "megabytes" : user + system > seconds * 1e6 && "seconds";
    if (!passed) return;
    require("node:fs").writeSync(2, "\\nPast the limit of " + passed + "\\n");
    process.kill(process.pid, "SIGKILL");
  }, 10);`;

async function read(bytes: Uint8Array, limits: PdfLimits, code: PdfCode): Promise<PdfProcessResult> {
  // No picture is decoded.
  const document = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, maxImageSize: 0 });
  if (document.numPages > limits.pages) return { problem: "pages" };
  const pages: PdfPageText[] = [];
  let characters = 0;
  for (let number = 1; number <= document.numPages; number++) {
    const page = await document.getPage(number);
    const content = await page.getTextContent();
    characters += content.items.reduce((sum, item) => sum + ("str" in item ? item.str.trim().length : 0), 0);
    if (characters > limits.characters) return { problem: "characters" };
    pages.push(await readPdfPage(page, content));
    page.cleanup();
  }
  const text = layOutPdfPages(pages, code);
  return text.scans.length < pages.length ? text : { problem: "scan" };
}

function finish(answer: PdfProcessResult): void {
  process.send?.(answer, () => process.exit());
}

function fail(error: unknown): void {
  finish({ damage: messageOf(error) });
}

const limits: PdfLimits = JSON.parse(process.argv[2] ?? "");
const code = process.argv[3] === "keep-code" ? "keep-code" : "skip-code";
new Worker(WATCHDOG, { eval: true, execArgv: [], workerData: limits }).unref();
// The library leaves some of its promises unwatched, or unsettled.
process.on("unhandledRejection", () => undefined);
process.once("beforeExit", () => fail("its reading stopped"));
read(await buffer(process.stdin), limits, code).then(finish, fail);

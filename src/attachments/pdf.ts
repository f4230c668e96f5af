import { fork } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { messageOf, PermanentError, TransientError } from "../base/errors.ts";
import type { Translate } from "../domain/language.ts";
import type { AttachmentContents } from "./block.ts";
import { MAX_DOCUMENT_CHARACTERS } from "./limits.ts";
import type { PdfCode } from "./pdf-layout.ts";
import type { PdfLimits, PdfProblem, PdfProcessResult } from "./pdf-process.ts";

const LIMITS: PdfLimits = { pages: 50, characters: MAX_DOCUMENT_CHARACTERS, megabytes: 400, seconds: 10 };

const PROBLEMS: Readonly<Record<PdfProblem, Parameters<Translate>[0]>> = {
  pages: { en: `it has more than ${LIMITS.pages} pages`, ko: `${LIMITS.pages}쪽이 넘습니다` },
  characters: { en: `it has more than ${LIMITS.characters} characters`, ko: `${LIMITS.characters}자가 넘습니다` },
  megabytes: {
    en: `it unpacks to more than ${LIMITS.megabytes} MB of memory`,
    ko: `읽는 데 메모리가 ${LIMITS.megabytes} MB 넘게 필요합니다`,
  },
  seconds: {
    en: `it takes more than ${LIMITS.seconds} seconds to read`,
    ko: `읽는 데 ${LIMITS.seconds}초가 넘게 걸립니다`,
  },
  scan: {
    en: "it is a scan, with no text or only what a program made of the picture; attach the workbook or type the values",
    ko: "글자 정보가 없거나 자동 인식한 글자만 있는 스캔본입니다. 엑셀 파일을 첨부하거나 값을 직접 적어 주세요",
  },
};

/**
 * Extracts a PDF's text and tables, in a child process with memory and CPU limits. A small PDF can unpack or repeat
 * itself without end, the library has no limits, and a worker thread's limits would not cover its buffers.
 */
export async function parsePdf(bytes: Uint8Array, t: Translate, code: PdfCode): Promise<AttachmentContents> {
  const answer = await runPdfProcess(bytes, code).catch((cause: unknown) => {
    throw new TransientError(`The PDF reader gave no answer: ${messageOf(cause)}`, { cause });
  });
  if ("problem" in answer) throw new PermanentError(t(PROBLEMS[answer.problem]));
  if ("damage" in answer) throw new Error(answer.damage);
  const pages = answer.scans.join(", ");
  const scans = t({ en: `page ${pages}, scanned or blank`, ko: `스캔본이거나 비어 있는 ${pages}쪽` });
  return { ...answer, omitted: pages ? [scans] : [] };
}

async function runPdfProcess(bytes: Uint8Array, code: PdfCode): Promise<PdfProcessResult> {
  const isBuilt = !import.meta.url.endsWith(".ts");
  const program = fileURLToPath(new URL(isBuilt ? "pdf-process.js" : "pdf-process.ts", import.meta.url));
  const child = fork(program, [JSON.stringify(LIMITS), code], {
    execArgv: isBuilt ? [] : ["--import", import.meta.resolve("tsx")],
    env: {},
    stdio: ["pipe", "ignore", "pipe", "ipc"],
  });
  const answers: unknown[] = [];
  child.on("message", (answer) => answers.push(answer));
  // A process that ends before it has read all of this is reported below.
  child.stdin?.on("error", () => undefined).end(bytes);
  const [stderr, [status, signal]] = await Promise.all([child.stderr && text(child.stderr), once(child, "close")]);
  const passed = /^Past the limit of (megabytes|seconds)$/m.exec(stderr ?? "")?.[1];
  const answer = passed ? { problem: passed } : answers[0];
  if (!answer) throw new Error(`it ended with ${signal ?? `exit code ${status}`}. ${stderr?.slice(-300)}`);
  // It comes from our own program.
  return answer as PdfProcessResult;
}

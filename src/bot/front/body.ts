import type { Readable } from "node:stream";

const MEGABYTE = 2 ** 20;
export const WEBHOOK_BYTES = 25 * MEGABYTE;
/** The most that the API takes, and more than nearly any webhook has. */
export const USUAL_BYTES = MEGABYTE;
/** A signature can only be checked on the whole body, so anyone may have us hold this much. */
const ALL_LARGE_BYTES = 100 * MEGABYTE;

/** Answered with its status. The rest of the body is read and dropped, so that the sender gets to see that. */
export class BodyRefused extends Error {
  override name = "BodyRefused";
  readonly status: 400 | 413 | 503;

  constructor(status: BodyRefused["status"], reason: string) {
    super(reason);
    this.status = status;
  }
}

export type BodyReader = (stream: Readable, limit: number, declared: number) => Promise<Buffer>;

/** Bodies of the usual size are always read. Larger ones share a limit, so that many at once cannot use up the memory. */
export function bodyReader(): BodyReader {
  let heldInAll = 0;
  return (stream, limit, declared) =>
    new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      let held = 0;

      function end(result: Buffer | BodyRefused): void {
        stream.off("data", take).off("end", finish).off("close", cutOff).resume();
        heldInAll -= held;
        if (result instanceof BodyRefused) reject(result);
        else resolve(result);
      }
      function take(chunk: Buffer): void {
        chunks.push(chunk);
        size += chunk.length;
        if (size > limit) tooLarge();
        else if (size > USUAL_BYTES) {
          heldInAll += chunk.length;
          held += chunk.length;
          if (heldInAll > ALL_LARGE_BYTES) end(new BodyRefused(503, "Too many large bodies are arriving at once."));
        }
      }
      const tooLarge = (): void => end(new BodyRefused(413, `The body is larger than ${limit / MEGABYTE} MB.`));
      const finish = (): void => end(Buffer.concat(chunks, size));
      const cutOff = (): void => end(new BodyRefused(400, "The body was cut off."));
      stream.on("data", take).on("end", finish).on("close", cutOff);
      if (declared > limit) tooLarge();
    });
}

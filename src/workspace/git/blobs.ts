import { Refusal, Unavailable } from "../../domain/errors.ts";
import { type GitOptions, startFailure, startGit } from "./process.ts";
import { recent } from "./recent.ts";

export interface Blobs {
  size(id: string): Promise<number>;
  bytes(id: string): Promise<Uint8Array>;
  /** Ends git at once. Otherwise it ends when nothing has been asked for a moment. */
  close(): Promise<void>;
}

const IDLE_MS = 1000;
const CACHED_BYTES = 32 * 2 ** 20;
const ENTRY_OVERHEAD = 500;

/** Reads any number of blobs through one `git cat-file`, started when it is needed. */
export function openBlobs(options: GitOptions): Blobs {
  const cache = recent<Buffer>(CACHED_BYTES, (bytes) => bytes.length + ENTRY_OVERHEAD);
  let session: Session | undefined;

  function ask(command: Command, id: string): Promise<Answer> {
    if (!session?.isOpen()) session = startSession(options);
    return session.ask(command, id);
  }

  return {
    size: async (id) => (await ask("info", id)).size,
    // A copy, so that what one caller does to its bytes reaches no other.
    bytes: async (id) => Buffer.from(await cache(id, async () => (await ask("contents", id)).bytes)),
    close: async () => session?.close(),
  };
}

type Command = "info" | "contents";

interface Answer {
  readonly size: number;
  readonly bytes: Buffer;
}

interface Session {
  ask(command: Command, id: string): Promise<Answer>;
  isOpen(): boolean;
  close(): Promise<void>;
}

function startSession(options: GitOptions): Session {
  const child = startGit(["cat-file", "--batch-command"], options);
  const output = readerOf(child.stdout);
  const ended = new Promise<Error>((resolve) => {
    child.on("error", (error) => resolve(startFailure(error)));
    child.on("close", () => resolve(new Unavailable("git cat-file ended before it had answered.")));
  });
  child.stdin.on("error", () => {});
  child.stderr.resume();
  let previous: Promise<unknown> = Promise.resolve();
  // Git still answers what it was asked before its input ended.
  const idle = setTimeout(() => child.stdin.end(), IDLE_MS).unref();

  async function readAnswer(command: Command, id: string): Promise<Answer> {
    const header = await output.line();
    if (header === undefined) throw await ended;
    const size = Number(header.split(" ")[2]);
    if (Number.isNaN(size)) throw missingBlob(id);
    const body = await output.take(command === "contents" ? size + 1 : 0);
    if (body === undefined) throw await ended;
    return { size, bytes: body.subarray(0, size) };
  }

  return {
    ask(command, id) {
      idle.refresh();
      child.stdin.write(`${command} ${id}\n`);
      const answer = previous.then(() => readAnswer(command, id));
      previous = answer.catch(() => {});
      return answer;
    },
    isOpen: () => child.stdin.writable && child.exitCode === null,
    async close() {
      child.stdin.end();
      await ended;
    },
  };
}

export function missingBlob(name: string): Refusal {
  return new Refusal(`The repository lacks the content of ${name}. If it is a partial clone, use a full one.`);
}

/** Both give undefined once the stream has ended. */
interface Reader {
  line(): Promise<string | undefined>;
  take(count: number): Promise<Buffer | undefined>;
}

function readerOf(stream: AsyncIterable<Buffer>): Reader {
  const chunks = stream[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);

  async function take(count: number): Promise<Buffer | undefined> {
    const parts: Buffer[] = [];
    let lacking = count;
    while (rest.length < lacking) {
      parts.push(rest);
      lacking -= rest.length;
      const next = await chunks.next();
      if (next.done) return undefined;
      rest = next.value;
    }
    parts.push(rest.subarray(0, lacking));
    rest = rest.subarray(lacking);
    return Buffer.concat(parts);
  }

  async function line(): Promise<string | undefined> {
    while (!rest.includes("\n")) {
      const next = await chunks.next();
      if (next.done) return undefined;
      rest = Buffer.concat([rest, next.value]);
    }
    return (await take(rest.indexOf("\n") + 1))?.toString();
  }

  return { line, take };
}

import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { Unavailable } from "../../../domain/errors.ts";
import type { Call, Reply, Tasks } from "./tasks.ts";

export interface Pool {
  readonly size: number;
  run<Task extends keyof Tasks>(
    task: Task,
    ...args: Parameters<Tasks[Task]>
  ): Promise<Awaited<ReturnType<Tasks[Task]>>>;
  close(): Promise<void>;
}

interface Job extends Call {
  settle(reply: Reply): void;
}

interface Thread {
  readonly worker: Worker;
  job?: Job;
  retirement?: NodeJS.Timeout;
}

const MAX_THREADS = 4;
/** A parser's memory never shrinks, so a thread with nothing to do ends. */
const IDLE_MS = 30_000;

/** Threads start when there is work for them, and an idle one keeps no process alive. */
export function openPool(): Pool {
  const size = Math.min(availableParallelism(), MAX_THREADS);
  const threads = new Set<Thread>();
  const waiting: Job[] = [];
  let isClosed = false;

  function dispatch(): void {
    while (waiting.length > 0) {
      const thread = [...threads].find(({ job }) => !job) ?? (threads.size < size ? start() : undefined);
      const job = thread && waiting.shift();
      if (!thread || !job) return;
      clearTimeout(thread.retirement);
      thread.job = job;
      thread.worker.ref();
      thread.worker.postMessage({ task: job.task, args: job.args });
    }
  }

  function start(): Thread {
    const thread: Thread = { worker: startWorker() };
    threads.add(thread);
    thread.worker.on("message", (reply: Reply) => {
      // After a failure, WebAssembly's memory cannot be trusted.
      if ("error" in reply) return void end(thread, reply.error);
      thread.job?.settle(reply);
      thread.job = undefined;
      thread.worker.unref();
      thread.retirement = setTimeout(() => end(thread, stopped()), IDLE_MS).unref();
      dispatch();
    });
    thread.worker.on("error", (error) => end(thread, error));
    thread.worker.on("exit", () => end(thread, stopped()));
    return thread;
  }

  async function end(thread: Thread, error: unknown): Promise<void> {
    if (!threads.delete(thread)) return;
    clearTimeout(thread.retirement);
    thread.job?.settle({ error });
    dispatch();
    await thread.worker.terminate();
  }

  return {
    size,
    run: (task, ...args) =>
      new Promise((resolve, reject) => {
        if (isClosed) return reject(stopped());
        // The worker called the very function whose type `run` declares.
        const settle = (reply: Reply): void =>
          "error" in reply ? reject(reply.error) : resolve(reply.result as never);
        waiting.push({ task, args, settle });
        dispatch();
      }),
    async close() {
      isClosed = true;
      for (const job of waiting.splice(0)) job.settle({ error: stopped() });
      await Promise.all([...threads].map((thread) => end(thread, stopped())));
    },
  };
}

function stopped(): Unavailable {
  return new Unavailable("The code index was stopped before it had answered.");
}

/** A thread inherits no loader, so when AEA runs from its TypeScript sources the thread registers tsx itself. */
function startWorker(): Worker {
  if (!import.meta.url.endsWith(".ts")) return new Worker(new URL("worker.js", import.meta.url), { execArgv: [] });
  const tsx = JSON.stringify(import.meta.resolve("tsx/esm/api"));
  const source = JSON.stringify(new URL("worker.ts", import.meta.url));
  return new Worker(`import(${tsx}).then((tsx) => tsx.register() && import(${source}));`, { eval: true, execArgv: [] });
}

import { parentPort } from "node:worker_threads";

export type TaskTable = Readonly<Record<string, (...args: never) => unknown>>;

export interface Call {
  readonly task: string;
  readonly args: readonly unknown[];
}

export type Reply = { readonly result: unknown } | { readonly error: unknown };

/** Makes this thread a worker of a pool. */
export function serve(tasks: TaskTable): void {
  async function answer({ task, args }: Call): Promise<Reply> {
    try {
      const run = tasks[task];
      if (!run) throw new Error(`This worker has no task named ${task}.`);
      return { result: await Reflect.apply(run, undefined, args) };
    } catch (error) {
      return { error };
    }
  }
  parentPort?.on("message", async (call: Call) => parentPort?.postMessage(await answer(call)));
}

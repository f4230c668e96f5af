import { parentPort } from "node:worker_threads";
import { type Call, type Reply, TASKS } from "./tasks.ts";

async function answer({ task, args }: Call): Promise<Reply> {
  try {
    return { result: await Reflect.apply(TASKS[task], undefined, args) };
  } catch (error) {
    return { error };
  }
}

parentPort?.on("message", async (call: Call) => parentPort?.postMessage(await answer(call)));

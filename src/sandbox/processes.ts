import { readFileSync } from "node:fs";
import { readdir, readFile, statfs } from "node:fs/promises";
import { groupBy } from "../base/collections.ts";

// What Linux tells of processes. A process can end at any moment, and other systems have no /proc: both read as empty.

const TMPFS_MAGIC = 0x01021994;

async function listProcesses(): Promise<number[]> {
  return (await readdir("/proc").catch(() => [])).map(Number).filter(Number.isInteger);
}

/**
 * Reads figures that the kernel has at hand. They are polled for every process, and a read through the thread pool
 * costs six times as much.
 */
function readFigures(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** The processes that were started with this `NAME=value`. */
export async function findProcessesWithVariable(variable: string): Promise<number[]> {
  const pids = await listProcesses();
  const environments = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/environ`, "latin1").catch(() => "")));
  return pids.filter((_, at) => environments[at]?.split("\0").includes(variable));
}

/** The `status` of every process below one. */
async function descendantsOf(top: number): Promise<{ pid: number; text: string }[]> {
  const all = (await listProcesses()).map((pid) => ({ pid, text: readFigures(pid, "status") }));
  const children = groupBy(all, ({ text }) => field(text, "PPid"));
  const family = new Set(children.get(top));
  for (const { pid } of family) for (const child of children.get(pid) ?? []) family.add(child);
  return [...family];
}

/**
 * The memory that all processes below one hold, and the files in those of their `folders` that are a tmpfs of `tmpfsBytes`.
 * Other files that they map are left out, since the kernel can drop them.
 */
export async function processTreeMemory(top: number, folders: readonly string[], tmpfsBytes: number): Promise<number> {
  const held = (status: string): number => field(status, "VmRSS") - field(status, "RssFile") + field(status, "VmSwap");
  const family = await descendantsOf(top);
  const files = await Promise.all(
    folders.map((folder) => tmpfsUse(`/proc/${family[0]?.pid}/root${folder}`, tmpfsBytes)),
  );
  return [...family.map(({ text }) => held(text) * 1024), ...files].reduce((sum, bytes) => sum + bytes, 0);
}

/** The size tells a sandbox's own folder from the host's, which its first process sees until the mounts are made. */
async function tmpfsUse(path: string, bytes: number): Promise<number> {
  const found = await statfs(path).catch(() => undefined);
  const isOurs = found?.type === TMPFS_MAGIC && found.blocks === Math.ceil(bytes / found.bsize);
  return isOurs ? (found.blocks - found.bfree) * found.bsize : 0;
}

export interface ThreadTimes {
  readonly runningMs: number;
  /** Ready to run, while the processors were busy. */
  readonly waitingMs: number;
}

/** The times of each thread of a process and of all below it, by the thread's id. */
export async function processTreeThreadTimes(top: number): Promise<Map<string, ThreadTimes>> {
  const times = new Map<string, ThreadTimes>();
  for (const pid of [top, ...(await descendantsOf(top)).map((each) => each.pid)]) {
    const threads = await readdir(`/proc/${pid}/task`).catch(() => []);
    for (const thread of threads) {
      const [running = 0, waiting] = readFigures(pid, `task/${thread}/schedstat`).split(" ").map(Number);
      if (waiting !== undefined) times.set(thread, { runningMs: running / 1e6, waitingMs: waiting / 1e6 });
    }
  }
  return times;
}

function field(status: string, name: string): number {
  return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0);
}

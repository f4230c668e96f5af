import { readdir, readFile } from "node:fs/promises";

// What Linux tells of processes. A process can end at any moment, and other systems have no /proc: both read as empty.

async function readAll(file: string): Promise<{ pid: number; text: string }[]> {
  const pids = (await readdir("/proc").catch(() => [])).map(Number).filter(Number.isInteger);
  return Promise.all(pids.map(async (pid) => ({ pid, text: await read(pid, file) })));
}

function read(pid: number, file: string): Promise<string> {
  return readFile(`/proc/${pid}/${file}`, "latin1").catch(() => "");
}

/** The processes that were started with this `NAME=value`. */
export async function processesWith(variable: string): Promise<number[]> {
  const environments = await readAll("environ");
  return environments.filter(({ text }) => text.split("\0").includes(variable)).map(({ pid }) => pid);
}

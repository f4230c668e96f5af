import { readdir, readFile } from "node:fs/promises";
import { grouped } from "../../domain/grouped.ts";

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

/** The memory that a process and all below it hold, without the files that they map, which the kernel can drop. */
export async function memoryBelow(top: number): Promise<number> {
  const children = grouped(await readAll("status"), ({ text }) => field(text, "PPid"));
  let kibibytes = 0;
  const family = new Set([top]);
  for (const parent of family) {
    for (const { pid, text } of children.get(parent) ?? []) {
      family.add(pid);
      kibibytes += field(text, "VmRSS") - field(text, "RssFile") + field(text, "VmSwap");
    }
  }
  return kibibytes * 1024;
}

function field(status: string, name: string): number {
  return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0);
}

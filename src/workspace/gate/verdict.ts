import type { Check } from "./result.ts";

const LISTED = 5;

/** Failed if there are faults, each of which is a sentence. */
export function verdict(name: string, faults: readonly string[], otherwise: string): Check {
  if (faults.length === 0) return { name, result: "passed", detail: otherwise };
  const more = faults.length > LISTED ? [`And ${faults.length - LISTED} more.`] : [];
  return { name, result: "failed", detail: [...faults.slice(0, LISTED), ...more].join(" ") };
}

export function notRun(name: string, reason: string): Check {
  return { name, result: "not-run", detail: reason };
}

export function listed(items: readonly string[]): string {
  const more = items.length > LISTED ? ` and ${items.length - LISTED} more` : "";
  return items.slice(0, LISTED).join(", ") + more;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

import { trace } from "@opentelemetry/api";
import { type Logger, pino } from "pino";
import type { Scrub } from "./scrub.ts";

export type Log = Logger;

export function createLog(level: string, scrub: Scrub): Log {
  return pino({
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    mixin: () => ({ trace: trace.getActiveSpan()?.spanContext().traceId }),
    hooks: { streamWrite: scrub },
  });
}

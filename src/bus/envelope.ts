import { headers, type MsgHdrs } from "@nats-io/transport-node";
import { currentTrace, type TraceCarrier } from "../telemetry/trace.ts";

// The 2.9 server cannot delay a message, so the time rides in a header and the worker puts the message back.
const NOT_BEFORE = "aea-not-before";
const FAILURES = "aea-failures";
const TURN = "aea-turn";

export interface Envelope {
  readonly delayMs?: number;
  /** The default is the trace that is running. */
  readonly trace?: TraceCarrier;
  /** How often its handler has failed with no outage to blame. */
  readonly failures?: number;
  /** For a message that comes out of the backlog: its waits before it went in. */
  readonly turn?: { readonly waits: number };
}

export function headersFor({ delayMs, trace = currentTrace(), failures, turn }: Envelope): MsgHdrs {
  const made = headers();
  for (const [name, value] of Object.entries(trace)) made.set(name, value);
  if (delayMs) made.set(NOT_BEFORE, String(Date.now() + delayMs));
  if (failures) made.set(FAILURES, String(failures));
  if (turn) made.set(TURN, String(turn.waits));
  return made;
}

export function traceIn(received: MsgHdrs | undefined): TraceCarrier {
  const names = received?.keys().filter((name) => ![NOT_BEFORE, FAILURES, TURN].includes(name)) ?? [];
  return Object.fromEntries(names.map((name) => [name, received?.get(name) ?? ""]));
}

/** Epoch milliseconds, or 0 for a message that was never delayed. */
export function dueAt(received: MsgHdrs | undefined): number {
  return Number(received?.get(NOT_BEFORE) ?? 0);
}

interface Delivered {
  readonly headers?: MsgHdrs;
  readonly info: { readonly deliveryCount: number };
}

/** It has just come out of the backlog. */
export function hasTurn({ headers, info }: Delivered): boolean {
  return info.deliveryCount === 1 && (headers?.has(TURN) ?? false);
}

export function failuresOf({ headers }: Delivered): number {
  return Number(headers?.get(FAILURES) ?? 0);
}

/** Each earlier delivery ended in an outage or a crash, except the one that came before the message was due. */
export function waitsOf({ headers, info }: Delivered): number {
  return Number(headers?.get(TURN) ?? 0) + Math.max(0, info.deliveryCount - (dueAt(headers) ? 2 : 1));
}

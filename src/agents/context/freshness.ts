import type { Briefing } from "../../domain/briefing.ts";
import type { Occasion } from "../../domain/context-desk.ts";

const HOUR_MS = 60 * 60_000;

type Stored = Pick<Briefing, "builtAt" | "failedSources" | "digest">;

/** One that lacks a source does not wait a day for it. */
export function expiryOf({ builtAt, failedSources }: Stored): Date {
  return new Date(Date.parse(builtAt) + (failedSources.length > 0 ? 1 : 24) * HOUR_MS);
}

/** A finished ticket's briefing is shelved: it can still be read and found, but nobody is waiting for a newer one. */
export function stepFor(
  stored: Stored,
  { digest, isDone, occasion, now }: { digest: string; isDone: boolean; occasion: Occasion; now: Date },
): "build" | "keep" | "shelve" {
  if (occasion === "anew") return "build";
  if (isDone && occasion === "when-ready") return "shelve";
  return stored.digest === digest && now < expiryOf(stored) ? "keep" : "build";
}

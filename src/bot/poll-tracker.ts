import type { Site } from "../jobs/site.ts";
import { continueTrace } from "../telemetry/trace.ts";
import { passOnHint } from "./ticket-hints.ts";

/** Jira's search counts in whole minutes, and trails its writes. */
const OVERLAP_MINUTES = 5;
const CURSOR = "tracker";

/** Asks for every ticket that changed since the last poll, however long the service was down. */
export function trackerPoll({ tracker, repositories, store, bus, policy }: Site): () => Promise<void> {
  const projects = [...new Set(repositories.flatMap((served) => served.projects))];
  const audience = { bus, repositories, briefed: policy.context.projects };
  let stamps = new Map<string, string>();

  return async () => {
    if (projects.length === 0) return;
    const began = new Date();
    const since = (await store.records.cursor(CURSOR)) ?? began;
    const minutes = Math.ceil((began.getTime() - since.getTime()) / 60_000) + OVERLAP_MINUTES;
    const changed = await tracker.recentlyChanged(projects, minutes);
    for (const { key, stamp } of changed) {
      // Each ticket gets a trace of its own.
      if (stamps.get(key) !== stamp) await continueTrace({}, () => passOnHint(audience, { ticket: key }));
    }
    stamps = new Map(changed.map(({ key, stamp }) => [key, stamp]));
    await store.records.moveCursor(CURSOR, began);
  };
}

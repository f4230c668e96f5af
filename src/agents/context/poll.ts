import type { ContextServices } from "./gather.ts";

export const CONTEXT_POLL_CURSOR = "context";
/** How far each poll overlaps the last. Jira's search counts in whole minutes, and its index lags behind its writes. */
const OVERLAP_MINUTES = 5;
/** For how long a ticket that has left the status is still found, in case its briefing could not be built. */
const RETRY_MINUTES = 60;

/** Returns the tickets that reached `context.status` and have no briefing, and those whose briefing may be stale. */
export async function findTicketsToRefresh({ policy, tracker, store }: ContextServices): Promise<string[]> {
  const { projects, status } = policy.context;
  const began = new Date();
  const since = (await store.records.cursor(CONTEXT_POLL_CURSOR)) ?? began;
  const minutes = Math.ceil((began.getTime() - since.getTime()) / 60_000) + OVERLAP_MINUTES;

  const ready = await tracker.inStatus(projects, status, minutes + RETRY_MINUTES);
  const changed = await tracker.recentlyChanged(projects, minutes);
  await store.briefings.makeDue(changed.map(({ key }) => key));
  await store.records.moveCursor(CONTEXT_POLL_CURSOR, began);
  return [...(await store.briefings.lacking(ready)), ...(await store.briefings.due())];
}

import type { ChangedOutcome } from "../../domain/expert.ts";

/** The memo of a change that was taken from a branch. No expert made it as it stands, so none is asked about it. */
export const CARRIED_MEMO = "aea:carried";

/** The step in which a job leaves the change that its follow-up is to deliver. */
export const FOLLOW_UP_STEP = "follow-up";

export function isCarried({ memo }: ChangedOutcome): boolean {
  return memo === CARRIED_MEMO;
}

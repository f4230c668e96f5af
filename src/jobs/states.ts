const WAITING = ["awaiting-repo", "awaiting-answer", "awaiting-approval"] as const;
const ENDS = ["merged", "closed", "answered", "declined", "failed"] as const;
export const STATES = ["received", ...WAITING, "working", "in-review", "revising", "paused", ...ENDS] as const;
export type State = (typeof STATES)[number];

/** Where a job with a pull request may be, until that is merged or closed. */
export const LIVE_STATES = ["received", "working", "awaiting-approval", "in-review", "revising", "paused"] as const;

/** By who has the next move. */
export const GROUPS = {
  "needs-person": [...WAITING, "paused"],
  active: ["received", "working", "in-review", "revising"],
  ended: ENDS,
} as const;

// The forge decides when a pull request ends, whatever the job was doing.
const PULL_ENDS = ["merged", "closed"] as const;

/** `received` is where a job is routed, so it is also where an answer or a retry leads. */
const MOVES: Record<State, readonly State[]> = {
  received: ["awaiting-repo", "awaiting-answer", "working", "paused", "declined", "failed", ...PULL_ENDS],
  "awaiting-repo": ["received", "paused", "declined", "failed"],
  "awaiting-answer": ["received", "paused", "declined", "failed"],
  "awaiting-approval": ["received", "in-review", "paused", "declined", "failed", ...PULL_ENDS],
  working: ["received", ...WAITING, "in-review", "paused", ...ENDS],
  "in-review": ["received", "revising", "paused", ...PULL_ENDS],
  revising: ["received", "in-review", "paused", ...PULL_ENDS],
  paused: ["received", ...PULL_ENDS],
  merged: [],
  // A person can reopen a pull request, and then merge it or ask for a retry.
  closed: ["received", "merged"],
  answered: [],
  declined: [],
  failed: [],
};

export function mayMove(from: State, to: State): boolean {
  return from === to || MOVES[from].includes(to);
}

export function hasEnded(state: State): boolean {
  return ENDS.some((end) => end === state);
}

export function isAtWork(state: State): boolean {
  return state === "received" || state === "working" || state === "revising";
}

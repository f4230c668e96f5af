export interface GateResult {
  /** False if any check failed. What fails is never pushed. */
  readonly passed: boolean;
  /** Whether the repository's own build or tests ran on this tree and passed. */
  readonly built: boolean;
  readonly checks: readonly Check[];
}

/** Plain text throughout. */
export interface Check {
  readonly name: string;
  /** `fails-on-base` does not count against the change. */
  readonly result: "passed" | "failed" | "fails-on-base" | "not-run";
  /** One line: what was checked, or what is wrong, or why it was not run. */
  readonly detail: string;
  /** A failed command's output, clipped. */
  readonly output?: string;
}

/** What the operator allows a change to be. A repository has no say in it. */
export interface GatePolicy {
  /** Globs, on top of the built-in ones. */
  readonly protectedPaths: readonly string[];
  readonly maxFiles: number;
  /** Added and removed lines together. */
  readonly maxChangedLines: number;
  /** A person answers for the change. It may then touch what only a person may, and be far bigger. */
  readonly byPerson: boolean;
}

export function withPolicyDefaults(policy: Partial<GatePolicy> = {}): GatePolicy {
  const { protectedPaths = [], byPerson = false } = policy;
  const { maxFiles = byPerson ? 5000 : 100, maxChangedLines = byPerson ? 500_000 : 5000 } = policy;
  return { protectedPaths, maxFiles, maxChangedLines, byPerson };
}

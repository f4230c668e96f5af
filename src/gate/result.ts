export interface GateResult {
  /** False if any check failed. What fails is never pushed. */
  readonly passed: boolean;
  /** Whether the repository's own build or tests ran on this tree and passed. */
  readonly built: boolean;
  /** What does not stop a push, but stands at the top of the report: the alerts of all checks. */
  readonly alerts: readonly string[];
  readonly checks: readonly GateCheck[];
}

/** The result of one of the gate's checks. All of it is plain text. */
export interface GateCheck {
  readonly name: string;
  /** `fails-on-base` does not count against the change. */
  readonly result: "passed" | "failed" | "fails-on-base" | "not-run";
  /** One line: what was checked, or what is wrong, or why it was not run. */
  readonly detail: string;
  /** A failed command's output, clipped. */
  readonly output?: string;
  /** What a person should look at, in a sentence or two each that can be understood without the rest. */
  readonly alerts?: readonly string[];
}

const LISTED = 5;

/** Makes a check that fails with these faults, each a sentence, or passes with `otherwise` if there are none. */
export function checkFromFaults(name: string, faults: readonly string[], otherwise: string): GateCheck {
  if (faults.length === 0) return { name, result: "passed", detail: otherwise };
  return { name, result: "failed", detail: joinFirstSentences(faults) };
}

/** Makes a check that never fails and raises these alerts, or the first few of many. Undefined if there are none. */
export function checkFromAlerts(name: string, alerts: readonly string[]): GateCheck | undefined {
  if (alerts.length === 0) return undefined;
  return withAlerts({ name, result: "passed", detail: "" }, alerts);
}

/** Adds alerts to a check, or the first few of many. Its detail then points to them. */
export function withAlerts(check: GateCheck, alerts: readonly string[]): GateCheck {
  if (alerts.length === 0) return check;
  const more = alerts.length > LISTED ? [`${check.name}: ${alerts.length - LISTED} more of this kind.`] : [];
  const detail = `${check.detail} See the ${alerts.length > 1 ? "alerts" : "alert"} at the top.`.trim();
  return { ...check, detail, alerts: [...alerts.slice(0, LISTED), ...more] };
}

function joinFirstSentences(sentences: readonly string[]): string {
  const more = sentences.length > LISTED ? [`And ${sentences.length - LISTED} more.`] : [];
  return [...sentences.slice(0, LISTED), ...more].join(" ");
}

export function checkNotRun(name: string, reason: string): GateCheck {
  return { name, result: "not-run", detail: reason };
}

export function listFirstItems(items: readonly string[]): string {
  const more = items.length > LISTED ? ` and ${items.length - LISTED} more` : "";
  return items.slice(0, LISTED).join(", ") + more;
}

export function countWithNoun(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

import picomatch from "picomatch";
import { escapeMarkdown, type Markdown, markdownLink } from "../../../base/markdown/markdown.ts";
import type { CiRun } from "../../../domain/forge.ts";
import {
  evidentlyBuilds,
  evidentlyDoesNotBuild,
  looksLikeBuild,
  skippedItsBuild,
  waitsForPeople,
} from "./recognize-builds.ts";

/** What is known of one commit's CI. A check is given by its name, or by a glob. */
export interface CiFacts {
  readonly runs: readonly CiRun[];
  /** The checks that the base branch requires. */
  readonly required: readonly string[];
  /** The checks that the settings name as the builds. */
  readonly named: readonly string[];
  /** The runs that failed, and that fail on the base too. */
  readonly inherited: readonly CiRun[];
  /** How long no run has changed. */
  readonly silentMinutes: number;
}

export interface CiLimits {
  readonly startMinutes: number;
  readonly finishMinutes: number;
}

/** Why nothing shows that the commit builds. `missing` lists the checks that never reported, and may list none. */
export type UnbuiltReason =
  | {
      readonly reason: "fails-on-base" | "cancelled" | "manual" | "skipped" | "stalled";
      readonly runs: readonly CiRun[];
    }
  | { readonly reason: "missing"; readonly checks: readonly string[] };

export type CiVerdict =
  | { readonly kind: "passed"; readonly builds: readonly CiRun[] }
  | { readonly kind: "failed"; readonly runs: readonly CiRun[] }
  /** Until a run changes, or CI has been silent for this long. */
  | { readonly kind: "waiting"; readonly minutes: number }
  | ({ readonly kind: "unbuilt" } & UnbuiltReason);

const NOT_BUILT = [
  ["failed", "fails-on-base"],
  ["cancelled", "cancelled"],
  ["manual", "manual"],
  ["skipped", "skipped"],
] as const;

/** Decides what a commit's CI shows, on any forge. It has passed only if a build ran, and every build passed. */
export function evaluateCi(facts: CiFacts, { startMinutes, finishMinutes }: CiLimits): CiVerdict {
  const { runs, inherited, silentMinutes } = facts;
  const { builds, missing } = buildsAmong(facts);
  const pending = runs.filter(({ state }) => state === "pending");
  // Another service's pending status may be waiting for anything. A build, or a job of the forge's own CI, will end.
  const running = pending.filter((run) => builds.includes(run) || run.steps);
  if (running.length > 0 && silentMinutes < finishMinutes) return { kind: "waiting", minutes: finishMinutes };

  const failed = runs.filter((run) => run.state === "failed" && !inherited.includes(run));
  if (failed.length > 0) return { kind: "failed", runs: failed };

  // A workflow that has not ended may still have a build to start.
  const stalled = running.filter((run) => !evidentlyDoesNotBuild(run) || builds.includes(run));
  if (stalled.length > 0) return { kind: "unbuilt", reason: "stalled", runs: stalled };
  for (const [state, reason] of NOT_BUILT) {
    const found = builds.filter((run) => (skippedItsBuild(run) ? "skipped" : run.state) === state);
    if (found.length > 0) return { kind: "unbuilt", reason, runs: found };
  }

  // That a check is required, or runs on Windows, does not show that it compiles anything.
  const isUnbuilt = missing.length > 0 || (facts.named.length === 0 && !runs.some(hasBuilt));
  const expectsMore = isUnbuilt || pending.some((run) => !waitsForPeople(run));
  if (expectsMore && silentMinutes < startMinutes) return { kind: "waiting", minutes: startMinutes };
  return isUnbuilt ? { kind: "unbuilt", reason: "missing", checks: missing } : { kind: "passed", builds };
}

/** The runs that count as builds, and the checks that should be among them but have not reported. */
function buildsAmong({ runs, required, named }: CiFacts): { builds: CiRun[]; missing: string[] } {
  const isAbsent = (check: string): boolean => !runs.some((run) => matches(check, run));
  const among = (checks: readonly string[]): CiRun[] =>
    runs.filter((run) => checks.some((check) => matches(check, run)));
  // A branch may require no more than a signed agreement or a label.
  const missing = [...named, ...required.filter((name) => !evidentlyDoesNotBuild({ name }))].filter(isAbsent);
  const gates = among(required).filter((run) => !evidentlyDoesNotBuild(run));
  if (named.length > 0) {
    return { builds: [...new Set([...among(named), ...gates.filter(({ state }) => state !== "skipped")])], missing };
  }

  // A required job that only sums up the others passes when they were all skipped.
  const isConfirmed = gates.length > 0 && runs.some(hasBuilt);
  return { builds: isConfirmed ? gates : [...new Set([...gates, ...runs.filter(looksLikeBuild)])], missing };
}

function hasBuilt(run: CiRun): boolean {
  return run.state === "passed" && evidentlyBuilds(run) && !skippedItsBuild(run);
}

function matches(check: string, { name, aliases = [] }: CiRun): boolean {
  // Names are no paths: a star crosses slashes, and parentheses are text.
  const isMatch = picomatch(check.replace(/[()|!]/g, "\\$&"), { bash: true, dot: true, nocase: true });
  return [name, ...aliases].some((each) => each === check || isMatch(each));
}

const MOST_NAMED = 4;
const NAME_THE_BUILDS = "name the checks that build under `builds` in `aea.yaml`";

/** Says why CI has not shown that the change builds, and what a person can do. */
export function describeUnbuilt(why: UnbuiltReason, runs: readonly CiRun[], limits: CiLimits): Markdown {
  if (why.reason === "missing") {
    const wait = `for ${limits.startMinutes} minutes`;
    const next = "If CI does not run on drafts, mark this ready to start it.";
    if (why.checks.length > 0)
      return `Nothing has come from ${listed(why.checks.map(escapeMarkdown))} ${wait}. ${next}`;
    if (runs.length === 0) return `No check has reported ${wait}. ${next} If there is no CI, build it yourself.`;
    return `No build has reported ${wait}, only ${describeCiRuns(runs)}. ${next} If that was a build, ${NAME_THE_BUILDS}.`;
  }
  const names = describeCiRuns(why.runs);
  switch (why.reason) {
    case "skipped":
      return `CI skipped ${names}. If it does not build drafts, mark this ready to start it. If it always skips that, ${NAME_THE_BUILDS}.`;
    case "cancelled":
      return `${names} did not finish: cancelled, or past a time limit. Check that this change did not hang it, and run it again.`;
    case "manual":
      return `Someone must start or approve ${names}.`;
    case "stalled":
      return `No result has come from ${names} for ${limits.finishMinutes} minutes. See whether it waits for a runner or for a person.`;
    case "fails-on-base":
      return `Nothing can be learnt from ${names} while it fails on the base branch too.`;
  }
}

/** Lists the runs' names for a sentence, as links where they have one. */
export function describeCiRuns(runs: readonly CiRun[]): Markdown {
  return listed(
    runs.map(({ name, url }) => (url && /^https?:\/\//.test(url) ? markdownLink(name, url) : escapeMarkdown(name))),
  );
}

function listed(names: readonly Markdown[]): Markdown {
  const shown =
    names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED - 1), `${names.length - MOST_NAMED + 1} more`] : names;
  return [shown.slice(0, -1).join(", "), shown.at(-1)].filter(Boolean).join(" and ");
}

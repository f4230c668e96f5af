import { expect, test } from "vitest";
import { evidentlyBuilds } from "../../../src/agents/reviewer/ci/recognize-builds.ts";
import { evaluateCi } from "../../../src/agents/reviewer/ci/verdict.ts";
import type { CiRun } from "../../../src/domain/forge.ts";

/** `NAME: STATE`. A name with a workflow's file is a job of Actions, and its steps follow, with `-` before a skipped one. */
function run(line: string): CiRun {
  const [name, state, list] = line.split(": ");
  const job = name.split(".yml / ")[1];
  const steps = (list?.split("; ") ?? []).map((step) => ({ name: step.replace(/^-/, ""), skipped: step[0] === "-" }));
  return {
    id: name,
    name,
    state: state as CiRun["state"],
    ...(name.includes(".yml") && { steps, aliases: job ? [job] : [] }),
  };
}

interface Given {
  required?: string[];
  named?: string[];
  inherited?: string[];
  silentMinutes?: number;
}

function judge(lines: string[], { required = [], named = [], inherited = [], silentMinutes = 0 }: Given = {}) {
  const runs = lines.map(run);
  const facts = {
    runs,
    required,
    named,
    silentMinutes,
    inherited: runs.filter(({ name }) => inherited.includes(name)),
  };
  const verdict = evaluateCi(facts, { startMinutes: 30, finishMinutes: 360 });
  if (verdict.kind === "waiting") return `waiting ${verdict.minutes}`;
  const about =
    "checks" in verdict
      ? verdict.checks
      : ("builds" in verdict ? verdict.builds : verdict.runs).map(({ name }) => name);
  return `${"reason" in verdict ? verdict.reason : verdict.kind} ${about.join(", ")}`.trim();
}

const LATE = { silentMinutes: 30 };
const LABELLER = "labeler.yml / triage: passed";

test.each<[string, string[], Given, string]>([
  ["a build passes", [LABELLER, "ci.yml / build: passed"], {}, "passed ci.yml / build"],
  ["a labeller passes and the build is skipped", [LABELLER, "ci.yml / build: skipped"], {}, "skipped ci.yml / build"],
  ["one of two builds is skipped", ["test: passed", "windows: skipped"], {}, "skipped windows"],
  ["a deployment is skipped", ["test: passed", "ci.yml / build-and-deploy: skipped"], {}, "passed test"],
  ["a job skips its build step", ["ci.yml / main: passed: Checkout; -Build"], {}, "skipped ci.yml / main"],
  ["nothing has reported yet", [], {}, "waiting 30"],
  ["nothing ever reports", [], LATE, "missing"],
  ["a labeller is first to report", [LABELLER], {}, "waiting 30"],
  ["only a labeller and a review report", [LABELLER, "copilot-pull-request-reviewer: passed"], LATE, "missing"],
  ["only a job for a platform passes", ["ci.yml / build (windows): passed: Run ./go.sh"], LATE, "missing"],
  ["only a workflow called CI passes", ["CI / greeter (push): passed"], LATE, "missing"],
  ["a build runs", ["build: pending"], LATE, "waiting 360"],
  ["a build never ends", ["build: pending"], { silentMinutes: 360 }, "stalled build"],
  ["a build is past its time limit", ["lint: passed", "ci.yml / build: cancelled"], {}, "cancelled ci.yml / build"],
  ["a labeller is cancelled", ["build: passed", "labeler.yml / triage: cancelled"], {}, "passed build"],
  ["a failure cancels the rest of a matrix", ["linux: failed", "windows: cancelled"], {}, "failed linux"],
  ["a failure beside a status that waits", ["build: failed", "acme/four-eyes: pending"], {}, "failed build"],
  ["a failure beside a running job", ["build: failed", "ci.yml / other: pending"], {}, "waiting 360"],
  [
    "a failure beside a job that never ends",
    ["build: failed", "test: pending"],
    { silentMinutes: 360 },
    "failed build",
  ],
  ["a linter fails", ["build: passed", "lint: failed"], {}, "failed lint"],
  ["a pass beside a status that waits for people", ["build: passed", "WIP: pending"], {}, "passed build"],
  ["a pass beside an unknown status", ["build: passed", "acme/four-eyes: pending"], {}, "waiting 30"],
  ["a pass beside one that never ends", ["build: passed", "acme/four-eyes: pending"], LATE, "passed build"],
  ["a pass before a manual deployment", ["Test: passed", "Deploy: manual"], {}, "passed Test"],
  ["a build needs approval", ["build: manual"], {}, "manual build"],
  [
    "a manual step that shows as running",
    ["Test: passed", "p.yml / Deploy: pending"],
    { silentMinutes: 360 },
    "passed Test",
  ],
  ["the docs fail on the base too", ["build: passed", "docs: failed"], { inherited: ["docs"] }, "passed build"],
  ["the build fails on the base too", ["build: failed"], { inherited: ["build"] }, "fails-on-base build"],
])("by names alone, %s", (_case, runs, given, expected) => expect(judge(runs, given)).toBe(expected));

test.each<[string, string[], Given, string]>([
  ["it passes", ["ci.yml / solver: passed: Run make"], { required: ["solver"] }, "passed ci.yml / solver"],
  ["nothing says that it builds", ["acme/four-eyes: passed"], { required: ["acme/four-eyes"], ...LATE }, "missing"],
  ["it is skipped", ["test: passed", "ci.yml / solver: skipped"], { required: ["solver"] }, "skipped ci.yml / solver"],
  ["it is yet to report", ["test: passed"], { required: ["solver"] }, "waiting 30"],
  ["it never reports", ["test: passed"], { required: ["solver"], ...LATE }, "missing solver"],
  ["another build is skipped", ["test: passed", "windows: skipped"], { required: ["test"] }, "passed test"],
  ["it is only an agreement", ["license/cla: passed"], { required: ["license/cla"], ...LATE }, "missing"],
  ["it waits for the draft to end", ["test: passed", "WIP: pending"], { required: ["WIP"] }, "passed test"],
  ["it sums up skipped builds", ["all-ok: passed", "test: skipped"], { required: ["all-ok"] }, "skipped test"],
  ["it is a pattern", ["CI / test (x64, 2): passed"], { required: ["CI*(x64, ?)"] }, "passed CI / test (x64, 2)"],
  ["it has brackets", ["build [a] (b): passed"], { required: ["build [a] (b)"] }, "passed build [a] (b)"],
  ["a named one passes", ["docs: passed", "windows: skipped"], { named: ["docs"] }, "passed docs"],
  ["a named one never reports", ["test: passed"], { named: ["solver*"], ...LATE }, "missing solver*"],
  ["the named one passes first", ["a: passed", "b: pending"], { named: ["a"], required: ["b"] }, "waiting 360"],
  ["one that is not named is skipped", ["a: passed", "b: skipped"], { named: ["a"], required: ["b"] }, "passed a"],
])("with a check that is required or named, %s", (_case, runs, given, expected) => {
  expect(judge(runs, given)).toBe(expected);
});

test.each([
  ["ci.yml / build (windows, Release): passed", true],
  ["ci.yml / lint-and-test: passed", true],
  ["ci.yml / main: passed: Set up job; Run cargo test", true],
  ["ci.yml / build: passed: Run actions/checkout@v4; Run ./ci.sh", false],
  ["ci.yml / tests: passed: Check if the tests should be run", false],
  ["ci.yml / main: passed: Run ./scripts/build.sh", true],
  ["continuous-integration/jenkins: passed", true],
  ["buildkite/solver: passed", true],
  ["솔버 빌드: passed", true],
  ["main.yml / build: passed: Set up job; Run actions/first-interaction@v1; Complete job", false],
  ["docs.yml / build: passed: Build", false],
  ["codeql.yml / Analyze: passed: Build", false],
  ["test.yml / check: passed: Decide whether the needed jobs succeeded", false],
  ["ci.yml / Test results: passed", false],
  ["ci/circleci lint: passed", false],
  ["pre-commit.ci - pr: passed", false],
  ["latest-changes: passed", false],
  ["SonarCloud Code Analysis: passed", false],
])("%s evidently builds: %s", (line, expected) => expect(evidentlyBuilds(run(line))).toBe(expected));

test("a job that Jenkins links to builds, unless its name says otherwise", () => {
  const url = "https://ci.invalid/job/team/job/solver/job/PR-1/3/display/redirect";
  const builds = (name: string) => evidentlyBuilds({ ...run(`${name}: passed`), url });
  expect([builds("team » solver"), builds("team » lint")]).toEqual([true, false]);
});

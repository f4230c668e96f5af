// Tells a build from the other things that report on a commit, by the names of the job and of its steps.
import type { CiRun } from "../../../domain/forge.ts";

/**
 * Builds a pattern that matches any of these as a whole word. Hyphens, underscores, digits and a change of letter case
 * all separate words.
 */
function anyOf(words: string): RegExp {
  return new RegExp(`(?<![a-z])(?:${words.trim().split(/\s+/).join("|")})(?![a-z])`);
}

const BUILDS = anyOf(`
  (?:re|ms)?build(?:s|ing)? compil(?:e|es|ing|ation) (?:unit|py|c|vi|next|vs)?test(?:s|ing|suite)? e2e 빌드 컴파일 테스트
  c?make(?!.sure) ninja meson bazel(?:isk)? mvnw? maven gradlew? sbt xcodebuild devenv tsc tox nox jest rspec phpunit distcheck
  cargo.check`);
/** What may stand before the verb of a step: a runner, its options and variables, and the folder of a script. */
const BEFORE_VERB =
  /^(?:[\s(]|\S*\/|-\S+|\w+=\S+|(?:run(?:ning)?|execute|the|all|unit|integration|cargo|go|p?npm|npx|yarn|bun|dotnet|python3?|uv|poetry|bash|sh)(?![a-z\d])[-_]?)*/;
const PLATFORMS = anyOf(String.raw`
  linux ubuntu debian alpine windows win mac(?:os)? osx freebsd android ios x64 x86 amd64 arm64 aarch64
  gcc g\+\+ clang msvc mingw jdk`);
/** Servers that report a whole build under their own name, or at a link of their own form. */
const SERVERS = anyOf(
  "jenkins circleci travis appveyor buildkite drone woodpecker team.?city bamboo codebuild bitrise",
);
const ANY_CI = anyOf("ci pipelines?");
const SERVER_LINK =
  /\/job\/[^/]+\/\d+(?:\/|$)|\/browse\/[A-Z\d]+(?:-[A-Z\d]+)+-\d+|\/viewLog\.html|\/buildConfiguration\/|\/_build\/results/;

/**
 * Words that show a job not to be about the product's code. None of its steps then makes it a build, since docs are
 * "built" too.
 */
const OTHER_SUBJECTS = anyOf(`
  docs? documentation readthedocs rustdoc javadoc doxygen pages website storybook readme markdown changelog links?
  label(?:s|l?er|l?ing)? triage title stale greet(?:ings?)? welcome assign backport auto.?merge dependabot
  code.?ql scorecard zizmor netlify vercel preview pre.?commit`);
const PEOPLE = anyOf(`
  review(?:s|ers?|able)? approv(?:e|als?|ed) (?:easy)?cla dco sign.?off wip policy pull.?approve mergify mergeable tide
  copilot code.?rabbit claude`);
/** Words for work other than building. A job that also builds, as in "lint and test", still counts as a build. */
const OTHER_WORK = anyOf(`
  [a-z]*lint(?:s|ers?|ing)? [a-z]*fmt format(?:ting)? style prettier tidy spell(?:ing|check)? typos licen[sc]es?
  analy[sz](?:e|is) quality scan security audit sonar[a-z]* snyk codecov coveralls
  set.?up get wait install prepare configure checkout cache environment matrix changes filter skip draft trigger cancel clean(?:up)?
  upload download publish deploy(?:ment)? push notify comment report results? status summary green gate`);
const DELIVERY = anyOf("publish deploy(?:ment)? push");

/** Whether the run may compile or test the code, as far as its names show. It must then pass. */
export function looksLikeBuild(run: CiRun): boolean {
  const job = wordsOf(jobOf(run));
  // Most repositories skip such a job on every pull request.
  if (evidentlyDoesNotBuild(run) || (run.state === "skipped" && DELIVERY.test(job))) return false;
  if (evidentlyBuilds(run) || run.steps?.some(({ name }) => saysBuild(name))) return true;
  const isNamedSo = saysBuild(job) || PLATFORMS.test(job);
  if (!run.steps) return isNamedSo || ANY_CI.test(job);
  return isNamedSo && (run.steps.length === 0 || run.steps.some(({ name }) => mayBuild(name)));
}

/**
 * Whether the names say that the run compiles or tests the code. Only such a run can make a draft ready. GitHub's
 * templates call every job "build", so where steps are known, one of them must say so.
 */
export function evidentlyBuilds(run: CiRun): boolean {
  const job = jobOf(run);
  if (evidentlyDoesNotBuild(run) || (run.state === "skipped" && DELIVERY.test(wordsOf(job)))) return false;
  if (run.steps?.length) return run.steps.some(({ name }) => buildsIn(name).some(hasBuildAsVerb));
  return saysBuild(job) || (!run.steps && (SERVERS.test(wordsOf(job)) || SERVER_LINK.test(run.url ?? "")));
}

/** Whether the names show that it is no build, such as a linter or a licence agreement. Many names show neither. */
export function evidentlyDoesNotBuild(run: Pick<CiRun, "name" | "steps">): boolean {
  if (isAboutSomethingElse(run)) return true;
  return doesOtherWork(jobOf(run)) && !run.steps?.some(({ name }) => saysBuild(name));
}

/** Whether it stays pending until people act, perhaps until the pull request is no longer a draft. */
export function waitsForPeople({ name }: Pick<CiRun, "name">): boolean {
  return PEOPLE.test(wordsOf(name));
}

/** Whether a job passed only because each of its steps that build was skipped. */
export function skippedItsBuild({ state, steps = [] }: CiRun): boolean {
  const building = steps.filter(({ name }) => saysBuild(name));
  return state === "passed" && building.length > 0 && building.every(({ skipped }) => skipped);
}

function isAboutSomethingElse({ name }: Pick<CiRun, "name">): boolean {
  return OTHER_SUBJECTS.test(wordsOf(name)) || waitsForPeople({ name });
}

function doesOtherWork(job: string): boolean {
  return OTHER_WORK.test(wordsOf(job)) && !saysBuild(job);
}

/** A step that merges test reports, or decides whether to test, builds nothing. In Korean the verb comes last. */
function hasBuildAsVerb(step: string): boolean {
  return BUILDS.exec(step.replace(BEFORE_VERB, ""))?.index === 0 || /(?:빌드|컴파일|테스트)(?: 실행)?\s*$/.test(step);
}

function saysBuild(name: string): boolean {
  return buildsIn(name).length > 0;
}

/** Those of the things that a name lists which are a build and nothing else: one in "lint and test", none in "test results". */
function buildsIn(name: string): string[] {
  return wordsOf(name)
    .split(/(?<![a-z])and(?![a-z])|[&,]| \+ /)
    .filter((part) => BUILDS.test(part) && !OTHER_WORK.test(part) && !OTHER_SUBJECTS.test(part));
}

/**
 * Whether a step could be a build, such as `./ci.sh`, of which nothing is known. GitHub ends each job with "Post …" and
 * "Complete job".
 */
function mayBuild(step: string): boolean {
  const words = wordsOf(step);
  return ![/^(?:post |complete job|use |run [\w.-]+\/\S+@)/, OTHER_WORK, OTHER_SUBJECTS, PEOPLE].some((sign) =>
    sign.test(words),
  );
}

/** The name without the workflow's file, or without the folders of a Jenkins job. */
function jobOf({ name }: Pick<CiRun, "name">): string {
  return name.replace(/^\S+\.ya?ml \/ |^.* » /, "");
}

function wordsOf(name: string): string {
  return name
    .slice(0, 300)
    .replace(/(?<=[a-z])(?=[A-Z][a-z])/g, " ")
    .toLowerCase();
}

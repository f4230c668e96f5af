import { digest } from "../../base/digest.ts";
import { messageOf, PermanentError, TransientError } from "../../base/errors.ts";
import { pullChanged } from "../../bus/topics.ts";
import { type Job, requireJobField } from "../../jobs/job.ts";
import type { ConfiguredRepo, Services } from "../../jobs/services.ts";
import { isWithReviewer } from "../../jobs/states.ts";

/** The pause between two polls of one pull request, as a fraction of the time for which it has not changed. */
const BACKOFF_SHARE = 1 / 4;
const MAX_BACKOFF_SECONDS = 15 * 60;
/**
 * The budget charged for a poll whose requests were all free (304). They still count towards GitHub's per-minute limit.
 */
const MIN_POLL_COST = 0.2;
/**
 * No stamp shows an edit to an old comment. So pull requests that have not been read for `afterMs` take turns to be read
 * anyway, one in each `everySeconds`.
 */
const REREAD = { afterMs: 15 * 60_000, everySeconds: 5 * 60 };
/** How long a closed pull request is polled, since people may ask on it for a retry. */
const CLOSED_POLLED_MS = 7 * 24 * 3_600_000;

/**
 * One thing to poll: a repository's open pull requests, the CI of one, or the comments of a closed one. It gives a
 * stamp for each pull request that it covers, which changes when the pull request does.
 */
interface PollTarget {
  readonly name: string;
  readonly served: ConfiguredRepo;
  readonly kind: "list" | "single";
  stamps(): Promise<Map<number, string>>;
}

/** The result of a target's last poll. Time is counted in rounds of the poller. */
interface PollState {
  readonly polledIn: number;
  readonly changedIn: number;
  readonly stamps: Map<number, string>;
}

/**
 * Creates the function that runs one round of polling a forge, and publishes each pull request that changed. It spends
 * at most `perHour` requests however many pull requests are open, and polls a single one less often the longer it stays
 * the same.
 */
export function createForgePoll(
  services: Services,
  host: string,
  perHour: number,
  seconds: number,
): () => Promise<void> {
  const earned = (perHour * seconds) / 3600;
  let budget = 0;
  let round = 0;
  let lastKind: PollTarget["kind"] = "single";
  let seen = new Map<string, PollState>();

  /** The time since the target's last poll, divided by its polling interval. At 1 or more it is due. */
  function urgency({ name, kind }: PollTarget): number {
    const last = seen.get(name);
    if (!last) return Number.MAX_SAFE_INTEGER;
    const backoff = Math.min((last.polledIn - last.changedIn) * BACKOFF_SHARE, MAX_BACKOFF_SECONDS / seconds);
    // People comment at any time and expect an answer, so the list of pull requests does not back off.
    return (round - last.polledIn) / (kind === "single" ? Math.max(1, backoff) : 1);
  }

  /** Polls a target and charges its requests to the budget. A forge that does not count them is charged one. */
  async function readAndCharge({ served: { forge }, stamps }: PollTarget): Promise<Map<number, string>> {
    const before = forge.chargedRequests?.() ?? 0;
    try {
      return await stamps();
    } finally {
      budget -= forge.chargedRequests ? Math.max(MIN_POLL_COST, forge.chargedRequests() - before) : 1;
    }
  }

  async function pollTarget(target: PollTarget): Promise<void> {
    const before = seen.get(target.name) ?? { changedIn: round, stamps: new Map<number, string>() };
    // Recorded first, so that a failed poll is not retried before it is due again.
    seen.set(target.name, { ...before, polledIn: round });
    const stamps = await readAndCharge(target);
    const changed = [...stamps].filter(([number, stamp]) => before.stamps.get(number) !== stamp);
    for (const [number] of changed) await services.bus.publish(pullChanged, { repo: target.served.name, number });
    seen.set(target.name, { polledIn: round, changedIn: changed.length > 0 ? round : before.changedIn, stamps });
  }

  return async () => {
    const targets: PollTarget[] = [];
    const unread: Job[] = [];
    for (const configured of services.repositories.filter((each) => each.host === host)) {
      const jobs = await services.store.jobs.withOpenPull(configured.name);
      const closed = await services.store.jobs.recentlyClosed(configured.name, CLOSED_POLLED_MS);
      targets.push(...pollTargetsOf(configured, jobs), ...closed.map((job) => closedPullTarget(configured, job)));
      unread.push(
        ...jobs.filter(({ state, watch }) => isWithReviewer(state) && watch.readAt < Date.now() - REREAD.afterMs),
      );
    }
    const wanted = new Set(targets.map(({ name }) => name));
    seen = new Map([...seen].filter(([name]) => wanted.has(name)));

    round++;
    if (round % Math.ceil(REREAD.everySeconds / seconds) === 0) {
      // The next poll that succeeds takes a missing stamp for a change.
      const [oldest] = unread.toSorted((one, other) => one.watch.readAt - other.watch.readAt);
      if (oldest?.repo && oldest.pull) seen.get(oldest.repo)?.stamps.delete(oldest.pull.number);
    }
    // Overspending is carried into the next round, and unused budget is not.
    budget = Math.min(budget, 1) + earned;
    const due = targets.filter((target) => urgency(target) >= 1).sort((one, other) => urgency(other) - urgency(one));
    const failures: string[] = [];
    while (budget >= 1) {
      // The two kinds take turns, so that neither starves the other.
      const next = due.findIndex(({ kind }) => kind !== lastKind);
      const [target] = due.splice(Math.max(0, next), 1);
      if (!target) break;
      lastKind = target.kind;
      await pollTarget(target).catch((error: unknown) => failures.push(`${target.name}: ${messageOf(error)}`));
    }
    const more = failures.length > 1 ? ` Other polls that failed: ${failures.length - 1}.` : "";
    if (failures.length > 0) throw new TransientError(failures[0] + more);
  };
}

function pollTargetsOf(configured: ConfiguredRepo, jobs: readonly Job[]): PollTarget[] {
  if (jobs.length === 0) return [];
  // CI does not touch a pull request's stamp, so each head that has not passed needs a poll of its own.
  const ci = jobs.flatMap(({ pull, work, state }): PollTarget[] => {
    if (!pull || !work || state !== "in-review" || work.passedCi === work.head) return [];
    const stamps = async () => new Map([[pull.number, digest(await configured.forge.ciRuns(work.head))]]);
    return [
      { name: `CI of ${configured.name} ${pull.number} at ${work.head}`, served: configured, kind: "single", stamps },
    ];
  });
  return [
    { name: configured.name, served: configured, kind: "list", stamps: () => pullStamps(configured, jobs) },
    ...ci,
  ];
}

function closedPullTarget(served: ConfiguredRepo, job: Job): PollTarget {
  const { number } = requireJobField(job, "pull");
  async function stamps(): Promise<Map<number, string>> {
    try {
      const comments = (await served.forge.threads(number)).flatMap((thread) => thread.comments);
      return new Map([[number, digest(comments.map(({ id, body }) => [id, body]))]]);
    } catch (error) {
      // Some forges let people delete a closed pull request.
      if (error instanceof PermanentError) return new Map();
      throw error;
    }
  }
  return { name: `comments of ${served.name} ${number}`, served, kind: "single", stamps };
}

/**
 * Stamps each job's pull request together with its base branch's head. The heads are fetched with git, which forges
 * rate-limit separately from their API.
 */
async function pullStamps({ forge, mirror }: ConfiguredRepo, jobs: readonly Job[]): Promise<Map<number, string>> {
  const bases = [...new Set(jobs.flatMap(({ base }) => base ?? []))];
  const heads = await (await mirror()).fetch(bases);
  const open = new Map((await forge.openPulls()).map(({ number, stamp }) => [number, stamp]));
  return new Map(
    jobs.flatMap(({ pull, base = "" }) =>
      pull ? [[pull.number, digest([open.get(pull.number), heads[bases.indexOf(base)]])]] : [],
    ),
  );
}

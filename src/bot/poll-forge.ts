import { pullChanged } from "../bus/topics.ts";
import { digest } from "../domain/digest.ts";
import { messageOf } from "../domain/errors.ts";
import type { Job } from "../jobs/job.ts";
import type { Served, Site } from "../jobs/site.ts";

/** About one request. It gives a stamp for each pull request that it covers. */
interface Look {
  readonly name: string;
  readonly served: Served;
  stamps(): Promise<Map<number, string>>;
}

interface Seen {
  readonly turn: number;
  readonly stamps: ReadonlyMap<number, string>;
}

/** Spends at most `perHour` looks on a forge, on whatever has waited longest, however many pull requests are open. */
export function forgePoll(site: Site, host: string, perHour: number, seconds: number): () => Promise<void> {
  const earned = (perHour * seconds) / 3600;
  let allowance = 0;
  let turn = 0;
  let seen = new Map<string, Seen>();

  async function take({ name, served, stamps: read }: Look): Promise<void> {
    const before = seen.get(name)?.stamps ?? new Map<number, string>();
    seen.set(name, { turn: ++turn, stamps: before });
    const stamps = await read();
    for (const [number, stamp] of stamps) {
      if (before.get(number) !== stamp) await site.bus.publish(pullChanged, { repo: served.name, number });
    }
    seen.set(name, { turn, stamps });
  }

  return async () => {
    const looks: Look[] = [];
    for (const served of site.repositories.filter((each) => each.host === host)) {
      looks.push(...looksAt(served, await site.store.jobs.withOpenPull(served.name)));
    }
    const wanted = new Set(looks.map(({ name }) => name));
    seen = new Map([...seen].filter(([name]) => wanted.has(name)));

    allowance = (allowance % 1) + earned;
    const longestWaiting = looks.toSorted(
      (one, other) => (seen.get(one.name)?.turn ?? 0) - (seen.get(other.name)?.turn ?? 0),
    );
    for (const look of longestWaiting.slice(0, Math.floor(allowance))) {
      await take(look).catch((error: unknown) => site.log.warn(`Polling ${look.name} failed: ${messageOf(error)}`));
    }
  };
}

function looksAt(served: Served, jobs: readonly Job[]): Look[] {
  if (jobs.length === 0) return [];
  // CI does not touch a pull request's stamp, so each head that has not passed needs a look of its own.
  const ci = jobs.flatMap(({ pull, work, state }): Look[] => {
    if (!pull || !work || state !== "in-review" || work.passedCi === work.head) return [];
    const stamps = async () => new Map([[pull.number, digest(await served.forge.ciRuns(work.head))]]);
    return [{ name: `CI of ${served.name} ${pull.number}`, served, stamps }];
  });
  return [{ name: served.name, served, stamps: () => pullStamps(served, jobs) }, ...ci];
}

/** The bases' heads come by git, which forges ration apart from their API. */
async function pullStamps({ forge, mirror }: Served, jobs: readonly Job[]): Promise<Map<number, string>> {
  const bases = [...new Set(jobs.flatMap(({ base }) => base ?? []))];
  const heads = await (await mirror()).fetch(bases);
  const open = new Map((await forge.openPulls()).map(({ number, stamp }) => [number, stamp]));
  return new Map(
    jobs.flatMap(({ pull, base = "" }) =>
      pull ? [[pull.number, digest([open.get(pull.number), heads[bases.indexOf(base)]])]] : [],
    ),
  );
}

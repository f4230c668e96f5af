import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { incrementCounter } from "../../telemetry/metrics.ts";
import { hasPendingWork, type Job, jobSchema } from "../job.ts";
import { needsPerson } from "../lifecycle/status-text.ts";
import { canTransition, LIVE_STATES } from "../states.ts";
import { fromNow } from "./clock.ts";
import type { Lease } from "./leases.ts";
import type { Database } from "./tables.ts";

export interface JobStore {
  byId(id: string): Promise<Job | undefined>;
  latest(ticket: string): Promise<Job | undefined>;
  byPull(repo: string, number: number): Promise<Job | undefined>;
  /** The jobs whose pull request is not known to have ended. */
  withOpenPull(repo: string): Promise<Job[]>;
  /** The same, of every repository but these. */
  withOpenPullOutside(repos: readonly string[]): Promise<Job[]>;
  /** The jobs whose pull request was closed in the last `withinMs`, and whose ticket has no later attempt. */
  recentlyClosed(repo: string, withinMs: number): Promise<Job[]>;
  /**
   * Returns the jobs that wait for a worker and have not changed for `stillMs`. One that is returned is not returned
   * again until it has stood still for twice as long.
   */
  overdue(stillMs: number, limit: number): Promise<Job[]>;
  create(lease: Lease, start: Pick<Job, "ticket" | "attempt"> & Partial<Job>): Promise<Job>;
  update(lease: Lease, job: Job, changes: Partial<Job>): Promise<Job>;
}

export function createJobStore(db: Database): JobStore {
  const select = db.selectFrom("jobs").select("content");
  const read = (row: { content: string }): Job => jobSchema.parse(JSON.parse(row.content));
  const first = async (query: typeof select): Promise<Job | undefined> => (await query.limit(1).execute()).map(read)[0];

  async function save(lease: Lease, job: Job, moved: boolean): Promise<Job> {
    const { id, ticket, attempt, state } = job;
    const row = {
      state,
      repo: job.repo ?? null,
      pull_number: (!job.trimmed && job.pull?.number) || null,
      content: JSON.stringify(job),
      needs_person: needsPerson(job),
      still_since: hasPendingWork(job) ? sql<Date>`now()` : null,
    };
    await lease.fenced(async (transaction) => {
      await transaction
        .insertInto("jobs")
        .values({ id, ticket, attempt, ...row })
        .onConflict((conflict) => conflict.column("id").doUpdateSet({ ...row, updated_at: sql`now()` }))
        .execute();
      if (moved) await transaction.insertInto("moves").values({ job: id, state }).execute();
    });
    if (moved) incrementCounter("aea_job_moves", { state });
    return job;
  }

  return {
    byId: (id) => first(select.where("id", "=", id)),
    latest: (ticket) => first(select.where("ticket", "=", ticket).orderBy("attempt", "desc")),
    byPull: (repo, number) => first(select.where("repo", "=", repo).where("pull_number", "=", number)),
    async withOpenPull(repo) {
      const live = select.where("repo", "=", repo).where("state", "in", LIVE_STATES);
      return (await live.where("pull_number", "is not", null).execute()).map(read);
    },
    async withOpenPullOutside(repos) {
      const live = select.where("state", "in", LIVE_STATES).where("pull_number", "is not", null);
      return (await live.where("repo", "not in", ["", ...repos]).execute()).map(read);
    },
    async recentlyClosed(repo, withinMs) {
      const closed = select.where("repo", "=", repo).where("state", "=", "closed").where("pull_number", "is not", null);
      const recent = closed.where(sql<boolean>`
        updated_at > (select ${fromNow(-withinMs)})
        and exists (select from moves where job = jobs.id and moves.state = 'closed' and at > ${fromNow(-withinMs)})
        and not exists (select from jobs later where later.ticket = jobs.ticket and later.attempt > jobs.attempt)`);
      return (await recent.execute()).map(read);
    },
    async overdue(stillMs, limit) {
      const longest = db
        .selectFrom("jobs")
        .select("id")
        .where("still_since", "<=", sql<Date>`(select ${fromNow(-stillMs)})`)
        .orderBy("still_since")
        .limit(limit);
      const reminded = db
        .updateTable("jobs")
        .set({ still_since: sql`${fromNow(-stillMs)} + (now() - updated_at)` })
        .where("id", "in", longest);
      return (await reminded.returning("content").execute()).map(read);
    },
    create: (lease, start) => save(lease, jobSchema.parse({ state: "received", ...start, id: randomUUID() }), true),
    async update(lease, job, changes) {
      const next = { ...job, ...changes };
      if (next.state !== job.state) next.shown = { ...next.shown, state: undefined };
      if (!canTransition(job.state, next.state)) throw new Error(`A job cannot go from ${job.state} to ${next.state}.`);
      return save(lease, next, next.state !== job.state);
    },
  };
}

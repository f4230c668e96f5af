import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { count } from "../../telemetry/metrics.ts";
import { type Job, jobSchema } from "../job.ts";
import { mayMove, type State } from "../states.ts";
import type { Lease } from "./leases.ts";
import type { Database } from "./tables.ts";

export interface Jobs {
  byId(id: string): Promise<Job | undefined>;
  latest(ticket: string): Promise<Job | undefined>;
  byPull(repo: string, number: number): Promise<Job | undefined>;
  inStates(states: readonly State[], repo?: string): Promise<Job[]>;
  create(lease: Lease, start: Pick<Job, "ticket" | "attempt"> & Partial<Job>): Promise<Job>;
  update(lease: Lease, job: Job, changes: Partial<Job>): Promise<Job>;
}

export function jobsIn(db: Database): Jobs {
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
    };
    await lease.fenced(async (transaction) => {
      await transaction
        .insertInto("jobs")
        .values({ id, ticket, attempt, ...row })
        .onConflict((conflict) => conflict.column("id").doUpdateSet({ ...row, updated_at: sql`now()` }))
        .execute();
      if (moved) await transaction.insertInto("moves").values({ job: id, state }).execute();
    });
    if (moved) count("aea_job_moves", { state });
    return job;
  }

  return {
    byId: (id) => first(select.where("id", "=", id)),
    latest: (ticket) => first(select.where("ticket", "=", ticket).orderBy("attempt", "desc")),
    byPull: (repo, number) => first(select.where("repo", "=", repo).where("pull_number", "=", number)),
    async inStates(states, repo) {
      const query = select.where("state", "in", states);
      return (await (repo ? query.where("repo", "=", repo) : query).execute()).map(read);
    },
    create: (lease, start) => save(lease, jobSchema.parse({ ...start, id: randomUUID(), state: "received" }), true),
    async update(lease, job, changes) {
      const next = { ...job, ...changes };
      if (!mayMove(job.state, next.state)) throw new Error(`A job cannot go from ${job.state} to ${next.state}.`);
      return save(lease, next, next.state !== job.state);
    },
  };
}

import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { TransientError } from "../../src/base/errors.ts";
import { RetryLater } from "../../src/bus/retry-later.ts";
import type { Ledger } from "../../src/domain/model.ts";
import type { Ticket } from "../../src/domain/ticket.ts";
import type { Job } from "../../src/jobs/job.ts";
import { openPostgres } from "../../src/jobs/store/database/postgres.ts";
import { createLeaseStore, type Lease } from "../../src/jobs/store/leases.ts";
import { openStore, type Store } from "../../src/jobs/store/store.ts";
import type { Database } from "../../src/jobs/store/tables.ts";
import { capsSchema } from "../../src/model/caps.ts";
import { ModelTimeout } from "../../src/model/provider.ts";
import { modelWith, SUM, scripted, THREE } from "../model/bench.ts";
import { emptyDatabase } from "../support/database.ts";
import { startPostgres } from "../support/postgres.ts";
import { until } from "../support/until.ts";

const server = await startPostgres();
afterAll(() => server?.stop());

const real = async () => openPostgres((await server?.newDatabase()) ?? "");

describe.each(server ? ["PGlite", "PostgreSQL"] : ["PGlite"])("on %s", (kind) => {
  let db: Database;
  let store: Store;
  let tickets = 0;

  beforeAll(async () => {
    db = await (kind === "PGlite" ? emptyDatabase() : real());
    store = await openStore(db);
  });
  afterAll(() => db.destroy());

  const leased = <T>(work: (lease: Lease) => Promise<T>) => store.leases.hold("test", work);
  const update = (job: Job, changes: Partial<Job>) => leased((lease) => store.jobs.update(lease, job, changes));
  const newJob = (start: Partial<Job> = {}) =>
    leased((lease) => store.jobs.create(lease, { ticket: `SDB-${++tickets}`, attempt: 1, ...start }));

  describe("jobs", () => {
    it("are found by id, ticket, pull request and state", async () => {
      const first = await newJob();
      const pull = { number: 7, url: "https://forge.example/7" };
      const second = await newJob({ ticket: first.ticket, attempt: 2, repo: "acme/found", pull, note: "a\0b 강재" });
      expect(await store.jobs.byId(first.id)).toEqual(first);
      expect(await store.jobs.latest(first.ticket)).toEqual(second);
      expect(await store.jobs.byPull("acme/found", 7)).toEqual(second);
      expect(await store.jobs.byPull("acme/other", 7)).toBeUndefined();
      expect(await store.jobs.withOpenPull("acme/found")).toEqual([second]);
      await update(second, { state: "merged" });
      expect(await store.jobs.withOpenPull("acme/found")).toEqual([]);
    });

    it("count as recently closed from the close itself, until the ticket is retried", async () => {
      const pull = { number: 8, url: "https://forge.example/8" };
      const closed = await update(await newJob({ repo: "acme/closed", pull }), { state: "closed" });
      await sql`update moves set at = at - interval '8 days' where job = ${closed.id}`.execute(db);
      const withinDays = (days: number) => store.jobs.recentlyClosed("acme/closed", days * 86_400_000);
      expect([await withinDays(7), await withinDays(9)]).toEqual([[], [closed]]);
      await newJob({ ticket: closed.ticket, attempt: 2 });
      expect(await withinDays(9)).toEqual([]);
    });

    it("are reported as overdue, with backoff, while work or a comment is pending", async () => {
      await sql`update jobs set still_since = null`.execute(db);
      const working = await update(await newJob(), { state: "working" });
      const untold = await update(await newJob(), { state: "failed" });
      const failed = await update(await newJob(), { state: "failed" });
      await update(failed, { shown: { ...failed.shown, state: "failed" } });
      const afterMinutes = async (minutes: number) => {
        const ago = sql`${minutes}::int * interval '1 minute'`;
        await sql`update jobs set updated_at = updated_at - ${ago}, still_since = still_since - ${ago}`.execute(db);
        return (await store.jobs.overdue(10 * 60_000, 5)).map(({ id }) => id).sort();
      };
      const both = [working.id, untold.id].sort();
      expect([await afterMinutes(9), await afterMinutes(2)]).toEqual([[], both]);
      expect([await afterMinutes(10), await afterMinutes(2)]).toEqual([[], both]);
      await update(working, { note: "It moved." });
      expect([await afterMinutes(9), await afterMinutes(2)]).toEqual([[], [working.id]]);
    });

    it("cannot be created twice", async () => {
      const { ticket } = await newJob();
      await expect(newJob({ ticket })).rejects.toThrow(/jobs_attempt/);
    });

    it("record each change of state once, and refuse an illegal one", async () => {
      const working = await update(await newJob(), { state: "working" });
      const failed = await update(await update(working, { note: "no move" }), { state: "failed" });
      await expect(update(failed, { state: "working" })).rejects.toThrow("cannot go from failed to working");
      const moves = await db.selectFrom("moves").select("state").where("job", "=", failed.id).orderBy("id").execute();
      expect(moves.map(({ state }) => state)).toEqual(["received", "working", "failed"]);
    });
  });

  describe("leases", () => {
    const expire = (name: string) =>
      db
        .updateTable("leases")
        .set({ expires_at: new Date(0) })
        .where("name", "=", name)
        .execute();

    it("keep a second holder out, until the first has finished or failed", async () => {
      await leased(() => expect(leased(async () => 1)).rejects.toBeInstanceOf(RetryLater));
      await expect(leased(() => Promise.reject(new Error("Broke")))).rejects.toThrow("Broke");
      expect(await leased(async () => 1)).toBe(1);
    });

    it("fence off a holder that wakes after another took over", async () => {
      const job = await newJob();
      await leased(async (frozen) => {
        await expire("test");
        await update(job, { note: "the second" });
        await expect(frozen.confirm()).rejects.toBeInstanceOf(RetryLater);
        await expect(store.jobs.update(frozen, job, { note: "the first" })).rejects.toBeInstanceOf(RetryLater);
      });
      expect(await store.jobs.byId(job.id)).toMatchObject({ note: "the second" });
    });

    it("are renewed while the work goes on", async () => {
      const leases = createLeaseStore(db, 90);
      const current = db.selectFrom("leases").select("name").where("name", "=", "long");
      await leases.hold("long", async () => {
        await expire("long");
        const renewed = await until("a renewal", () =>
          current.where("expires_at", ">", new Date(1)).executeTakeFirst(),
        );
        expect(renewed).toEqual({ name: "long" });
      });
    });

    it("roll back a fenced write that fails", async () => {
      const write = async (transaction: Database) => {
        await transaction.insertInto("cursors").values({ name: "undone", at: new Date() }).execute();
        throw new Error("Broke");
      };
      await expect(leased((lease) => lease.fenced(write))).rejects.toThrow("Broke");
      expect(await store.records.cursor("undone")).toBeUndefined();
    });

    it("give each period to one claimant, unless all are released", async () => {
      const claims = await Promise.all([1, 2, 3, 4].map(() => store.leases.claim("poll", 600_000)));
      expect(claims.filter(Boolean)).toHaveLength(1);
      await store.leases.releaseAll();
      expect(await store.leases.claim("poll", 1)).toBe(true);
      await sleep(10);
      expect(await store.leases.claim("poll", 1)).toBe(true);
    });
  });

  describe("steps", () => {
    it("record the first result, even in a race, and never record a failure", async () => {
      const { id } = await newJob();
      const step = (work: () => Promise<string>) => store.steps.once(id, "work:1", z.string(), work);
      await expect(step(() => Promise.reject(new Error("Broke")))).rejects.toThrow("Broke");
      await expect(store.steps.read(id, "work:1", z.string())).rejects.toThrow("has no step work:1");
      const slower = await step(async () => `${await step(async () => "fast\0")}, then slow`);
      expect(slower).toBe("fast\0");
      expect(await step(() => Promise.reject(new Error("Run again")))).toBe("fast\0");
    });
  });

  describe("records", () => {
    it("store a ticket's latest text unchanged", async () => {
      for (const description of ["old", "NUL \0, half a pair \ud83d, 강재"]) {
        const ticket = { key: "SDB-0", description } as Ticket;
        await leased((lease) => store.records.saveTicket(lease, "SDB-0", ticket));
        expect(await store.records.ticket("SDB-0")).toEqual(ticket);
      }
    });

    it("give the latest classification", async () => {
      const { id } = await newJob();
      expect(await store.records.classification(id)).toBeUndefined();
      for (const confidence of [0.25, 0.75]) {
        await store.records.addClassification(id, { expert: null, confidence, reason: "a\0b", method: "model" }, 5);
      }
      expect(await store.records.classification(id)).toEqual({ confidence: 0.75, reason: "ab" });
    });

    it("store a commit once, a dead letter that contains NUL, and a cursor", async () => {
      const change = { job: (await newJob()).id, commit: "abc", cause: "review", files: 2 };
      await Promise.all([store.records.addChange(change), store.records.addChange(change)]);
      expect(await db.selectFrom("changes").selectAll().execute()).toMatchObject([change]);
      await store.deadLetters.add({ subject: "aea.x", body: "a\0b", error: "c\0d" });
      expect(await db.selectFrom("dead_letters").selectAll().execute()).toMatchObject([{ body: "ab", error: "cd" }]);
      for (const at of [new Date("2026-01-01T00:00:00.123Z"), new Date("2026-02-01T00:00:00.456Z")]) {
        await store.records.moveCursor("jira", at);
        expect(await store.records.cursor("jira")).toEqual(at);
      }
    });
  });

  describe("the backlog", () => {
    const waiting = (share: string, body: string) => ({ share, body, trace: {}, failures: 0 });
    async function drain(worker: string) {
      const sent: string[] = [];
      for (let share: string | undefined = ""; share !== undefined; ) {
        share = await store.backlog.release(worker, share, async ({ body }) => sent.push(body));
      }
      return sent.join(" ");
    }

    it("releases messages round-robin by share, oldest first, and deduplicates them", async () => {
      const messages = ["b1", "b2", "b3", "b1", "c1", "a1", "a2"].map((body) => waiting(body[0], body));
      await store.backlog.add("round", messages);
      await store.backlog.add("other", [waiting("\0".repeat(9000), "b1\0")]);
      expect(Object.fromEntries(await store.backlog.depths())).toEqual({ round: 6, other: 1 });
      expect(await drain("round")).toBe("a1 b1 c1 a2 b2 b3");
      expect(await drain("other")).toBe("b1\0");
    });

    it("keeps a message that could not be sent, and sends none twice", async () => {
      await store.backlog.add("kept", [waiting("a", "1"), waiting("a", "2"), waiting("a", "3")]);
      await expect(store.backlog.release("kept", "", () => Promise.reject(new Error("Down")))).rejects.toThrow("Down");
      const sent = await Promise.all([drain("kept"), drain("kept")]);
      expect(sent.join(" ").match(/\d/g)?.sort()).toEqual(["1", "2", "3"]);
    });
  });

  describe("ledgers", () => {
    async function fresh(caps: object = {}) {
      await sql`truncate model_calls, spending, model_cache`.execute(db);
      const { provider, requests } = scripted({ text: "\0" }, THREE);
      const ask = (ledger: Ledger, variant = 0) =>
        modelWith({ provider, ledger, caps: capsSchema.parse(caps) }).ask({ ...SUM, variant });
      return { ask, requests, ofJob: async (start?: Partial<Job>) => store.ledgers.ofJob(await newJob(start)) };
    }
    const age = (table: string) => sql`update ${sql.table(table)} set at = at - interval '24 hours'`.execute(db);

    it("store each call's cost, and let a restarted job pay nothing, even at its cap", async () => {
      const { ask, requests } = await fresh({ ticket: { calls: 2 } });
      const job = await newJob();
      await ask(store.ledgers.ofJob(job));
      await age("model_cache");
      expect(await ask(store.ledgers.ofJob(job))).toEqual({ sum: 3 });
      expect(requests).toHaveLength(2);
      const row = {
        job: job.id,
        ticket: job.ticket,
        prompt: "sum",
        input_tokens: 100,
        dollars: 0.006,
        estimated: true,
      };
      expect(await db.selectFrom("model_calls").selectAll().execute()).toMatchObject([row, row]);
    });

    it("count a request's time-outs across restarts, until the job is retried", async () => {
      await fresh();
      const job = await newJob();
      const provider = () => Promise.reject(new ModelTimeout("Silence."));
      const ask = (count: number) =>
        modelWith({ provider, ledger: store.ledgers.ofJob({ ...job, retry: { ...job.retry, count } }) }).ask(SUM);
      await expect(ask(0)).rejects.toThrow("Silence.");
      await expect(ask(0)).rejects.toThrow("timed out twice");
      await expect(ask(1)).rejects.toThrow("Silence.");
    });

    it("share replies between jobs for 24 hours, at no charge", async () => {
      const { ask, requests, ofJob } = await fresh({ day: { calls: 3 } });
      await ask(await ofJob());
      const second = await ofJob();
      await ask(second);
      await age("model_cache");
      await ask(second);
      expect(requests).toHaveLength(2);
      await ask(await ofJob());
      expect(requests).toHaveLength(3);
      expect(await db.selectFrom("model_cache").select("key").execute()).toHaveLength(1);
    });

    it("get fresh answers for a retry and for a new attempt, once each", async () => {
      const { ask, requests, ofJob } = await fresh();
      const job = await newJob();
      await ask(store.ledgers.ofJob(job));
      const retried = store.ledgers.ofJob({ ...job, retry: { count: 1, rounds: 0 } });
      const next = await ofJob({ ticket: job.ticket, attempt: 2 });
      for (const ledger of [retried, retried, next, next]) await ask(ledger);
      expect(requests).toHaveLength(4);
    });

    it.each([{ calls: 3 }, { tokens: 650 }, { dollars: 0.019 }])(
      "enforce the cap %j across a ticket's jobs and its briefing, and across a day",
      async (limits) => {
        const [measure] = Object.keys(limits);
        const byTicket = await fresh({ ticket: limits });
        const { ticket, ...job } = await newJob();
        await byTicket.ask(store.ledgers.ofJob({ ticket, ...job }));
        await byTicket.ask(store.ledgers.withoutJob(ticket), 1);
        await age("model_calls");
        const again = await byTicket.ofJob({ ticket, attempt: 2 });
        await expect(byTicket.ask(again)).rejects.toThrow(`caps.ticket.${measure}`);
        await byTicket.ask(await byTicket.ofJob(), 2);

        const byDay = await fresh({ day: limits });
        await byDay.ask(await byDay.ofJob());
        await byDay.ask(store.ledgers.withoutJob(), 1);
        await expect(byDay.ask(await byDay.ofJob(), 2)).rejects.toThrow(`caps.day.${measure}`);
        await age("model_calls");
        expect(await byDay.ask(await byDay.ofJob(), 2)).toEqual({ sum: 3 });
      },
    );

    it("enforce a cap when many workers call at once", async () => {
      const { ask, requests } = await fresh({ day: { calls: 5 } });
      await Promise.allSettled(Array.from({ length: 16 }, (_, at) => ask(store.ledgers.withoutJob(`SDB-${at}`), at)));
      expect(requests).toHaveLength(5);
    });

    it("charge in full for a call whose worker died, and nothing for one that was turned away", async () => {
      const { ask } = await fresh({ ticket: { minutes: 1 } });
      const ledger = store.ledgers.withoutJob("SDB-0");
      const most = { inputTokens: 1, outputTokens: 1, ms: 60_000, dollars: 0, estimated: true };
      const reserve = () => ledger.reserve({ key: "k", prompt: "sum", model: "adder" }, () => most);
      await (await reserve())?.cancel();
      await ask(ledger);
      await reserve();
      await sql`update model_calls set pending_until = now() where pending_until is not null`.execute(db);
      await expect(ask(ledger, 1)).rejects.toThrow("caps.ticket.minutes");
    });
  });

  it("can be migrated again, several times at once, and keeps its data", async () => {
    const job = await newJob();
    const [again] = await Promise.all([openStore(db), openStore(db)]);
    expect(await again.jobs.byId(job.id)).toEqual(job);
    expect(await again.isUp()).toBe(true);
  });
});

describe.skipIf(!server)("with a server", () => {
  function opened(url = "") {
    const db = openPostgres(url);
    onTestFinished(() => db.destroy());
    return db;
  }

  it("lets replicas start together on an empty database, and carry on after its restart", async () => {
    const url = await server?.newDatabase();
    const [one, other] = await Promise.all([1, 2, 3].map(() => openStore(opened(url))));
    await one.records.moveCursor("jira", new Date(5));
    await server?.restart();
    await until("the database", other.isUp);
    expect(await other.records.cursor("jira")).toEqual(new Date(5));
  });

  it("reports an outage as a transient error, and survives one in the middle of a transaction", async () => {
    const { leases, isUp } = await openStore(opened(await server?.newDatabase()));
    const cutOff = leases.hold("ticket:A-1", (lease) =>
      lease.fenced(async (transaction) => {
        await server?.restart();
        await sql`select 1`.execute(transaction);
      }),
    );
    await expect(cutOff).rejects.toThrow(TransientError);
    expect(await Promise.all(Array.from({ length: 30 }, isUp))).not.toContain(false);
  });

  it("frees the lease of a worker that froze in a transaction", async () => {
    const db = openPostgres((await server?.newDatabase()) ?? "", 300);
    onTestFinished(() => db.destroy());
    await openStore(db);
    const unlocked = db.selectFrom("leases").select("name").forUpdate().skipLocked();
    let freed: unknown;
    const frozen = createLeaseStore(db, 300).hold("ticket:A-1", (lease) =>
      lease.fenced(async () => {
        freed = await until("the lease's row", () => unlocked.executeTakeFirst());
      }),
    );
    await expect(frozen).rejects.toThrow(TransientError);
    expect(freed).toEqual({ name: "ticket:A-1" });
  });

  it("keeps a paid reply that arrives while the database is down", async () => {
    const { jobs, leases, ledgers } = await openStore(opened(await server?.newDatabase()));
    const job = await leases.hold("ticket:A-1", (lease) => jobs.create(lease, { ticket: "A-1", attempt: 1 }));
    const charge = { inputTokens: 1, outputTokens: 1, ms: 1, dollars: 0, estimated: false };
    const reservation = await ledgers.ofJob(job).reserve({ key: "k", prompt: "sum", model: "adder" }, () => charge);
    let settled: Promise<void> | undefined;
    await server?.restart(async () => {
      settled = reservation?.settle(charge, "three");
    });
    await settled;
    expect(await ledgers.ofJob(job).recall("k")).toBe("three");
  });

  it("refuses a database that a later version has changed, and says what to do", async () => {
    const db = opened(await server?.newDatabase());
    await openStore(db);
    await sql`insert into kysely_migration values ('999-later', '2999-01-01')`.execute(db);
    await expect(openStore(db)).rejects.toThrow(/later version of AEA.*999-later.*restore a backup/);
  });

  it("refuses a database that is not there", async () => {
    await expect(openStore(opened(`${server?.url}_missing`))).rejects.toThrow(/could not be prepared.*does not exist/);
  });
});

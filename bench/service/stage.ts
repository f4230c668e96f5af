import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startWorld, type World } from "../../test/chaos/world.ts";
import { startNats } from "../../test/support/nats.ts";
import { startPostgres } from "../../test/support/postgres.ts";
import { type Service, startService } from "../../test/support/service.ts";

const PATIENCE_MS = 120_000;

export interface Stage {
  readonly dir: string;
  /** Stand-ins for Jira, GitHub and the model, with a few tiny repositories. */
  readonly world: World;
  readonly databaseUrl: string;
  readonly natsUrl: string;
  /** The built service, on this stage's PostgreSQL and NATS. */
  serve(options?: { only?: string; settings?: object }): Promise<Service>;
}

/** Everything is started afresh for `use`, and ended after it. `notes` are the tickets that will be for the coder. */
export async function onStage<T>(use: (stage: Stage) => Promise<T>, notes: readonly number[] = []): Promise<T> {
  const dir = await realpath(await mkdtemp(join(tmpdir(), "aea-bench-")));
  const undo: (() => unknown)[] = [() => rm(dir, { recursive: true, force: true })];
  try {
    const postgres = await startPostgres();
    if (!postgres) throw new Error("This benchmark needs PostgreSQL's initdb on PATH.");
    undo.push(postgres.stop);
    const nats = await startNats(join(dir, "nats"));
    undo.push(nats.stop);
    const world = await startWorld(join(dir, "origin"), "cloud", notes);
    undo.push(world.close);

    async function serve({ only, settings }: { only?: string; settings?: object } = {}): Promise<Service> {
      const service = await startService({
        dir: await mkdtemp(join(dir, "service-")),
        args: only ? ["--only", only] : [],
        env: { ...world.env, NATS_URL: nats.url, DATABASE_URL: postgres?.url },
        settings: { ...world.settings, sandbox: { kind: "unsandboxed" }, ...settings },
      });
      undo.push(() => service.stop("SIGKILL"));
      return service;
    }
    return await use({ dir, world, databaseUrl: postgres.url, natsUrl: nats.url, serve });
  } finally {
    for (const step of undo.reverse()) await step();
  }
}

/** Looks often enough to time by. */
export async function waitFor(what: string, isThere: () => boolean | Promise<boolean>, everyMs = 3): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await isThere())) {
    if (Date.now() > deadline) throw new Error(`Waited in vain for ${what}.`);
    await sleep(everyMs);
  }
}

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

export function pullsIn({ github }: World, repo: string): number {
  return github.state.repo(repo).pulls.length;
}

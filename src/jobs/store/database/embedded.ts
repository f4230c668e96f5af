import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, rename, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { PGlite } from "@electric-sql/pglite";
import { PermanentError } from "../../../base/errors.ts";
import type { Database } from "../tables.ts";
import { type ConnectionPool, createDatabase } from "./connections.ts";
import { SyncingFileSystem, syncPath, syncTree } from "./fsync.ts";

/** PostgreSQL reads only files of its own major version. A PGlite with another needs an upgrade step in the changelog. */
export const POSTGRES_MAJOR = "19";

const SETTINGS = {
  fsync: "on",
  // The default is `fdatasync`, which PGlite answers without asking its file system.
  wal_sync_method: "fsync",
  // All of it is resident from the start. The operating system caches the files anyway.
  shared_buffers: "8MB",
  min_wal_size: "32MB",
  max_wal_size: "48MB",
};

// Creating a database takes several hundred megabytes, which only a process of its own gives back. That process ends
// too soon to gain from optimised WebAssembly.
const CREATE = `
  for (const flag of ["--no-wasm-dynamic-tiering", "--no-wasm-tier-up"]) require("node:v8").setFlagsFromString(flag);
  require(process.argv[1]).PGlite.create(process.argv[2]).then((pglite) => pglite.close());
`;

/**
 * Opens the PostgreSQL that runs inside this process, and creates it if it is not there. A commit returns once it is on the
 * disk. `onPanic` is told if a write fails so that the database cannot go on: only opening it again recovers from that.
 *
 * PGlite takes no lock on its folder, and a second process corrupts it: the caller must hold one.
 */
export async function openEmbeddedDatabase(dir: string, onPanic?: (error: Error) => void): Promise<Database> {
  if (!existsSync(dir)) await create(dir);
  await refuseOtherMajor(dir);
  const settings = Object.entries(SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
  const startParams = [...PGlite.defaultStartParams, ...settings];
  const pglite = new StoppingPGlite({ fs: new SyncingFileSystem(dir), startParams });
  pglite.onPanic = onPanic;
  await pglite.waitReady;
  return createDatabase(singleConnection(pglite, await maintenanceOf(pglite)));
}

async function refuseOtherMajor(dir: string): Promise<void> {
  const major = (await readFile(join(dir, "PG_VERSION"), "utf8").catch(() => POSTGRES_MAJOR)).trim();
  if (major === POSTGRES_MAJOR) return;
  throw new PermanentError(
    `${dir} was written by PostgreSQL ${major}, and this version of AEA has ${POSTGRES_MAJOR}. Run \`aea database export\` ` +
      "with the version that wrote it, move the folder aside, and run `aea database import` with this one (docs/reference/operations.md).",
  );
}

/** Made aside, so that a first start that is cut short leaves no half-made database. */
async function create(dir: string): Promise<void> {
  const parent = dirname(dir);
  const prefix = `${basename(dir)}.new`;
  // The process of a start that was killed may still be writing to its folder.
  for (const name of await readdir(parent)) {
    if (name.startsWith(prefix)) await rm(join(parent, name), { recursive: true }).catch(() => undefined);
  }
  const fresh = await mkdtemp(join(parent, prefix));
  const library = createRequire(import.meta.url).resolve("@electric-sql/pglite");
  await promisify(execFile)(process.execPath, ["--eval", CREATE, "--", library, fresh], { windowsHide: true });
  await syncTree(fresh);
  await rename(fresh, dir);
  await syncPath(parent);
}

/**
 * A PGlite that refuses all statements after a panic, as PostgreSQL does by ending. PGlite itself would run the next
 * one with the last one's locks still held, and spin for ever.
 */
class StoppingPGlite extends PGlite {
  onPanic: ((error: Error) => void) | undefined;
  private panic: Error | undefined;

  override async execProtocolStream(
    ...given: Parameters<PGlite["execProtocolStream"]>
  ): ReturnType<PGlite["execProtocolStream"]> {
    if (this.panic) throw this.panic;
    return super.execProtocolStream(...given).catch((error: unknown) => {
      if (error instanceof Error && "severity" in error && error.severity === "PANIC") {
        this.panic = new Error(error.message);
        this.onPanic?.(this.panic);
      }
      throw this.panic ?? error;
    });
  }

  /** Closing writes a checkpoint, which after a failed write would vouch for data that may not be there. */
  override async close(): Promise<void> {
    if (!this.panic) await super.close();
  }
}

/** Makes a pool of PGlite's one session. Callers queue for it, so transactions never mix. */
function singleConnection(pglite: PGlite, maintain: () => Promise<void>): ConnectionPool {
  let last: Promise<unknown> = Promise.resolve();

  return {
    async connect() {
      const before = last;
      let release = (): void => {};
      const released = new Promise<void>((resolve) => {
        release = resolve;
      });
      // Maintenance that fails is tried again, and what it failed of, such as a full disk, shows in the callers' own queries.
      last = released.then(maintain).catch(() => undefined);
      await before;
      return { query: (text, parameters) => pglite.query(text, parameters), release };
    },
    end: () => last.then(() => pglite.close()),
  };
}

const CALLS_BETWEEN_CHECKS = 50;

/**
 * Returns the function that vacuums and checkpoints the database, to be called between transactions. PGlite has no
 * autovacuum and no checkpointer, so it would keep dead rows and old log files. The work is done whenever the
 * write-ahead log has begun another file, so every 16 MB.
 */
async function maintenanceOf(pglite: PGlite): Promise<() => Promise<void>> {
  async function currentLogFile(): Promise<string | undefined> {
    const { rows } = await pglite.query<{ file: string }>(
      "select pg_walfile_name(pg_current_wal_insert_lsn()) as file",
    );
    return rows[0]?.file;
  }

  let maintained = await currentLogFile();
  let calls = 0;
  return async () => {
    if (++calls % CALLS_BETWEEN_CHECKS !== 0 || (await currentLogFile()) === maintained) return;
    await pglite.exec("vacuum");
    await pglite.exec("checkpoint");
    maintained = await currentLogFile();
  };
}

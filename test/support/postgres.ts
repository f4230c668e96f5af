import { chownSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { Client } from "pg";
import { optionalProgram } from "./optional.ts";
import { freePort } from "./port.ts";
import { until } from "./until.ts";

const NOBODY = 65534;

/** A real PostgreSQL server of its own on a loopback port, or undefined if none is installed. */
export async function startPostgres() {
  const initdb = optionalProgram("initdb");
  if (!initdb) return undefined;
  const dir = mkdtempSync(join(tmpdir(), "aea-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(dir, user.uid, user.gid);
  const options = { ...user, cwd: dir };
  await execa(initdb, ["-D", dir, "-U", "aea", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"], options);

  const port = await freePort();
  const urlOf = (database: string) => `postgres://aea@127.0.0.1:${port}/${database}`;
  const url = urlOf("postgres");
  const program = join(dirname(realpathSync(initdb)), "postgres");

  async function start() {
    const server = execa(program, ["-D", dir, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"], {
      ...options,
      reject: false,
    });
    await until("PostgreSQL", async () => {
      if (server.exitCode !== null) throw new Error(`PostgreSQL did not start: ${(await server).stderr}`);
      return execute(url, "select 1").catch(() => false);
    });
    return async () => {
      server.kill("SIGINT");
      await server;
    };
  }

  let halt = await start();
  let databases = 0;
  return {
    url,
    /** The URL of an empty database. */
    async newDatabase() {
      const name = `test_${++databases}`;
      await execute(url, `create database ${name}`);
      return urlOf(name);
    },
    /** Drops every connection, and keeps the data and the port. */
    async restart(meanwhile?: () => Promise<unknown>) {
      await halt();
      await meanwhile?.();
      halt = await start();
    },
    async stop() {
      await halt();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

export async function execute(url: string, statement: string) {
  const client = new Client(url).on("error", () => {});
  try {
    await client.connect();
    return await client.query(statement);
  } finally {
    await client.end();
  }
}

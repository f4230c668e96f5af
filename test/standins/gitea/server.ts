import { mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { freePort } from "../../support/port.ts";
import { until } from "../../support/until.ts";

export const PASSWORD = "only-for-tests";

/** Offline and on loopback, with pages so small that every listing has to be paged. */
function configuration(home: string, port: number) {
  return `RUN_USER = ${userInfo().username}
; CI runs as root.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[repository]
ROOT = ${home}/repositories
[security]
INSTALL_LOCK = true
; One round, since each request that the tests make carries the password.
PASSWORD_HASH_ALGO = pbkdf2$1$32
[api]
MAX_RESPONSE_ITEMS = 3
[webhook]
ALLOWED_HOST_LIST = loopback
[queue]
TYPE = channel
; Gitea's default. In a channel, a pull request has been seen to wait for its check for ever, and so could not be merged.
[queue.pr_patch_checker]
TYPE = level
[indexer]
ISSUE_INDEXER_TYPE = db
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[federation]
ENABLED = false
[cron.update_checker]
ENABLED = false
[oauth2]
ENABLED = false
[log]
LEVEL = Error
`;
}

export type GiteaServer = Awaited<ReturnType<typeof launchGitea>>;

/** A real Gitea in a temporary folder, with one account: `admin`. */
export async function launchGitea(program: string) {
  const home = await realpath(await mkdtemp(join(tmpdir(), "aea-gitea-")));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(home, "app.ini");
  await writeFile(config, configuration(home, port));
  const env = { PATH: process.env.PATH, HOME: home, USER: userInfo().username };
  const gitea = execa({ env, extendEnv: false, cwd: home, all: true });
  const child = gitea(program, ["web", "--config", config], { reject: false, killSignal: "SIGKILL" });

  async function close() {
    child.kill();
    await child;
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    await until("Gitea to start", async () => {
      if (child.exitCode !== null) throw new Error(`Gitea did not start: ${(await child).all}`);
      return (await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok;
    });
    const account = ["--username", "admin", "--password", PASSWORD, "--email", "admin@example.com", "--admin"];
    await gitea(program, ["admin", "user", "create", "--config", config, ...account]);
  } catch (error) {
    await close();
    throw error;
  }

  function send(user: string, method: string, path: string, body?: unknown) {
    const headers = { authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`, "content-type": "application/json" };
    return fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
  }

  async function api<T>(user: string, method: string, path: string, body?: unknown): Promise<T> {
    const response = await send(user, method, path, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : (undefined as T);
  }

  async function list<T>(path: string) {
    const all: T[] = [];
    for (let page = 1; ; page++) {
      const items = await api<T[]>("admin", "GET", `${path}${path.includes("?") ? "&" : "?"}page=${page}`);
      if (items.length === 0) return all;
      all.push(...items);
    }
  }

  return { url, repositories: join(home, "repositories"), send, api, list, close };
}

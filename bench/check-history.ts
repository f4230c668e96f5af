import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkChange } from "../src/cli/check/check-change.ts";

// tsx bench/check-history.ts CLONE [REVISION] [COUNT]   Checks the latest commits as `aea check --no-checks` would, each
// checked out and with its message as the ticket. docs/reference/gate.md explains the figures.

const [clone = ".", revision = "HEAD", count = "40"] = process.argv.slice(2);
const repo = mkdtempSync(join(tmpdir(), "aea-check-history-"));
const git = (dir: string, ...args: string[]): string =>
  execFileSync("git", ["-C", dir, ...args], { encoding: "utf8", stdio: "pipe" }).trim();
const tally = { commits: 0, refused: 0, refusedByPerson: 0, alerted: 0, alertedWithoutTicket: 0 };

try {
  git(".", "clone", "--shared", "--no-checkout", clone, repo);
  for (const commit of git(clone, "rev-list", "--min-parents=1", "--max-parents=1", `-${count}`, revision).split(
    "\n",
  )) {
    git(repo, "checkout", "--force", "--detach", commit);
    const message = git(repo, "log", "-1", "--format=%B");
    const change = { repo, base: `${commit}^`, numberSources: async () => [message] };
    const { passed = true, checks = [], ...strict } = (await checkChange(change)).gate ?? { alerts: [] };
    const byPerson = passed ? undefined : (await checkChange({ ...change, byPerson: true })).gate;
    const [ok, alerts] = [byPerson?.passed ?? true, (byPerson ?? strict).alerts];
    tally.commits++;
    tally.refused += Number(!passed);
    tally.refusedByPerson += Number(!ok);
    tally.alerted += Number(alerts.length > 0);
    tally.alertedWithoutTicket += Number(alerts.some((alert) => !/^Check the number|^New numbers/.test(alert)));
    const failures = checks.filter(({ result }) => result === "failed").map(({ detail }) => detail);
    const verdict = passed ? "passes" : ok ? "only by a person" : "refused";
    if (!passed || alerts.length > 0)
      console.log(
        [`${commit.slice(0, 10)} ${verdict}: ${message.split("\n")[0]}`, ...failures, ...alerts].join("\n    "),
      );
  }
  console.log(JSON.stringify(tally));
} finally {
  rmSync(repo, { recursive: true, force: true });
}

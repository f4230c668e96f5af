import { cpSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { paperTicket, rowOf } from "../support/papers.ts";
import { scratch } from "../support/scratch.ts";
import { installPapers } from "./paper-installation.ts";

const { site, forge, repository, jobOf, reaches } = await installPapers("OLD OPEN STRAY");
afterAll(() => site.close());

const [old, open, stray] = await Promise.all(["OLD", "OPEN", "STRAY"].map((key) => repository(key)));
// The whole data folder, so that the messages that were waiting come back too.
const [data, backup] = [join(site.dir, ".aea-data"), join(scratch(), "data")];
const restore = () =>
  site.restart("SIGTERM", () => {
    rmSync(data, { recursive: true });
    cpSync(backup, data, { recursive: true });
  });

async function askFor(at: typeof open, path: string) {
  const [{ number, branch }] = await forge.pulls(at.repo);
  await forge.comment(at.repo, number, { by: "reviewer", text: `Add ${path}` });
  await site.eventually(path, () => at.files(branch).includes(path));
}

beforeAll(async () => {
  const { isRefused, resume } = old.refusePulls();
  old.file(1);
  await isRefused();
  await site.restart("SIGTERM", () =>
    cpSync(data, backup, { recursive: true, filter: (path) => !lstatSync(path).isSocket() }),
  );
  site.jira.removeLabel("OLD-1", `repo:${old.repo}`);
  await reaches("OLD-1", "declined");
  resume();
  site.jira.addLabel("OLD-1", `repo:${old.repo}`);
  await site.status("OLD-1", "is open for review");
  const [, purged] = await Promise.all([open.add(1), stray.add(1)]);
  await forge.push(stray.repo, purged.branch, { "mine.txt": "Mine.\n" });
  await site.idle();

  await restore();
  for (const at of [open, stray]) site.jira.addLabel(`${at.key}-1`, "touched");
  for (const at of [open, stray]) await reaches(`${at.key}-1`, "in-review");
  await Promise.all([open, stray].map((at) => askFor(at, "unit.txt")));
  await forge.push(stray.repo, "main", { "secret.txt": "hunter2\n" });
  await stray.updateBranch(purged.branch, "main");
  await stray.purgeLast("main");
  await purged.said("Do not merge");
  await forge.decline(stray.repo, purged.number);
  await site.idle();
  await restore();
}, 480_000);

it("opens no pull request for a restored attempt that a later one has replaced", async () => {
  await site.eventually("the restored attempt to move on", async () => (await jobOf("OLD-1")).state !== "working");
  site.jira.edit("OLD-1", paperTicket("S1", 120));
  expect((await forge.pulls(old.repo)).map(({ branch }) => branch)).toEqual(["aea/OLD-1-2"]);
  await old.has("aea/OLD-1-2", rowOf("S1", 120));
});

it("adopts a pull request that it has adopted and revised before", async () => {
  site.jira.addLabel("OPEN-1", "again");
  await site.eventually("the job to rest", async () => ["in-review", "paused"].includes((await jobOf("OPEN-1")).state));
  expect((await jobOf("OPEN-1")).state).toBe("in-review");
  await askFor(open, "more.txt");
});

it("carries all the edits of such a pull request to a clean branch", async () => {
  site.jira.addLabel("STRAY-1", "again");
  await reaches("STRAY-1", "closed");
  await forge.comment(stray.repo, 1, { by: "reviewer", text: "@aea retry" });
  const files = stray.files((await stray.opened("aea/STRAY-1-2")).branch);
  expect(files.filter((path) => path.endsWith(".txt"))).toEqual(["mine.txt", "unit.txt"]);
});

import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { runGit } from "../standins/hosted-repositories.ts";
import { paperTicket, rowOf } from "../support/papers.ts";
import { scratch } from "../support/scratch.ts";
import { installPapers } from "./paper-installation.ts";

const { site, forge, repository, done, jobOf, reaches, post } = await installPapers(
  "BACKUP NAMED AGAIN STRAY AIMED UNHEARD CANCEL RACE HALT",
  { MOVE: { drafts: false, projects: ["MOVE", "MOVED"] } },
);
afterAll(() => site.close());

/** Takes a backup, lets people go on, and restores it with one repository renamed in the settings. */
async function restore() {
  const named = await repository("NAMED");
  const [at, again, stray] = await Promise.all(["BACKUP", "AGAIN", "STRAY"].map((key) => repository(key)));
  const [known, moved, retried, purged] = await Promise.all([at, named, again, stray].map((each) => each.add(1)));
  const unheard = await repository("UNHEARD");
  const reopened = await unheard.add(1);
  const cancelled = await (await repository("CANCEL")).add(1);
  const halt = await repository("HALT");
  const halted = await halt.add(1);
  const race = await repository("RACE");
  const cancel = async () => void (await post("RACE-1", "cancel"));
  forge.standin.inject({ method: "POST", path: new RegExp(`${race.repo}.git/git-upload-pack`), effect: cancel });
  race.file(1);
  await reaches("RACE-1", "paused");
  const { isRefused, resume } = named.refusePulls();
  named.file(2);
  await isRefused();
  const [data, backup] = [join(site.dir, ".aea-data/database"), join(scratch(), "database")];
  await site.restart("SIGTERM", () => cpSync(data, backup, { recursive: true }));
  resume();
  await named.opened("aea/NAMED-2");

  const [closed, open, edited] = [await at.add(2), await at.add(3), await again.add(2)];
  site.jira.edit(open.name, paperTicket("S3", 130));
  await at.has(open.branch, rowOf("S3", 130));
  await forge.decline(at.repo, closed.number);
  await forge.comment(at.repo, known.number, { by: "reviewer", text: "Add unit.txt" });
  await forge.decline(again.repo, retried.number);
  await site.status(retried.name, "closed without");
  await post(retried.name, "retry");
  await forge.push(stray.repo, "main", { "secret.txt": "hunter2\n" });
  const sync = (clone: string) => runGit(clone, "merge", "-m", "Sync", "origin/main");
  await forge.rewrite(stray.repo, purged.branch, sync);
  await forge.comment(stray.repo, purged.number, { by: "reviewer", text: "Add unit.txt" });
  await purged.said("Changed");
  await stray.purgeLast("main");
  await Promise.all([known.said("Changed"), purged.said("Do not merge"), again.opened(`${retried.branch}-2`)]);
  const aimed = await repository("AIMED");
  const retargeted = await aimed.add(1);
  await aimed.branchFrom("release", "origin/main");
  await aimed.setMargin("main", 20);
  await aimed.updateBranch(retargeted.branch, "main");
  await post(cancelled.name, "cancel");
  await site.status(cancelled.name, "Stopped");
  await forge.decline(halt.repo, halted.number);
  await site.status(halted.name, "closed without");
  await post(halted.name, "retry");
  await halt.opened(`${halted.branch}-2`);
  await post("RACE-1", "retry");
  await race.opened("aea/RACE-1");
  const move = await repository("MOVE");
  site.jira.standin.inject({ method: "POST", path: /MOVE-1\/comment/, times: 1000, effect: { status: 403 } });
  await move.add(1);
  await site.idle();
  const asked = site.model.requests.length;

  await forge.renameRepository(named.repo, "acme/renamed");
  await site.restart("SIGTERM", async () => {
    await forge.retarget(aimed.repo, retargeted.number, "release");
    await forge.decline(unheard.repo, reopened.number);
    await forge.comment(unheard.repo, reopened.number, { by: "reviewer", text: "@aea retry" });
    site.jira.move("MOVE-1", "MOVED-7");
    rmSync(data, { recursive: true });
    cpSync(backup, data, { recursive: true });
    const settings = join(site.dir, "aea.yaml");
    writeFileSync(settings, readFileSync(settings, "utf8").replace(named.repo, "acme/renamed"));
  });
  return {
    named,
    race,
    move,
    cancelled,
    at,
    again,
    stray,
    unheard,
    reopened,
    known,
    moved,
    retried,
    purged,
    closed,
    open,
    edited,
    retargeted,
    asked,
  };
}

let restored: Awaited<ReturnType<typeof restore>>;
beforeAll(async () => {
  restored = await restore();
}, 480_000);

it("adopts the pull requests that are there, and answers no comment twice", async () => {
  const { at, known, closed, open, asked } = restored;
  for (const { name } of [closed, open]) site.jira.addLabel(name, "touched");
  await reaches(closed.name, "closed");
  await reaches(open.name, "in-review");
  for (const { number } of [known, open])
    await forge.comment(at.repo, number, { by: "reviewer", text: "Add more.txt" });
  for (const { branch } of [known, open])
    await site.eventually("the revision", () => at.files(branch).includes("more.txt"));
  expect(site.model.requests).toHaveLength(asked + 2);
  expect((await forge.pulls(at.repo)).map(({ state }) => state)).toEqual(["open", "closed", "open"]);
});

it("resolves a conflict in an adopted pull request that had followed an edit of its ticket", async () => {
  const { at, known, open } = restored;
  await forge.merge(at.repo, known.number);
  await at.has(open.branch, `${rowOf("S1")}\n${rowOf("S3", 130)}`);
});

it("follows an edit of a ticket that it had forgotten", async () => {
  const { again, edited } = restored;
  site.jira.edit(edited.name, paperTicket("S2", 120));
  await again.has(edited.branch, rowOf("S2", 120));
});

it("finishes a ticket whose second attempt it had forgotten", async () => {
  const { again, retried } = restored;
  site.jira.addLabel(retried.name, "touched");
  await site.eventually("the second attempt", async () => (await jobOf(retried.name)).attempt === 2);
  await reaches(retried.name, "in-review");
  await forge.merge(again.repo, (await again.opened(`${retried.branch}-2`)).number);
  await done(retried.name);
  expect(await forge.pulls(again.repo)).toHaveLength(3);
});

it("leaves behind a stray commit that it had forgotten, and keeps the review's edit", async () => {
  const { stray, purged } = restored;
  await forge.decline(stray.repo, purged.number);
  await forge.comment(stray.repo, purged.number, { by: "reviewer", text: "@aea retry" });
  const files = stray.files((await stray.opened(`${purged.branch}-2`)).branch);
  expect(files.filter((path) => path.endsWith(".txt"))).toEqual(["unit.txt"]);
});

it("stops an adopted pull request that was retargeted with a commit of its earlier base", async () => {
  site.jira.addLabel(restored.retargeted.name, "touched");
  await restored.retargeted.said("Do not merge this");
});

it("hears a retry on a closed pull request, though it learns of the close from the ticket's side", async () => {
  const { unheard, reopened } = restored;
  site.jira.edit(reopened.name, paperTicket("S1", 120));
  const { branch } = await unheard.opened(`${reopened.branch}-2`);
  expect(unheard.text(branch)).toContain(rowOf("S1", 120));
});

it("no longer says that a job has stopped, once it has forgotten the cancel", async () => {
  site.jira.addLabel(restored.cancelled.name, "touched");
  expect(await site.status(restored.cancelled.name, "is open for review")).not.toContain("Stopped");
});

it("adopts the pull request of a ticket that has moved and has no comment of AEA's", async () => {
  site.jira.addLabel("MOVED-7", "touched");
  await site.status("MOVED-7", "is open for review");
  expect((await forge.pulls(restored.move.repo)).map(({ branch }) => branch)).toEqual(["aea/MOVE-1"]);
});

it("ends a retried job with its forgotten pull request, which is merged just as it is adopted", async () => {
  const { race } = restored;
  const { number } = await race.opened("aea/RACE-1");
  const asks = () => forge.standin.exchanges.filter(({ url }) => url.includes(`${race.repo}/pulls?`)).length;
  const before = asks();
  const [pull] = forge.state.repo(race.repo).pulls;
  // The base has moved, and the pull request does not say so yet.
  race.beforeDelivery(async () => {
    await forge.merge(race.repo, number);
    pull.state = "open";
  });
  await post("RACE-1", "retry");
  await site.eventually("a second try", async () => asks() > before + 1 || (await jobOf("RACE-1")).state === "failed");
  pull.state = "merged";
  await site.eventually("the end", async () => !["received", "working"].includes((await jobOf("RACE-1")).state));
  expect((await jobOf("RACE-1")).state).toBe("merged");
  await done("RACE-1");
  expect(await forge.pulls(race.repo)).toHaveLength(1);
});

it("passes a cancel on to a later attempt that it had forgotten", async () => {
  expect((await post("HALT-1", "cancel")).status).toBe(200);
  await site.eventually("the second attempt to rest", async () => {
    const { attempt, state } = await jobOf("HALT-1");
    return attempt === 2 && !["received", "working"].includes(state);
  });
  expect((await jobOf("HALT-1")).state).toBe("paused");
  await post("HALT-1", "retry");
  await site.status("HALT-1", "is open for review");
  expect(await forge.pulls("acme/halt")).toHaveLength(2);
});

it("follows the renamed repository", async () => {
  const { moved } = restored;
  await site.status(moved.name, "acme/renamed");
  await forge.merge("acme/renamed", moved.number);
  await done(moved.name);
});

it("finds a forgotten pull request in the renamed repository, once the ticket's label names that", async () => {
  site.jira.addLabel("NAMED-2", "touched");
  await site.eventually("a look", async () => !["received", "working"].includes((await jobOf("NAMED-2")).state));
  expect((await jobOf("NAMED-2")).state).toBe("awaiting-repo");
  site.jira.removeLabel("NAMED-2", `repo:${restored.named.repo}`);
  site.jira.addLabel("NAMED-2", "repo:acme/renamed");
  await reaches("NAMED-2", "in-review");
  expect((await forge.pulls("acme/renamed")).map(({ branch }) => branch)).toEqual(["aea/NAMED-1", "aea/NAMED-2"]);
});
